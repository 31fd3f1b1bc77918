"""Turns a step's draws into values, scores and bins."""

import math

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, i64, u64
from kddgen.compiled.jit import inline, subroutine
from kddgen.methods.table_twin.batch import Batch, Shorts
from kddgen.methods.table_twin.packing import Knots


@inline
def within(value: float, low: float, high: float) -> float:
    """The nearest number from `low` to `high`."""
    value = value if value > low else low
    return value if value < high else high


@inline
def _find_knot(cuts: Floats, guides: Shorts, cell: int, score: float) -> int:
    """The last knot whose cut is not above the score. Few cells hold more than two cuts."""
    knot, last = i64(guides[u64(cell)]), i64(guides[u64(cell + 1)])
    while last - knot > 2:
        middle = (knot + last + 1) >> 1
        knot, last = (middle, last) if cuts[u64(middle)] <= score else (knot, middle - 1)
    passed = int(cuts[u64(knot + 1)] <= score) + int(cuts[u64(knot + 2)] <= score)
    return int(min(knot + passed, last))


@subroutine
def _find_knots(knots: Knots, own: int, slots: Ids, batch: Batch) -> None:
    drawn, cells = batch.drawn, batch.spare
    cuts, guides = knots.cuts[knots.firsts[own] :], knots.guides[knots.first_guides[own] :]
    bottom, top, rate = cuts[0], knots.tops[own], knots.guide_rates[own]
    for slot in range(len(drawn)):
        drawn[slot] = score = within(drawn[slot], bottom, top)
        cells[slot] = int((score - bottom) * rate)
    for index in range(len(slots)):
        slot = u64(slots[index])
        batch.knots[slot] = _find_knot(cuts, guides, cells[slot], drawn[slot])


@subroutine
def _interpolate(knots: Knots, own: int, step: int, slots: Ids, batch: Batch, out: Floats) -> None:
    """Give draws from lines their scores and values."""
    first, scores, bins = knots.firsts[own], batch.scores[step], batch.bins[step + 1]
    cuts, ramps, knot_bins = knots.cuts[first:], knots.ramps[first:], knots.bins[first:]
    scale = knots.scales[own]
    for index in range(len(slots)):
        slot = u64(slots[index])
        knot = u64(batch.knots[slot])
        beyond, low, high = batch.drawn[slot] - cuts[knot], ramps[knot, 0], ramps[knot, 2]
        value, score = low + beyond * ramps[knot, 1], ramps[knot, 3] + beyond * ramps[knot, 4]
        if scale:
            value = np.rint(value * scale) / scale
        out[slot] = within(value, low, high) + 0.0
        scores[slot], bins[slot] = score, knot_bins[knot]


@subroutine
def settle_step(
    knots: Knots, own: int, gated: bool, step: int, lines: int, batch: Batch, out: Floats
) -> None:
    """Put the values in `out`, and record what later steps see of them. `lines` is what `draw_step`
    returned, and `gated` says that the step before drew which cells are missing."""
    if lines:
        _find_knots(knots, own, batch.order[:lines], batch)
        _interpolate(knots, own, step, batch.order[:lines], batch, out)
    first, scores, bins = knots.firsts[own], batch.scores[step], batch.bins[step + 1]
    for index in range(u64(lines), u64(len(out))):
        slot = u64(batch.order[index])
        knot = u64(first + batch.knots[slot])
        out[slot], scores[slot] = knots.ramps[knot, 0], knots.ramps[knot, 3]
        bins[slot] = knots.bins[knot]
    if gated:
        for slot in range(len(out)):
            if batch.bins[step, slot]:
                out[slot], scores[slot], bins[slot] = math.nan, 0.0, 0
