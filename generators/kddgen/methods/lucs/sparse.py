"""Rows drawn at a cost that follows their items, not their columns.

Lay the columns end to end, column m with the length -log(1 - Pm), and walk along them in
exponential steps. A column is then hit with the probability Pm, independently of all others, and
the hits come in ascending order.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, Words, u64
from kddgen.compiled.intrinsics import prefetch
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.random.discrete import choose
from kddgen.random.elementary import log_complement
from kddgen.random.stream import draw
from kddgen.random.ziggurat import exponential

CERTAIN = 46.0  # Longer than any exponential step.
_CACHED_COLUMNS = 200_000  # A longer line outgrows the processor's cache.
_REHEARSED_STEPS = 256


class Line(NamedTuple):
    """The columns, end to end."""

    ends: Floats
    """Item i covers ends[i - 1] to ends[i]."""
    guide: Ids
    """For each of equal stretches of the line, an item that lies at or before its start."""
    stretches_per_unit: float
    first_items: Words
    """Alias table for the first column of a row that must not be empty; else of length 0."""


@kernel
def _lay_out(probabilities: Floats, ends: Floats, guide: Ids) -> float:
    ends[0] = 0.0
    for column, p in enumerate(probabilities):
        ends[column + 1] = ends[column] + (CERTAIN if p == 1 else -log_complement(p))
    scale = (len(guide) - 1) / max(ends[-1], 1e-200)
    item = 1
    for stretch in range(len(guide)):
        while item < len(probabilities) and ends[item] * scale < stretch:
            item += 1
        guide[stretch] = item
    return scale


def lay_out(probabilities: Floats, first_items: Words) -> Line:
    """The line for these columns."""
    columns = len(probabilities)
    ends, guide = np.empty(columns + 1), np.empty(min(8 * columns, columns + 2**17), np.int32)
    return Line(ends, guide, _lay_out(probabilities, ends, guide), first_items)


@inline
def _walk(line: Line, key: Word, after: int, items: Ids, at: int) -> int:
    """Append the items hit beyond item `after`, and return the new end of `items`."""
    ends = line.ends
    length = ends[len(ends) - 1]
    place = last_end = ends[u64(after)]
    step = 0
    while True:
        place += exponential(draw(key, step))
        step += 1
        if place >= length:
            return at
        if place < last_end:
            # A second hit adds nothing, and steps have no memory: go on from the column's end.
            place = last_end
            continue
        item = u64(line.guide[u64(int(place * line.stretches_per_unit))])
        item += u64(ends[item] <= place)
        while ends[item] <= place:
            item += u64(1)
        items[u64(at)] = item
        at += 1
        last_end = ends[item]


@inline
def nonempty_row(line: Line, row_key: Word, items: Ids, at: int) -> int:
    """Append a row drawn on condition that it is not empty: its first item, then the rest.

    Putting it in place of an empty row gives that same conditional distribution overall.
    """
    first = choose(line.first_items, draw(row_key, -1)) + 1
    items[u64(at)] = first
    return _walk(line, draw(row_key, -2), first, items, at + 1)


@subroutine
def _rehearse(line: Line, key: Word, row: int, scratch: Ids) -> int:
    """Bring into the cache what the next rows will look up, and return the row after them.

    A walk waits for memory at each item. These lookups wait all at once. They change no value.
    """
    length, steps = line.ends[len(line.ends) - 1], 0
    for _ in range(_REHEARSED_STEPS):
        row_key, step = draw(key, row), 1
        place = exponential(draw(row_key, 0))
        while place < length and steps < _REHEARSED_STEPS:
            scratch[steps] = int(place * line.stretches_per_unit)
            prefetch(line.guide, scratch[steps])
            place += exponential(draw(row_key, step))
            step, steps = step + 1, steps + 1
        row += 1
        if steps >= _REHEARSED_STEPS // 2:
            break
    for stretch in scratch[:steps]:
        prefetch(line.ends, line.guide[u64(stretch)])
    return row


@kernel
def fill_rows(line: Line, key: Word, first_row: int, offsets: Ints, items: Ids) -> int:
    """Write rows as `collect` asks."""
    at, rehearsed = 0, first_row
    for row in range(len(offsets) - 1):
        if at + len(line.ends) > len(items):
            return row
        if len(line.ends) > _CACHED_COLUMNS and first_row + row == rehearsed:
            rehearsed = _rehearse(line, key, rehearsed, items[at:])
        row_key = draw(key, first_row + row)
        end = _walk(line, row_key, 0, items, at)
        at = nonempty_row(line, row_key, items, at) if end == at and len(line.first_items) else end
        offsets[row + 1] = at
    return len(offsets) - 1
