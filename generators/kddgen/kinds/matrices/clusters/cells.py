"""Writes the values of a point of any shape."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Bytes, Floats, Ints, Word, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel
from kddgen.kinds.matrices.clusters.grid import snap
from kddgen.kinds.matrices.clusters.groups import cluster_of, is_outliers
from kddgen.kinds.matrices.clusters.layout import Located, Segments
from kddgen.kinds.matrices.clusters.offsets import fill_outlier, fill_truncated, fill_untruncated
from kddgen.kinds.matrices.clusters.orientation import orient
from kddgen.random.stream import draw, open_unit

LANES = 8
"""Values that are copied at once. Arrays that are read so end with as many to spare."""
GEOMETRY_RECORD = np.dtype(
    [
        ("key", np.uint64),
        ("style", np.int64),
        ("width", np.int64),
        ("first_dimension", np.int64),
        ("first_value", np.int64),
        ("first_mirror", np.int64),
        ("mirrors", np.int64),
    ]
)


class GeometryArrays(NamedTuple):
    """The Geometry as kernels read it. The `first_` fields of a record index these arrays."""

    records: NDArray[Any]
    dimensions: Ints
    centers: Floats
    stds: Floats
    mirrors: Floats
    styles: NDArray[Any]
    pool: Floats
    is_plain: Bytes
    """For each group: whether its values are just independent Gaussians."""
    scale: float


@inline
def pull_inside(value: float, center: float, limit: float, scale: float) -> float:
    """Undo a rounding that crossed the truncation."""
    if abs(value - center) <= limit:
        return value
    inner = snap(value - math.copysign(1 / scale, value - center), scale)
    return inner if abs(inner - center) < abs(value - center) else value


@inline
def write_point(
    geometry: GeometryArrays, group: int, key: Word, stretch: float, point: Floats, row: Floats
) -> None:
    """Write the group's point of this key into a row. An outlier lies `stretch` times as far."""
    cluster = geometry.records[u64(cluster_of(group))]
    style, width = geometry.styles[u64(cluster.style)], cluster.width
    first, scale = cluster.first_value, geometry.scale
    truncated = style.truncate < math.inf and not is_outliers(group)
    if is_outliers(group):
        fill_outlier(style, key, stretch, point, width)
    elif truncated:
        fill_truncated(style, geometry.pool, key, point, width)
    else:
        fill_untruncated(style, geometry.pool, key, point, width)
    for axis in range(width):
        point[axis] *= geometry.stds[u64(first + axis)]
    if cluster.mirrors:
        for axis in range(style.free_directions):
            point[axis] += style.free_length * (open_unit(draw(key, 2 * width + axis)) - 0.5)
        orient(geometry.mirrors, cluster.first_mirror, cluster.mirrors, point, width)
    for axis in range(width):
        center = geometry.centers[u64(first + axis)]
        value = snap(center + point[axis], scale)
        if truncated and not cluster.mirrors:
            limit = style.truncate * geometry.stds[u64(first + axis)]
            value = pull_inside(value, center, limit, scale)
        row[u64(geometry.dimensions[u64(cluster.first_dimension + axis)])] = value


@kernel
def fill_shaped(
    geometry: GeometryArrays, segments: Segments, rows: Located, point: Floats, out: Floats
) -> None:
    """Overwrite the cells of the groups that are not plain. `point` is room for two rows.

    A row's groups are written from the last, so that a shared cell is that of the lowest id.
    """
    for row, segment in enumerate(rows.segments):
        if row & 7 == 0 and should_stop():
            return
        first, stop = segments.offsets[u64(segment)], segments.offsets[u64(segment + 1)]
        for at in range(stop - 1, first - 1, -1):
            group = segments.groups[u64(at)]
            if not geometry.is_plain[u64(group)]:
                key = draw(geometry.records[u64(cluster_of(group))].key, rows.positions[row])
                write_point(geometry, group, key, 1.0, point, out[row])
