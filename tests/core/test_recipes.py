import numpy as np
import pytest

from kddgen import RecipeError
from kddgen.recipes.text import from_json, from_strings, to_strings
from kddgen.registry import recipe_from_manifest
from support import RECIPES, download, refusal

CLEAN = {"rows": 1000, "columns": 20, "format": "csv"}


@pytest.mark.parametrize(
    "typed",
    [{"rows": value} for value in (1e3, 1000.0, "1000", " 1e3 ", np.int64(1000))]
    + [{"format": " CSV"}, {"density": None, "header": None}, {"density": "50"}, {"seed": "1"}],
)
def test_values_as_people_type_them(typed):
    assert download("lucs", **CLEAN | typed) == download("lucs", **CLEAN)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"rows": True}, "rows is true, but it must be a whole number"),
        ({"rows": 2.5}, "rows is 2.5, but it must be a whole number"),
        ({"rows": "1,000"}, "rows is '1,000', but it must be a whole number, such as 1000"),
        ({"rows": 0}, "rows is 0, but it must be at least 1"),
        ({"rows": "1e999999999"}, "it must be at most"),
        ({"rows": None}, "rows is required"),
        ({"rows": float("inf")}, "rows is inf"),
        ({"density": float("nan")}, "density is nan"),
        ({"density": True}, "density is true, but it must be a number"),
        ({"density": 101}, "density is 101, but it must be at most 100"),
        ({"seed": -1}, "seed is -1"),
        ({"seed": 2**53}, "at most 9007199254740991"),
        ({"denisty": 5}, "'denisty' is not a field. Did you mean 'density'?"),
        (
            {"planted": [{"itmes": [1], "count": 1}]},
            "planted[0]: 'itmes' is not a field. Did you mean 'items'?",
        ),
        ({"format": "xml"}, "format is 'xml', but it must be 'txt', 'csv'"),
        ({"format": "\ud800"}, "format is"),
        (
            {"column_probabilities": [0.5] * 20, "density": 5},
            "density contradicts column_probabilities",
        ),
        ({"column_probabilities": [0.5]}, "has 1 values, but columns is 20"),
        (
            {"column_probabilities": [0.5, 50]},
            "column_probabilities[1] is 50, but it must be at most 1",
        ),
        ({"column_probabilities": [True]}, "not true or false"),
        ({"zipf_exponent": 2}, "needs column_profile zipf"),
        ({"part": 3, "parts": 3}, "part is 3, but parts is 3"),
        ({"compress": True}, "Set bundle to true"),
        ({"separator": "tab"}, "format csv has no choice of separator"),
    ],
)
def test_errors_name_the_field_the_value_and_the_cure(fields, words):
    assert words in refusal("lucs", **CLEAN | fields)


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (b"", "is empty"),
        (b'{"rows": 1,}', "not valid JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        (b'{"a": 1, "a": 2}', "'a' is given more than once"),
    ],
    ids=range(5),
)
def test_broken_json(document, words):
    with pytest.raises(RecipeError, match=words):
        from_json(document)


@pytest.mark.parametrize("recipe_class", RECIPES.values())
def test_recipes_survive_their_text_form(recipe_class):
    for example in recipe_class.examples.values():
        recipe = recipe_class.parse(example).seeded()
        assert recipe_class.parse(from_strings(to_strings(recipe.to_fields()).items())) == recipe


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format_version": 2}, "A newer kddgen wrote it"),
        ({"generator": "lucks"}, "Did you mean 'lucs'"),
        ({"recipe": CLEAN}, "seed is required"),
    ],
)
def test_manifests_that_cannot_be_regenerated(change, words):
    manifest = {"generator": "lucs", "format_version": 1, "recipe": CLEAN | {"seed": 1}}
    with pytest.raises(RecipeError, match=words):
        recipe_from_manifest(manifest | change)
