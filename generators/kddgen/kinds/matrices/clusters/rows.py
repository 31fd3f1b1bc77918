"""Converts between the rows of the output and the positions of the layout."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from kddgen.compiled.arrays import Ints, Word
from kddgen.random.permutation import Permutation

_PIECE = 1 << 20
"""Rows are listed in ascending order within pieces of so many positions."""
_MOST_SORTED = 1 << 22


class RowOrder:
    """The order of a dataset's rows. Without a key, a row is its position."""

    def __init__(self, points: int, key: Word | None) -> None:
        self.permutation = None if key is None else Permutation.of(key, points)

    def positions(self, rows: range) -> Ints:
        """The position of each of these rows."""
        if self.permutation:
            return self.permutation.apply(rows)
        return np.arange(rows.start, rows.stop, dtype=np.int64)


class RowFinder:
    """Finds which of a part's rows have given positions. It counts them from the part's first."""

    def __init__(self, order: RowOrder, rows: range) -> None:
        self._order, self._rows = order, rows

    @cached_property
    def _by_position(self) -> tuple[Ints, Ints]:
        positions = self._order.positions(self._rows)
        order = np.argsort(positions)  # No two are equal.
        return positions[order], order

    def _find(self, positions: range) -> Ints:
        first, stop, permutation = self._rows.start, self._rows.stop, self._order.permutation
        if not permutation:
            return (
                np.arange(max(positions.start, first), min(positions.stop, stop), dtype=np.int64)
                - first
            )
        if len(self._rows) <= min(_MOST_SORTED, permutation.size // 8):
            # A small part looks through its own rows, not through the whole dataset's.
            known, rows = self._by_position
            return rows[slice(*np.searchsorted(known, [positions.start, positions.stop]))]
        rows = permutation.apply(positions, backward=True)
        return rows[(rows >= first) & (rows < stop)] - first

    def rows_at(self, runs: list[range]) -> Iterator[Ints]:
        """The rows that have these positions, in ascending pieces."""
        if sum(map(len, runs)) <= _PIECE:
            yield np.sort(np.concatenate([self._find(run) for run in runs]))
            return
        for run in runs:
            for start in range(0, len(run), _PIECE):
                yield np.sort(self._find(run[start : start + _PIECE]))
