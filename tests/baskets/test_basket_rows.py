"""The rows of a model, against the plain definition of what a model means."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import kddgen
from kddgen.methods.basket_twin.example import EXAMPLE_MODEL

LONG_MODEL = EXAMPLE_MODEL | {
    "long_rows": [200, 50],
    "trees": [0, 3, 0, 0, -1, 4, 0, 0, 0, -4, 5, 0, 2, 0, 0, 6, 7, 0, 0, 0],
    "leaves": "bfnfbbnbbnbn",
    "chances": [0.3, 0.6, 0.3, 0.9, 0.2, 0.2, 0.6, 0.3, 0.04, 0.7, 0.1, 0.05],
    "bands": [0, 2, 4],
    "paces": [[1, 1, 2, 3], [0.5, 1.5, 3, 0.2], [2, 0.5, 4, 9]],
    "keep": [0.3, 0.5, 1, 1, 0.7],
    "kept": 0.6,
}


def parse_tree(nodes, leaves):
    question = []
    while (node := next(nodes)) < 0:
        question.append(-node)
    if node == 0:
        return next(leaves)
    return {*question, node}, parse_tree(nodes, leaves), parse_tree(nodes, leaves)


def chance_of_row(model, trees, long_class, holds):
    classes = len(model["long_rows"])
    features, chance = set(range(1, long_class + 1)), 1
    for item, tree in enumerate(trees):
        if item in model["bands"]:
            stage = sum(sum(holds[:item]) >= first for first in model["stages"]) - 1
            stage = len(model["stages"]) + long_class - 1 if long_class else stage
            pace = model["paces"][model["bands"].index(item)][stage]
        while len(tree) == 3:
            tree = tree[1] if tree[0] <= features else tree[2]
        letter, leaf_chance = tree
        own = leaf_chance if letter == "f" else 1 - (1 - leaf_chance) ** pace
        chance *= own if holds[item] else 1 - own
        if holds[item]:
            features.add(classes + item + 1)
    return chance * [*model["keep"], 0, 0][sum(holds)]


def exact_shares(model):
    nodes, leaves = iter(model["trees"]), zip(model["leaves"], model["chances"], strict=True)
    trees = [parse_tree(nodes, leaves) for _ in model["items"]]
    class_rows = -np.diff([model["rows"], *model["long_rows"], 0])
    weights = {}
    for bits in range(1 << len(trees)):
        holds = [bits >> item & 1 for item in range(len(trees))]
        row = tuple(sorted(name for name, held in zip(model["items"], holds, strict=True) if held))
        weights[row] = sum(
            rows * chance_of_row(model, trees, long_class, holds)
            for long_class, rows in enumerate(class_rows)
        )
    total = math.fsum(weights.values())
    return {row: weight / total for row, weight in weights.items() if weight}


@pytest.mark.parametrize("model", [EXAMPLE_MODEL, LONG_MODEL], ids=["example", "long rows"])
def test_every_possible_row_comes_as_often_as_the_model_says(model):
    rows, shares = 100_000, exact_shares(model)
    seen = Counter(map(tuple, kddgen.make_basket_twin(model=model, rows=rows, seed=1)))
    assert set(seen) <= set(shares)
    expected = [rows * share for share in shares.values()]
    assert chisquare([seen[row] for row in shares], expected).pvalue > 0.001


def test_parts_blocks_and_shorter_datasets_are_slices_of_the_whole():
    def twin(**fields):
        return kddgen.make_basket_twin(**{"model": LONG_MODEL, "rows": 1500, "seed": 2} | fields)

    whole = twin().to_lists()
    assert [row for part in range(7) for row in twin(parts=7, part=part)] == whole
    assert twin(rows=333).to_lists() == whole[:333]
    assert np.array_equal(np.concatenate([b.items for b in twin().blocks(rows=11)]), twin().items)
    assert twin(seed=3).to_lists() != whole
    assert len(twin(rows=1e15, parts=1e13, part=1e13 - 1).to_lists()) == 100
    assert twin(rows=3, parts=10, part=0).to_lists() == []


def test_a_model_whose_rows_are_never_kept_still_ends_with_no_empty_row():
    model = EXAMPLE_MODEL | {"chances": [0] * 10}
    assert kddgen.make_basket_twin(model=model, rows=500).to_lists() == [["whole milk"]] * 500


def holders(rows, *items):
    return sum(set(items) <= set(row) for row in rows)


def test_planted_counts_are_exact_and_speak_in_names():
    planted = [
        {"items": ["jam", "beer"], "count": 300},
        {"items": ["jam", "beer", "crisps"], "count": 7},
        {"antecedent": ["bread"], "consequent": ["butter"], "count": 40, "antecedent_count": 50},
        {"items": ["whole milk"], "count": 10},
    ]
    twin = kddgen.make_basket_twin(model=EXAMPLE_MODEL, rows=2000, planted=planted, seed=4)
    rows = twin.to_lists()
    asked = [["jam", "beer"], ["jam", "beer", "crisps"], ["bread"], ["bread", "butter"]]
    assert [holders(rows, *items) for items in [*asked, ["whole milk"]]] == [300, 7, 50, 40, 10]
    assert all(rows)
    truth = twin.manifest["truth"]
    assert truth["planted"][0] == {"items": ["beer", "jam"], "count": 300, "support": 0.15}
    assert truth["column_counts"] == [holders(rows, item) for item in truth["items"]]
    assert kddgen.regenerate(twin.manifest).to_lists() == rows
    key = twin.key(min_count=300)
    assert {"items": ["beer", "jam"], "count": 300} in list(key)
    assert twin.score(key, min_count=300).correct


def test_planted_numbers_are_the_files_own():
    model = EXAMPLE_MODEL | {"items": [900, 0, 17, 5, 2**53 - 1, 3]}
    planted = [{"items": [0, "900"], "count": 11}]
    rows = kddgen.make_basket_twin(model=model, rows=500, planted=planted, seed=1).to_lists()
    assert holders(rows, 0, 900) == 11
    assert all(row == sorted(row) for row in rows)


@pytest.mark.parametrize(
    ("planted", "words"),
    [
        ([{"items": ["bred"], "count": 1}], r"planted\[0\].items has 'bred'.*Did you mean 'bread'"),
        ([{"items": [1], "count": 1}], "no item of the model"),
        ([{"items": ["jam", "jam"], "count": 1}], "repeats the item 'jam'"),
        ([{"items": [1.5], "count": 1}], r"planted\[0\].items\[0\]"),
        ([{"items": ["jam"], "count": 101}], "there are 100 rows"),
        ([{"items": ["jam"], "count": 1}, {"items": ["jam", "beer"], "count": 2}], "'beer','jam'"),
    ],
)
def test_planting_refuses_in_the_users_own_words(planted, words):
    with pytest.raises(kddgen.RecipeError, match=words):
        kddgen.make_basket_twin(model=EXAMPLE_MODEL, rows=100, planted=planted)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"trees": [0, 2, 0, 0, 2, 0, 0, 0, -2, 3, 0, 0, 4, 0, 0]}, r"trees\[1\] is 2.*earlier"),
        ({"trees": [0, 1, 0, 0, 2, 0, 0, 0, -2, 0, 0, 4, 0, 0]}, r"trees\[9\] is 0"),
        ({"trees": [0, 1, 0, 0, 2, 0, 0, 0, -2, 3, 0, 0, 4, 0, 0, 1]}, "ends inside a tree"),
        ({"trees": [0] * 10}, "has 10 trees"),
        ({"chances": [1.5] * 10}, "at most 1"),
        ({"chances": [1] * 10}, "only at fixed leaves"),
        ({"chances": [math.nan] * 10}, "finite"),
        ({"leaves": "f"}, "needs 10 letters"),
        ({"bands": [0, 6]}, "stay below 6"),
        ({"stages": [1, 2]}, "must rise from 0"),
        ({"paces": [[1, 1], [1]]}, "2 lists of 2"),
        ({"items": list("abcdea")}, "must not repeat a"),
        ({"items": [*"abcde", "f\ng"]}, r"items\[5\]"),
        ({"items": [*"abcde", 6]}, r"items\[5\]"),
        ({"long_rows": [1, 2]}, "must fall"),
    ],
)
def test_a_damaged_model_is_refused_by_name(changes, words):
    with pytest.raises(kddgen.RecipeError, match=words):
        kddgen.make_basket_twin(model=EXAMPLE_MODEL | changes, rows=1)


def test_a_tree_that_is_too_deep_is_refused():
    def model(depth):
        leaves = depth + 2
        return EXAMPLE_MODEL | {
            "items": [1, 2],
            "counts": [1, 1],
            "trees": [0, *[1] * depth, *[0] * (depth + 1)],
            "leaves": "f" * leaves,
            "chances": [1] * leaves,
            "bands": [0],
            "stages": [0],
            "paces": [[1]],
        }

    assert kddgen.make_basket_twin(model=model(32), rows=1).to_lists() == [[1, 2]]
    with pytest.raises(kddgen.RecipeError, match="32 questions deep"):
        kddgen.make_basket_twin(model=model(33), rows=1)


ODD_VALUES = [
    0,
    1,
    -1,
    2,
    3,
    5,
    -3,
    7,
    0.999,
    1e-320,
    1e-3,
    1e4,
    2**31,
    -(2**63),
    None,
    "f",
    [],
    True,
]


def damaged(value, chance):
    if isinstance(value, str):
        return "".join(chance.choice("bnf") for _ in value)
    if not isinstance(value, list) or not value:
        return chance.choice(ODD_VALUES)
    at = chance.randrange(len(value))
    return chance.choice(
        [
            [*value[:at], damaged(value[at], chance), *value[at + 1 :]],
            [*value[:at], damaged(value[at], chance), *value[at + 1 :]],
            [damaged(value[at], chance)] * len(value),
            value[:at] + value[at + 1 :],
            value[: at + 1] + value[at:],
            chance.sample(value, len(value)),
        ]
    )


def test_any_damage_is_refused_or_gives_proper_rows():
    chance, accepted = random.Random(1), 0
    for _ in range(1500):
        model = dict(chance.choice([EXAMPLE_MODEL, LONG_MODEL]))
        for field in chance.sample(sorted(model), chance.choice([1, 1, 2, 3])):
            model[field] = damaged(model[field], chance)
        try:
            twin = kddgen.make_basket_twin(model=model, rows=40, seed=1)
        except kddgen.RecipeError:
            continue
        accepted += 1
        rows = twin.to_lists()
        assert len(rows) == 40
        assert all(row == sorted(set(row) & set(model["items"])) for row in rows)
        assert model["keep"][0] > 0 or all(rows)
    assert 150 < accepted < 1000
