"""Writes the values of plain Gaussian clusters, many at a time.

A point has too few values to fill the processor's vectors, and their number changes from row to
row. So the cells of many points are queued, and each step then runs over the whole queue. The
values are those that `cells.write_point` gives.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, Words, u64
from kddgen.compiled.intrinsics import store_eight
from kddgen.compiled.jit import kernel, subroutine
from kddgen.kinds.matrices.clusters.cells import LANES, GeometryArrays
from kddgen.kinds.matrices.clusters.grid import snap
from kddgen.kinds.matrices.clusters.groups import cluster_of
from kddgen.kinds.matrices.clusters.layout import Located, Segments
from kddgen.random.stream import GOLDEN, draw
from kddgen.random.ziggurat import fill_normals

_QUEUE = 512
"""Cells. With all its arrays it stays in the first-level cache."""
_KEY_STEPS = np.arange(LANES + 1, dtype=np.uint64) * GOLDEN
"""Word i of a stream is word 0 of the stream whose key is larger by step i."""


class _Queue(NamedTuple):
    """An entry for each waiting cell."""

    keys: Words
    centers: Floats
    stds: Floats
    cells: Ints
    values: Floats
    unsettled: Ints


@subroutine
def _flush(queue: _Queue, count: int, scale: float, out: Floats) -> None:
    keys, centers, stds, cells, values, unsettled = queue
    for index in range(count):
        keys[index] = draw(keys[index], 0)
    fill_normals(keys, count, unsettled, values)
    for index in range(count):
        values[index] = snap(centers[index] + values[index] * stds[index], scale)
    for index in range(count):
        out[u64(cells[index])] = values[index]


@kernel
def _fill(
    geometry: GeometryArrays,
    segments: Segments,
    rows: Located,
    steps: Words,
    queue: _Queue,
    columns: int,
    out: Floats,
) -> None:
    count = 0
    for row, segment in enumerate(rows.segments):
        first, stop = segments.offsets[u64(segment)], segments.offsets[u64(segment + 1)]
        for at in range(stop - 1, first - 1, -1):  # A shared cell is that of the lowest id.
            group = segments.groups[u64(at)]
            if not geometry.is_plain[u64(group)]:
                continue
            cluster = geometry.records[u64(cluster_of(group))]
            key, axis = draw(cluster.key, rows.positions[row]), 0
            while axis < cluster.width:
                value, dimension = cluster.first_value + axis, cluster.first_dimension + axis
                store_eight(queue.keys, count, steps, 0, key)
                store_eight(queue.centers, count, geometry.centers, value, 0.0)
                store_eight(queue.stds, count, geometry.stds, value, 0.0)
                store_eight(queue.cells, count, geometry.dimensions, dimension, row * columns)
                count += min(LANES, cluster.width - axis)
                key, axis = key + steps[LANES], axis + LANES
                if count >= _QUEUE:
                    _flush(queue, count, geometry.scale, out)
                    count = 0
    _flush(queue, count, geometry.scale, out)


def fill_plain(geometry: GeometryArrays, segments: Segments, rows: Located, out: Floats) -> None:
    """Overwrite the cells of the plain groups, in a contiguous matrix."""
    room = _QUEUE + LANES
    (centers, stds, values), (cells, unsettled) = np.empty((3, room)), np.empty((2, room), np.int64)
    queue = _Queue(np.empty(room, np.uint64), centers, stds, cells, values, unsettled)
    _fill(geometry, segments, rows, _KEY_STEPS, queue, out.shape[1], out.reshape(-1))
