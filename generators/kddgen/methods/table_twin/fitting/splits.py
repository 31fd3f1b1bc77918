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
    total: Floats
    first: Floats
    second: Floats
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
def _variance(sums: Floats) -> float:
    """What is left of the scores' variance beside a line on the prediction."""
    share = 1 / sums[_ROWS]
    xx, xy = sums[_XX] - sums[_X] * sums[_X] * share, sums[_XY] - sums[_X] * sums[_Y] * share
    slope = slope_of(xx, xy)
    left = sums[_YY] - sums[_Y] * sums[_Y] * share - slope * (2 * xy - slope * xx)
    return float(max(left, 0.0) / (sums[_ROWS] - 2))


@inline
def _loss(target: Target, work: Work, sums: Floats, width: int, floor: float) -> float:
    """The negative log-likelihood of one leaf, up to a constant for each row."""
    if target.is_number:
        return float(sums[_ROWS] / 2 * log(_variance(sums) + floor))
    loss: float = work.entropies[u64(int(sums[_ROWS]))]
    for place in range(1, width):
        loss -= work.entropies[u64(int(sums[place]))]
    return loss


@inline
def _add_number(x: float, y: float, sums: Floats, row: int) -> None:
    sums[row, _ROWS] += 1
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
    if target.is_number:
        for slot in slots:
            at = u64(slot)
            _add_number(predictions[at], target.scores[at], work.sums, u64(bins[at]))
    else:
        for slot in slots:
            row = u64(bins[u64(slot)])
            work.sums[row, _ROWS] += 1
            work.sums[row, u64(work.places[u64(target.outcomes[u64(slot)])])] += 1
    count = 0
    for row in range(BINS):
        work.bins[u64(count)] = row
        count += int(work.sums[row, _ROWS] > 0)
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


@subroutine
def _best_cut(
    target: Target, count: int, width: int, floor: float, work: Work
) -> tuple[float, int]:
    """The least loss of two leaves, and how many of the listed bins go to the first."""
    first, second, rows = work.first, work.second, work.total[_ROWS]
    for column in range(width):
        first[column] = 0.0
    best, best_cut, due = np.inf, 0, float(target.fewest)
    for index in range(count - 1):
        row = u64(work.bins[index])
        for column in range(width):
            first[column] += work.sums[row, column]
        if first[_ROWS] > rows - target.fewest:
            break
        # A cut before a full bin is always weighed: it may set off a run of equal values.
        coming = work.sums[u64(work.bins[index + 1]), _ROWS]
        if first[_ROWS] < target.fewest or (first[_ROWS] < due and coming * PLACES < rows):
            continue
        due = first[_ROWS] + rows / PLACES
        for column in range(width):
            second[column] = work.total[column] - first[column]
        loss = _loss(target, work, first, width, floor) + _loss(target, work, second, width, floor)
        if loss < best:
            best, best_cut = loss, index + 1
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
            floor = _FLOOR + _FLOOR_SHARE * _variance(work.total) if target.is_number else 0.0
            best = _loss(target, work, work.total, width, floor) - target.penalty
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
        for index in range(count):
            for column in range(width):
                work.sums[work.bins[index], column] = 0.0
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
        second=np.zeros(width),
        bins=np.zeros(BINS + 1, np.int64),
        keys=np.zeros(BINS),
        counts=np.zeros(outcomes, np.int64),
        places=np.zeros(outcomes, np.int64),
        entropies=np.zeros(0 if target.is_number else rows + 1),
    )
    _fill_entropies(work.entropies)
    return work
