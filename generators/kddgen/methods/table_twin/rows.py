"""The kernels that draw rows.

They take many rows through one step at a time, grouped by component and then by leaf, so that
the inner loops have no branches. Each cell has a random word of its own, so that grouping
changes no value.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from kddgen.compiled.arrays import Bytes, Floats, Ids, Ints, Word, Words, i64, u64
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.methods.table_twin.model import BINS, MAX_DEPTH
from kddgen.methods.table_twin.packing import LEAF, Knots, Steps, Trees
from kddgen.random.discrete import choose
from kddgen.random.stream import below, draw

_BINS_PER_SCORE = 32
_LOW_16 = u64(0xFFFF)


class Batch(NamedTuple):
    """Rows that are being drawn. Each has a slot, and the slots of a component are consecutive."""

    firsts: Ints
    """Where each component's slots start."""
    rows: Ids
    keys: Words
    words: Words
    scores: Floats
    """Steps x slots."""
    bins: Bytes
    """The trees' inputs x slots."""
    drawn: Floats
    """The current step's predictions, then its draws, then its values."""
    chosen: Ids
    """The outcome or knot that a slot's leaf chose, or -1 if it drew from a line."""
    order: Ids
    spare: Ids
    ends: Ints
    depths: Ints
    """A stack of waiting nodes: where their slots end, and how deep they lie. Each split moves its
    slots between `order` and `spare`."""

    @classmethod
    def of(cls, rows: int, steps: int, components: int) -> Self:
        """Room for so many rows."""
        return cls(
            firsts=np.empty(components + 1, np.int64),
            rows=np.empty(rows, np.int32),
            keys=np.empty(rows, np.uint64),
            words=np.empty(rows, np.uint64),
            scores=np.empty((steps, rows)),
            bins=np.empty((steps + 1, rows), np.uint8),
            drawn=np.empty(rows),
            chosen=np.empty(rows, np.int32),
            order=np.empty(rows, np.int32),
            spare=np.empty(rows, np.int32),
            depths=np.empty(MAX_DEPTH + 2, np.int64),
            ends=np.empty(MAX_DEPTH + 2, np.int64),
        )


@inline
def _within(value: float, low: float, high: float) -> float:
    value = value if value > low else low
    return value if value < high else high


@inline
def _bin_of(score: float) -> int:
    """The bin in which a tree sees its prediction."""
    return int(_within(score * _BINS_PER_SCORE + BINS / 2, 0.0, BINS - 1.0))


@kernel
def start_rows(components: Words, key: Word, first_row: int, batch: Batch) -> None:
    """Draw each row's component, and sort the rows into slots by counting."""
    firsts = batch.firsts
    for component in range(len(firsts)):
        firsts[component] = 0
    for row in range(len(batch.rows)):
        component = choose(components, draw(draw(key, first_row + row), 0))
        batch.order[row] = component
        firsts[component] += 1
    for component in range(len(components)):
        firsts[component + 1] += firsts[component]
    for row in range(len(batch.rows)):
        component = batch.order[row]
        firsts[component] -= 1
        slot = firsts[component]
        batch.rows[slot] = row
        batch.keys[slot] = draw(key, first_row + row)
        batch.bins[0, slot] = component


@inline
def _add_four(factors: Floats, scores: Floats, start: int, stop: int, out: Floats) -> None:
    a, b, c, d = factors[0], factors[1], factors[2], factors[3]
    for slot in range(u64(start), u64(stop)):
        out[slot] += (a * scores[0, slot] + b * scores[1, slot]) + (
            c * scores[2, slot] + d * scores[3, slot]
        )


@subroutine
def _predict(coefficients: Floats, step: int, batch: Batch) -> None:
    """Put each slot's prediction in `drawn`, and its bin where the step's own will go."""
    scores, out, bins = batch.scores, batch.drawn, batch.bins[step + 1]
    for component in range(len(batch.firsts) - 1):
        start, stop = batch.firsts[component], batch.firsts[component + 1]
        own = coefficients[component * (step + 1) :]
        intercept = own[0]
        for slot in range(u64(start), u64(stop)):
            out[slot] = intercept
        for earlier in range(0, step - 3, 4):
            _add_four(own[1 + earlier :], scores[earlier:], start, stop, out)
        for earlier in range(step - step % 4, step):
            factor = own[1 + earlier]
            for slot in range(u64(start), u64(stop)):
                out[slot] += factor * scores[earlier, slot]
    for slot in range(len(out)):
        bins[slot] = _bin_of(out[slot])


@inline
def partition(slots: Ids, bins: Bytes, sides: Bytes, out: Ids) -> int:
    """Copy the slots of the first subtree to the front and the others to the back, and count the
    first. Each is written to both ends, where only the right one keeps it."""
    first, last = 0, len(slots) - 1
    for index in range(len(slots)):
        slot = slots[index]
        side = i64(sides[u64(bins[u64(slot)])])
        out[u64(first)] = slot
        out[u64(last)] = slot
        first += 1 - side
        last -= side
    return first


@inline
def _draw_numbers(slope: float, pieces: Floats, slots: Ids, batch: Batch) -> None:
    """One word gives 16 bits to the piece, and 32 and 16 to its two uniform values."""
    count = u64(len(pieces))
    for index in range(len(slots)):
        slot = u64(slots[index])
        word = batch.words[slot]
        piece = ((word & _LOW_16) * count) >> u64(16)
        fine = float(i64(word >> u64(32))) * 2.0**-32 - 0.5
        coarse = float(i64((word >> u64(16)) & _LOW_16)) * 2.0**-16 - 0.5
        noise = pieces[piece, 1] * fine + pieces[piece, 2] * coarse
        batch.drawn[slot] = slope * batch.drawn[slot] + pieces[piece, 0] + noise


