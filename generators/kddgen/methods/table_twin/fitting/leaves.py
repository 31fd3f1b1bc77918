"""A grown tree as the model holds it: its splits, and a distribution for each leaf."""

import math
from itertools import pairwise

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, starts_of
from kddgen.compiled.jit import kernel
from kddgen.methods.table_twin.fitting.marginals import FEWEST_ROWS, Marginal, rounded
from kddgen.methods.table_twin.fitting.splits import slope_of
from kddgen.methods.table_twin.fitting.trees import Tree
from kddgen.methods.table_twin.routing import LEAF

_MOST_PIECES, _PIECES_IN_TREE = (12, 64), 4000
"""In a leaf: the lower number where there are many leaves. Fine pieces keep gaps empty."""
_NARROWEST = 0.001
"""The least std of a piece. It breaks ties, so that cuts can give each value its exact share."""
_LEAF_WEIGHT = 100_000
_SCALING_ROUNDS, _MOST_SCALING = 4, 1.5
_TIE = 0.3
"""The variance that tied scores count as having, for their width squared."""
_LEAST_BLUR = 0.15
"""The mean log of the ratio of variances, from which a slope is left out."""
_SUREST_LINE = 0.9
_LEAF_COST = 5.0
"""By so much a leaf's own numbers flatter its log-likelihood."""
_LEAF_GAP = 1024.0
"""More than residuals differ by, so that one sort orders them within every leaf."""


def _cut(numbers: list[float], firsts: Ints) -> list[list[float]]:
    return [numbers[start:stop] for start, stop in pairwise(firsts.tolist())]


def nodes(tree: Tree) -> list[list[int]]:
    """Each split as its input and the bins at which the side changes, and each leaf as nothing."""
    is_split = tree.inputs != LEAF
    sides = tree.sides[is_split]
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


def _pieces(firsts: Ints, first_rows: Ints, residuals: Floats) -> Floats:
    """The mean and std of the runs that start at `first_rows`, once each leaf is sorted."""
    offsets = np.repeat(np.arange(len(firsts) - 1) * _LEAF_GAP, np.diff(firsts))
    ordered = np.sort(residuals.clip(-_LEAF_GAP / 4, _LEAF_GAP / 4) + offsets) - offsets
    pieces = np.empty((len(first_rows) - 1, 2))
    _fit_pieces(first_rows, ordered, pieces)
    return pieces


