"""`outlier_points`: exactly so many local outliers, each clear of every cluster.

A point is clear of a cluster if it lies more than `outlier_distance` std from the centre along
one of the cluster's own axes, free directions aside. An outlier that is not clear of them all is
drawn again, with its row's noise, and further out the more often that happens.
"""

from typing import Any, NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Floats, Ids, Ints, Word, starts_of, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.cells import GeometryArrays, write_point
from kddgen.kinds.matrices.clusters.clustering import Clustering
from kddgen.kinds.matrices.clusters.grid import Grid
from kddgen.kinds.matrices.clusters.groups import cluster_of, is_outliers
from kddgen.kinds.matrices.clusters.layout import Located, Segments
from kddgen.kinds.matrices.clusters.orientation import to_own_axes
from kddgen.kinds.matrices.clusters.shares import apportion
from kddgen.kinds.matrices.clusters.specs import SubspaceSpec
from kddgen.methods.subspace.background import Noise, write_noise
from kddgen.random.stream import draw

_TRIES_PER_STEP = 16
MOST_STRETCH = 8
_ROUND = _TRIES_PER_STEP * MOST_STRETCH
"""After so many tries an outlier is furthest out, and starts again near its cluster."""
_PILOT_OUTLIERS, _PILOT_TRIES = 3, 4 * _ROUND


def allot_outliers(specs: list[SubspaceSpec], count: int | None) -> None:
    """Spread the outliers over the clusters, in proportion to the points that they can spare.

    A cluster keeps at least one member, and all that it shares with others.
    """
    if not count:
        return
    kept = [max(1, spec.shared) for spec in specs]
    for spec in specs:
        if spec.earlier is not None:
            kept[spec.earlier] = max(kept[spec.earlier], spec.shared)
    spare = [
        max(0, cluster.points - (1 if number else first_keeps))
        for spec, first_keeps in zip(specs, kept, strict=True)
        for number, cluster in enumerate(spec.clusters)
    ]
    if count > sum(spare):
        raise RecipeError.about(
            "outlier_points",
            f"is {count}, but outliers are taken from the clusters, and those can spare only "
            f"{sum(spare)} points. Lower it or raise points.",
        )
    allotted = iter(apportion(count, spare))
    for spec in specs:
        spec.clusters[:] = [c._replace(allotted_outliers=next(allotted)) for c in spec.clusters]


class _Scene(NamedTuple):
    """All that decides an outlier's row."""

    geometry: GeometryArrays
    segments: Segments
    grid: Grid
    gaussian: bool
    key: Word


class _Scratch(NamedTuple):
    point: Floats
    is_member: Bytes
    """For each dimension: whether the row's cell there is that of a cluster's member."""

    @classmethod
    def of(cls, dimensions: int) -> "_Scratch":
        return cls(np.empty(2 * dimensions), np.empty(dimensions, np.uint8))


@inline
def _is_clear_of(geometry: GeometryArrays, cluster: Any, row: Floats, scratch: _Scratch) -> bool:
    """Where the row is a member of some cluster, it cannot move, and is not compared."""
    style, offset = geometry.styles[u64(cluster.style)], scratch.point
    first, is_compared = cluster.first_value, False
    for axis in range(cluster.width):
        dimension = u64(geometry.dimensions[u64(cluster.first_dimension + axis)])
        offset[axis] = 0.0
        if not scratch.is_member[dimension]:
            offset[axis], is_compared = row[dimension] - geometry.centers[u64(first + axis)], True
        reach = style.outlier_distance * geometry.stds[u64(first + axis)]
        if abs(offset[axis]) > reach and not cluster.mirrors:
            return True
    to_own_axes(geometry.mirrors, cluster.first_mirror, cluster.mirrors, offset, cluster.width)
    for axis in range(style.free_directions, cluster.width):
        if abs(offset[axis]) > style.outlier_distance * geometry.stds[u64(first + axis)]:
            return True
    return not is_compared


@subroutine
def _is_clear(geometry: GeometryArrays, row: Floats, scratch: _Scratch) -> bool:
    for cluster in range(len(geometry.records)):
        if not _is_clear_of(geometry, geometry.records[cluster], row, scratch):
            return False
    return True


@subroutine
def _clear_row(
    scene: _Scene, segment: int, position: int, tries: int, scratch: _Scratch, row: Floats
) -> bool:
    """Draw a row that has an outlier until it is clear, in at most so many tries."""
    geometry, offsets = scene.geometry, scene.segments.offsets
    groups = scene.segments.groups[offsets[segment] : offsets[segment + 1]]
    for dimension in range(len(row)):
        scratch.is_member[dimension] = 0
    for group in groups:
        cluster = geometry.records[cluster_of(group)]
        for axis in range(cluster.width):
            dimension = geometry.dimensions[cluster.first_dimension + axis]
            scratch.is_member[dimension] = not is_outliers(group)
    for attempt in range(tries):
        if should_stop():
            break
        write_noise(
            scene.grid, scene.gaussian, draw(draw(scene.key, position), attempt), u64(0), row
        )
        stretch = 1.0 + attempt % _ROUND // _TRIES_PER_STEP
        for group in groups:
            key = draw(geometry.records[cluster_of(group)].key, position)
            key = draw(key, -2 - attempt) if is_outliers(group) else key
            write_point(geometry, group, key, stretch, scratch.point, row)
        if _is_clear(geometry, row, scratch):
            return True
    return False


@kernel
def _clear_rows(
    scene: _Scene, rows: Located, chosen: Ints, tries: int, scratch: _Scratch, out: Floats
) -> int:
    """Returns the first of the chosen rows that found no clear place, or -1."""
    for index in chosen:
        row = out[min(index, len(out) - 1)]
        if not _clear_row(scene, rows.segments[index], rows.positions[index], tries, scratch, row):
            return int(index)
    return -1


class Clearing:
    """Writes the rows of the outliers."""

    def __init__(self, clustering: Clustering, noise: Noise, key: Word, dimensions: int) -> None:
        segments = clustering.layout.segments
        self._scene = _Scene(clustering.geometry.arrays, segments, noise.grid, noise.gaussian, key)
        self._has_outlier = np.diff(starts_of(is_outliers(segments.groups))[segments.offsets]) > 0
        self._try_out(dimensions)

    def _try_out(self, dimensions: int) -> None:
        """Refuse unless a few outliers of every segment find a place, for then all others will."""
        segments = self._scene.segments
        tried: Ids = np.repeat(np.flatnonzero(self._has_outlier), _PILOT_OUTLIERS).astype(np.int32)
        numbers = np.arange(len(tried), dtype=np.int64)
        scratch, row = _Scratch.of(dimensions), np.empty((1, dimensions))
        failed = _clear_rows(
            self._scene, Located(numbers, tried), numbers, _PILOT_TRIES, scratch, row
        )
        if failed >= 0:
            groups = segments.groups[slice(*segments.offsets[tried[failed] : tried[failed] + 2])]
            raise RecipeError.about(
                "outlier_points",
                f"needs places that are clear of every cluster, but {_PILOT_TRIES} draws around "
                f"cluster {cluster_of(groups[is_outliers(groups)][0]) + 1} found none. Lower "
                "outlier_distance, keep std small but above 0, or widen the subspaces.",
            )

    def fill(self, rows: Located, out: Floats) -> None:
        """Overwrite those of the rows that have an outlier."""
        chosen = np.flatnonzero(self._has_outlier[rows.segments]).astype(np.int64)
        _clear_rows(self._scene, rows, chosen, 2**62, _Scratch.of(out.shape[1]), out)
