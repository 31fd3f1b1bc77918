"""Finds the split of a node that gains the most likelihood."""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Floats, Ids, Ints, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.methods.table_twin.batch import Batch
from kddgen.methods.table_twin.fitting.marginals import FEWEST_ROWS
from kddgen.methods.table_twin.model import BINS
from kddgen.methods.table_twin.routing import LEAF
from kddgen.random.elementary import log

_MOST_OUTCOMES = 32
"""In one node, rarer outcomes count as one."""
PLACES = 24
"""At most about so many cuts of one input are weighed in a node."""
_VECTOR = 8
_MOST_WEIGHED = 4 * PLACES + _VECTOR
"""Leaves: two for each evenly spaced cut, and for each cut before a full bin."""
_SORTING_GAIN = 0.35
"""What sorting categories by the target wins from noise alone, for each of them."""
_FLOOR, _FLOOR_SHARE = 1e-4, 0.01
"""Variance that is added to a leaf's, so that a run of equal values gains a finite amount."""
_ROWS, _X, _Y, _XX, _XY, _YY, _SUMS = range(7)
"""The columns of a number's sums, where x is the prediction and y the score."""


class Target(NamedTuple):
    """What a tree is to tell apart: each slot's score, or else its outcome."""

    is_number: bool
    scores: Floats
    outcomes: Ids
    unordered: Bytes
    """For each input, whether its bins are in no order."""
    fewest: int = FEWEST_ROWS
    penalty: float = 0.0
    """What a split must gain."""


class Work(NamedTuple):
    """The sums of one node."""

    sums: Floats
    """For each bin; all 0 between uses."""
    rows: Ints
    """For each bin, while they are being counted; all 0 between uses."""
    total: Floats
    first: Floats
    leaves: Floats
    """The sums of the leaves that are weighed, each as a column. Two in turn make a cut."""
    losses: Floats
    cuts: Ints
    bins: Ints
    """Those that have rows, in the order in which they are weighed."""
    keys: Floats
    counts: Ints
    places: Ints
    """Each outcome's column in the sums."""
    entropies: Floats
    """n log n for each count n."""


@inline
def slope_of(xx: float, xy: float) -> float:
    """The least-squares slope from centred sums, kept from running wild where x hardly varies."""
    return min(max(xy / (xx + 1e-3), -1.0), 3.0)


@inline
def _variance(leaves: Floats, leaf: int) -> float:
    """What is left of the scores' variance beside a line on the prediction."""
    rows, x, y = leaves[_ROWS, leaf], leaves[_X, leaf], leaves[_Y, leaf]
    share = 1 / rows
    xx, xy = leaves[_XX, leaf] - x * x * share, leaves[_XY, leaf] - x * y * share
    slope = slope_of(xx, xy)
    left = leaves[_YY, leaf] - y * y * share - slope * (2 * xy - slope * xx)
    return float(max(left, 0.0) / (rows - 2))


@subroutine
def _fill_losses(is_number: bool, count: int, width: int, floor: float, work: Work) -> None:
    """The negative log-likelihood of each of the leaves, up to a constant for each row."""
    leaves, losses = work.leaves, work.losses
    if is_number:
        # Whole vectors are quicker than a remainder, and the spare losses are not read.
        for leaf in range(u64(count + -count % _VECTOR)):
            losses[leaf] = leaves[_ROWS, leaf] / 2 * log(_variance(leaves, leaf) + floor)
        return
    for leaf in range(u64(count)):
        loss = work.entropies[u64(int(leaves[_ROWS, leaf]))]
        for place in range(u64(1), u64(width)):
            loss -= work.entropies[u64(int(leaves[place, leaf]))]
        losses[leaf] = loss


@inline
def _add_number(x: float, y: float, sums: Floats, row: int) -> None:
    sums[row, _X] += x
    sums[row, _Y] += y
    sums[row, _XX] += x * x
    sums[row, _XY] += x * y
    sums[row, _YY] += y * y


