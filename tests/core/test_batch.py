import csv
import io
import json
import re

import pandas as pd
import pytest

import kddgen
from kddgen.output.batch.archive import batch_file
from kddgen.output.batch.labels import csv_line, folder_name
from kddgen.output.batch.request import Batch, BatchRequest
from kddgen.registry import GENERATORS
from support import download, read_rows, unzip


@pytest.fixture
def batch(tmp_path):
    def make(generator, **request):
        files = unzip(kddgen.write_batch(generator, tmp_path / "batch.zip", **request).read_bytes())
        return pd.read_csv(io.BytesIO(files["index.csv"]), dtype=str), files

    return make


def test_a_batch_is_the_product_with_exact_steps_and_a_seed_for_each_repeat(batch):
    sweep = {"density": {"start": 0.1, "end": 0.3, "step": 0.1}, "rows": [10, 200]}
    index, files = batch("lucs", recipe={"columns": 900, "seed": 7}, sweep=sweep, repeats=2)
    assert list(index) == ["folder", "density", "rows", "seed"]
    assert list(index.density) == ["0.1", "0.1", "0.2", "0.2", "0.3", "0.3"] * 2
    assert set(index.seed[:6]) == {"7"}
    assert len(set(index.seed[6:]) - {"7", "8"}) == 1
    short, long = (files[f"{folder}/transactions.txt"] for folder in index.folder[:2])
    assert long.startswith(short)
    assert len(files) == 1 + 2 * 12


@pytest.mark.parametrize(
    ("generator", "recipe", "sweep"),
    [
        (
            "lucs",
            {"columns": 9, "format": "npz", "compress": True},
            {"rows": {"start": 30, "end": 5, "step": -10}},
        ),
        ("quest", {"rows": 50, "patterns": 30_000}, {"mean_length": [3, 4.5, 6]}),
        ("subspace", {"preset": "rail"}, {"points": [100], "std": [1e-5, 1, 2]}),
    ],
)
def test_each_folder_regenerates_alone(batch, generator, recipe, sweep):
    index, files = batch(generator, recipe=recipe, sweep=sweep)
    assert len(index) == 3
    for folder in index.folder:
        own = {
            n.split("/")[1]: content for n, content in files.items() if n.startswith(f"{folder}/")
        }
        assert unzip(download(generator, **json.loads(own["manifest.json"])["recipe"])) == own


@pytest.mark.parametrize(
    ("sweep", "words"),
    [
        ({"points": [100, 5]}, r"With points=5: subspaces\[0\] needs 50 points"),
        ({"points": [100, 60.5]}, "With points=60.5: points is 60.5"),
        ({"pionts": [1]}, "Did you mean 'points'"),
        ({"seed": [1, 2]}, "Use repeats"),
        ({"format": [1]}, "With format=1: format is 1"),
        ({"std": [1, True]}, "With std=true: std is true"),
        ({"subspaces.1.std": [1]}, "subspaces is a list of 1, which are numbered from 0"),
        ({"subspaces.0.sdt": [1]}, "Did you mean 'std'"),
        ({"subspaces.0.clusters.0.std": [1]}, "subspaces.0.clusters is 1. Spell it out"),
        ({"points.0": [1]}, "points is 100"),
        ({"subspaces.0.std": [1], "subspaces[0].std": [2]}, "has both"),
        ({"subspaces/../x": [1]}, "cannot be swept"),
        (
            {"points": {"start": 1, "end": 5, "step": -1}},
            "sweep.points.step is -1, which never leads",
        ),
        ({"std": {"start": 0, "end": 1e300, "step": 1e-300}}, "a batch holds at most"),
    ],
)
def test_refusals_come_first_and_name_the_combination(batch, tmp_path, sweep, words):
    with pytest.raises(kddgen.RecipeError, match=words):
        batch(
            "subspace",
            recipe={"points": 100, "dimensions": 3, "subspaces": [[50, 2, 1, 1]]},
            sweep=sweep,
        )
    assert not list(tmp_path.iterdir())


LISTED = {"points": 300, "dimensions": 6, "subspaces": [[250, 4, 2, 1]], "seed": 1}


def recipes(index, files):
    return [json.loads(files[f"{folder}/manifest.json"])["recipe"] for folder in index.folder]


def test_names_switches_and_lists_can_be_swept(batch):
    sweep = {
        "distribution": ["ring", [0, 1, 5]],
        "shuffle": [True, False],
        "value_range": [[-1e3, 1e3]],
    }
    index, files = batch("subspace", recipe=LISTED, sweep=sweep)
    assert list(index.distribution) == ["ring", "ring", "[0,1,5]", "[0,1,5]"]
    assert index.folder[3] == "4-distribution_0_1_5-shuffle_false-value_range_-1000.0_1000.0"
    assert [(each["distribution"], each["shuffle"]) for each in recipes(index, files)] == [
        ("ring", True),
        ("ring", False),
        ([0, 1, 5], True),
        ([0, 1, 5], False),
    ]


