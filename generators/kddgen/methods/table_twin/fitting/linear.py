"""Means, scatter matrices and their factors. BLAS would round differently on each processor."""

import math

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel, subroutine

TILE = 256
"""Points that are worked on together, so that they stay in the cache."""
_POWER_ROUNDS = 8


@inline
def gather(points: Floats, members: Ints, origin: Floats, tile: Floats) -> None:
    """Lay some points out axis by axis, less an origin."""
    for index in range(len(members)):
        point = points[u64(members[index])]
        for axis in range(len(origin)):
            tile[axis, index] = point[axis] - origin[axis]


@inline
def dot(left: Floats, right: Floats, count: int) -> float:
    """Four sums at once, since the compiler may not reorder one."""
    a, b, c, d = 0.0, 0.0, 0.0, 0.0
    for quarter in range(count // 4):
        at = u64(4 * quarter)
        a += left[at] * right[at]
        b += left[at + u64(1)] * right[at + u64(1)]
        c += left[at + u64(2)] * right[at + u64(2)]
        d += left[at + u64(3)] * right[at + u64(3)]
    for index in range(count - count % 4, count):
        a += left[index] * right[index]
    return (a + b) + (c + d)


@inline
def _add_products(points: Floats, members: Ints, mean: Floats, axis: int, out: Floats) -> None:
    """Of the deviations along this axis and along each of `out`'s, for four points at a time."""
    middle, whole = mean[axis], len(members) - len(members) % 4
    for first in range(0, whole, 4):
        w, x = points[u64(members[first])], points[u64(members[first + 1])]
        y, z = points[u64(members[first + 2])], points[u64(members[first + 3])]
        a, b, c, d = w[axis] - middle, x[axis] - middle, y[axis] - middle, z[axis] - middle
        for other in range(len(out)):
            origin = mean[other]
            pair = a * (w[other] - origin) + b * (x[other] - origin)
            out[other] += pair + (c * (y[other] - origin) + d * (z[other] - origin))
    for member in members[whole:]:
        point = points[u64(member)]
        for other in range(len(out)):
            out[other] += (point[axis] - middle) * (point[other] - mean[other])


@subroutine
def add_moments(points: Floats, members: Ints, mean: Floats, out: Floats) -> None:
    """Find the mean of some points, and add the products of their deviations to `out`."""
    for axis in range(len(mean)):
        mean[axis] = 0.0
    for member in members:
        for axis in range(len(mean)):
            mean[axis] += points[u64(member), axis]
    for axis in range(len(mean)):
        mean[axis] /= len(members)
    for start in range(0, len(members), TILE):
        if should_stop():
            return
        some = members[start : start + TILE]
        for row in range(len(mean)):
            _add_products(points, some, mean, row, out[row][: row + 1])
    for row in range(len(mean)):
        for column in range(row):
            out[column, row] = out[row, column]


@kernel
def _moments(points: Floats, members: Ints, mean: Floats, out: Floats) -> None:
    add_moments(points, members, mean, out)


def moments(points: Floats) -> tuple[Floats, Floats]:
    """The mean of the points, and the sums of the products of their deviations."""
    count, width = points.shape
    mean, scatter = np.empty(width), np.zeros((width, width))
    _moments(points, np.arange(count, dtype=np.int64), mean, scatter)
    return mean, scatter


@subroutine
def fill_whitening(scatter: Floats, lower: Floats, out: Floats) -> None:
    """Cholesky's factor a row at a time, and with it the same row of its inverse."""
    for row in range(len(scatter)):
        own = out[row]
        for axis in range(len(own)):
            own[axis] = 1.0 if axis == row else 0.0
        for column in range(row):
            rest = scatter[row, column] - dot(lower[row], lower[column], column)
            lower[row, column] = factor = rest * out[column, column]
            for axis in range(column + 1):
                own[axis] -= factor * out[column, axis]
        root = math.sqrt(max(scatter[row, row] - dot(lower[row], lower[row], row), 1e-12))
        for axis in range(row + 1):
            own[axis] /= root


@kernel
def _whitening(scatter: Floats, lower: Floats, out: Floats) -> None:
    fill_whitening(scatter, lower, out)


def whitening(scatter: Floats) -> Floats:
    """The triangular matrix that turns a positive definite scatter into the identity.

    Its row s gives what is left of axis s after its regression on the axes before it.
    """
    out = np.empty_like(scatter)
    _whitening(scatter, np.empty_like(scatter), out)
    return out


@kernel
def _multiply(matrix: Floats, vector: Floats, out: Floats) -> None:
    for row in range(len(out)):
        out[row] = dot(matrix[row], vector, len(vector))


def times(matrix: Floats, vector: Floats) -> Floats:
    """A matrix times a vector."""
    out = np.empty(len(matrix))
    _multiply(matrix, vector, out)
    return out


@kernel
def _power_method(scatter: Floats, axis: Floats, product: Floats) -> None:
    for _ in range(_POWER_ROUNDS):
        for row in range(len(axis)):
            product[row] = dot(scatter[row], axis, len(axis))
        length = math.sqrt(dot(product, product, len(axis)))
        for row in range(len(axis)):
            axis[row] = product[row] / length


def main_axis(scatter: Floats) -> Floats:
    """Roughly the direction in which a positive definite scatter is widest."""
    axis: Floats = scatter[np.argmax(scatter.diagonal())].copy()
    _power_method(scatter, axis, np.empty_like(axis))
    return axis
