"""What the plans of all matrices with subspace clusters share."""

from collections.abc import Iterator
from typing import Any

from kddgen.compiled.arrays import Ints
from kddgen.engine.plan import Counts, rows_per_block
from kddgen.kinds.matrices.clusters.clustering import Clustering
from kddgen.kinds.matrices.plan import MatrixPlan, Members, MembershipTable, Table

_VALUES_PER_MEMBERSHIP = 2


class ClusteredPlan(MatrixPlan):
    """In a part, it counts the `members` of each cluster."""

    def _adopt(self, clustering: Clustering, data: Table) -> None:
        """Take the labels and the truth from a clustering. Every such plan calls this once."""
        self._clustering = clustering
        clustering.locator.remember(self.rows)
        self.tables = {"data": data} | clustering.label_tables()
        self.first_cluster = clustering.first_cluster()
        self.cluster_count = len(clustering.layout.clusters)
        self.subspace_of = clustering.layout.subspace_of
        self.memberships = int(clustering.layout.members.sum())
        self.membership_table = MembershipTable(
            clustering.point_labels.memberships,
            rows_per_block(_VALUES_PER_MEMBERSHIP * max(1, clustering.point_labels.most_per_point)),
            is_bundled=clustering.has_overlaps,
        )
        self.counters = {"members": self.cluster_count} if self.recipe.parts > 1 else {}
        self.block_rows = rows_per_block(1)

    def work(self) -> int:
        redrawn = self._clustering.geometry.redrawn_values
        return super().work() + redrawn * len(self.rows) // self.recipe.shape[0]

    def dimensions_of(self, subspace: int) -> Ints:
        return self._clustering.layout.dimensions_of(subspace)

    def members(self) -> Iterator[Members]:
        return self._clustering.members(self.rows)

    def count_rows(self, rows: range, counts: Counts) -> None:
        self._clustering.point_labels.count_members(rows, counts["members"])

    def truth(self, counts: Counts | None) -> dict[str, Any]:
        return self._clustering.truth(counts.get("members") if counts else None)

    def own_counts(self) -> list[str]:
        return ["subspaces[].clusters[].points_in_part"]
