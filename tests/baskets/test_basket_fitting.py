"""What a fit keeps of real baskets, recounted from the twin's rows."""

import json
import random

import numpy as np
import pytest

import kddgen
from kddgen.methods.basket_twin.fitting import growing
from kddgen.methods.basket_twin.model import BasketModel


def shop_rows(count):
    """Heavy-tailed items, very unequal lengths, and a few bundles."""
    chance, items = random.Random(1), range(300)
    weights = [1 / (item + 2) for item in items]
    rows = [set(chance.choices(items, weights, k=int(chance.lognormvariate(1.3, 0.7)) + 1))
            for _ in range(count)]  # fmt: skip
    for row in rows:
        row |= {first + step for first in (40, 90) if first in row for step in (1, 2)}
    return rows


def survey_rows(count):
    """One value for each of ten attributes, which mostly follows the attribute before."""
    chance, rows = random.Random(2), []
    for _ in range(count):
        values = [0]
        for _ in range(10):
            values.append(values[-1] if chance.random() < 0.6 else chance.randrange(4))
        rows.append([f"q{place}={value}" for place, value in enumerate(values[1:])])
    return rows


def pattern_rows(count):
    return kddgen.make_quest(rows=count, items=500, patterns=100, seed=1).to_lists()


@pytest.fixture(scope="module")
def shop():
    rows = shop_rows(4000)
    return rows, kddgen.fit_baskets(rows)


def itemsets(data, min_support):
    patterns = data.key(min_support=min_support, max_length=5)
    return {tuple(pattern["items"]) for pattern in patterns if len(pattern["items"]) > 1}


def f1(one, other):
    return 2 * len(one & other) / (len(one) + len(other))


@pytest.mark.parametrize(
    ("make", "min_support"), [(shop_rows, 0.008), (survey_rows, 0.05), (pattern_rows, 0.015)]
)
def test_a_twin_has_the_real_itemsets_and_lengths(make, min_support):
    rows = make(6000)
    twin = kddgen.fit_baskets(rows).make(rows=30_000, seed=1)
    real = itemsets(kddgen.read_transactions(rows), min_support)
    assert len(real) > 150
    assert f1(itemsets(twin, min_support), real) > 0.88
    lengths, real_lengths = np.diff(twin.offsets), np.array([*map(len, rows)])
    assert lengths.mean() == pytest.approx(real_lengths.mean(), rel=0.02)
    assert lengths.std() == pytest.approx(real_lengths.std(), rel=0.15)
    assert real_lengths.min() <= lengths.min() <= lengths.max() <= real_lengths.max()


def test_empty_rows_come_as_often_as_the_real_ones():
    rows = kddgen.make_lucs(rows=1500, columns=8, density=15, empty_rows="allow", seed=1).to_lists()
    twin = kddgen.fit_baskets(rows).make(rows=20_000, seed=1).to_lists()
    assert twin.count([]) / len(twin) == pytest.approx(rows.count([]) / len(rows), abs=0.02)


def test_the_same_baskets_give_the_same_model_in_any_order(shop, tmp_path):
    rows, twin = shop
    path = tmp_path / "reversed.dat"
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in reversed(rows)))
    again = kddgen.fit_baskets(path)
    assert (again.recipe, again.report) == (twin.recipe, twin.report)


def test_no_leaf_rests_on_fewer_than_ten_rows(shop):
    rows, twin = shop
    model = twin.recipe["model"]
    by_length = sorted(range(len(rows)), key=lambda row: -len(rows[row]))
    holders = [set(by_length[:count]) for count in model["long_rows"]]
    holders += [{at for at, row in enumerate(rows) if item in row} for item in model["items"]]
    nodes = iter(model["trees"])

    def leaf_sizes(here):
        yes = here
        while (node := next(nodes)) < 0:
            yes = yes & holders[-node - 1]
        if not node:
            return [len(here)]
        yes = yes & holders[node - 1]
        return leaf_sizes(yes) + leaf_sizes(here - yes)

    trees = [leaf_sizes(set(range(len(rows)))) for _ in model["items"]]
    assert max(map(len, trees)) >= 4
    assert min(map(min, trees)) >= 10
    assert all(len(tree) == 1 for tree, n in zip(trees, model["counts"], strict=True) if n < 10)
    assert min(-np.diff([*model["long_rows"], 0])) >= 10


def test_the_report_compares_with_held_out_rows(shop):
    rows, twin = shop
    report = json.loads(json.dumps(twin.report, allow_nan=False))
    assert (report["rows"], report["held_out_rows"], report["trial_rows"]) == (4000, 1000, 3000)
    real, made = set(map(frozenset, rows)), twin.make(rows=10_000, seed=5)
    copied = np.mean([frozenset(row) in real for row in made])
    assert report["copied_share"] == pytest.approx(copied, abs=0.03)
    means = report["row_length"]["mean"]
    whole = (means["real"] + 3 * means["resample"]) / 4
    assert whole == pytest.approx(np.mean([*map(len, rows)]), abs=1e-3)
    scores = report["itemsets"]["f1"]
    assert 0.6 < scores["resample"] < 0.95
    assert scores["twin"] == pytest.approx(scores["resample"], abs=0.08)
    assert len(twin.plot().figure.axes) == 3


@pytest.mark.parametrize(
    "rows",
    [
        [["only"]] * 20,
        [range(14)] * 20,
        [[row] for row in range(20)],
        [[1, 2]] + [[]] * 19,
        [[]] * 19 + [[-1, 2**60]],
        [[row % 2] for row in range(19)] + [range(500)],
    ],
    ids=["one item", "equal rows", "all different", "one full row", "odd numbers", "one long row"],
)
def test_degenerate_baskets_give_a_twin_within_their_range(rows):
    twin = kddgen.fit_baskets(rows)
    made, lengths = twin.make(rows=300, seed=1).to_lists(), [*map(len, rows)]
    assert min(lengths) <= min(map(len, made)) <= max(map(len, made)) <= max(lengths)
    assert {str(item) for row in made for item in row} <= {str(i) for row in rows for i in row}
    assert json.dumps(twin.report, allow_nan=False)
    assert twin.plot().png


def test_the_report_points_out_names_that_look_alike():
    names = ["caf\u00e9", "cafe\u0301", "Jam", "jam.", "tea"]
    report = kddgen.fit_baskets([[name] for name in names] * 5).report
    assert report["look_alikes"] == [["Jam", "jam."], ["cafe\u0301", "caf\u00e9"]]


def test_trees_are_pruned_to_the_limit_of_a_model(monkeypatch):
    rows = survey_rows(500)
    full = len(kddgen.fit_baskets(rows).recipe["model"]["trees"])
    monkeypatch.setattr(growing, "MOST_NODES", full // 2)
    model = BasketModel.parse(kddgen.fit_baskets(rows).recipe["model"])
    assert len(model.items) < len(model.trees) <= full // 2
