"""The fractional numbers of rows of each pattern that meet the demands and assume nothing else.

That is the table of greatest entropy: a pattern's rows are a product of one factor for each
itemset in it, so itemsets that the counts do not tie together are independent. Newton's method
finds the factors. It also starves, by a constant ratio in each step, the patterns that no table
with these counts can have, which real tables have many of.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Floats
from kddgen.compiled.jit import kernel
from kddgen.kinds.transactions.planting.demands import Demands, over_subsets

_MOST_STEPS = 80
_CLOSE_ROWS, _CLOSE_SHARE = 1e-3, 1e-14
_LARGEST_EXPONENT = 40.0
_DIVERGED = 1e100
_SQUARINGS = 24
_HALVINGS = 60
_DEPENDENT = 1e-13
"""An equation of which elimination leaves less than this share follows from the others."""
_ROWS_PER_CALL = 16


class Fit(NamedTuple):
    """Rows of each pattern."""

    rows: Floats
    is_close: bool


@kernel
def _eliminate(system: Floats, first: int, stop: int) -> None:
    """Subtract the earlier equations from these. Only the upper half of the system is used."""
    for earlier in range(stop):
        pivots = system[earlier]
        if earlier >= first and pivots[earlier] <= pivots[-1]:
            pivots[earlier] = np.inf
        for row in range(max(first, earlier + 1), stop):
            factor = pivots[row] / pivots[earlier]
            if factor != 0:
                ours, theirs = system[row, row:-1], pivots[row:-1]
                for column in range(len(ours)):
                    ours[column] -= factor * theirs[column]


def _solve(matrix: Floats, right: Floats) -> Floats:
    """For a symmetric, semidefinite matrix. An unknown that the others leave free is 0."""
    size = len(right)
    system = np.column_stack([matrix, right, _DEPENDENT * matrix.diagonal() + 1e-30])
    for first in range(0, size, _ROWS_PER_CALL):
        _eliminate(system, first, min(size, first + _ROWS_PER_CALL))
    unknowns = system[:, size].copy()
    for row in reversed(range(size)):
        unknowns[row] /= system[row, row]
        unknowns[:row] -= system[:row, row] * unknowns[row]
    return unknowns


def _exp(exponents: Floats) -> Floats:
    """(1 + x/n)^n, which has the same bits on every machine."""
    powers = 1 + np.clip(exponents, -_LARGEST_EXPONENT, _LARGEST_EXPONENT) / (1 << _SQUARINGS)
    for _ in range(_SQUARINGS):
        powers *= powers
    return powers


def _advance(rows: Floats, growth: Floats) -> Floats:
    """Take Newton's step, or the first half, quarter and so on that gains what it promises."""
    promise = math.fsum((rows * growth * growth).tolist())
    for _ in range(_HALVINGS):
        grown = rows * _exp(growth)
        overshoot = math.fsum((grown - rows - rows * growth).tolist())
        if growth.max() <= 1 or overshoot <= 0.75 * promise:
            break
        growth, promise = growth / 2, promise / 2
    return grown


def fit(demands: Demands, barred: NDArray[np.bool_]) -> Fit:
    """The table, in which the barred patterns have no rows. Where none exists, it is not close."""
    itemsets, counts = demands.itemsets, demands.counts.astype(np.float64)
    rows = np.where(barred, 0.0, demands.rows / len(demands.patterns))
    unions = itemsets[:, None] | itemsets
    for _ in range(_MOST_STEPS):
        supports = demands.supports(rows)
        lacking = counts - supports[itemsets]
        if (np.abs(lacking) < _CLOSE_ROWS + _CLOSE_SHARE * demands.rows).all():
            return Fit(rows, True)
        with np.errstate(over="ignore", invalid="ignore"):  # Contradictions make it diverge.
            log_factors = demands.spread(itemsets, _solve(supports[unions], lacking))
            growth = over_subsets(log_factors)[demands.patterns]
        if not (np.abs(growth) < _DIVERGED).all():
            break
        rows = np.minimum(_advance(rows, np.where(rows > 0, growth, 0)), demands.rows)
    return Fit(rows, False)
