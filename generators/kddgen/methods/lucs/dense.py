"""Rows drawn 64 columns at a time.

The paper sets a cell if R < Pm. Two binary fractions are compared at their first differing
digit, so one random word can supply one digit of R for 64 columns at once. Ten words settle all
but one column in 1,024; each of those gets a draw of its own against the rest of its Pm.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, Words, i64, u64
from kddgen.compiled.intrinsics import count_ones, store_eight, trailing_zeros
from kddgen.compiled.jit import kernel
from kddgen.kinds.transactions.bits import count_bits
from kddgen.kinds.transactions.block import Block
from kddgen.methods.lucs.sparse import Line, nonempty_row
from kddgen.random.stream import draw, unit, words

_DIGITS = 10
_DRAWS_PER_WORD = _DIGITS + 64
# For each byte, the positions of its set bits, then padding.
_CLEAR = ~np.arange(256)[:, None] >> np.arange(8) & 1
_SET_BITS = np.argsort(_CLEAR, kind="stable").astype(np.int32).ravel()


class Planes(NamedTuple):
    """The probabilities, digit by digit."""

    digits: Words
    """digits[w, d] holds binary digit d of columns 64w to 64w + 63."""
    rests: Floats
    """What is left of each probability after those digits, scaled to [0, 1]."""


@kernel
def _split(probabilities: Floats, digits: Words, rests: Floats) -> None:
    for column, p in enumerate(probabilities):
        leading = min(int(p * (1 << _DIGITS)), (1 << _DIGITS) - 1)
        rests[column] = p * (1 << _DIGITS) - leading
        for digit in range(_DIGITS):
            bit = (leading >> (_DIGITS - 1 - digit)) & 1
            digits[column >> 6, digit] |= u64(bit) << u64(column & 63)


def split_into_planes(probabilities: Floats) -> Planes:
    """The planes of these columns, padded to whole words with columns that never occur."""
    width = (len(probabilities) + 63) // 64
    planes = Planes(np.zeros((width, _DIGITS), np.uint64), np.zeros(64 * width))
    _split(probabilities, planes.digits, planes.rests)
    return planes


@kernel
def _compare(digits: Words, rests: Floats, row_keys: Words, ties: Words, bits: Words) -> None:
    for word in range(len(digits)):
        counter = word * _DRAWS_PER_WORD
        plane, out = digits[word], bits[word]
        for row in range(len(row_keys)):
            less, tied = u64(0), ~u64(0)
            for digit in range(_DIGITS):
                differs = draw(row_keys[row], counter + digit)
                less |= tied & differs & plane[digit]
                tied &= ~differs
            out[row], ties[row] = less, tied
        for row in range(len(row_keys)):
            tied = ties[row]
            while tied:
                bit = trailing_zeros(tied)
                rest = unit(draw(row_keys[row], counter + _DIGITS + bit))
                out[row] |= u64(rest < rests[64 * word + bit]) << u64(bit)
                tied &= tied - u64(1)


@kernel
def _redraw_empty_rows(line: Line, row_keys: Words, items: Ids, bits: Words) -> None:
    for row in range(len(row_keys)):
        word = 0
        while word < len(bits) and not bits[word, row]:
            word += 1
        if word == len(bits):
            for at in range(nonempty_row(line, row_keys[row], items, 0)):
                column = items[at] - 1
                bits[column >> 6, row] |= u64(1) << u64(column & 63)


def draw_bits(planes: Planes, line: Line | None, key: Word, rows: range) -> Words:
    """The rows as bits[word, row]. With a line, none of them is empty."""
    row_keys = words(key, rows.start, rows.stop)
    bits = np.empty((len(planes.digits), len(rows)), np.uint64)
    _compare(planes.digits, planes.rests, row_keys, np.empty_like(row_keys), bits)
    if line:
        _redraw_empty_rows(line, row_keys, np.empty(len(line.ends), np.int32), bits)
    return bits


@kernel
def _list_bits(bits: Words, offsets: Ints, items: Ids) -> None:
    at = 0
    for row in range(bits.shape[1]):
        for word in range(bits.shape[0]):
            cells = bits[word, row]
            for shift in range(0, 64, 8):
                byte = (cells >> u64(shift)) & u64(255)
                store_eight(items, at, _SET_BITS, 8 * i64(byte), 64 * word + shift + 1)
                at += count_ones(byte)
        offsets[row + 1] = at


def to_block(bits: Words) -> Block:
    """The rows as lists of items."""
    total = count_bits(bits.ravel())
    offsets, items = np.zeros(bits.shape[1] + 1, np.int64), np.empty(total + 8, np.int32)
    _list_bits(bits, offsets, items)
    return Block(offsets, items[:total])
