"""A model is untrusted: it is refused, or it gives exactly what its definition says."""

import bisect
import copy
import itertools
import math
import random

import numpy as np
import pytest

import kddgen
from kddgen import RecipeError
from kddgen.methods.table_twin.example import EXAMPLE_MODEL
from kddgen.random.discrete import alias_table, choices
from kddgen.random.stream import stream_key, words


def leaf_of(step, bins):
    """Walk the nodes in order, skipping each first subtree that is not taken."""
    at = 0
    while node := step["tree"][at]:
        at += 1
        open_ends = bisect.bisect(node[1:], bins[node[0]]) % 2
        while open_ends:
            open_ends += 1 if step["tree"][at] else -1
            at += 1
    return step["leaves"][step["tree"][:at].count([])]


def from_line(leaf, prediction, word):
    count = len(leaf) // 2
    piece = (word & 0xFFFF) * count >> 16
    mean, std = leaf[1 + 2 * piece : 3 + 2 * piece]
    fine, coarse = (word >> 32) / 2**32 - 0.5, (word >> 16 & 0xFFFF) / 2**16 - 0.5
    noise = math.sqrt(6) * (fine + coarse) if piece in (0, count - 1) else math.sqrt(12) * fine
    return leaf[0] * prediction + mean + std * noise


