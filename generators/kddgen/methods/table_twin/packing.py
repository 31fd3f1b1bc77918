"""A model's steps as the flat arrays that kernels read."""

import math
from collections.abc import Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Floats, Ids, Ints, starts_of
from kddgen.methods.table_twin.batch import Shorts
from kddgen.methods.table_twin.model import BINS, Column, Step
from kddgen.methods.table_twin.routing import Trees, pack_trees

_NARROWEST = 1e-12
_GUIDE_CELLS_PER_KNOT, _GUIDE_CELLS_PER_OUTCOME = 8, 4


class Leaves(NamedTuple):
    """The leaves of all trees."""

    firsts: Ints
    """Where each tree's start."""
    is_choice: Bytes
    places: Ints
    """Where a line's `pieces` or a choice's `guides` start, and their count. Then the weight of all
    choices before it, and its own."""
    pieces: Floats
    """The line's slope, the piece's mean, and the units of two uniform values that add to it."""
    guides: Ids
    """For equal cells of a choice's weight, the entry in which the cell starts."""
    outcomes: Ids
    totals: Ints
    """For each entry of a choice: its outcome, and the weight of all entries up to its end."""


class Knots(NamedTuple):
    """What the draws of all steps stand for."""

    firsts: Ints
    cuts: Floats
    """A step's last cut is infinite, so that a search ends before it. One spare ends them all."""
    ramps: Floats
    """For each knot: its value, how fast that rises with the draw, and the next knot's value. Then
    its score, and how fast that rises."""
    bins: Bytes
    tops: Floats
    """Each step's real last cut."""
    first_guides: Ints
    guides: Shorts
    """For equal cells from a step's first cut to its last, a knot at or before the cell."""
    guide_rates: Floats
    scales: Floats
    """Each step's 10^decimals, or 0 for no rounding."""


class Steps(NamedTuple):
    """Steps in the order in which they draw."""

    columns: Ints
    """Of two steps with one column, the first draws which of its cells are missing."""
    first_coefficients: Ints
    coefficients: Floats
    trees: Trees
    leaves: Leaves
    knots: Knots


def _ints(values: Sequence[int]) -> Ints:
    return np.array(values, np.int64)


def _pieces(lines: list[list[float]], counts: Ints) -> Floats:
    """A line's inner pieces are uniform, so that they tile. Its two outer ones are triangular."""
    firsts = starts_of(counts)
    numbers = np.fromiter(chain.from_iterable(lines), np.float64)
    slopes = 2 * firsts[:-1] + np.arange(len(lines))
    means, stds = np.delete(numbers, slopes).reshape(-1, 2).T
    is_outer = np.zeros(len(means), np.bool_)
    is_outer[firsts[:-1]] = is_outer[firsts[1:] - 1] = True
    widths = stds * np.where(is_outer, math.sqrt(6), math.sqrt(12))
    units = widths / 2**32, widths * is_outer / 2**16
    return np.column_stack([np.repeat(numbers[slopes], counts), means, *units])


def _choice_guides(totals: Ints, places: Ints) -> Ids:
    first, cells, before, weight = np.repeat(places, places[:, 1], axis=0).T
    starts = before + (np.arange(len(first)) - first) * weight // cells
    guides: Ids = np.searchsorted(totals, starts, "right").astype(np.int32)
    return guides


def pack_leaves(trees: Sequence[list[list[float]]]) -> Leaves:
    """Each tree's leaves, as a model lists them."""
    leaves = list(chain.from_iterable(trees))
    counts, is_line = np.divmod(np.fromiter(map(len, leaves), np.int64), 2)
    lines, choices = np.flatnonzero(is_line), np.flatnonzero(1 - is_line)
    pairs = np.fromiter(chain.from_iterable(compress(leaves, (1 - is_line).tolist())), np.float64)
    totals = starts_of(pairs[1::2])
    bounds, cells = totals[starts_of(counts[choices])], _GUIDE_CELLS_PER_OUTCOME * counts[choices]
    places = np.zeros((len(leaves), 4), np.int64)
    places[lines, 0], places[lines, 1] = starts_of(counts[lines])[:-1], counts[lines]
    places[choices] = np.column_stack([starts_of(cells)[:-1], cells, bounds[:-1], np.diff(bounds)])
    return Leaves(
        firsts=starts_of([len(tree) for tree in trees]),
        is_choice=(1 - is_line).astype(np.uint8),
        places=places,
        pieces=_pieces(list(compress(leaves, is_line.tolist())), counts[lines]),
        guides=_choice_guides(totals[1:], places[choices]),
        outcomes=pairs[::2].astype(np.int32),
        totals=totals[1:],
    )


def _guide(cuts: Floats) -> tuple[Shorts, float]:
    """A cut's cell is found as a draw's is, so no rounding puts a guide past a draw's knot."""
    cells = _GUIDE_CELLS_PER_KNOT * len(cuts)
    rate = (cells - 1) / max(float(cuts[-1] - cuts[0]), _NARROWEST)
    cell_of = ((cuts[1:-1] - cuts[0]) * rate).astype(np.int64)
    return starts_of(np.bincount(cell_of, minlength=cells)).astype(np.uint16), rate


def knot_bins(knots: int) -> Bytes:
    """The bin in which trees see each knot, and the values from it up to the next."""
    return (np.arange(knots, dtype=np.int64) * BINS // max(knots, BINS)).astype(np.uint8)


def _ramps(cuts: Floats, values: Floats, scores: Floats) -> Floats:
    """No draw lies above a step's last knot, so what follows that is never read."""
    runs, highs = (np.roll(cuts, -1) - cuts).clip(_NARROWEST), np.roll(values, -1)
    rises = highs - values, np.roll(scores, -1) - scores
    return np.column_stack([values, rises[0] / runs, highs, scores, rises[1] / runs])


def pack_knots(steps: Sequence[Step], columns: Sequence[Column]) -> Knots:
    """The knots of these steps, whose `columns` are given in the same order."""
    indexes = [np.arange(len(step.scores), dtype=np.float64) for step in steps]
    cuts = [np.array(step.cuts or own) for step, own in zip(steps, indexes, strict=True)]
    values = [
        own if step.draws == "missing" else np.array(column.values or own)
        for step, column, own in zip(steps, columns, indexes, strict=True)
    ]
    guides, guide_rates = zip(*map(_guide, cuts), strict=True)
    firsts, all_cuts = starts_of([len(own) for own in cuts]), np.concatenate(cuts)
    scores = np.concatenate([step.scores for step in steps], dtype=np.float64)
    ramps = _ramps(all_cuts, np.concatenate(values) + 0.0, scores)
    all_cuts[firsts[1:] - 1] = np.inf
    return Knots(
        firsts=firsts,
        cuts=np.append(all_cuts, np.inf),
        ramps=ramps,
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
        columns=_ints([step.column for step in steps]),
        first_coefficients=starts_of([len(step.coefficients) for step in steps]),
        coefficients=np.concatenate([step.coefficients for step in steps], dtype=np.float64),
        trees=pack_trees([step.tree for step in steps]),
        leaves=pack_leaves([step.leaves for step in steps]),
        knots=pack_knots(steps, [columns[step.column] for step in steps]),
    )