def _line_leaves(
    firsts: Ints, predictions: Floats, scores: Floats, widths: Floats
) -> tuple[list[list[float]], Floats]:
    """For each leaf a slope, and the mean and std of equal runs of its sorted residuals. Then
    the std of each leaf's residuals.

    A slope that explains little only blurs gaps and peaks. So a leaf has none if its runs are
    narrower without, by more than the `widths` of its tied scores account for.
    """
    sizes = np.diff(firsts)
    slopes, wholes = np.empty(len(sizes)), np.empty((len(sizes), 2))
    _fit_slopes(firsts, predictions, scores, slopes)
    slopes = rounded(slopes)
    residuals = scores - np.repeat(slopes, sizes) * predictions
    _fit_pieces(firsts, residuals, wholes)

    most = np.clip(_PIECES_IN_TREE // len(sizes), *_MOST_PIECES)
    counts = (sizes // FEWEST_ROWS).clip(1, most)
    first_pieces, leaf = starts_of(counts), np.repeat(np.arange(len(sizes)), counts)
    places = np.arange(len(leaf)) - first_pieces[leaf]
    first_rows = np.append(firsts[leaf] + places * sizes[leaf] // counts[leaf], len(scores))
    sloped, level = (_pieces(firsts, first_rows, values) for values in (residuals, scores))
    ties = (np.add.reduceat(widths, firsts[:-1]) / sizes)[leaf] ** 2 * _TIE
    blur = np.log((sloped[:, 1] ** 2 + ties) / (level[:, 1] ** 2 + ties))
    is_level = np.bincount(leaf, blur) > _LEAST_BLUR * counts
    pieces = rounded(np.where(is_level[leaf, None], level, sloped))
    listed = zip(
        np.where(is_level, 0, slopes).tolist(),
        _cut(pieces.ravel().tolist(), 2 * first_pieces),
        strict=True,
    )
    return [[slope, *own] for slope, own in listed], wholes[:, 1]


def _tally(firsts: Ints, outcomes: Ids) -> tuple[Ints, Ints, Ints]:
    """Each pair of a leaf and an outcome that occurs, and its count."""
    leaf = np.repeat(np.arange(len(firsts) - 1, dtype=np.int64), np.diff(firsts))
    pairs, counts = np.unique(leaf << 32 | outcomes, return_counts=True)
    return pairs >> 32, pairs & 0xFFFFFFFF, counts


def _listed(leaf: Ints, outcome: Ints, counts: Floats | Ints) -> list[list[float]]:
    weights = np.rint(counts * (_LEAF_WEIGHT / np.bincount(leaf, counts))[leaf]).clip(1)
    first_pairs = np.searchsorted(leaf, np.arange(leaf[-1] + 2))
    return _cut(np.column_stack([outcome, weights]).ravel().tolist(), 2 * first_pairs)


def choice_leaves(firsts: Ints, outcomes: Ids, visits: Ints) -> list[list[float]]:
    """For each leaf its outcomes, each followed by its weight.

    A twin's rows visit the leaves in slightly other numbers than the real ones. So the weights are
    scaled, by proportional fitting, until each outcome has its real share again.
    """
    leaf, outcome, counts = _tally(firsts, outcomes)
    shares = np.bincount(outcomes) / len(outcomes)
    visits, factors = visits + 1, np.ones(len(shares))
    for _ in range(_SCALING_ROUNDS):
        weights = counts * factors[outcome]
        drawn = np.bincount(outcome, weights * (visits / np.bincount(leaf, weights))[leaf])
        factors *= shares * visits.sum() / drawn.clip(1e-9)
        factors = factors.clip(1 / _MOST_SCALING, _MOST_SCALING)
    return _listed(leaf, outcome, counts * factors[outcome])


def _likelihoods(
    firsts: Ints, outcomes: Ids, marginal: Marginal, stds: Floats
) -> tuple[Floats, Floats]:
    """How well each leaf's line predicts its values, and how well a choice among them does.

    A line gives a value its density times the width of its scores. A choice is judged without the
    value in question, and leaves to the line what it has not seen.
    """
    leaf, outcome, counts = _tally(firsts, outcomes)
    sizes = np.diff(firsts)
    peaks = math.sqrt(2 * math.pi * math.e) * stds[leaf]
    on_line = np.minimum(marginal.widths[outcome] / peaks, _SUREST_LINE)
    unseen = np.minimum((np.bincount(leaf, counts == 1) + 1) / (sizes + 1), 0.5)[leaf]
    on_choice = (1 - unseen) * (counts - 1) / (sizes[leaf] - 1) + unseen * on_line
    line, choice = (np.bincount(leaf, counts * np.log(each)) for each in (on_line, on_choice))
    return line.astype(np.float64), choice.astype(np.float64)


def number_leaves(
    firsts: Ints, predictions: Floats, outcomes: Ids, marginal: Marginal
) -> tuple[list[list[float]], float]:
    """For each leaf a line or, where its few values repeat, a choice among them. Then their
    log-likelihood."""
    listed, stds = _line_leaves(
        firsts, predictions, marginal.scores[outcomes], marginal.widths[outcomes]
    )
    if not marginal.has_atoms:
        return listed, 0.0
    knots = np.searchsorted(marginal.knots, outcomes).astype(np.int32)
    line, choice = _likelihoods(firsts, outcomes, marginal, stds)
    is_choice = np.logical_and.reduceat(marginal.knots[knots] == outcomes, firsts[:-1])
    is_choice &= choice > line
    choices = _listed(*_tally(firsts, knots)) if is_choice.any() else []
    for leaf in np.flatnonzero(is_choice).tolist():
        listed[leaf] = choices[leaf]
    return listed, float(np.where(is_choice, choice, line).sum()) - _LEAF_COST * len(listed)
