"""Keys against brute force, and against an outside miner."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mlxtend.frequent_patterns import apriori

import kddgen
from itemsets import all_counts, slow_key, subsets
from kddgen import read_transactions
from kddgen.kinds.transactions.key import crew, database
from kddgen.kinds.transactions.key import rules as rule_search

KINDS = ["frequent", "closed", "maximal", "rules"]
small_rows = st.lists(st.lists(st.integers(0, 7), max_size=8), max_size=12)
quickly = settings(max_examples=60)


def assert_key(baskets, counts, kind, min_count, confidence=Fraction(1, 2), **limits):
    exact = {"min_confidence": confidence} if kind == "rules" else {}
    asked = {name: float(value) for name, value in exact.items()}
    key = baskets.key(kind=kind, min_count=min_count, **asked, **limits)
    assert list(key) == slow_key(counts, kind, min_count, **exact, **limits)
    return key


@quickly
@given(
    small_rows,
    st.integers(1, 4),
    st.none() | st.integers(1, 4),
    st.fractions(0, 1, max_denominator=7),
)
def test_every_kind_is_its_definition(rows, min_count, max_length, confidence):
    baskets, counts = read_transactions(rows), all_counts(rows)
    for kind in KINDS:
        assert_key(baskets, counts, kind, min_count, confidence, max_length=max_length)
    assert_key(baskets, counts, "rules", min_count, confidence, max_consequent=1)


def skewed_rows(rows, items, seed):
    """Common items and rare ones, so that the search goes from lists to lists to bitsets."""
    draw = random.Random(seed)
    return [
        [int(items * draw.random() ** 4) for _ in range(draw.randint(0, 6))] for _ in range(rows)
    ]


@pytest.mark.parametrize(("rows", "items"), [(65, 10), (700, 300), (3000, 2000)])
@pytest.mark.parametrize("is_cramped", [False, True])
def test_sparse_rows_on_several_threads(rows, items, is_cramped, monkeypatch):
    monkeypatch.setenv("KDDGEN_THREADS", "3")
    if is_cramped:
        for name, value in {"_FIRST_ROOM": 1, "_FAMILIES": 150, "_FIRST_SLICE": 50}.items():
            monkeypatch.setattr(crew, name, value)
    rows = [[*row, items] for row in skewed_rows(rows, items, seed=is_cramped)]
    baskets, counts = read_transactions(rows), all_counts(rows)
    for kind in KINDS:
        assert len(assert_key(baskets, counts, kind, 2))
        assert_key(baskets, counts, kind, 3, max_length=3)


def test_long_sparse_rows():
    draw = random.Random(1)
    rows = [draw.sample(range(3000), size) for size in range(50) for _ in range(4)]
    counts = Counter(items for row in rows for items in subsets(row, (1, 2)))
    assert len(assert_key(read_transactions(rows), counts, "frequent", 2, max_length=2)) > 1500


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_recipe_agrees_with_mlxtend(is_kept, monkeypatch):
    monkeypatch.setattr(database, "_KEPT_BYTES", 1 << 30 if is_kept else 0)
    baskets = kddgen.make_quest(rows=70_000, items=30, mean_length=6, patterns=20, seed=1)
    assert baskets.shape[0] > 2 * baskets.plan.block_rows
    theirs = apriori(baskets.to_frame(), min_support=0.04, use_colnames=True)
    ours = {frozenset(map(str, p["items"])): p["count"] for p in baskets.key(min_support=0.04)}
    assert ours == dict(zip(theirs.itemsets, (theirs.support * 70_000).round(), strict=True))
    assert max(map(len, ours)) > 3


def test_a_part_has_the_key_of_its_own_rows():
    part = kddgen.make_lucs(rows=90, columns=7, density=50, parts=3, part=1, seed=2)
    key = assert_key(part, all_counts(part.to_lists()), "closed", 4)
    assert key.rows == 30


def test_long_patterns_do_not_need_their_subsets():
    rows = list(combinations(range(200), 199))
    maximal = read_transactions(rows).key(kind="maximal", min_count=1)
    assert [pattern["items"] for pattern in maximal] == list(map(list, rows))
    [widest] = read_transactions([range(300_000)]).key(kind="closed", min_count=1)
    assert widest["items"] == list(range(300_000))
    equal = kddgen.make_lucs(rows=9, columns=60, density=100, seed=1)
    assert list(equal.key(kind="closed", min_count=1)) == [{"items": [*range(1, 61)], "count": 9}]
    assert len(equal.key(min_count=9, max_length=3)) == sum(math.comb(60, k) for k in (1, 2, 3))


def test_an_itemset_with_more_rules_than_a_first_buffer(monkeypatch):
    monkeypatch.setattr(rule_search, "_FIRST_ROOM", 10)
    key = read_transactions([range(9)]).key(kind="rules", min_count=1, min_confidence=1)
    assert len({(*r["antecedent"], None, *r["consequent"]) for r in key}) == 3**9 - 2**10 + 1


@pytest.mark.parametrize(
    ("share", "rows", "count"),
    [(0.28, 25, 7), (0.14, 50, 7), ("7%", 100, 7), (0.281, 25, 8), (0, 25, 1), (1, 25, 25)],
)
def test_a_share_is_exact(share, rows, count):
    assert read_transactions([[1]] * rows).key(min_support=share).min_count == count


def test_a_ratio_of_counts_admits_itself_and_the_next_float_does_not():
    for rows in (6, 49, 77):
        for count in range(1, rows):
            baskets = read_transactions([[1, 2]] * count + [[1]] * (rows - count))
            for share, admitted in ((count / rows, 1), (math.nextafter(count / rows, 1), 0)):
                assert len(baskets.key(min_support=share)) == 1 + 2 * admitted
                rules = baskets.key(kind="rules", min_count=1, min_confidence=share)
                assert len(rules) == 1 + admitted


@quickly
@given(small_rows, st.sampled_from(KINDS), st.integers(1, 12), st.none() | st.integers(1, 3))
def test_top_is_the_highest_count_with_enough_patterns(rows, kind, top, max_length):
    fields = {"max_length": max_length} | ({"min_confidence": 0.5} if kind == "rules" else {})
    counts, baskets = all_counts(rows), read_transactions(rows)
    enough = [c for c in range(1, 13) if len(slow_key(counts, kind, c, **fields)) >= top]
    if enough:
        key = baskets.key(kind=kind, top=top, **fields)
        assert key.min_count == max(enough)
        assert list(key) == slow_key(counts, kind, max(enough), **fields)
    else:
        with pytest.raises(kddgen.RecipeError, match="no count gives so many"):
            baskets.key(kind=kind, top=top, **fields)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "A threshold is required"),
        ({"min_count": 2, "top": 3}, "top and min_count both"),
        ({"min_support": 5}, "min_support is 5, but it must be at most 1"),
        ({"min_count": 0.1}, "min_count is 0.1, but it must be a whole number"),
        ({"min_count": 2, "kind": "rules"}, "min_confidence is required"),
        ({"min_count": 2, "min_confidence": 0.5}, "min_confidence is for rules"),
        ({"minsup": 2}, "Did you mean 'min_support'"),
    ],
)
def test_bad_fields_are_named(fields, message):
    with pytest.raises(kddgen.RecipeError, match=message):
        read_transactions([[1]]).key(**fields)
