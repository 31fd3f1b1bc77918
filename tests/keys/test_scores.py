"""Scores: what is wrong with a result, and why."""

import json
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kddgen
from itemsets import all_counts, slow_key
from kddgen import read_transactions

ROWS = [[1, 2, 3], [1, 2], [1, 2], [1], [4, 5, 6], [3]]


def score(found, rows=ROWS, **fields):
    return read_transactions(rows).score(found, **fields)


def test_a_score_is_the_json_with_attributes():
    found = [([1], 4), ([2], 2), ([2, 1], 3), ([1, 2], 3), ([1, 3], 1)]
    result = score(found, min_count=2)
    assert json.loads(json.dumps(result)) == {
        "correct": False,
        "missing": 1,
        "extra": 1,
        "wrong_counts": 1,
        "repeated": 1,
        "precision": 0.75,
        "recall": 0.75,
        "examples": [
            "{3} is missing: it has 2, exactly the threshold",
            "{1,3} is not frequent: it has 1, and min_count is 2",
            "{2} has 3, not 2",
            "{1,2} is given 2 times",
        ],
    }
    assert not result
    assert result.faults == {"missing at the threshold", "infrequent", "wrong count", "repeated"}
    assert str(result).startswith("The result is wrong: 1 missing, 1 extra, 1 miscounted, 1 rep")
    assert score([[1]], min_count=4)


RULES = {"kind": "rules", "min_confidence": 0.75}


@pytest.mark.parametrize(
    ("fields", "extra", "sentence"),
    [
        ({"kind": "closed"}, [4, 5], "{4,5} is not closed: {4,5,6} also has 1"),
        ({"kind": "maximal"}, [1], "{1} is not maximal: {1,2} is frequent, with 3"),
        ({"max_length": 1}, [1, 2], "{1,2} has 2 items, and max_length is 1"),
        ({}, [1, 9], "{1,9} has 9, which is not in the data"),
        ({}, [1, 1], "{1,1} repeats an item"),
        ({}, [1, 4], "{1,4} is not frequent: it has 0"),
        (
            RULES,
            ([3], [1]),
            "{3} -> {1} is not confident: it has 1 of 2, and min_confidence is 0.75",
        ),
        (RULES, ([1], [1, 2]), "{1} -> {1,2} has an item on both sides"),
        (RULES, ([1], []), "{1} -> {} has no consequent"),
        (RULES | {"max_consequent": 1}, ([4], [5, 6]), "{4} -> {5,6} concludes 2 items"),
    ],
)
def test_an_extra_pattern_comes_with_its_reason(fields, extra, sentence):
    key = read_transactions(ROWS).key(min_count=1, **fields)
    result = score([*key, extra], min_count=1, **fields)
    assert (result.extra, result.missing, result.recall) == (1, 0, 1)
    assert result.examples[0].startswith(sentence)


def test_a_rule_that_is_missing_at_the_confidence_is_named_so():
    result = score([([2], [1], 3, 0.9)], min_count=2, **RULES)
    assert result.examples == [
        "{1} -> {2} is missing: it has 3 of 4, exactly min_confidence",
        "{2} -> {1} has confidence 1 (3 of 3), not 0.9",
    ]


@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(0, 5)), max_size=8), st.data())
def test_the_numbers_are_those_of_comparing_sets(rows, data):
    counts = all_counts(rows)
    for kind in ("frequent", "closed", "maximal"):
        expected = {tuple(p["items"]): p["count"] for p in slow_key(counts, kind, 2)}
        itemsets = st.sets(st.integers(0, 6), min_size=1, max_size=3).map(sorted).map(tuple)
        found = data.draw(st.lists(st.tuples(itemsets, st.integers(1, 3)), max_size=12))
        given = {items for items, _ in found}
        result = score(found, rows, kind=kind, min_count=2)
        assert result.missing == len(expected.keys() - given)
        assert result.extra == len(given - expected.keys())
        assert result.repeated == len(found) - len(given)
        assert result.wrong_counts == len({s for s, n in found if expected.get(s, n) != n})


@pytest.mark.parametrize("rows", [7, 25, 1000, 88_162])
@pytest.mark.parametrize("style", ["{!r}", "{:.6g}", "{:.5f}"])
def test_rounded_shares_pass_and_one_row_more_does_not(rows, style):
    counts = {1: rows // 3, 2: rows - 1, 3: 2}
    baskets = read_transactions([[i for i in counts if r < counts[i]] for r in range(rows)])
    for wrong in (None, *counts):
        shares = {i: float(style.format((n + (i == wrong)) / rows)) for i, n in counts.items()}
        result = baskets.score(shares, min_count=1, max_length=1)
        assert result.wrong_counts == (wrong is not None)


def test_a_short_share_is_not_taken_for_a_rounded_one():
    assert score({1: 1.0}, [[1]] * 24 + [[]], min_count=1).examples == [
        "{1} has support 0.96 (24 of 25), not 1.0"
    ]


def test_one_row_in_ten_thousand_is_not_lost_in_rounding():
    rows = [[1]] * 5001 + [[]] * 4999
    assert score({1: 0.5001}, rows, min_count=1)
    assert not score({1: 0.5}, rows, min_count=1)


def test_whole_percentages_need_their_unit_and_the_score_says_so():
    rows, text = [[1, 2]] * 3 + [[1]], "1 (100)\n2 (75)\n1 2 (75)\n"
    assert score(text, rows, min_count=1, supports="percent")
    assert "set supports to percent" in score(text, rows, min_count=1).examples[-1]


def test_a_dataset_scores_its_own_key():
    dataset = kddgen.make_lucs(rows=50, columns=8, density=50, seed=1)
    fields = {"kind": "rules", "min_count": 8}
    rules = slow_key(all_counts(dataset), **fields, min_confidence=Fraction(3, 5))
    assert dataset.score(rules, **fields, min_confidence=0.6)
    rules[3]["consequent_count"] += 1
    assert dataset.score(rules, **fields, min_confidence=0.6).wrong_counts == 1
