"""Means, scatter matrices and their factors. BLAS would round differently on each processor."""

import math

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, u64
from kddgen.compiled.jit import inline, kernel

_TILE = 256
"""Points that are worked on together, so that they stay in the cache."""
_CALL_PRODUCTS = 1 << 26
"""Work in one call of a kernel, after which a fit can be stopped."""


def _calls(members: int, width: int) -> list[slice]:
    size = max(_TILE, _CALL_PRODUCTS // width**2)
    return [slice(start, start + size) for start in range(0, members, size)]


@inline
def _gather(points: Floats, members: Ints, mean: Floats, tile: Floats) -> None:
    for index in range(len(members)):
        point = points[u64(members[index])]
        for axis in range(len(mean)):
            tile[axis, index] = point[axis] - mean[axis]


@inline
def _dot(left: Floats, right: Floats, count: int) -> float:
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


@kernel
def _fill_mean(points: Floats, members: Ints, mean: Floats) -> None:
    for member in members:
        for axis in range(len(mean)):
            mean[axis] += points[u64(member), axis]
    for axis in range(len(mean)):
        mean[axis] /= len(members)


@kernel
def _add_scatter(points: Floats, members: Ints, mean: Floats, tile: Floats, out: Floats) -> None:
    for start in range(0, len(members), _TILE):
        some = members[start : start + _TILE]
        _gather(points, some, mean, tile)
        for row in range(len(mean)):
            for column in range(row + 1):
                out[row, column] += _dot(tile[row], tile[column], len(some))
                out[column, row] = out[row, column]


def moments(points: Floats, members: Ints) -> tuple[Floats, Floats]:
    """The mean of some points, and the sums of the products of their deviations."""
    width = points.shape[1]
    mean, scatter, tile = np.zeros(width), np.zeros((width, width)), np.empty((width, _TILE))
    _fill_mean(points, members, mean)
    for call in _calls(len(members), width):
        _add_scatter(points, members[call], mean, tile, scatter)
    return mean, scatter


@kernel
def _factor(matrix: Floats, lower: Floats, out: Floats) -> None:
    """Cholesky's factor a row at a time, and with it the same row of its inverse."""
    for row in range(len(matrix)):
        own = out[row]
        for column in range(row):
            rest = matrix[row, column] - _dot(lower[row], lower[column], column)
            lower[row, column] = factor = rest * out[column, column]
            for axis in range(column + 1):
                own[axis] -= factor * out[column, axis]
        own[row] = 1.0
        root = math.sqrt(max(matrix[row, row] - _dot(lower[row], lower[row], row), 1e-12))
        for axis in range(row + 1):
            own[axis] /= root


def whitening(scatter: Floats) -> Floats:
    """The triangular matrix that turns a positive definite scatter into the identity.

    Its row s gives what is left of axis s after its regression on the axes before it.
    """
    out = np.zeros_like(scatter)
    _factor(scatter, np.zeros_like(scatter), out)
    return out


@kernel
def _fill_distances(
    points: Floats, members: Ints, mean: Floats, white: Floats, tile: Floats, out: Floats
) -> None:
    along = tile[len(mean)]
    for start in range(0, len(members), _TILE):
        own = out[start : start + _TILE]
        _gather(points, members[start : start + _TILE], mean, tile)
        for row in range(len(mean)):
            for index in range(len(own)):
                along[index] = 0.0
            for axis in range(row + 1):
                factor, deviations = white[row, axis], tile[axis]
                for index in range(len(own)):
                    along[index] += factor * deviations[index]
            for index in range(len(own)):
                own[index] += along[index] * along[index]


def squared_distances(points: Floats, members: Ints, mean: Floats, white: Floats) -> Floats:
    """Of some points from a mean, after whitening."""
    out, tile = np.zeros(len(members)), np.empty((len(mean) + 1, _TILE))
    for call in _calls(len(members), len(mean)):
        _fill_distances(points, members[call], mean, white, tile, out[call])
    return out


@kernel
def _multiply(matrix: Floats, vector: Floats, out: Floats) -> None:
    for row in range(len(out)):
        out[row] = _dot(matrix[row], vector, len(vector))


def times(matrix: Floats, vector: Floats) -> Floats:
    """A matrix times a vector."""
    out = np.empty(len(matrix))
    _multiply(matrix, vector, out)
    return out


def main_axis(scatter: Floats) -> Floats:
    """Roughly the direction of the widest spread, by a few rounds of the power method."""
    axis = scatter[np.argmax(scatter.diagonal())]
    for _ in range(8):
        axis = times(scatter, axis / (np.abs(axis).max() or 1))
    scaled: Floats = axis / (np.abs(axis).max() or 1)
    return scaled
