"""Writes the rows of a named table as comma-separated lines."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Floats, Ids, Ints, Words, starts_of, u64
from kddgen.compiled.jit import inline, kernel
from kddgen.engine.plan import rows_per_block
from kddgen.engine.pool import map_blocks
from kddgen.files.digits import SLACK, put_value, tokens_ending
from kddgen.files.file import Chunks
from kddgen.kinds.matrices.named.column import NamedColumn

_MISSING, _PLAIN, _ODD = 0, -1, -2
"""A cell's word: the first of all, none since its decimals hold it, or one yet to be spelled."""
_MOST_STEPS = 1e15
_LONGEST_NUMBER = 25
_BLOCK_BYTES = 1 << 22
_NEWLINE = ord("\n")


class _Columns(NamedTuple):
    first_words: Ints
    """The word of a column's first category, or 0 if it holds numbers."""
    decimals: Ints
    scales: Floats
    """10^decimals, or NaN if no decimals are fixed."""


@kernel
def _find_words(columns: _Columns, cells: Floats, words: Ids) -> int:
    """Returns how many are odd."""
    odd = 0
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            cell, scale = cells[row, column], columns.scales[column]
            if math.isnan(cell):
                words[row, column] = _MISSING
            elif columns.first_words[column]:
                words[row, column] = columns.first_words[column] + int(cell)
            elif abs(cell * scale) < _MOST_STEPS and np.rint(cell * scale) / scale == cell:
                words[row, column] = _PLAIN
            else:
                words[row, column] = _ODD
                odd += 1
    return odd


@inline
def _put_word(out: Bytes, at: int, letters: Bytes, start: int, stop: int) -> int:
    for index in range(stop - start):
        out[u64(at + index)] = letters[u64(start + index)]
    return at + stop - start


@kernel
def _write(
    columns: _Columns,
    cells: Floats,
    words: Ids,
    starts: Ints,
    letters: Bytes,
    dots: Words,
    out: Bytes,
) -> int:
    at = 0
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            word = words[row, column]
            if word == _PLAIN:
                decimals, scale = columns.decimals[column], columns.scales[column]
                at = put_value(out, at, cells[row, column], decimals, scale, dots)
            else:
                at = _put_word(out, at, letters, starts[u64(word)], starts[u64(word + 1)])
        out[u64(at - 1)] = _NEWLINE
    return at


def _spelled(words: Sequence[str]) -> tuple[Ints, Bytes]:
    """The lengths and the bytes of words, each with its comma."""
    encoded = [f"{word},".encode() for word in words]
    return np.array(list(map(len, encoded)), np.int64), np.frombuffer(
        bytearray().join(encoded), np.uint8
    )


class LineWriter:
    """`quote` makes a category safe for the format, and `missing` stands for a missing cell."""

    def __init__(
        self, columns: Sequence[NamedColumn], quote: Callable[[str], str], missing: str
    ) -> None:
        words, first_words, self._longest_line = [missing], [], 0
        for column in columns:
            own = [quote(category) for category in column.categories or ()]
            first_words.append(len(words) if own else 0)
            words += own
            self._longest_line += 1 + max([_LONGEST_NUMBER, *(len(word.encode()) for word in own)])
        self._lengths, self._letters = _spelled(words)
        self._starts = starts_of(self._lengths)
        self._columns = _Columns(
            np.array(first_words, np.int64),
            np.array([column.decimals or 0 for column in columns], np.int64),
            np.array(
                [math.nan if c.decimals is None else 10**c.decimals for c in columns], np.float64
            ),
        )
        self._block_rows = max(
            1, min(_BLOCK_BYTES // self._longest_line, rows_per_block(len(columns)))
        )

    def scan(self, block: Callable[[range], Floats], rows: range) -> Chunks:
        """A line for each row, whose cells `block` gives."""
        return map_blocks(lambda some: self._lines(block(some)), rows, self._block_rows)

    def _lines(self, cells: Floats) -> memoryview:
        words, starts, letters = np.empty(cells.shape, np.int32), self._starts, self._letters
        if _find_words(self._columns, cells, words):
            is_odd = words == _ODD
            values, inverse = np.unique(cells[is_odd], return_inverse=True)
            words[is_odd] = len(self._lengths) + inverse
            lengths, more = _spelled(list(map(repr, values.tolist())))
            starts, letters = starts_of(np.append(self._lengths, lengths)), np.append(letters, more)
        out = np.empty(len(cells) * self._longest_line + SLACK, np.uint8)
        return out.data[
            : _write(self._columns, cells, words, starts, letters, tokens_ending("."), out)
        ]
