import itertools
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import kddgen
from kddgen.kinds.transactions.formats.bit_text import scan_bits
from support import download, plan_of, read_rows, refusal, unzip


def probabilities(**fields):
    return plan_of("lucs", rows=1, **fields).probabilities


def assert_columns_follow(cells, expected):
    rows = len(cells)
    counts = cells.sum(axis=0)
    tails = np.minimum(
        stats.binom.cdf(counts, rows, expected), stats.binom.sf(counts - 1, rows, expected)
    )
    assert tails.min() > 1e-4 / len(expected)


@given(
    st.integers(1, 300),
    st.floats(0, 100),
    st.sampled_from(["varied", "equal", "zipf"]),
    st.integers(0, 99),
)
def test_the_density_asked_for_is_the_density_expected(columns, density, profile, seed):
    values = probabilities(columns=columns, density=density, column_profile=profile, seed=seed)
    assert values.mean() == pytest.approx(density / 100, abs=1e-12)
    assert 0 <= values.min() <= values.max() <= 1


@pytest.mark.parametrize("columns", [2, 3, 7])
def test_each_factor_is_uniform(columns):
    factors = np.array([probabilities(columns=columns, seed=seed) for seed in range(1500)])
    assert min(stats.kstest(column, "uniform").pvalue for column in factors.T) > 0.001


def test_rotation_follows_the_papers_prose():
    factors = probabilities(columns=40)
    assert probabilities(columns=40, density=10) == pytest.approx(factors * 10 / 50)
    assert probabilities(columns=40, density=80) == pytest.approx(factors + (1 - factors) * 30 / 50)


def test_zipf_is_a_power_law_below_its_cap():
    values = np.sort(
        probabilities(columns=1000, density=3, column_profile="zipf", zipf_exponent=1.5)
    )
    ranks, free = np.arange(1000, 0, -1), values < 1
    assert 0 < free.sum() < 1000
    assert values[free] * ranks[free] ** 1.5 == pytest.approx(values[0] * 1000**1.5)


@pytest.mark.parametrize("empty_rows", ["avoid", "allow"])
@pytest.mark.parametrize(
    ("columns", "density", "profile"),
    [
        (30, 10, "varied"),
        (10, 10, "varied"),
        (3, 100 / 3, "equal"),
        (130, 85, "varied"),
        (900, 0.12, "varied"),
        (900, 1, "zipf"),
        (64, 0.2, "equal"),
    ],
)
def test_every_column_keeps_its_probability(columns, density, profile, empty_rows):
    fields = {"columns": columns, "density": density, "column_profile": profile}
    dataset = kddgen.make_lucs(rows=100_000, empty_rows=empty_rows, seed=2, **fields)
    cells, truth = dataset.to_numpy(), dataset.manifest["truth"]
    expected = np.array(truth["column_probabilities"])
    assert_columns_follow(cells, expected)
    empty = ~cells.any(axis=1)
    assert truth["empty_rows"] == empty.sum()
    if empty_rows == "avoid" and columns * density >= 100:
        assert not empty.any()
    else:
        assert_columns_follow(empty[:, None], np.prod(1 - expected, keepdims=True))


@pytest.mark.parametrize("padding", [0, 500], ids=["dense", "sparse"])
@pytest.mark.parametrize("empty_rows", ["avoid", "allow"])
def test_whole_rows_have_the_defined_distribution(empty_rows, padding):
    p = np.array([0.05, 0.6, 0.3, 0.9, 0.0007])
    c = 1
    if empty_rows == "avoid":
        c = optimize.brentq(lambda c: 1 - np.prod(1 - c * p) - c, 1e-6, 1)
    rows = np.array(list(itertools.product([0, 1], repeat=5)))
    expected = np.where(rows, c * p, 1 - c * p).prod(axis=1)
    first = int(empty_rows == "avoid")
    given = [*p, *[0] * padding]
    dataset = kddgen.make_lucs(
        rows=10**6, column_probabilities=given, empty_rows=empty_rows, seed=3
    )
    counts = np.bincount(dataset.to_sparse()[:, :5] @ [16, 8, 4, 2, 1], minlength=32)
    assert dataset.items.max() <= 5
    expected = expected[first:] / expected[first:].sum() * 10**6
    assert stats.chisquare(counts[first:], expected).pvalue > 0.001


@pytest.mark.parametrize("padding", [0, 2000], ids=["dense", "sparse"])
def test_certain_and_impossible_columns(padding):
    given = [0, 1, 1, 0, 0.5, *[0] * padding, 1]
    rows = kddgen.make_lucs(rows=5000, column_probabilities=given, seed=1).to_lists()
    assert {tuple(row) for row in rows} == {(2, 3, len(given)), (2, 3, 5, len(given))}


@pytest.mark.parametrize("density", [2, 50], ids=["sparse", "dense"])
def test_columns_rows_and_neighbouring_seeds_are_independent(density):
    fields = {"columns": 130, "density": density, "column_profile": "equal", "empty_rows": "allow"}
    one, other = (kddgen.make_lucs(rows=100_000, seed=s, **fields).to_numpy() for s in (7, 8))
    correlations = np.corrcoef(np.hstack([one[1:], one[:-1], other[1:]]).T)
    scores = correlations[np.triu_indices(390, 1)] * np.sqrt(len(one))
    assert np.abs(scores).max() < 5.5
    assert scores.std() == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(("columns", "density"), [(30, 10), (5000, 0.1), (3, 0), (70, 100)])
