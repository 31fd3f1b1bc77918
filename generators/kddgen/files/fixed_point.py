"""Writes rows of values with a fixed number of decimals.

Most values have up to four digits before the point and up to seven after it. A loop that vectorises
cuts those into three indexes, and a second one joins their text from tables.
"""

import functools
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Floats, Ids, Words, i64, u64
from kddgen.compiled.intrinsics import store_word
from kddgen.compiled.jit import inline, kernel
from kddgen.files.digits import GROUP, PADDED, SLACK, put_token, put_value, put_whole, tokens_ending

_NEWLINE, _COMMA, _MINUS = b"\n,-"
_LONGEST_VALUE = 19  # A sign, 16 digits, a point and a comma.
_TABLED_DECIMALS = range(4, 8)
_LOW_DIGITS = 3
_LOW = 10**_LOW_DIGITS
_TILE = 512


class _Texts(NamedTuple):
    """The text of a value's three pieces, by their numbers."""

    heads: Words
    """A token for twice the whole part, plus 1 if the value is negative."""
    highs: Words
    lows: Words
    """The last decimals and the comma, shifted to follow those of `highs`."""


@functools.cache
def _texts(decimals: int) -> _Texts:
    plain = tokens_ending(".")
    length, text = plain >> u64(56), plain & u64((1 << 56) - 1)
    negative = (text << u64(8)) | u64(_MINUS) | (length + u64(1)) << u64(56)
    groups, high_digits = PADDED.astype(np.uint64), decimals - _LOW_DIGITS
    lows = groups[:_LOW] >> u64(8) | u64(_COMMA << 8 * _LOW_DIGITS)
    return _Texts(
        heads=np.stack([plain, negative], axis=1).reshape(-1),
        highs=groups >> u64(8 * (4 - high_digits)),
        lows=lows << u64(8 * high_digits),
    )


@inline
def _cut(values: Floats, scale: float, heads: Ids, highs: Ids, lows: Ids) -> bool:
    """Find each value's pieces, and tell whether all whole parts are in the table."""
    too_large = False
    for index in range(len(values)):
        size = min(abs(values[index]), GROUP + 0.0)
        whole = np.int32(size)
        fraction = np.int32((size - whole) * scale + 0.5)
        high = np.int32((fraction + 0.5) * (1 / _LOW))
        heads[index] = 2 * whole + (values[index] < 0)
        highs[index], lows[index] = high, fraction - _LOW * high
        too_large |= size >= GROUP
    return not too_large


@inline
def _end_row(out: Bytes, at: int, row: int, classes: Ids, commas: Words) -> int:
    if len(classes):
        out[at] = _MINUS
        at = put_whole(out, at + (classes[row] < 0), u64(abs(i64(classes[row]))), commas)
    out[u64(at - 1)] = _NEWLINE
    return at


@kernel
def _write_tabled(
    values: Floats,
    decimals: int,
    scale: float,
    texts: _Texts,
    width: int,
    classes: Ids,
    commas: Words,
    pieces: Ids,
    out: Bytes,
) -> int:
    """Returns the length, or -1 at a value that the tables lack."""
    heads, highs, lows = pieces[:_TILE], pieces[_TILE : 2 * _TILE], pieces[2 * _TILE :]
    at, row, left_in_row = 0, 0, width
    for start in range(0, len(values), _TILE):
        tile = values[start : start + _TILE]
        if not _cut(tile, scale, heads, highs, lows):
            return -1
        for index in range(len(tile)):
            at = put_token(out, at, texts.heads[u64(heads[index])])
            store_word(out, at, texts.highs[u64(highs[index])] | texts.lows[u64(lows[index])])
            at += decimals + 1
            left_in_row -= 1
            if left_in_row == 0:
                at = _end_row(out, at, row, classes, commas)
                row, left_in_row = row + 1, width
    return at


@kernel
def _write_any(
    values: Floats,
    decimals: int,
    scale: float,
    dots: Words,
    classes: Ids,
    commas: Words,
    out: Bytes,
) -> int:
    at = 0
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            at = put_value(out, at, values[row, column], decimals, scale, dots)
        at = _end_row(out, at, row, classes, commas)
    return at


def values_text(values: Floats, decimals: int, classes: Ids | None = None) -> memoryview:
    """Comma-separated lines with fixed decimals, each ending with its class if there are any."""
    classes = np.empty(0, np.int32) if classes is None else classes
    out = np.empty((values.size + len(classes)) * _LONGEST_VALUE + SLACK, np.uint8)
    scale, commas, end = float(10**decimals), tokens_ending(","), -1
    if decimals in _TABLED_DECIMALS:
        pieces, width = np.empty(3 * _TILE, np.int32), values.shape[1]
        end = _write_tabled(
            values.ravel(), decimals, scale, _texts(decimals), width, classes, commas, pieces, out
        )
    if end < 0:
        end = _write_any(values, decimals, scale, tokens_ending("."), classes, commas, out)
    return out.data[:end]