@pytest.mark.parametrize(
    ("recipe", "path"),
    [
        (LISTED, "subspaces.0.std"),
        (LISTED, "subspaces[0].std"),
        (LISTED | {"subspaces": [{"points": 250, "dimensions": 4}]}, "subspaces.0.std"),
        ({"preset": "subclu", "points": 200}, "subspaces.0.std"),
    ],
)
def test_a_path_leads_into_objects_short_forms_and_presets(batch, recipe, path):
    before = json.dumps(recipe)
    index, files = batch("subspace", recipe=recipe, sweep={path: ["1", 20.0]})
    assert list(index[path]) == ["1", "20"]
    for folder, std in zip(index.folder, (1, 20), strict=True):
        data, labels = (
            pd.read_csv(io.BytesIO(files[f"{folder}/{name}.csv"]))
            for name in ("data", "cluster_labels")
        )
        assert data[labels == 1].std().mean() == pytest.approx(std, rel=0.25)
    assert json.dumps(recipe) == before


def test_a_path_may_supply_a_required_field(batch):
    recipe = {"rows": 100, "columns": 9, "planted": [{"items": [1, 2]}]}
    index, files = batch("lucs", recipe=recipe, sweep={"planted.0.count": [10, 30]})
    texts = [files[f"{folder}/transactions.txt"] for folder in index.folder]
    assert [sum({1, 2} <= set(row) for row in read_rows(text)) for text in texts] == [10, 30]


@pytest.mark.parametrize(
    ("generator", "recipe", "name", "values"),
    [
        ("subspace", LISTED, "std", [1, 20]),
        ("subspace", LISTED | {"points": 10**7, "format": "npz"}, "std", [1, 20]),
        ("subspace", LISTED, "noise_points", [0, 10, 50]),
        ("subspace", LISTED, "truncate", [50, 100]),
        ("subspace", LISTED | {"format": "parquet"}, "header", [True, False]),
        ("subspace", LISTED, "compress", [True, False]),
        ("subspace", LISTED, "points", [300, 300.0]),
        ("subspace", {"preset": "null"}, "distribution", ["ring", "gamma"]),
        ("lucs", {"rows": 50, "columns": 90}, "column_profile", ["equal", " Equal"]),
        ("quest", {"rows": 50, "patterns": 1}, "correlation", [0.1, 0.9]),
    ],
)
def test_a_sweep_that_no_value_depends_on_is_refused(batch, generator, recipe, name, values):
    with pytest.raises(kddgen.RecipeError, match=f"sweep has {name}, but its .* the same data"):
        batch(generator, recipe=recipe, sweep={name: values}, repeats=2)


def test_an_idle_field_is_found_beside_one_that_works(batch):
    with pytest.raises(kddgen.RecipeError, match="sweep has std"):
        batch("subspace", recipe=LISTED, sweep={"points": [300, 400], "std": [1, 2]})


@pytest.mark.parametrize(
    ("generator", "recipe", "sweep"),
    [
        ("subspace", LISTED, {"header": [True, False], "format": ["npz", "csv", "arff"]}),
        ("lucs", {"rows": 1, "columns": 2, "seed": 1}, {"density": [0.1, 0.2]}),
        (
            "subspace",
            {
                "points": 10**7,
                "dimensions": 3,
                "shuffle": False,
                "subspaces": [[10**7 - 5, 2, 1, 1], [5, 2, 1, 1]],
            },
            {"subspaces.1.std": [1, 2]},
        ),
        (
            "subspace",
            {
                "points": 10**7,
                "dimensions": 3,
                "shuffle": False,
                "subspaces": [[10**5, 2, 1, 1], [9 * 10**6, 2, 1, 1]],
            },
            {"subspaces.0.truncate": [1, 2]},
        ),
    ],
    ids=["in one format", "equal by chance", "in five rows", "in a hundredth of the rows"],
)
def test_a_sweep_that_matters_anywhere_is_taken(generator, recipe, sweep):
    asked = Batch(GENERATORS[generator], BatchRequest.parse({"recipe": recipe, "sweep": sweep}))
    assert batch_file(asked).size > 0


def test_text_stays_text_in_folders_and_tables():
    values = {"name": "../..\\a:b\n" + "x" * 300 + ".", "other": "=HYPERLINK(1,2)", "low": -1e-05}
    assert re.fullmatch(
        r"7-name_[\w.-]{1,40}-other_HYPERLINK_1_2-low_-1e-05", folder_name("7", values)
    )
    [cells] = csv.reader(io.StringIO(csv_line(values.values())))
    assert cells == [values["name"], "'=HYPERLINK(1,2)", "-1e-05"]