def test_text_is_clean_and_its_truth_recounts(columns, density):
    files = unzip(download("lucs", rows=3000, columns=columns, density=density, bundle=True))
    text, truth = files["transactions.txt"], json.loads(files["manifest.json"])["truth"]
    assert re.fullmatch(rb"(([1-9]\d*( [1-9]\d*)*)?\n){3000}", text)
    rows = read_rows(text)
    assert all(row == sorted(set(row)) for row in rows)
    counts = np.bincount([item for row in rows for item in row], minlength=columns + 1)[1:]
    assert truth["column_counts"] == counts.tolist()
    assert truth["density"] == pytest.approx(100 * counts.sum() / (3000 * columns))
    assert truth["empty_rows"] == rows.count([])


@pytest.mark.parametrize("density", [0.5, 40])
def test_a_short_dataset_is_the_start_of_a_long_one(density):
    short, long = (download("lucs", rows=n, columns=300, density=density) for n in (1000, 100_000))
    assert long.startswith(short)


@pytest.mark.parametrize(
    "fields",
    [
        {"column_probabilities": [0.5, 0.3, 0.2, 0.1, 0.05]},
        {"columns": 10, "density": 10, "column_profile": "equal"},
        {"columns": 10, "density": 10},
    ],
)
def test_columns_of_short_rows_are_independent_by_default(fields):
    dataset = kddgen.make_lucs(rows=20_000, seed=1, **fields)
    assert dataset.manifest["recipe"]["empty_rows"] == "allow"
    cells = dataset.to_numpy()
    first, second = (cells[:, column] for column in np.argsort(cells.sum(axis=0))[-2:])
    assert (first & second).mean() / first.mean() / second.mean() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("profile", ["equal", "varied", "zipf"])
@pytest.mark.parametrize("row_length", [3, [1, 6]])
def test_rows_of_a_set_length_are_the_papers_on_that_condition(profile, row_length):
    least, most = np.broadcast_to(row_length, 2)
    fields = {"columns": 6, "column_profile": profile}
    chances = probabilities(**fields, density=100 * (least + most) / 12).clip(max=1 - 1e-6)
    every = np.array([*itertools.product([0, 1], repeat=6)])
    free, lengths = np.where(every, chances, 1 - chances).prod(axis=1), every.sum(axis=1)
    expected = free / np.bincount(lengths, free)[lengths] * (least <= lengths) * (lengths <= most)
    expected /= expected.sum()

    dataset = kddgen.make_lucs(rows=50_000, row_length=row_length, seed=1, **fields)
    which = dataset.to_numpy() @ (1 << np.arange(6))[::-1]
    assert_columns_follow(which[:, None] == np.arange(64), expected)
    assert dataset.manifest["truth"]["column_probabilities"] == pytest.approx(expected @ every)


@pytest.mark.parametrize(
    "fields",
    [
        {"columns": 9000, "row_length": [1, 40]},
        {"columns": 64, "row_length": 64},
        {"columns": 1, "row_length": 1, "column_profile": "varied"},
        {"columns": 300, "row_length": [280, 300], "column_profile": "varied"},
        {"columns": 2000, "row_length": [1, 60], "column_profile": "zipf"},
        {"columns": 500, "row_length": [2, 400], "column_profile": "zipf", "zipf_exponent": 10},
    ],
)
def test_rows_of_a_set_length_at_the_extremes(fields):
    dataset = kddgen.make_lucs(rows=3000, seed=1, **fields)
    cells, (least, most) = dataset.to_numpy(), np.broadcast_to(fields["row_length"], 2)
    assert all(row == sorted(set(row)) for row in dataset)
    assert (cells.sum(axis=1).min(), cells.sum(axis=1).max()) == (least, most)
    assert_columns_follow(cells, np.array(dataset.manifest["truth"]["column_probabilities"]))
    assert list(kddgen.make_lucs(rows=3000, seed=1, parts=3, part=2, **fields)) == [*dataset][2000:]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"row_length": 11}, "row_length goes up to 11, but columns is 10"),
        ({"row_length": [5, 2]}, "the least must come first"),
        ({"row_length": [0, 2]}, "row_length[0] is 0, but it must be at least 1"),
        ({"row_length": "2,5"}, "it must be a list, such as [1, 2]"),
        ({"row_length": [1, 2, 3]}, "its length must be at most 2"),
        ({"row_length": 2, "density": 20}, "density contradicts row_length"),
        ({"row_length": 2, "column_probabilities": [0.2] * 10}, "row_length contradicts column_p"),
        ({"row_length": 101, "columns": 1e6, "column_profile": "zipf"}, "their product"),
    ],
)
def test_row_lengths_that_cannot_be_are_refused(fields, words):
    assert words in refusal("lucs", **{"rows": 5, "columns": 10} | fields)


@pytest.mark.parametrize(
    "fields",
    [
        {"columns": 1},
        {"columns": 100, "separator": "comma", "planted": [{"items": [3, 70], "count": 9}]},
        {"columns": 992, "column_probabilities": [0] * 880 + [0.9] * 112, "parts": 2, "part": 1},
    ],
)
def test_text_straight_from_bits_is_the_usual_text(fields):
    plan = plan_of("lucs", rows=40_000, **fields)
    text = b"".join(scan_bits(plan, "," if "separator" in fields else " "))
    bundle = unzip(download("lucs", rows=40_000, bundle=True, **fields))
    assert text == bundle["transactions.txt"]
