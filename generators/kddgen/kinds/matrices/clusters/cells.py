"""The kernels that fill rows of the data and label matrices."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, u64
from kddgen.compiled.jit import inline, kernel
from kddgen.kinds.matrices.clusters.grid import Grid, snap
from kddgen.kinds.matrices.clusters.groups import cluster_of, is_outliers
from kddgen.kinds.matrices.clusters.layout import Segments
from kddgen.kinds.matrices.clusters.offsets import fill_outlier, fill_truncated, fill_untruncated
from kddgen.kinds.matrices.clusters.orientation import orient
from kddgen.random.stream import draw, open_unit, unit
from kddgen.random.ziggurat import normal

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


@kernel
def fill_background(grid: Grid, gaussian: bool, key: Word, first_cell: Word, out: Floats) -> None:
    """Noise for consecutive cells. Uniform noise picks a step of the grid, and so is in range."""
    if gaussian:
        middle, std = grid.lowest + (grid.steps - 1) / 2, (grid.steps - 1) / 6
        for cell in range(len(out)):
            steps = middle + std * normal(draw(key, first_cell + u64(cell)))
            out[cell] = np.rint(steps) / grid.scale + 0.0
    else:
        for cell in range(len(out)):
            steps = np.floor(unit(draw(key, first_cell + u64(cell))) * grid.steps)
            out[cell] = (grid.lowest + steps) / grid.scale


@inline
def _pull_inside(value: float, center: float, limit: float, scale: float) -> float:
    """Undo a rounding that crossed the truncation."""
    if abs(value - center) <= limit:
        return value
    inner = snap(value - math.copysign(1 / scale, value - center), scale)
    return inner if abs(inner - center) < abs(value - center) else value


@inline
def _write_point(
    geometry: GeometryArrays, group: int, position: int, scale: float, point: Floats, row: Floats
) -> None:
    cluster = geometry.records[u64(cluster_of(group))]
    style, width = geometry.styles[u64(cluster.style)], cluster.width
    key, first = draw(cluster.key, position), cluster.first_value
    truncated = style.truncate < math.inf and not is_outliers(group)
    if is_outliers(group):
        fill_outlier(style, key, point, width)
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
            value = _pull_inside(value, center, limit, scale)
        row[u64(geometry.dimensions[u64(cluster.first_dimension + axis)])] = value


@kernel
def fill_clusters(
    geometry: GeometryArrays,
    segments: Segments,
    scale: float,
    positions: Ints,
    located: Ids,
    point: Floats,
    out: Floats,
) -> None:
    """Overwrite the cells that are in a cluster. `point` is room for two of the widest."""
    for row, segment in enumerate(located):
        for at in range(segments.offsets[u64(segment)], segments.offsets[u64(segment + 1)]):
            _write_point(geometry, segments.groups[u64(at)], positions[row], scale, point, out[row])


@kernel
def fill_labels(
    geometry: GeometryArrays, segments: Segments, ids: Ids, located: Ids, out: Ids
) -> None:
    """Give the cells of each group its id, in a zeroed matrix."""
    for row, segment in enumerate(located):
        for at in range(segments.offsets[u64(segment)], segments.offsets[u64(segment + 1)]):
            group = segments.groups[u64(at)]
            cluster, label = geometry.records[u64(cluster_of(group))], ids[u64(group)]
            for index in range(cluster.first_dimension, cluster.first_dimension + cluster.width):
                out[row, u64(geometry.dimensions[u64(index)])] = label


@kernel
def fill_first_clusters(segments: Segments, located: Ids, out: Ids) -> None:
    """For each row the lowest id of a cluster that it is a member of, or 0."""
    for row, segment in enumerate(located):
        out[row] = 0
        for at in range(segments.offsets[u64(segment)], segments.offsets[u64(segment + 1)]):
            if not is_outliers(segments.groups[u64(at)]):
                out[row] = cluster_of(segments.groups[u64(at)]) + 1
                break


@kernel
def count_members(segments: Segments, located: Ids, counts: Ints) -> None:
    """Add each row to the counts of the clusters that it is a member of."""
    for segment in located:
        for at in range(segments.offsets[segment], segments.offsets[segment + 1]):
            counts[cluster_of(segments.groups[at])] += not is_outliers(segments.groups[at])
