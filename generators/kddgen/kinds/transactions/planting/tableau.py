"""The demands, rearranged so that whole numbers for most patterns give whole numbers for the rest.

Each equation has a *leading* pattern, which has the coefficient 1 there and 0 in all the others.
Equations are only ever added to one another whole, so all arithmetic is exact.
"""

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Floats, Ints
from kddgen.compiled.stopping import checkpoint
from kddgen.kinds.transactions.planting.demands import Demands

_LARGEST_COEFFICIENT = 2000
"""Times four times the most rows, this still fits in 64 bits."""


class Tableau:
    """Equations, and whole numbers of rows that meet them, though some may be negative."""

    def __init__(self, demands: Demands) -> None:
        """By inclusion and exclusion, with each itemset's own pattern in the lead."""
        self._demands = demands
        itemsets, patterns = demands.itemsets[:, None], demands.patterns
        self.coefficients = (patterns & itemsets == itemsets).astype(np.int64)
        self.leading = np.searchsorted(patterns, demands.itemsets)
        self._totals = demands.counts.copy()
        self.rows = np.zeros(len(patterns), np.int64)
        for equation in reversed(range(len(itemsets))):
            self.lead(equation, int(self.leading[equation]))

    def lead(self, equation: int, pattern: int) -> bool:
        """Let a pattern lead an equation, unless that takes fractions or very large numbers."""
        checkpoint()
        ours, factors = self.coefficients[equation], self.coefficients[:, pattern].copy()
        if abs(sign := int(factors[equation])) != 1:
            return False
        factors *= sign
        factors[equation] = 1 - sign
        changed = np.flatnonzero(factors)
        results = self.coefficients[changed] - factors[changed, None] * ours
        if max(results.max(initial=0), -results.min(initial=0)) > _LARGEST_COEFFICIENT:
            return False
        self.coefficients[changed] = results
        self._totals -= factors * self._totals[equation]
        self.leading[equation] = pattern
        return True

    def lead_with_heaviest(self, weights: Floats) -> None:
        """Let the heaviest patterns lead, for they can best take up the others' rounding."""
        is_open = np.ones(len(self.leading), bool)
        for pattern in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist():
            choices = np.flatnonzero(is_open & (np.abs(self.coefficients[:, pattern]) == 1))
            if len(choices):
                equation = int(choices[np.argmin(weights[self.leading[choices]])])
                is_open[equation] = not self.lead(equation, pattern)
                if not is_open.any():
                    break

    def start_from(self, rows: Ints) -> None:
        """Take these rows for the patterns that do not lead."""
        self.rows = rows.copy()
        self.rows[self.leading] = 0
        self.rows[self.leading] = self._totals - self.coefficients @ self.rows

    def move(self, pattern: int, change: int) -> None:
        """Change the rows of a pattern that does not lead. The leading ones make up for it."""
        self.rows[self.leading] -= self.coefficients[:, pattern] * change
        self.rows[pattern] += change

    def contradiction(self, barred: NDArray[np.bool_]) -> list[int] | None:
        """Itemsets whose counts no table has: a sum of rows that would have to be negative."""
        doubtful = np.flatnonzero((self._totals < 0) | barred[self.leading] & (self._totals > 0))
        signed = self.coefficients[doubtful] * np.sign(self._totals[doubtful])[:, None]
        proofs = [self._behind(sum_) for sum_ in signed[(signed[:, ~barred] <= 0).all(axis=1)][:20]]
        return min(filter(None, proofs), key=len, default=None)

    def _behind(self, coefficients: Ints) -> list[int]:
        """The itemsets whose demands add up to these coefficients, if their total is positive.

        The total is taken anew in Python's integers, so that a proof never rests on an overflow.
        """
        itemsets, counts, _, patterns = self._demands
        factors = coefficients[np.searchsorted(patterns, itemsets)]
        for index, itemset in enumerate(itemsets):
            above = itemsets[index + 1 :] & itemset == itemset
            factors[index + 1 :] -= factors[index] * above
        total = sum(f * count for f, count in zip(factors.tolist(), counts.tolist(), strict=True))
        return itemsets[factors != 0].tolist() if total > 0 else []
