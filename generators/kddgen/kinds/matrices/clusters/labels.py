"""The tables that say which clusters each cell and each point is in."""

from functools import cached_property

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, starts_of, u64
from kddgen.compiled.jit import kernel
from kddgen.kinds.matrices.clusters.cells import GeometryArrays
from kddgen.kinds.matrices.clusters.groups import cluster_of, is_outliers
from kddgen.kinds.matrices.clusters.layout import Segments
from kddgen.kinds.matrices.clusters.rows import Locator
from kddgen.kinds.matrices.plan import FewRows

_MOST_KEPT_LABELS = 1 << 18


@kernel
def _fill_labels(
    geometry: GeometryArrays, segments: Segments, ids: Ids, located: Ids, out: Ids
) -> None:
    """Give the cells of each group its id, in a zeroed matrix. The lowest id is written last."""
    for row, segment in enumerate(located):
        first, stop = segments.offsets[u64(segment)], segments.offsets[u64(segment + 1)]
        for at in range(stop - 1, first - 1, -1):
            group = segments.groups[u64(at)]
            cluster, label = geometry.records[u64(cluster_of(group))], ids[u64(group)]
            for index in range(cluster.first_dimension, cluster.first_dimension + cluster.width):
                out[row, u64(geometry.dimensions[u64(index)])] = label


class CellLabels:
    """A matrix with an id for the cells of each group, and 0 elsewhere."""

    def __init__(
        self, geometry: GeometryArrays, segments: Segments, locator: Locator, ids: Ids, width: int
    ) -> None:
        self._geometry, self._segments, self._locator, self._ids = geometry, segments, locator, ids
        self._width, self._count = width, len(segments.ends)
        self._are_few = self._count * width <= _MOST_KEPT_LABELS

    def _write(self, located: Ids, out: Ids) -> Ids:
        out.fill(0)
        _fill_labels(self._geometry, self._segments, self._ids, located, out)
        return out

    @cached_property
    def _segment_rows(self) -> Ids:
        every = np.arange(self._count, dtype=np.int32)
        return self._write(every, np.empty((self._count, self._width), np.int32))

    def few_rows(self) -> FewRows | None:
        """All rows of a segment are alike, so if segments are few, each is written just once."""
        few = FewRows(self._count, lambda: self._segment_rows, self._locator.segments)
        return few if self._are_few else None

    def fill(self, rows: range, out: Ids) -> None:
        """Write these rows of the whole dataset."""
        located = self._locator.segments(rows)
        if self._are_few and self._count <= len(rows):
            self._segment_rows.take(located, axis=0, out=out, mode="clip")
        else:
            self._write(located, out)


@kernel
def _list_memberships(offsets: Ints, ids: Ids, first_row: int, located: Ids, out: Ints) -> int:
    count = 0
    for row, segment in enumerate(located):
        for at in range(offsets[u64(segment)], offsets[u64(segment + 1)]):
            out[count, 0], out[count, 1] = first_row + row, ids[u64(at)]
            count += 1
    return count


class PointLabels:
    """The clusters that each point is a member of."""

    def __init__(self, segments: Segments, locator: Locator) -> None:
        is_member = ~is_outliers(segments.groups)
        self._locator = locator
        self._offsets = starts_of(is_member)[segments.offsets]
        self._ids = cluster_of(segments.groups[is_member]) + 1
        """Segment s is in the clusters with the ids `_ids[_offsets[s] : _offsets[s + 1]]`."""
        self._depths = np.diff(self._offsets)
        self.most_per_point = int(self._depths.max())

    @cached_property
    def _lowest(self) -> Ids:
        lowest = np.zeros(len(self._depths), np.int32)
        lowest[self._depths > 0] = self._ids[self._offsets[:-1][self._depths > 0]]
        return lowest

    def fill_lowest(self, rows: range, out: Ids) -> None:
        """For each row the lowest id of its clusters, or 0."""
        self._lowest.take(self._locator.segments(rows), out=out, mode="clip")

    def memberships(self, rows: range) -> Ints:
        """A row's number and a cluster's id, for each cluster of each of these rows."""
        out = np.empty((len(rows) * self.most_per_point, 2), np.int64)
        located = self._locator.segments(rows)
        return out[: _list_memberships(self._offsets, self._ids, rows.start, located, out)]

    def count_members(self, rows: range, counts: Ints) -> None:
        """Add these rows to the count of each cluster."""
        _count_members(self._offsets, self._ids, self._locator.segments(rows), counts)


@kernel
def _count_members(offsets: Ints, ids: Ids, located: Ids, counts: Ints) -> None:
    for segment in located:
        for at in range(offsets[u64(segment)], offsets[u64(segment + 1)]):
            counts[u64(ids[u64(at)] - 1)] += 1
