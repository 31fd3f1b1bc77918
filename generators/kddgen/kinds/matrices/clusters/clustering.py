"""The clusters of one dataset: their cells, their label tables and their truth."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, Word
from kddgen.compiled.stopping import checkpoint
from kddgen.engine.plan import rows_per_block
from kddgen.files.digits import digits
from kddgen.kinds.matrices.clusters.cells import fill_shaped
from kddgen.kinds.matrices.clusters.dimensions import share_dimensions, shuffle_dimensions
from kddgen.kinds.matrices.clusters.geometry import Geometry
from kddgen.kinds.matrices.clusters.groups import by_group, members_of
from kddgen.kinds.matrices.clusters.labels import CellLabels, PointLabels
from kddgen.kinds.matrices.clusters.layout import Layout, Located
from kddgen.kinds.matrices.clusters.placement import Placement
from kddgen.kinds.matrices.clusters.plain import fill_plain
from kddgen.kinds.matrices.clusters.request import ClusterFields
from kddgen.kinds.matrices.clusters.rows import Locator, RowFinder
from kddgen.kinds.matrices.clusters.specs import SubspaceSpec
from kddgen.kinds.matrices.plan import Members, Table

_LABEL = np.dtype(np.int32)


class Clustering:
    """It does not refer to a plan, so that a plan is freed at once and not by the collector."""

    def __init__(
        self,
        recipe: ClusterFields,
        specs: list[SubspaceSpec],
        placements: list[Placement],
        key: Callable[..., Word],
        decimals: int | None,
    ) -> None:
        self._recipe = recipe
        self.layout = Layout(recipe.points, specs, placements)
        if recipe.shuffle:
            shuffle_dimensions(self.layout, specs, recipe.dimensions, key)
        share_dimensions(self.layout, specs, recipe.dimensions, key if recipe.shuffle else None)
        self.has_overlaps = any(spec.shared for spec in specs)
        self.locator = Locator(self.layout, recipe.points, key("rows") if recipe.shuffle else None)
        self.geometry = Geometry(recipe, self.layout, specs, key, decimals)
        self.point_labels = PointLabels(self.layout.segments, self.locator)
        is_plain = self.geometry.arrays.is_plain[self.layout.segments.groups]
        self._has_plain, self._has_shaped = bool(is_plain.any()), not is_plain.all()

    def fill(self, rows: range, out: Floats) -> None:
        """Overwrite the cells of these rows that are in a cluster, in a contiguous matrix."""
        self.fill_located(self.locator.locate(rows), out)

    def fill_located(self, rows: Located, out: Floats) -> None:
        """The same, for rows that were already located."""
        arrays, segments = self.geometry.arrays, self.layout.segments
        if self._has_plain:
            fill_plain(arrays, segments, rows, out)
        if self._has_shaped:
            fill_shaped(arrays, segments, rows, np.empty(2 * self._recipe.dimensions), out)

    def label_tables(self) -> dict[str, Table]:
        """The tables beside the data, by file name."""
        layout = self.layout
        cluster_ids = np.arange(1, len(layout.clusters) + 1)
        none = np.zeros_like(cluster_ids)
        tables = {
            "labels": self._label_table(layout.subspace_of + 1, none),
            "cluster_labels": self._label_table(cluster_ids, none),
        }
        if not self._recipe.multi_membership:
            tables["point_labels"] = self.first_cluster()
        if any(cluster.style.has_outliers for cluster in layout.clusters):
            tables["outliers"] = self._label_table(none, cluster_ids)
        return tables

    def first_cluster(self) -> Table:
        """For each point the lowest id of its clusters, or 0."""
        sizes = self.layout.members
        extra = ((digits(np.arange(1, len(sizes) + 1)) - 1) * sizes / self._recipe.points).sum()
        width = 1 + min(float(extra), digits(len(sizes)) - 1)
        return Table(_LABEL, (), self.point_labels.fill_lowest, width)

    def cell_shares(self, sizes: Ints) -> Floats:
        """The share of all cells that so many points of each cluster have."""
        shares: Floats = sizes / self._recipe.points * self.layout.widths / self._recipe.dimensions
        return shares

    def _label_table(self, member_ids: Ints, outlier_ids: Ints) -> Table:
        ids = by_group(member_ids, outlier_ids).astype(np.int32)
        shares = by_group(*map(self.cell_shares, (self.layout.members, self.layout.outliers)))
        width = 1 + float(((digits(ids) - 1) * shares).sum())
        columns = self._recipe.dimensions
        labels = CellLabels(self.geometry.arrays, self.layout.segments, self.locator, ids, columns)
        return Table(_LABEL, (columns,), labels.fill, width, few_rows=labels.few_rows())

    def members(self, rows: range) -> Iterator[Members]:
        """The clusters in order of id, as far as they lie in these rows."""
        layout = self.layout
        sizes, finder = layout.members, RowFinder(self.locator, self._recipe.points, rows)
        if len(rows) < self._recipe.points:
            sizes, step = np.zeros_like(sizes), rows_per_block(1)
            for start in range(0, len(rows), step):
                self.point_labels.count_members(rows[start : start + step], sizes)
        for cluster, subspace in enumerate(layout.subspace_of.tolist()):
            checkpoint()
            found = finder.rows_at(layout.positions_of(members_of(cluster)))
            yield Members(layout.dimensions_of(subspace), int(sizes[cluster]), found)

    def _describe(self, subspace: int, in_part: Ints | None) -> dict[str, Any]:
        indexes = range(*self.layout.first_clusters[subspace : subspace + 2])
        clusters = [self.geometry.describe(index) for index in indexes]
        if in_part is not None:
            for index, cluster in zip(indexes, clusters, strict=True):
                cluster["points_in_part"] = int(in_part[index])
        return {
            "id": subspace + 1,
            "dimensions": self.layout.dimensions_of(subspace),
            "points": sum(cluster["points"] for cluster in clusters),
            "separation": self.geometry.centers.smallest_separation(subspace),
            "clusters": clusters,
        }

    def truth(self, in_part: Ints | None) -> dict[str, Any]:
        """The truth, with each cluster's members in a part if those are given."""
        subspaces = range(len(self.layout.first_clusters) - 1)
        return {
            "noise_points": self.layout.noise_points,
            "subspaces": [self._describe(subspace, in_part) for subspace in subspaces],
        }
