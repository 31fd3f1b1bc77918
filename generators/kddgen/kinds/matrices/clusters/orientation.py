"""Random orientations, as products of reflections (Stewart, 1980).

Reflection i takes axis i to a uniformly random direction among the axes from i on. The first r of
them carry the first r axes to r random orthonormal directions, at a cost of r times the width for
each point. All of them together are a uniformly random rotation.
"""

import math

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, Word, Words, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.kinds.matrices.clusters.distributions import fill_direction
from kddgen.kinds.matrices.clusters.specs import Style
from kddgen.random.stream import draw


def reflection_count(style: Style, width: int) -> int:
    """For a rotation an even number, since an odd one would mirror the cluster."""
    return width - width % 2 if style.rotate else style.free_directions


@inline
def _draw_mirror(key: Word, axis: int, mirror: Floats) -> None:
    """A vector m of length sqrt(2), so that x - (m.x) m is the reflection."""
    width = len(mirror)
    if axis < width - 1:
        fill_direction(key, mirror, axis, width, 1.0)
    mirror[axis] -= 1
    squares = 1e-300
    for value in mirror:
        squares += value * value
    for index in range(width):
        mirror[index] *= math.sqrt(2 / squares)


@kernel
def draw_mirrors(keys: Words, widths: Ints, first_mirrors: Ints, mirrors: Floats) -> None:
    """Fill the zeroed `mirrors` with those of every cluster."""
    for cluster, width in enumerate(widths):
        for axis in range((first_mirrors[cluster + 1] - first_mirrors[cluster]) // width):
            if should_stop():
                return
            start = first_mirrors[cluster] + axis * width
            _draw_mirror(draw(keys[cluster], axis), axis, mirrors[start : start + width])


@inline
def _reflect(mirrors: Floats, start: int, axis: int, point: Floats, width: int) -> None:
    # Two sums in a fixed order: quicker than one, and the same on every machine.
    even = odd = 0.0
    for index in range(axis, width - 1, 2):
        even += mirrors[u64(start + index)] * point[u64(index)]
        odd += mirrors[u64(start + index + 1)] * point[u64(index + 1)]
    if (width - axis) & 1:
        even += mirrors[u64(start + width - 1)] * point[u64(width - 1)]
    for index in range(axis, width):
        point[u64(index)] -= (even + odd) * mirrors[u64(start + index)]


@subroutine
def orient(mirrors: Floats, first: int, count: int, point: Floats, width: int) -> None:
    """Take a point from the cluster's own axes to the subspace's, by `count` reflections."""
    for axis in range(count - 1, -1, -1):
        _reflect(mirrors, first + axis * width, axis, point, width)


@subroutine
def to_own_axes(mirrors: Floats, first: int, count: int, point: Floats, width: int) -> None:
    """The inverse of `orient`."""
    for axis in range(count):
        _reflect(mirrors, first + axis * width, axis, point, width)


@kernel
def _orient_axes(mirrors: Floats, count: int, axes: Floats) -> None:
    for axis in range(len(axes)):
        if should_stop():
            return
        orient(mirrors, 0, min(count, axis + 1), axes[axis], axes.shape[1])


def own_axes(mirrors: Floats, width: int, count: int) -> Floats:
    """The first `count` axes of the cluster with these mirrors, one a row."""
    axes = np.eye(count, width)
    _orient_axes(mirrors, len(mirrors) // width, axes)
    return axes
