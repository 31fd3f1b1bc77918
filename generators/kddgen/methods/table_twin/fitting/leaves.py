"""A grown tree as the model holds it: its splits, and a distribution for each leaf."""

import math
from itertools import pairwise

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints
from kddgen.compiled.jit import kernel
from kddgen.methods.table_twin.fitting.marginals import DIGITS, FEWEST_ROWS, Marginal
from kddgen.methods.table_twin.fitting.trees import Tree, slope_of
from kddgen.methods.table_twin.model import MAX_WEIGHT
from kddgen.methods.table_twin.packing import LEAF

_MOST_PIECES = 12
_NARROWEST = 0.001
"""The least std of a piece. It breaks ties, so that cuts can give each value its exact share."""
_LEAF_GAP = 1024.0
"""More than residuals differ by, so that one sort orders them within every leaf."""


def _cut(numbers: list[float], firsts: Ints) -> list[list[float]]:
    return [numbers[start:stop] for start, stop in pairwise(firsts.tolist())]


def nodes(tree: Tree) -> list[list[int]]:
    """Each split as its input and the bins at which the side changes, and each leaf as nothing."""
    is_split = tree.inputs != LEAF
    sides = np.unpackbits(tree.sides[is_split], axis=1, bitorder="little")
    rows, edges = np.nonzero(sides[:, 1:] != sides[:, :-1])
    listed = [[] if source == LEAF else [source] for source in tree.inputs.tolist()]
    for node, edge in zip(np.flatnonzero(is_split)[rows].tolist(), edges.tolist(), strict=True):
        listed[node].append(edge + 1)
    return listed


@kernel
def _fit_slopes(firsts: Ints, predictions: Floats, scores: Floats, slopes: Floats) -> None:
    for leaf in range(len(slopes)):
        start, stop = firsts[leaf], firsts[leaf + 1]
        x = y = xx = xy = 0.0
        for at in range(start, stop):
            x, y = x + predictions[at], y + scores[at]
            xx, xy = xx + predictions[at] * predictions[at], xy + predictions[at] * scores[at]
        slopes[leaf] = slope_of(xx - x * x / (stop - start), xy - x * y / (stop - start))


@kernel
def _fit_pieces(firsts: Ints, residuals: Floats, out: Floats) -> None:
    for piece in range(len(out)):
        own = residuals[firsts[piece] : firsts[piece + 1]]
        total = squares = 0.0
        for residual in own:
            total, squares = total + residual, squares + residual * residual
        mean = total / len(own)
        out[piece, 0] = mean
        out[piece, 1] = math.sqrt(max(squares / len(own) - mean * mean, _NARROWEST * _NARROWEST))


def _line_leaves(
    firsts: Ints, predictions: Floats, scores: Floats
) -> tuple[list[list[float]], Floats]:
    """For each leaf a slope, and the mean and std of equal runs of its sorted residuals. Then
    the std of each leaf's residuals."""
    sizes = np.diff(firsts)
    slopes = np.empty(len(sizes))
    _fit_slopes(firsts, predictions, scores, slopes)
    slopes = slopes.round(DIGITS)
    residuals = (scores - np.repeat(slopes, sizes) * predictions).clip(
        -_LEAF_GAP / 4, _LEAF_GAP / 4
    )
    offsets = np.repeat(np.arange(len(sizes)) * _LEAF_GAP, sizes)
    residuals = np.sort(residuals + offsets) - offsets
    wholes = np.empty((len(sizes), 2))
    _fit_pieces(firsts, residuals, wholes)

    counts = (sizes // FEWEST_ROWS).clip(1, _MOST_PIECES)
    first_pieces = np.append(0, np.cumsum(counts))
    leaf = np.repeat(np.arange(len(sizes)), counts)
    starts = (
        firsts[leaf] + (np.arange(len(leaf)) - first_pieces[leaf]) * sizes[leaf] // counts[leaf]
    )
    pieces = np.empty((len(leaf), 2))
    _fit_pieces(np.append(starts, len(scores)), residuals, pieces)
    listed = _cut(pieces.round(DIGITS).ravel().tolist(), 2 * first_pieces)
    return [[slope, *own] for slope, own in zip(slopes.tolist(), listed, strict=True)], wholes[:, 1]


def _tally(firsts: Ints, outcomes: Ids) -> tuple[Ints, Ints, Ints]:
    """Each pair of a leaf and an outcome that occurs, and its count."""
    leaf = np.repeat(np.arange(len(firsts) - 1, dtype=np.int64), np.diff(firsts))
    pairs, counts = np.unique(leaf << 32 | outcomes, return_counts=True)
    return pairs >> 32, pairs & 0xFFFFFFFF, counts


def choice_leaves(firsts: Ints, outcomes: Ids) -> list[list[float]]:
    """For each leaf its outcomes, each followed by its count."""
    leaf, outcome, counts = _tally(firsts, outcomes)
    counts = -(-counts // (1 + len(outcomes) // MAX_WEIGHT))
    first_pairs = np.searchsorted(leaf, np.arange(len(firsts)))
    return _cut(
        np.column_stack([outcome, counts]).ravel().astype(np.float64).tolist(), 2 * first_pairs
    )


def _choice_gains(firsts: Ints, outcomes: Ids, marginal: Marginal, stds: Floats) -> Floats:
    """How much better than its line a choice among a leaf's own values predicts each of them,
    judged without it. A value that the leaf has once only is left to the line."""
    leaf, outcome, counts = _tally(firsts, outcomes)
    sizes = np.diff(firsts)
    shares = marginal.counts[outcome] / marginal.counts.sum()
    widths = shares * np.exp(marginal.scores[outcome] ** 2 / 2)
    on_line = np.minimum(widths / (math.sqrt(math.e) * stds[leaf]), 0.9)
    unseen = np.minimum((np.bincount(leaf, counts == 1) + 1) / (sizes + 1), 0.5)[leaf]
    on_choice = (1 - unseen) * (counts - 1) / (sizes[leaf] - 1) + unseen * on_line
    return np.bincount(leaf, counts * np.log(on_choice / on_line)).astype(np.float64)


def number_leaves(
    firsts: Ints, predictions: Floats, outcomes: Ids, marginal: Marginal
) -> list[list[float]]:
    """For each leaf a line or, where its few values repeat, a choice among them."""
    listed, stds = _line_leaves(firsts, predictions, marginal.scores[outcomes])
    knots = np.searchsorted(marginal.knots, outcomes).astype(np.int32)
    is_choice = np.logical_and.reduceat(marginal.knots[knots] == outcomes, firsts[:-1])
    if is_choice.any():
        is_choice &= _choice_gains(firsts, outcomes, marginal, stds) > 0
        choices = choice_leaves(firsts, knots)
        for leaf in np.flatnonzero(is_choice).tolist():
            listed[leaf] = choices[leaf]
    return listed
