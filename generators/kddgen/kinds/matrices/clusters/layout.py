"""Which groups each position is in, and which dimensions each cluster has."""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, starts_of, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import kernel
from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.groups import by_group, cluster_of, is_outliers, members_of
from kddgen.kinds.matrices.clusters.placement import Placement
from kddgen.kinds.matrices.clusters.specs import SubspaceSpec

_MOST_OVERLAPS = 20_000_000


class Segments(NamedTuple):
    """The positions, cut wherever a group starts or ends."""

    ends: Ints
    offsets: Ints
    """Segment s is in the groups `groups[offsets[s] : offsets[s + 1]]`, in ascending order."""
    groups: Ids
    guide: Ids
    """guide[p >> shift] is a segment at or before that of position p."""
    shift: int


class Located(NamedTuple):
    """Where some rows lie in the layout."""

    positions: Ints
    segments: Ids


class Layout:
    """The placed subspaces as arrays."""

    def __init__(self, points: int, specs: list[SubspaceSpec], placements: list[Placement]) -> None:
        self.clusters = [cluster for spec in specs for cluster in spec.clusters]
        self.first_clusters = starts_of([len(spec.clusters) for spec in specs])
        self.subspace_of = np.repeat(
            np.arange(len(specs), dtype=np.int64), np.diff(self.first_clusters)
        )
        self.outliers = np.array([cluster.outliers for cluster in self.clusters], np.int64)
        self.members = np.array([c.points for c in self.clusters], np.int64) - self.outliers
        """With `outliers`, the sizes of each cluster's two groups."""
        self.first_dimensions = starts_of([spec.width for spec in specs])
        self.dimensions = np.concatenate(
            [np.empty(0, np.int64), *(p.dimensions for p in placements)]
        )
        self.widths = np.diff(self.first_dimensions)[self.subspace_of]
        """Of each cluster."""
        self.first_values = starts_of(self.widths)
        """Where each cluster starts in an array with a value for each of its dimensions."""
        checkpoint()
        self._cut_into_pieces([run for placement in placements for run in placement.positions])
        checkpoint()
        self._cut_into_segments(points)

    def _cut_into_pieces(self, runs: list[range]) -> None:
        """Deal each subspace's positions to its groups in order. A piece is a run of one group."""
        run_offsets = starts_of([len(run) for run in runs])
        group_offsets = starts_of(by_group(self.members, self.outliers))
        cuts = np.union1d(run_offsets, group_offsets)
        run = np.searchsorted(run_offsets, cuts[:-1], "right") - 1
        run_starts = np.array([run.start for run in runs], np.int64)
        self._starts = run_starts[run] + cuts[:-1] - run_offsets[run]
        self._stops = self._starts + np.diff(cuts)
        self._groups = np.searchsorted(group_offsets, cuts[:-1], "right") - 1

    def _cut_into_segments(self, points: int) -> None:
        cuts = np.unique(np.concatenate([starts_of([points]), self._starts, self._stops]))
        first = np.searchsorted(cuts, self._starts)
        spans = np.searchsorted(cuts, self._stops) - first
        if spans.sum() > _MOST_OVERLAPS:
            raise RecipeError.about(
                "subspaces",
                f"has clusters that overlap in {spans.sum()} ways, but at most {_MOST_OVERLAPS} "
                "are supported. Use fewer clusters, or let fewer subspaces share their points.",
            )
        offsets = starts_of(spans)
        self.covered = np.repeat(first - offsets[:-1], spans) + np.arange(offsets[-1])
        """Subspace s has the segments `covered[first_covered[s] : first_covered[s + 1]]`."""
        self.first_covered = offsets[np.searchsorted(self._groups, members_of(self.first_clusters))]
        checkpoint()
        firsts = starts_of(np.bincount(self.covered, minlength=len(cuts) - 1))
        groups = np.empty(len(self.covered), np.int32)
        _list_groups(self._groups, first, spans, firsts.copy(), groups)
        shift = (points // (8 * len(cuts))).bit_length()
        guide = np.searchsorted(
            cuts[1:], np.arange((points >> shift) + 1, dtype=np.int64) << shift, "right"
        )
        self.segments = Segments(cuts[1:], firsts, groups, guide.astype(np.int32), shift)
        checkpoint()
        with_members = self.covered[np.repeat(~is_outliers(self._groups), spans)]
        self.noise_points = int(np.delete(np.diff(cuts), with_members).sum())

    def dimensions_of(self, subspace: int) -> Ints:
        """A subspace's dimensions, in the order of its clusters' centres."""
        return self.dimensions[slice(*self.first_dimensions[subspace : subspace + 2])]

    def clusters_on(self, subspace: int) -> list[int]:
        """The clusters that have a point in common with a subspace, its own included."""
        offsets, groups = self.segments.offsets, self.segments.groups
        segments = self.covered[slice(*self.first_covered[subspace : subspace + 2])].tolist()
        found = np.concatenate([groups[offsets[each] : offsets[each + 1]] for each in segments])
        clusters: list[int] = np.unique(cluster_of(found)).tolist()
        return clusters

    def positions_of(self, group: int) -> list[range]:
        """The runs of positions that a group has."""
        pieces = slice(*np.searchsorted(self._groups, [group, group + 1]))
        return list(map(range, self._starts[pieces].tolist(), self._stops[pieces].tolist()))

    def locate(self, positions: Ints) -> Ids:
        """The segment of each position."""
        out = np.empty(len(positions), np.int32)
        _locate(self.segments, positions, out)
        return out


@kernel
def _list_groups(groups: Ints, first: Ints, spans: Ints, next_free: Ints, out: Ids) -> None:
    """Enter each piece's group in the list of every segment that it spans."""
    for piece, group in enumerate(groups):
        if should_stop():
            return
        for segment in range(first[piece], first[piece] + spans[piece]):
            out[next_free[segment]] = group
            next_free[segment] += 1


@kernel
def _locate(segments: Segments, positions: Ints, out: Ids) -> None:
    for row, position in enumerate(positions):
        segment = u64(segments.guide[u64(position >> segments.shift)])
        segment += u64(segments.ends[segment] <= position)
        while segments.ends[segment] <= position:
            segment += u64(1)
        out[row] = segment
