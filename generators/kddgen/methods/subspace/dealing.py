"""Deals the noise cells of a hidden column to its modes, with exact counts, cell by cell.

The cells are numbered, the numbers are shuffled, and each mode takes a stretch of them. Only a
number's leading digit decides its mode, so three rounds of 32 bits do where `Permutation` takes
six of 64: the numbers stand in lines of 2^low_bits, each full line is mixed, each file across the
lines is turned, the lines are mixed again, and they are read off file by file.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Floats, Ints, Word, Words, i64, u64
from kddgen.compiled.jit import inline, kernel
from kddgen.kinds.matrices.clusters.layout import Located
from kddgen.random.stream import draw, words

_TILE = 256
_ENDS_AT_ONCE = 4
_NEVER = 2**62
_u32: Any = np.uint32


class Columns(NamedTuple):
    """What gives each cell its mode."""

    marks: Ints
    """For each column and segment: ~mode if its cells are a cluster's. Otherwise the column's
    clustered cells at earlier positions, so that a position less this numbers the noise cells."""
    ends: Ints
    """For each column and mode but the last, the noise cells of that mode and those below it."""
    sizes: Ints
    """Of each column's noise."""
    low_bits: Ints
    keys: Words

    @classmethod
    def of(cls, marks: Ints, spare: Ints, key: Word) -> "Columns":
        """`spare` has the number of noise cells for each column and mode."""
        ends, sizes = np.cumsum(spare[:, :-1], axis=1), spare.sum(axis=1)
        ends = np.pad(ends, [(0, 0), (0, -ends.shape[1] % _ENDS_AT_ONCE)], constant_values=_NEVER)
        low_bits = np.frexp(sizes)[1].astype(np.int64) // 2
        return cls(marks, ends, sizes, low_bits, words(key, 0, len(sizes)))


class _Tile(NamedTuple):
    """An entry for each of some rows, in one column."""

    marks: Ints
    ranks: Ints
    modes: Ints
    lines: NDArray[np.uint32]
    files: NDArray[np.uint32]


@inline
def _hash(digit: Any, secret: Word) -> Any:
    """32 random bits, with every step cut to 32 so that twice as many fit a vector."""
    mixed = _u32(u64(_u32(u64(digit) ^ secret)) * u64(0x9E3779B1))
    mixed = _u32(u64(mixed) ^ u64(mixed) >> u64(16) ^ secret >> u64(32))
    mixed = _u32(u64(mixed) * u64(0x85EBCA6B))
    return _u32(u64(mixed) ^ u64(mixed) >> u64(15))


@inline
def _mix_lines(tile: _Tile, count: int, full_lines: int, mask: int, secret: Word) -> None:
    lines, files, full, bits = tile.lines, tile.files, _u32(full_lines), _u32(mask)
    for row in range(count):
        files[row] ^= _u32(_hash(lines[row], secret) & bits) if lines[row] < full else _u32(0)


@inline
def _turn_files(tile: _Tile, count: int, full_lines: int, longer: int, secret: Word) -> None:
    lines, files = tile.lines, tile.files
    for row in range(count):
        length = _u32(full_lines + (files[row] < _u32(longer)))
        step = _u32(u64(_hash(files[row], secret)) * u64(length) >> u64(32))
        line = _u32(u64(lines[row]) + u64(step))
        lines[row] = line if line < length else _u32(u64(line) - u64(length))


@inline
def _deal(columns: Columns, column: int, positions: Ints, tile: _Tile) -> None:
    """Find the modes of a tile's cells, whose marks are known."""
    marks, ranks, modes, lines, files = tile
    count, key, ends = len(positions), columns.keys[column], columns.ends[column]
    size, low_bits = columns.sizes[column], columns.low_bits[column] & 31
    mask = (1 << low_bits) - 1
    full_lines, longer_files = size >> low_bits, size & mask
    for row in range(count):
        rank = positions[row] - marks[row]
        lines[row], files[row] = _u32(u64(rank >> low_bits)), _u32(u64(rank & mask))
    _mix_lines(tile, count, full_lines, mask, draw(key, 0))
    _turn_files(tile, count, full_lines, longer_files, draw(key, 1))
    _mix_lines(tile, count, full_lines, mask, draw(key, 2))
    for row in range(count):
        file = i64(files[row])
        rank = file * i64(_u32(full_lines)) + min(file, longer_files) + i64(lines[row])
        ranks[row], modes[row] = rank if marks[row] >= 0 else -1, max(0, ~marks[row])
    for mode in range(0, len(ends), _ENDS_AT_ONCE):
        a, b, c, d = ends[mode], ends[mode + 1], ends[mode + 2], ends[mode + 3]
        for row in range(count):
            rank = ranks[row]
            modes[row] += int(rank >= a) + int(rank >= b) + int(rank >= c) + int(rank >= d)


@kernel
def _write(columns: Columns, centers: Floats, rows: Located, tile: _Tile, out: Floats) -> None:
    """Column by column for some rows at a time, so that the loops over rows vectorise."""
    for first in range(0, len(out), _TILE):
        positions, segments = rows.positions[first : first + _TILE], rows.segments[first:]
        for column in range(out.shape[1]):
            by_segment = columns.marks[column]
            for row in range(len(positions)):
                tile.marks[row] = by_segment[u64(segments[row])]
            _deal(columns, column, positions, tile)
            for row in range(len(positions)):
                out[u64(first + row), column] = centers[u64(tile.modes[row])]


def write_centers(columns: Columns, centers: Floats, rows: Located, out: Floats) -> None:
    """Give each cell of these rows the centre of its mode."""
    marks, ranks, modes = np.empty((3, _TILE), np.int64)
    lines, files = np.empty((2, _TILE), np.uint32)
    _write(columns, centers, rows, _Tile(marks, ranks, modes, lines, files), out)
