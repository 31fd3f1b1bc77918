"""A model's steps as the flat arrays that kernels read."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Floats, Ints, starts_of
from kddgen.methods.table_twin.model import BINS, Column, Step

LEAF = -1
_NARROWEST = 1e-12
_GUIDE_CELLS_PER_KNOT = 8


class Trees(NamedTuple):
    """The nodes of all trees, each before its subtrees."""

    roots: Ints
    inputs: Ints
    """What a node splits on, or LEAF."""
    indexes: Ints
    """A split's row of `sides`, or a leaf's index."""
    sides: Bytes
    """For each bin of a split's input, 1 if it goes to the second subtree."""
    is_line: Bytes
    slopes: Floats
    first_entries: Ints
    """Where each leaf starts in `entries`."""
    entries: Floats
    """A piece is its mean and the widths of two uniform values that add to it. An outcome is its
    index and the leaf's weight up to and including it."""


class Knots(NamedTuple):
    """What the draws of all steps stand for."""

    firsts: Ints
    cuts: Floats
    """A step's last cut is infinite, so that a search ends before it."""
    rates: Floats
    """1 over the distance to the next cut."""
    values: Floats
    scores: Floats
    bins: Bytes
    tops: Floats
    """Each step's real last cut."""
    first_guides: Ints
    guides: Ints
    """For equal cells from a step's first cut to its last, a knot at or before the cell."""
    guide_rates: Floats
    scales: Floats
    """Each step's 10^decimals, or 0 for no rounding."""


class Steps(NamedTuple):
    """Steps in the order in which they draw."""

    columns: Ints
    """-1 for a step that draws which of the next one's cells are missing."""
    first_coefficients: Ints
    coefficients: Floats
    trees: Trees
    knots: Knots


def _ints(values: Sequence[int]) -> Ints:
    return np.array(values, np.int64)


def _sides(splits: list[list[int]]) -> Bytes:
    changes = np.zeros((len(splits), BINS), np.uint8)
    rows = np.repeat(np.arange(len(splits)), _ints([len(split) - 1 for split in splits]))
    changes[rows, _ints([edge for split in splits for edge in split[1:]])] = 1
    return np.bitwise_xor.accumulate(changes, axis=1)


def _entries(leaves: list[list[float]], firsts: Ints, is_line: Bytes) -> Floats:
    """A line's inner pieces are uniform, so that they tile. Its two outer ones are triangular."""
    numbers = chain.from_iterable(leaf[len(leaf) % 2 :] for leaf in leaves)
    lead, amount = np.fromiter(numbers, np.float64).reshape(-1, 2).T
    is_piece = np.repeat(is_line > 0, np.diff(firsts))
    weights = np.where(is_piece, 0, amount).astype(np.int64)
    totals = np.cumsum(weights)
    totals -= np.repeat((totals - weights)[firsts[:-1]], np.diff(firsts))
    is_outer = np.zeros(len(lead), np.bool_)
    is_outer[firsts[:-1]] = is_outer[firsts[1:] - 1] = True
    width = amount * np.where(is_outer, math.sqrt(6), math.sqrt(12))
    return np.column_stack([lead, np.where(is_piece, width, totals), width * is_outer])


def pack_trees(steps: Sequence[Step]) -> Trees:
    """The trees of these steps."""
    nodes = [node for step in steps for node in step.tree]
    leaves = [leaf for step in steps for leaf in step.leaves]
    inputs = _ints([node[0] if node else LEAF for node in nodes])
    is_leaf = inputs == LEAF
    counted = [np.cumsum(flags, dtype=np.int64) - 1 for flags in (is_leaf, ~is_leaf)]
    is_line = np.array([len(leaf) % 2 for leaf in leaves], np.uint8)
    first_entries = starts_of([len(leaf) // 2 for leaf in leaves])
    return Trees(
        roots=starts_of([len(step.tree) for step in steps]),
        inputs=inputs,
        indexes=np.where(is_leaf, *counted),
        sides=_sides([node for node in nodes if node]),
        is_line=is_line,
        slopes=np.array([leaf[0] for leaf in leaves], np.float64),
        first_entries=first_entries,
        entries=_entries(leaves, first_entries, is_line),
    )


def _guide(cuts: Floats) -> tuple[Ints, float]:
    """A cut's cell is found as a draw's is, so no rounding puts a guide past a draw's knot."""
    cells = _GUIDE_CELLS_PER_KNOT * len(cuts)
    rate = (cells - 1) / max(float(cuts[-1] - cuts[0]), _NARROWEST)
    cell_of = ((cuts[1:-1] - cuts[0]) * rate).astype(np.int64)
    return np.searchsorted(cell_of, np.arange(cells + 1)).astype(np.int64), rate


def knot_bins(knots: int) -> Bytes:
    """The bin in which trees see each knot, and the values from it up to the next."""
    return (np.arange(knots, dtype=np.int64) * BINS // max(knots, BINS)).astype(np.uint8)


def pack_knots(steps: Sequence[Step], columns: Sequence[Column]) -> Knots:
    """The knots of these steps, whose `columns` are given in the same order."""
    indexes = [np.arange(len(step.scores), dtype=np.float64) for step in steps]
    cuts = [np.array(step.cuts or own) for step, own in zip(steps, indexes, strict=True)]
    values = [
        own if step.draws == "missing" else np.array(column.values or own)
        for step, column, own in zip(steps, columns, indexes, strict=True)
    ]
    guides, guide_rates = zip(*map(_guide, cuts), strict=True)
    return Knots(
        firsts=starts_of([len(own) for own in cuts]),
        cuts=np.concatenate([np.append(own[:-1], np.inf) for own in cuts]),
        rates=1 / np.concatenate([np.diff(own, append=own[-1]) for own in cuts]).clip(_NARROWEST),
        values=np.concatenate(values),
        scores=np.concatenate([step.scores for step in steps], dtype=np.float64),
        bins=np.concatenate([knot_bins(len(own)) for own in values]),
        tops=np.array([own[-1] for own in cuts]),
        first_guides=starts_of([len(guide) for guide in guides]),
        guides=np.concatenate(guides),
        guide_rates=np.array(guide_rates),
        scales=np.array([column.scale for column in columns]),
    )


def pack(steps: Sequence[Step], columns: Sequence[Column]) -> Steps:
    """All of a model's steps."""
    return Steps(
        columns=_ints([-1 if step.draws == "missing" else step.column for step in steps]),
        first_coefficients=starts_of([len(step.coefficients) for step in steps]),
        coefficients=np.concatenate([step.coefficients for step in steps], dtype=np.float64),
        trees=pack_trees(steps),
        knots=pack_knots(steps, [columns[step.column] for step in steps]),
    )