@inline
def _draw_outcomes(outcomes: Floats, slots: Ids, batch: Batch) -> None:
    total = int(outcomes[len(outcomes) - 1, 1])
    for index in range(len(slots)):
        slot = u64(slots[index])
        weight = float(below(batch.words[slot], total))
        at, left = 0, len(outcomes)
        while left > 1:
            half = left >> 1
            at += half * int(outcomes[u64(at + half - 1), 1] <= weight)
            left -= half
        batch.chosen[slot] = int(outcomes[u64(at), 0])


@subroutine
def _draw_from_tree(trees: Trees, tree: int, step: int, batch: Batch) -> None:
    """Replace each prediction by a draw from the leaf that its slot reaches."""
    for slot in range(len(batch.order)):
        batch.order[slot], batch.chosen[slot] = slot, -1
    for slot in range(len(batch.keys)):
        batch.words[slot] = draw(batch.keys[slot], step + 1)
    ends, depths = batch.ends, batch.depths
    start, waiting = 0, 0
    ends[0], depths[0] = len(batch.order), 0
    for node in range(trees.roots[tree], trees.roots[tree + 1]):
        stop, index = ends[waiting], trees.indexes[node]
        here, there = (
            (batch.spare, batch.order) if depths[waiting] & 1 else (batch.order, batch.spare)
        )
        slots = here[start:stop]
        if trees.inputs[node] != LEAF:
            bins = batch.bins[trees.inputs[node]]
            depths[waiting] += 1
            waiting += 1
            depths[waiting] = depths[waiting - 1]
            ends[waiting] = start + partition(slots, bins, trees.sides[index], there[start:stop])
            continue
        entries = trees.entries[trees.first_entries[index] : trees.first_entries[index + 1]]
        if trees.is_line[index]:
            _draw_numbers(trees.slopes[index], entries, slots, batch)
        else:
            _draw_outcomes(entries, slots, batch)
        start = stop
        waiting -= 1


@inline
def _find_knot(cuts: Floats, guides: Ints, cell: int, score: float) -> int:
    """The last knot whose cut is not above the score. Few cells hold more than one cut."""
    knot = guides[u64(cell)]
    knot += int(cuts[u64(knot + 1)] <= score)
    if cuts[u64(knot + 1)] <= score:
        last = guides[u64(cell + 1)]
        while knot < last:
            middle = (knot + last + 1) >> 1
            knot, last = (middle, last) if cuts[u64(middle)] <= score else (knot, middle - 1)
    return int(knot)


@subroutine
def _settle(knots: Knots, own: int, gated: bool, step: int, batch: Batch) -> None:
    """Turn draws into values, and record what later steps see of them. `gated` says that the step
    before drew which cells are missing."""
    drawn, scores, bins = batch.drawn, batch.scores[step], batch.bins[step + 1]
    first, guides = knots.firsts[own], knots.guides[knots.first_guides[own] :]
    cuts, rates, values = knots.cuts[first:], knots.rates[first:], knots.values[first:]
    knot_scores, knot_bins = knots.scores[first:], knots.bins[first:]
    bottom, top, rate, scale = cuts[0], knots.tops[own], knots.guide_rates[own], knots.scales[own]
    for slot in range(len(drawn)):
        drawn[slot] = score = _within(drawn[slot], bottom, top)
        batch.spare[slot] = int((score - bottom) * rate)
    for slot in range(len(drawn)):
        if batch.chosen[slot] >= 0:
            knot = u64(batch.chosen[slot])
            drawn[slot], scores[slot] = values[knot] + 0.0, knot_scores[knot]
        else:
            score = drawn[slot]
            knot = u64(_find_knot(cuts, guides, batch.spare[slot], score))
            share, following = (score - cuts[knot]) * rates[knot], knot + u64(1)
            low, high = values[knot], values[following]
            value = low + share * (high - low)
            if scale:
                value = np.rint(value * scale) / scale
            drawn[slot] = _within(value, low, high) + 0.0
            scores[slot] = knot_scores[knot] + share * (knot_scores[following] - knot_scores[knot])
        bins[slot] = knot_bins[knot]
    if gated:
        for slot in range(len(drawn)):
            if batch.bins[step, slot]:
                drawn[slot], scores[slot], bins[slot] = math.nan, 0.0, 0


@kernel
def predict(coefficients: Floats, step: int, batch: Batch) -> None:
    """For a fit: the predictions of one step."""
    _predict(coefficients, step, batch)


@kernel
def draw_from_tree(trees: Trees, step: int, batch: Batch) -> None:
    """For a fit: the draws of a step that was packed alone."""
    _draw_from_tree(trees, 0, step, batch)


@kernel
def settle(knots: Knots, gated: bool, step: int, batch: Batch) -> None:
    """For a fit: the values of a step that was packed alone."""
    _settle(knots, 0, gated, step, batch)


@kernel
def fill_rows(steps: Steps, batch: Batch, out: Floats) -> None:
    """Take started rows through all steps."""
    for step in range(len(steps.columns)):
        _predict(steps.coefficients[steps.first_coefficients[step] :], step, batch)
        _draw_from_tree(steps.trees, step, step, batch)
        _settle(steps.knots, step, step > 0 and steps.columns[step - 1] < 0, step, batch)
        column = steps.columns[step]
        if column >= 0:
            for slot in range(len(batch.rows)):
                out[u64(batch.rows[slot]), u64(column)] = batch.drawn[slot]
