"""Rows of a set length: the paper's independent columns, on condition that the row is that long.

A set of items then has a chance that is proportional to the product of their odds, Pm / (1 - Pm).
With equal columns, all sets are equally likely. Otherwise let e_k(m) be the sum of those products
over the sets of k columns from m on. A row with k items to go passes column m with the probability
e_k(m + 1) / e_k(m). So it walks a line as in `sparse`, but a different line for each k.
"""

from collections.abc import Callable

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, Word, Words, i64, starts_of, u64
from kddgen.compiled.intrinsics import trailing_zeros
from kddgen.compiled.jit import kernel
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.planting.placing import Planting
from kddgen.methods.lucs.sparse import CERTAIN
from kddgen.random.elementary import exp, log
from kddgen.random.stream import below, draw, words
from kddgen.random.ziggurat import exponential

_RAREST, _COMMONEST = 1e-100, 1 - 1e-6
"""Every column can be in a row, or stay out of it, if the length calls for that."""


@kernel
def _draw_lengths(key: Word, first_row: int, least: int, choices: int, lengths: Ints) -> None:
    for row in range(len(lengths)):
        lengths[row] = least + below(draw(key, first_row + row), choices)


@kernel
def _fill_equally(columns: int, row_keys: Words, taken: Words, occupied: Words, out: Block) -> None:
    """Floyd's sampling marks the items in `taken`, and their words in `occupied`."""
    at = 0
    for row in range(len(row_keys)):
        for last in range(columns - (out.offsets[row + 1] - at), columns):
            column = below(draw(row_keys[row], last), last + 1)
            is_taken = i64((taken[u64(column >> 6)] >> u64(column & 63)) & u64(1))
            column += (last - column) & -is_taken
            taken[u64(column >> 6)] |= u64(1) << u64(column & 63)
            occupied[u64(column >> 12)] |= u64(1) << u64((column >> 6) & 63)
        for stretch in range(len(occupied)):
            marked, occupied[stretch] = occupied[stretch], 0
            while marked:
                word = 64 * stretch + trailing_zeros(marked)
                marked &= marked - u64(1)
                bits, taken[u64(word)] = taken[u64(word)], 0
                while bits:
                    out.items[u64(at)] = 64 * word + trailing_zeros(bits) + 1
                    bits &= bits - u64(1)
                    at += 1


@kernel
def _lay_next_line(odds: Floats, passes: Floats, ends: Floats) -> None:
    """From the chances to pass each column with k - 1 items to go, those with k, and their line.

    It carries e_k / e_(k-1), which neither overflows nor needs a subtraction.
    """
    ratio = 0.0
    for column in range(len(odds) - 1, -1, -1):
        total = ratio + odds[column]
        passes[column], ratio = ratio / total, total * passes[column]
    ends[0] = 0.0
    for column, chance in enumerate(passes):
        ends[column + 1] = ends[column] + (-log(chance) if chance > 1e-19 else CERTAIN)


@kernel
def _add_shares(ends: Floats, walking: float, takes: Floats, shares: Floats) -> None:
    """Follow the share of rows on one line. Those that take an item on the line above join it."""
    for column in range(len(shares)):
        taking = walking * (1 - exp(ends[column] - ends[column + 1]))
        walking = (walking - taking) + takes[column]
        takes[column] = taking
        shares[column] += taking


@kernel
def _walk_lines(lines: Floats, row_keys: Words, slots: Ints, places: Floats, out: Block) -> None:
    """All rows take their step on one line together, so that their searches run side by side."""
    for to_go in range(len(lines), 0, -1):
        ends, walkers = lines[to_go - 1], 0
        for row in range(len(row_keys)):
            slot = out.offsets[row + 1] - to_go
            if slot >= out.offsets[row]:
                after = out.items[u64(slot - 1)] if slot > out.offsets[row] else 0
                places[walkers] = ends[u64(after)] + exponential(draw(row_keys[row], to_go))
                slots[0, walkers], slots[1, walkers] = slot, 0
                walkers += 1
        passed, span = slots[1], len(ends)
        while span > 1:
            half = span >> 1
            for walker in range(walkers):
                passed[walker] += half * (ends[u64(passed[walker] + half)] <= places[walker])
            span -= half
        for walker in range(walkers):
            out.items[u64(slots[0, walker])] = passed[walker] + 1


def _lay_lines(probabilities: Floats, most: int) -> Floats:
    bounded = probabilities.clip(_RAREST, _COMMONEST)
    odds, passes = bounded / (1 - bounded), np.ones(len(bounded))
    lines = np.empty((most, len(odds) + 1))
    for ends in lines:
        _lay_next_line(odds, passes, ends)
    return lines


def _shares(lines: Floats, lengths: range) -> Floats:
    """Each item's exact expected share of the rows, which the condition moves away from Pm."""
    takes, shares = np.zeros((2, lines.shape[1] - 1))
    for to_go in range(len(lines), 0, -1):
        _add_shares(lines[to_go - 1], (to_go in lengths) / len(lengths), takes, shares)
    bounded: Floats = shares.clip(_RAREST, 1)
    return bounded


class SetLength:
    """The tables from which such rows are drawn."""

    def __init__(
        self, probabilities: Floats, lengths: range, are_equal: bool, key: Callable[..., Word]
    ) -> None:
        self._lengths = lengths
        self._lengths_key, self._items_key = key("row lengths"), key("row items")
        self._lines = None if are_equal else _lay_lines(probabilities, lengths[-1])
        self.shares = probabilities if self._lines is None else _shares(self._lines, lengths)

    def block(self, rows: range, planting: Planting | None) -> Block:
        """These rows of the whole dataset."""
        lengths = np.empty(len(rows), np.int64)
        _draw_lengths(self._lengths_key, rows.start, self._lengths[0], len(self._lengths), lengths)
        block = Block(starts_of(lengths), np.empty(lengths.sum(), np.int32))
        row_keys, columns = words(self._items_key, rows.start, rows.stop), len(self.shares)
        if self._lines is None:
            taken, occupied = (np.zeros((columns >> bits) + 1, np.uint64) for bits in (6, 12))
            _fill_equally(columns, row_keys, taken, occupied, block)
        else:
            slots = np.empty((2, len(rows)), np.int64)
            _walk_lines(self._lines, row_keys, slots, np.empty(len(rows)), block)
        return planting.plant_in_block(block, rows) if planting else block
