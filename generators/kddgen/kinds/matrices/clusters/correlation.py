"""Turns uncorrelated values of variance 1 into correlated ones of variance 1."""

import math

import numpy as np

from kddgen.compiled.arrays import Floats, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.options import ROUNDING

_LIFTS = (1e-13, 1e-11, 1e-9)


@kernel
def _cholesky(matrix: Floats, zero: float) -> int:
    """Replace the lower triangle with L, where L L' is the matrix, which may be singular.

    What is within `zero` of 0 counts as 0. Returns 0, or the size of the leading block that is
    not positive semi-definite.
    """
    for row in range(len(matrix)):
        if should_stop():
            break
        for column in range(row + 1):
            rest = matrix[row, column]
            for earlier in range(column):
                rest -= matrix[row, earlier] * matrix[column, earlier]
            if column == row:
                if rest < -zero:
                    return row + 1
                matrix[row, row] = math.sqrt(rest) if rest > zero else 0.0
            elif matrix[column, column] > 0:
                matrix[row, column] = rest / matrix[column, column]
            elif rest * rest > zero:
                return row + 1
            else:
                matrix[row, column] = 0.0
    return 0


def _factor(matrix: Floats) -> tuple[Floats, int]:
    """L, and what `_cholesky` says of it.

    In a nearly singular matrix, dividing by a tiny pivot blows rounding up until the matrix seems
    indefinite. Lifting its eigenvalues cures that, and moves no correlation by more than the lift.
    """
    factor = matrix.copy()
    size = _cholesky(factor, ROUNDING)
    for lift in _LIFTS:
        if not size:
            break
        factor = matrix * (1 - lift)
        np.fill_diagonal(factor, 1)
        size = _cholesky(factor, 0.0)
    return factor, size


def factorise(rows: list[list[float]], path: str) -> Floats:
    """L of a correlation matrix, column after column, or a refusal."""
    if any(len(row) != len(rows) for row in rows):
        raise RecipeError.about(path, f"has {len(rows)} rows, so each needs {len(rows)} values.")
    matrix = np.array(rows, np.float64).reshape(len(rows), len(rows))
    expected = matrix.T.copy()
    np.fill_diagonal(expected, 1)
    for row, column in np.argwhere(np.abs(matrix - expected) > ROUNDING)[:1]:
        raise RecipeError.about(
            f"{path}[{row}][{column}]",
            f"is {matrix[row, column]:g}, but it must be {expected[row, column]:g}: a correlation "
            "matrix is symmetric, with 1 on its diagonal.",
        )
    factor, size = _factor(matrix)
    if size:
        raise RecipeError.about(
            path,
            f"is not positive semi-definite: no data has the correlations of its first {size} "
            "rows and columns. Bring them nearer to 0.",
        )
    return np.tril(factor).T.ravel()


def check_width(correlation: float | list[list[float]], width: int, path: str) -> None:
    """Refuse a correlation that so many dimensions cannot have."""
    if isinstance(correlation, list):
        if len(correlation) != width:
            raise RecipeError.about(
                path,
                f"has {len(correlation)} rows, but a cluster that uses it has {width} dimensions. "
                f"Give a {width} x {width} matrix.",
            )
    elif 1 + (width - 1) * correlation < -ROUNDING:
        raise RecipeError.about(
            path,
            f"is {correlation:g}, which is not positive semi-definite for {width} dimensions. "
            f"It must be at least -1/{width - 1}.",
        )


@inline
def correlate_equally(correlation: float, values: Floats, count: int) -> None:
    """Apply the symmetric root of the matrix: it scales the mean and the deviations from it."""
    total = 0.0
    for axis in range(count):
        total += values[axis]
    own = math.sqrt(1 - correlation)
    shared = (math.sqrt(max(0.0, 1 + (count - 1) * correlation)) - own) * total / count
    for axis in range(count):
        values[axis] = own * values[axis] + shared


@inline
def correlate(pool: Floats, first: int, values: Floats, count: int) -> None:
    """Multiply by the L that starts at pool[first], in place, from its last column back."""
    for column in range(count - 1, -1, -1):
        value, start = values[column], first + column * count
        values[column] = 0.0
        for row in range(column, count):
            values[u64(row)] += pool[u64(start + row)] * value