def plain_row(model, key):
    """The definition in docs/table_twin.md, one cell at a time."""
    own = words(key, 0, len(model["steps"]) + 1)
    component = int(choices(alias_table(np.array(model["components"], float)), own[:1])[0])
    row, scores, bins, is_missing = {}, [1.0], [component], False
    for step, word in zip(model["steps"], own[1:].tolist(), strict=True):
        column, knots = model["columns"][step["column"]], len(step["scores"])
        values = column.get("values") if step["draws"] == "cell" else None
        factors = step["coefficients"][component * len(scores) :]
        prediction = sum(factor * score for factor, score in zip(factors, scores, strict=False))
        leaf = leaf_of(step, [*bins, min(max(math.floor(32 * prediction + 128), 0), 255)])
        if len(leaf) % 2:
            cuts = step["cuts"]
            drawn = min(max(from_line(leaf, prediction, word), cuts[0]), cuts[-1])
            knot = bisect.bisect(cuts[:-1], drawn) - 1
            share = (drawn - cuts[knot]) / max(cuts[knot + 1] - cuts[knot], 1e-12)
            (low, high), (first, second) = values[knot : knot + 2], step["scores"][knot : knot + 2]
            value, score = low + share * (high - low), first + share * (second - first)
            if column.get("decimals") is not None:
                value = min(max(round(value, column["decimals"]), low), high)
        else:
            totals = np.cumsum(leaf[1::2]).tolist()
            knot = int(leaf[2 * bisect.bisect(totals, word * int(totals[-1]) >> 64)])
            value, score = values[knot] if values else knot, step["scores"][knot]
        row[step["column"]] = math.nan if is_missing else value
        scores.append(0.0 if is_missing else score)
        bins.append(0 if is_missing else knot * 256 // max(knots, 256))
        is_missing = step["draws"] == "missing" and knot == 1
    return [row[column] for column in sorted(row)]


def assert_follows_its_definition(model, rows):
    data = kddgen.make_table_twin(model=model, rows=rows, seed=1).data
    keys = words(stream_key(1, "table_twin", "cells"), 0, rows)
    np.testing.assert_allclose(data, [plain_row(model, key) for key in keys], rtol=1e-7, atol=1e-7)


def test_rows_follow_the_models_definition(twin):
    assert_follows_its_definition(twin.recipe["model"], 300)


def places(value):
    """Each container in a model, with each of its keys."""
    for key in range(len(value)) if isinstance(value, list) else value:
        yield value, key
        if isinstance(value[key], list | dict):
            yield from places(value[key])


HOSTILE = [
    -1,
    0,
    1,
    2,
    3,
    255,
    256,
    10**6,
    2**31,
    2**64,
    0.5,
    -1e6,
    1e-320,
    1e100,
    1e308,
    math.nan,
    math.inf,
    True,
    None,
    "1",
    "missing",
    "cell",
    "\ud800",
    [],
    [0],
    [0, 1],
    [[]],
    {},
]


def test_a_mutated_model_is_refused_or_follows_its_definition():
    chance, accepted = random.Random(0), 0
    start = copy.deepcopy(EXAMPLE_MODEL) | {"components": [2, 1]}
    for step in start["steps"]:
        step["coefficients"] *= 2
    start["steps"][3] |= {
        "tree": [[0, 1], [4, 100, 140], [], [], []],
        "leaves": [[1, 0, 0.2, 1, 0, 2, 0.1], [0, 1, 3, 2], [0, 0, 1]],
    }
    for _ in range(1500):
        model = copy.deepcopy(start)
        for _ in range(chance.randint(1, 2)):
            holder, key = chance.choice(list(places(model)))
            if (move := chance.random()) < 0.15:
                del holder[key]
            elif move < 0.3 and isinstance(holder, list):
                holder.insert(chance.randrange(len(holder)), copy.deepcopy(holder[key]))
            else:
                holder[key] = copy.deepcopy(chance.choice(HOSTILE))
        try:
            assert_follows_its_definition(model, 12)
            kddgen.make_table_twin(model=model, rows=9, subspaces=[[5, 1, 1, 0.1]]).data.sum()
        except RecipeError:
            continue
        accepted += 1
    assert 100 < accepted < 700


def chain(depth):
    return {"tree": [[0, 1]] * depth + [[]] * (depth + 1), "leaves": [[0, 1]] * (depth + 1)}


@pytest.mark.parametrize(
    ("index", "change", "cause"),
    [
        (0, {"column": 3}, "draw each column exactly once"),
        (0, {"leaves": [[2, 1]]}, r"steps\[0\].leaves\[0\] must be pairs"),
        (0, {"leaves": [[0, 0]]}, "weight from 1"),
        (0, {"leaves": [[1, 0, 1]]}, "needs cuts"),
        (0, {"cuts": [0, 1]}, "only for a step that draws numbers"),
        (0, {"coefficients": []}, "coefficients must have 1"),
        (0, {"tree": [[0, 1], []]}, "ends before its last leaf"),
        (0, {"tree": [[], []]}, "after the tree's last leaf"),
        (0, chain(25), "more than 24 splits deep"),
        (0, {"leaves": [[0, 1]] * 50_001}, "at most 50,?000"),
        (1, {"cuts": [0, 1, 2, 4, 3]}, "ascending"),
        (2, {"tree": [[4, 1], [], []]}, "a step that comes later"),
        (2, {"tree": [[1, 256], [], []]}, "rising bins"),
        (2, {"column": 1}, "followed by its column's step"),
    ],
)
def test_a_refusal_names_the_fault(index, change, cause):
    model = copy.deepcopy(EXAMPLE_MODEL)
    model["steps"][index] |= change
    with pytest.raises(RecipeError, match=cause):
        kddgen.make_table_twin(model=model, rows=5)


def test_the_deepest_tree_is_walked():
    model = copy.deepcopy(EXAMPLE_MODEL)
    model["steps"][0] |= chain(24)
    assert_follows_its_definition(model, 20)


def random_tree(chance, leaves, inputs):
    if leaves == 1:
        return [[]]
    first = chance.randint(max(1, leaves // 3), leaves // 2)
    split = [chance.randrange(inputs), *sorted(chance.sample(range(1, 8), chance.randint(1, 3)))]
    if split[0] == inputs - 1:
        split[1:] = [112 + 4 * edge for edge in split[1:]]
    subtrees = (random_tree(chance, each, inputs) for each in (first, leaves - first))
    return [split, *itertools.chain(*subtrees)]


@pytest.mark.parametrize("leaves", [40, 1200])
def test_rows_are_the_same_however_many_are_drawn_at_once(leaves):
    """Many rows are swept through a small tree. Few rows, or a large tree, are walked."""
    chance = random.Random(leaves)
    model = copy.deepcopy(EXAMPLE_MODEL) | {"components": [9, 1, 30, 5, 12]}
    for step in model["steps"]:
        step["coefficients"] *= 5
    choice = [0, 1000, 1, 1, 2, 1, 1, 1, 3, 500]
    model["steps"][3] |= {
        "tree": random_tree(chance, leaves, 5),
        "leaves": [[0, leaf / leaves, 0.1] if leaf % 3 else choice for leaf in range(leaves)],
    }
    assert_follows_its_definition(model, 30)
    whole = kddgen.make_table_twin(model=model, rows=10_000, seed=1).data
    for part in (0, 57, 99):
        few = kddgen.make_table_twin(model=model, rows=10_000, seed=1, parts=100, part=part).data
        np.testing.assert_array_equal(few, whole[100 * part : 100 * (part + 1)])