@subroutine
def _place_outcomes(target: Target, slots: Ids, work: Work) -> int:
    """Give the node's most frequent outcomes a column each, and return the width of the sums."""
    counts, width = work.counts, 1
    for outcome in range(len(counts)):
        counts[outcome], work.places[outcome] = 0, _MOST_OUTCOMES
    for slot in slots:
        counts[target.outcomes[slot]] += 1
    while width <= _MOST_OUTCOMES:
        best = 0
        for outcome in range(len(counts)):
            best = outcome if counts[outcome] > counts[best] else best
        if not counts[best]:
            break
        counts[best], work.places[best] = 0, width
        width += 1
    return width


@subroutine
def _sum_bins(target: Target, predictions: Floats, bins: Bytes, slots: Ids, work: Work) -> int:
    """Fill `sums`, list the bins that have rows, and count those."""
    reach = u64(0)
    if target.is_number:
        for slot in slots:
            at = u64(slot)
            row = u64(bins[at])
            reach |= row
            work.rows[row] += 1
            _add_number(predictions[at], target.scores[at], work.sums, row)
    else:
        for slot in slots:
            row = u64(bins[u64(slot)])
            reach |= row
            work.rows[row] += 1
            work.sums[row, u64(work.places[u64(target.outcomes[u64(slot)])])] += 1
    count = 0
    for row in range(reach + u64(1)):
        work.bins[u64(count)] = row
        count += int(work.rows[row] > 0)
    for listed in work.bins[:count]:
        work.sums[u64(listed), _ROWS], work.rows[u64(listed)] = work.rows[u64(listed)], 0
    return count


@subroutine
def _sort_bins(is_number: bool, by_spread: bool, count: int, work: Work) -> None:
    """Order categories so that alike ones are neighbours: by the mean or spread of what the node's
    line leaves, or by their share of the node's first or second outcome."""
    total = work.total
    slope = intercept = 0.0
    if is_number:
        x, y = total[_X] / total[_ROWS], total[_Y] / total[_ROWS]
        slope = slope_of(total[_XX] - x * total[_X], total[_XY] - x * total[_Y])
        intercept = y - slope * x
    for index in range(count):
        row = work.bins[index]
        sums = work.sums[row]
        if not is_number:
            key = sums[1 + int(by_spread)] / sums[_ROWS]
        else:
            key = (sums[_Y] - slope * sums[_X]) / sums[_ROWS]
            if by_spread:
                squares = sums[_YY] - slope * (2 * sums[_XY] - slope * sums[_XX])
                key = squares / sums[_ROWS] - 2 * intercept * key
        at = index
        while at and work.keys[at - 1] > key:
            work.keys[at], work.bins[at] = work.keys[at - 1], work.bins[at - 1]
            at -= 1
        work.keys[at], work.bins[at] = key, row


@inline
def _list_cuts(fewest: int, count: int, width: int, work: Work) -> int:
    """Put the sums of the cuts that are worth weighing in `leaves`, and count those."""
    first, leaves, rows = work.first, work.leaves, work.total[_ROWS]
    for column in range(width):
        first[column] = 0.0
    cuts, due = 0, float(fewest)
    for index in range(count - 1):
        row = u64(work.bins[index])
        for column in range(width):
            first[column] += work.sums[row, column]
        if first[_ROWS] > rows - fewest:
            break
        # A cut before a full bin is always weighed: it may set off a run of equal values.
        coming = work.sums[u64(work.bins[index + 1]), _ROWS]
        if first[_ROWS] < fewest or (first[_ROWS] < due and coming * PLACES < rows):
            continue
        due = first[_ROWS] + rows / PLACES
        for column in range(width):
            leaves[column, u64(2 * cuts)] = first[column]
            leaves[column, u64(2 * cuts + 1)] = work.total[column] - first[column]
        work.cuts[cuts] = index + 1
        cuts += 1
    return cuts


