"""Writes numbers as text, from tables of four digits and one 8-byte store at a time.

A store may run up to 8 bytes past the number, so every buffer ends with SLACK.
"""

import functools
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Bytes, Ids, Ints, Word, Words, i64, u64
from kddgen.compiled.intrinsics import store_eight, store_word
from kddgen.compiled.jit import inline, kernel, subroutine

SLACK = 16
GROUP = 10_000
_POWERS_OF_TEN = np.array([10**power for power in range(1, 17)], np.float64)
_NEWLINE, _COMMA, _MINUS = b"\n,-"


def digits(numbers: Any) -> Any:
    """The digits before the decimal point of a number, or of each in an array."""
    return 1 + np.searchsorted(_POWERS_OF_TEN, np.abs(numbers), "right")


def _padded_groups() -> Words:
    """0000 to 9999, with the first character in the lowest byte."""
    characters = np.arange(GROUP)[:, None] // np.array([1000, 100, 10, 1]) % 10 + ord("0")
    groups: Words = characters.astype(np.uint8).view("<u4").ravel()
    return groups


PADDED = _padded_groups()


@functools.cache
def tokens_ending(end: str) -> Words:
    """0 to 9999, each followed by `end`, with the length of both in the top byte."""
    lengths = digits(np.arange(GROUP)).astype(np.uint64)
    text = (PADDED.astype(np.uint64) | u64(ord(end) << 32)) >> (u64(32) - u64(8) * lengths)
    tokens: Words = text | (lengths + u64(1)) << u64(56)
    return tokens


@inline
def put_token(out: Bytes, at: int, token: Word) -> int:
    store_word(out, at, token)
    return at + int(i64(token >> u64(56)))


@inline
def _put_group(out: Bytes, at: int, group: Word, tokens: Words) -> int:
    """Four more digits in place of the separator just written, and the separator again."""
    separator = (tokens[0] >> u64(8)) & u64(255)
    store_word(out, at - 1, u64(PADDED[group]) | separator << u64(32))
    return at + 4


@subroutine
def _put_long(out: Bytes, at: int, number: Word, tokens: Words) -> int:
    unit = u64(GROUP**2 if number < u64(GROUP**3) else GROUP**3)
    at = put_token(out, at, tokens[number // unit])
    while unit > u64(1):
        number, unit = number % unit, unit // u64(GROUP)
        at = _put_group(out, at, number // unit, tokens)
    return at


@inline
def put_whole(out: Bytes, at: int, number: Word, tokens: Words) -> int:
    """A number below 10^16 and the tokens' separator. Returns the new end."""
    if number < u64(GROUP):
        return put_token(out, at, tokens[number])
    if number < u64(GROUP**2):
        at = put_token(out, at, tokens[number // u64(GROUP)])
        return _put_group(out, at, number % u64(GROUP), tokens)
    return _put_long(out, at, number, tokens)


@inline
def _eight_digits(number: Word) -> Word:
    high = (number * u64(109951163)) >> u64(40)  # number // 10,000, for all below 10^8.
    word: Word = u64(PADDED[high]) | u64(PADDED[number - high * u64(GROUP)]) << u64(32)
    return word


@kernel
def _write_lists(offsets: Ints, items: Ids, tokens: Words, out: Bytes) -> int:
    at = 0
    for row in range(len(offsets) - 1):
        for index in range(offsets[row], offsets[row + 1]):
            at = put_whole(out, at, u64(items[u64(index)]), tokens)
        at += offsets[row] == offsets[row + 1]
        out[u64(at - 1)] = _NEWLINE
    return at


def lists_text(offsets: Ints, items: Ids, largest: int, separator: str) -> memoryview:
    """A line for each row, with the separator between its numbers."""
    out = np.empty(len(items) * (len(str(largest)) + 1) + len(offsets) + SLACK, np.uint8)
    return out.data[: _write_lists(offsets, items, tokens_ending(separator), out)]


@kernel
def _write_sequence(numbers: Ints, tokens: Words, out: Bytes) -> int:
    at = 0
    for number in numbers:
        at = put_whole(out, at, u64(number), tokens)
    return at


def sequence_text(numbers: Ints, end: str) -> memoryview:
    """The numbers, each followed by `end`."""
    out = np.empty(17 * len(numbers) + SLACK, np.uint8)
    return out.data[: _write_sequence(numbers, tokens_ending(end), out)]


@kernel
def _write_labels(labels: Ids, tokens: Words, out: Bytes) -> int:
    at = 0
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            at = put_whole(out, at, u64(labels[row, column]), tokens)
        out[u64(at - 1)] = _NEWLINE
    return at


def labels_text(labels: Ids, largest: int) -> memoryview:
    """Comma-separated lines of a matrix, or a line for each value of a vector."""
    out = np.empty(labels.size * (len(str(largest)) + 1) + SLACK, np.uint8)
    return out.data[: _write_labels(labels.reshape(len(labels), -1), tokens_ending(","), out)]


@inline
def put_value(out: Bytes, at: int, value: float, decimals: int, scale: float, dots: Words) -> int:
    """A value that has at most so many decimals, and a comma."""
    out[u64(at)] = _MINUS
    size = abs(value)
    whole = i64(size)
    at = put_whole(out, at + (value < 0), u64(whole), dots)
    fraction = u64(i64((size - whole) * scale + 0.5))
    if decimals > 8:
        store_word(out, at, _eight_digits(fraction // u64(10**8)) >> u64(8 * (16 - decimals)))
        store_word(out, at + decimals - 8, _eight_digits(fraction % u64(10**8)))
    elif decimals:
        store_word(out, at, _eight_digits(fraction) >> u64(8 * (8 - decimals)))
    else:
        at -= 1
    out[u64(at + decimals)] = _COMMA
    return at + decimals + 1


@kernel
def _copy_lines(text: Bytes, starts: Ints, chosen: Ids, out: Bytes) -> int:
    at = 0
    for line in chosen:
        start, stop = starts[u64(line)], starts[u64(line + 1)]
        for offset in range(0, stop - start, 8):
            store_eight(out, at + offset, text, start + offset, 0)
        at += stop - start
    return at


class Lines:
    """A few lines of text, from which many are copied."""

    def __init__(self, text: memoryview) -> None:
        self._text = np.concatenate([np.frombuffer(text, np.uint8), np.zeros(SLACK, np.uint8)])
        self._starts = np.insert(np.flatnonzero(self._text == _NEWLINE) + 1, 0, 0)
        self._longest = int(np.diff(self._starts).max(initial=0))

    def copied(self, chosen: Ids) -> memoryview:
        """The lines with these indexes."""
        out = np.empty(len(chosen) * self._longest + SLACK, np.uint8)
        return out.data[: _copy_lines(self._text, self._starts, chosen, out)]
