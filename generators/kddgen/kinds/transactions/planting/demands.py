"""What a group of entries asks for, as a system of equations.

An itemset is a mask of the group's atoms. A row's *pattern* is the union of the demanded itemsets
that it holds, and it decides every count. So the unknowns are the numbers of rows of each pattern.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Ints


def over_subsets(values: NDArray[Any], combine: np.ufunc = np.add) -> NDArray[Any]:
    """For each mask, the values of all its subsets combined, one atom at a time (Yates, 1937)."""
    values = values.copy()
    for atom in range(len(values).bit_length() - 1):
        halves = values.reshape(-1, 2, 1 << atom)
        combine(halves[:, 1], halves[:, 0], out=halves[:, 1])
    return values


def over_supersets(values: NDArray[Any]) -> NDArray[Any]:
    """For each mask, the sum of the values of all its supersets."""
    return over_subsets(values[::-1])[::-1]


class Demands(NamedTuple):
    """Itemsets and their counts. The first is the empty one, which all rows hold."""

    itemsets: Ints
    """Ascending."""
    counts: Ints
    pattern_of: Ints
    """For every mask of atoms, the pattern of a row that holds just those."""
    patterns: Ints
    """Ascending. Every itemset is one."""

    @classmethod
    def of(cls, counts: dict[int, int], rows: int, atoms: int) -> Self:
        itemsets = np.array([0, *sorted(counts)], np.int64)
        wanted = np.array([rows, *(counts[itemset] for itemset in sorted(counts))], np.int64)
        marked = np.zeros(1 << atoms, np.int64)
        marked[itemsets] = itemsets
        pattern_of = over_subsets(marked, np.bitwise_or)
        return cls(itemsets, wanted, pattern_of, np.unique(pattern_of))

    @property
    def rows(self) -> int:
        """Of the whole dataset."""
        return int(self.counts[0])

    def spread(self, masks: Ints, values: NDArray[Any]) -> NDArray[Any]:
        """A value for every mask of atoms: these for these, and 0 for the others."""
        spread = np.zeros(len(self.pattern_of), values.dtype)
        spread[masks] = values
        return spread

    def supports(self, rows_of_pattern: NDArray[Any]) -> NDArray[Any]:
        """For every mask of atoms, the rows that hold it."""
        return over_supersets(self.spread(self.patterns, rows_of_pattern))