@subroutine
def _best_cut(
    target: Target, count: int, width: int, floor: float, work: Work
) -> tuple[float, int]:
    """The least loss of two leaves, and how many of the listed bins go to the first."""
    if target.is_number:  # With a constant width, the loops are unrolled.
        cuts = _list_cuts(target.fewest, count, _SUMS, work)
    else:
        cuts = _list_cuts(target.fewest, count, width, work)
    _fill_losses(target.is_number, 2 * cuts, width, floor, work)
    best, best_cut = np.inf, 0
    for cut in range(cuts):
        loss = work.losses[2 * cut] + work.losses[2 * cut + 1]
        if loss < best:
            best, best_cut = loss, work.cuts[cut]
    return best, best_cut


@subroutine
def _mark_sides(unordered: bool, cut: int, count: int, work: Work, sides: Bytes) -> None:
    edge = BINS if unordered else (work.bins[cut - 1] + work.bins[cut] + 1) >> 1
    for row in range(BINS):
        sides[row] = row >= edge
    if unordered:
        for index in range(cut, count):
            sides[work.bins[index]] = 1
        flip = sides[0]  # A model's first bin goes to the first subtree.
        for row in range(BINS):
            sides[row] ^= flip


@subroutine
def best_split(target: Target, batch: Batch, slots: Ids, work: Work, sides: Bytes) -> int:
    """The input to split these slots on, or LEAF."""
    width = _SUMS if target.is_number else _place_outcomes(target, slots, work)
    best, best_input, floor = 0.0, LEAF, 0.0
    for source in range(len(target.unordered)):
        count = _sum_bins(target, batch.drawn, batch.bins[source], slots, work)
        if source == 0:
            for column in range(width):
                work.total[column] = 0.0
                for index in range(count):
                    work.total[column] += work.sums[work.bins[index], column]
                work.leaves[column, 0] = work.total[column]
            floor = _FLOOR + _FLOOR_SHARE * _variance(work.leaves, 0) if target.is_number else 0.0
            _fill_losses(target.is_number, 1, width, floor, work)
            best = work.losses[0] - target.penalty
            # By chance alone, a split gains a half for each further outcome.
            best -= 0.0 if target.is_number else (width - 3) / 2
        unordered = count > 2 and target.unordered[source] > 0
        for ordering in range(1 + int(unordered and width > 3)):
            if unordered:
                _sort_bins(target.is_number, ordering == 1, count, work)
            loss, cut = _best_cut(target, count, width, floor, work)
            loss += (count - 2) * _SORTING_GAIN * unordered
            if loss < best:
                best, best_input = loss, source
                _mark_sides(unordered, cut, count, work, sides)
        for row in work.bins[:count]:
            for column in range(width):
                work.sums[u64(row), column] = 0.0
        if width == 2 or should_stop():  # With one outcome there is nothing to gain.
            break
    return best_input


@kernel
def _fill_entropies(out: Floats) -> None:
    for count in range(1, len(out)):
        out[count] = count * log(float(count))


def work_for(target: Target, rows: int) -> Work:
    """Room to split nodes of up to so many rows."""
    width = _SUMS if target.is_number else _MOST_OUTCOMES + 1
    outcomes = 0 if target.is_number else int(target.outcomes.max(initial=0)) + 1
    work = Work(
        sums=np.zeros((BINS, width)),
        total=np.zeros(width),
        first=np.zeros(width),
        rows=np.zeros(BINS, np.int64),
        leaves=np.ones((width, _MOST_WEIGHED)),
        losses=np.zeros(_MOST_WEIGHED),
        cuts=np.zeros(_MOST_WEIGHED, np.int64),
        bins=np.zeros(BINS + 1, np.int64),
        keys=np.zeros(BINS),
        counts=np.zeros(outcomes, np.int64),
        places=np.zeros(outcomes, np.int64),
        entropies=np.zeros(0 if target.is_number else rows + 1),
    )
    _fill_entropies(work.entropies)
    return work
