"""Converts between the rows of the output and the positions of the layout."""

from collections.abc import Iterator

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, Word
from kddgen.kinds.matrices.clusters.layout import Layout, Located
from kddgen.random.permutation import Permutation

_REMEMBERED_BYTES = 4 << 20
_PIECE = 1 << 20
"""Rows are listed in ascending order within pieces of so many positions."""
_WINDOW_ROWS = 1 << 21
_FEW_PARTS = 8


class Locator:
    """Finds rows in the layout. Without a key, a row is its position."""

    def __init__(self, layout: Layout, points: int, key: Word | None) -> None:
        self._layout = layout
        self.permutation = None if key is None else Permutation.of(key, points)
        self.remember(range(0))

    def remember(self, rows: range) -> None:
        """Keep the segments of these rows once they are found, for every table asks for them.

        Memory must stay flat, so of very many rows it keeps only the first.
        """
        dtype = np.min_scalar_type(len(self._layout.segments.ends))
        self._remembered = rows[: _REMEMBERED_BYTES // dtype.itemsize]
        self._memory = np.zeros(len(self._remembered), dtype)
        """Each segment plus 1, or 0 until it is known."""

    def _memory_of(self, rows: range) -> Ids | None:
        first, stop = self._remembered.start, self._remembered.stop
        if first <= rows.start and rows.stop <= stop:
            return self._memory[rows.start - first : rows.stop - first]
        return None

    def positions(self, rows: range) -> Ints:
        """The position of each of these rows."""
        if self.permutation:
            return self.permutation.apply(rows)
        return np.arange(rows.start, rows.stop, dtype=np.int64)

    def locate(self, rows: range) -> Located:
        """The position and the segment of each of these rows."""
        positions = self.positions(rows)
        segments = self._layout.locate(positions)
        if (memory := self._memory_of(rows)) is not None:
            memory[:] = segments + 1
        return Located(positions, segments)

    def segments(self, rows: range) -> Ids:
        """The segment of each of these rows."""
        memory = self._memory_of(rows)
        if memory is None or not memory.min(initial=1):
            return self.locate(rows).segments
        segments: Ids = np.subtract(memory, 1, dtype=np.int32)
        return segments


class RowFinder:
    """Finds which of a part's rows have given positions. It counts them from the part's first.

    Undoing the shuffle for those positions costs the whole dataset's rows. So a small part looks
    through its own rows instead, and keeps those in a window of positions: all of them, unless it
    has millions.
    """

    def __init__(self, locator: Locator, points: int, rows: range) -> None:
        self._locator, self._rows = locator, rows
        parts, passes = points // max(1, len(rows)), len(rows) // _WINDOW_ROWS + 1
        self._looks_through = locator.permutation and parts >= max(_FEW_PARTS, 2 * passes)
        self._span = points if passes == 1 else _WINDOW_ROWS * parts
        self._window = range(0)
        self._positions = self._found = np.empty(0, np.int64)

    def _move_window(self, start: int) -> None:
        self._window = window = range(start, start + self._span)
        positions, found = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for first in range(0, len(self._rows), _PIECE):
            block = self._locator.positions(self._rows[first : first + _PIECE])
            inside = np.flatnonzero((block >= window.start) & (block < window.stop))
            positions.append(block[inside])
            found.append(inside + first)
        self._positions = np.concatenate(positions)
        order = np.argsort(self._positions)  # No two are equal.
        self._positions, self._found = self._positions[order], np.concatenate(found)[order]

    def _see(self, positions: range) -> None:
        """Let the window hold these positions, which are at most a piece."""
        if positions.start not in self._window or positions.stop > self._window.stop:
            self._move_window(positions.start if len(self._rows) >= _WINDOW_ROWS else 0)

    def _between(self, start: int, stop: int) -> slice:
        return slice(*np.searchsorted(self._positions, np.array([start, stop], np.int64)))

    def _find(self, positions: range) -> Ints:
        first, stop, permutation = self._rows.start, self._rows.stop, self._locator.permutation
        if not permutation:
            own = range(max(positions.start, first), min(positions.stop, stop))
            return np.arange(own.start - first, own.stop - first, dtype=np.int64)
        if self._looks_through:
            self._see(positions)
            return self._found[self._between(positions.start, positions.stop)]
        rows = permutation.apply(positions, backward=True)
        return rows[(rows >= first) & (rows < stop)] - first

    def _pieces_by_window(self, run: range) -> Iterator[Ints]:
        """All the whole pieces that a window holds at once, since most may hold no row."""
        while run:
            self._see(run[:_PIECE])
            seen = self._window.stop - run.start
            held = run if seen >= len(run) else run[: seen // _PIECE * _PIECE]
            between = self._between(held.start, held.stop)
            pieces = (self._positions[between] - held.start) // _PIECE
            cuts = np.searchsorted(pieces, pieces[:: _PIECE // 16]).tolist()
            for start, stop in zip(cuts, [*cuts[1:], len(pieces)], strict=False):
                rows = self._found[between][start:stop]
                yield rows[np.lexsort((rows, pieces[start:stop]))]
            run = run[len(held) :]

    def _pieces(self, run: range) -> Iterator[Ints]:
        if not self._locator.permutation:
            run = range(max(run.start, self._rows.start), min(run.stop, self._rows.stop))
        for start in range(0, len(run), _PIECE):
            yield np.sort(self._find(run[start : start + _PIECE]))

    def rows_at(self, runs: list[range]) -> Iterator[Ints]:
        """The rows that have these positions, in ascending pieces."""
        if sum(map(len, runs)) <= _PIECE:
            yield np.sort(np.concatenate([self._find(run) for run in runs]))
            return
        yield np.empty(0, np.int64)
        for run in runs:
            yield from self._pieces_by_window(run) if self._looks_through else self._pieces(run)
