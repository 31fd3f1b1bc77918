import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kddgen
from kddgen.kinds.matrices.scoring.measures import compare

PERFECT, WORST = {"ce": 0, "rnia": 0, "e4sc": 1, "f1": 1}, {"ce": 1, "rnia": 1, "e4sc": 0, "f1": 0}


def test_the_worked_example():
    true = [([2, 3], range(4)), ([3, 4], [5, 6]), ([6, 7, 8], [3, 4, 5])]
    found = [([2, 3], [0, 1]), ([2, 3], [2, 3]), (range(4, 8), [5, 6])]
    scores = compare(true, found, (9, 7))
    assert (scores.ce, scores.rnia, scores.e4sc) == pytest.approx((19 / 25, 13 / 25, 35 / 74))


def plain_scores(true, found):
    def two_way(ps, qs):
        there, back = (
            np.mean([max(2 * len(p & q) / (len(p) + len(q)) for q in b) for p in a])
            for a, b in ((ps, qs), (qs, ps))
        )
        return 2 * there * back / (there + back) if there else 0

    cells = [[set(itertools.product(*cluster)) for cluster in side] for side in (true, found)]
    t, f = (Counter(itertools.chain(*side)) for side in cells)
    union, intersection = (t | f).total(), (t & f).total()
    few, many = sorted(cells, key=len)
    matched = max(
        sum(len(p & q) for p, q in zip(few, order, strict=False))
        for order in itertools.permutations(many)
    )
    rows = [[set(cluster[0]) for cluster in side] for side in (true, found)]
    return {
        "ce": 1 - matched / union,
        "rnia": 1 - intersection / union,
        "e4sc": two_way(*cells),
        "f1": two_way(*rows),
    }


INDEXES = st.lists(st.integers(0, 5), min_size=1, max_size=6)
CLUSTERINGS = st.lists(st.tuples(INDEXES, INDEXES), min_size=1, max_size=4)


@given(CLUSTERINGS, CLUSTERINGS)
def test_scores_match_their_definitions(true, found):
    assert compare(true, found, (6, 6)).model_dump() == pytest.approx(plain_scores(true, found))


@pytest.mark.parametrize(
    "fields",
    [{"preset": "mdcgen"}, {"points": 900, "dimensions": 9, "multi_membership": True, "parts": 3}],
)
def test_the_labels_score_perfectly(fields):
    dataset = kddgen.make_subspace(**fields, seed=1)
    masks = [dataset.cluster_labels == id_ for id_ in np.unique(dataset.cluster_labels)[1:]]
    found = [
        {"points": np.flatnonzero(m.any(axis=1)), "dimensions": np.flatnonzero(m.any(axis=0))}
        for m in masks
    ]
    assert (
        dataset.score(found[::-1])
        == kddgen.score_subspace(dataset.manifest["recipe"], found)
        == PERFECT
    )


def test_nothing_found_and_nothing_to_find():
    null, cluster = {"preset": "null", "seed": 1}, {"points": [0], "dimensions": [0]}
    assert kddgen.score_subspace(null, []) == PERFECT
    assert kddgen.score_subspace(null, [cluster]) == WORST
    assert kddgen.score_subspace({"preset": "rail", "seed": 1}, []) == WORST


@pytest.mark.parametrize(
    ("seed", "points", "dimensions", "words"),
    [
        (None, [0], [0], "seed is required"),
        (
            1,
            [22],
            [0],
            r"found\[0\].points has the index 22, but the dataset's points run from 0 to 21",
        ),
        (1, [0], [10], r"found\[0\].dimensions has the index 10"),
        (1, [0, -1], [0], r"found\[0\].points\[1\] is -1"),
        (1, np.ones(22, bool), [0], "not true or false"),
    ],
)
def test_refusals(seed, points, dimensions, words):
    with pytest.raises(kddgen.RecipeError, match=words):
        kddgen.score_subspace(
            {"preset": "figure1", "seed": seed}, [{"points": points, "dimensions": dimensions}]
        )
