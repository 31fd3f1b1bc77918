"""Labelled matrices as Python sees them."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Floats, Ids, Ints
from kddgen.engine.pool import map_blocks
from kddgen.kinds.matrices.plan import MatrixPlan
from kddgen.output.dataset import Dataset

if TYPE_CHECKING:
    import pandas as pd


class MatrixBlock(NamedTuple):
    """Consecutive rows of a Matrix."""

    data: Floats
    labels: Ids
    cluster_labels: Ids


class Matrix(Dataset[MatrixPlan]):
    """Points with labels. Ids start at 1, and 0 is noise."""

    def _load(self, name: str) -> NDArray[Any]:
        return self.plan.tables[name].load(self.plan.rows)

    @cached_property
    def data(self) -> Floats:
        """The values: points x dimensions."""
        return self._load("data")

    @cached_property
    def labels(self) -> Ids:
        """Each cell's subspace id."""
        return self._load("labels")

    @cached_property
    def cluster_labels(self) -> Ids:
        """Each cell's cluster id."""
        return self._load("cluster_labels")

    @cached_property
    def point_labels(self) -> Ids:
        """Each point's cluster id. With overlaps the lowest; multi_membership has none."""
        if "point_labels" not in self.plan.tables:
            raise AttributeError(
                "With multi_membership a point has no one label: see cluster_labels or memberships."
            )
        return self._load("point_labels")

    @cached_property
    def outliers(self) -> Ids:
        """For each cell of a local outlier the id of its cluster, and elsewhere 0."""
        has_any = "outliers" in self.plan.tables
        return self._load("outliers") if has_any else np.zeros(self.shape, np.int32)

    @cached_property
    def memberships(self) -> Ints:
        """A line for each cluster of each point: its row in the whole dataset, and the id."""
        blocks = self.plan.membership_table.scan(self.plan.rows, np.copy)
        return np.concatenate([np.empty((0, 2), np.int64), *blocks])

    def to_frame(self) -> "pd.DataFrame":
        """The data as a pandas frame, with each column's name and type."""
        from kddgen.kinds.matrices.named.typed import to_frame

        return to_frame(self.plan.tables["data"].named_columns, self.data)

    def blocks(self, rows: int | None = None) -> Iterator[MatrixBlock]:
        """The rows in flat memory."""
        tables = [self.plan.tables[name] for name in MatrixBlock._fields]
        return map_blocks(
            lambda block: MatrixBlock(*(table.block(block) for table in tables)),
            self.plan.rows,
            self._block_rows(rows, tables[0].block_rows),
        )

    def score(self, found: Any, **fields: Any) -> dict[str, Any]:
        """How well found clusters match the true ones. See docs/scoring.md for their forms."""
        from kddgen.kinds.matrices.scoring.truth import score_found

        return score_found(self.plan, found, fields)
