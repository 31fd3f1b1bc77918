"""Counts what two clusterings share.

Points that are in the same true and the same found clusters are alike to every measure. So they
are counted once into cohorts, and all else costs as much as the cohorts, which are mostly few.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from kddgen.compiled.arrays import Ints
from kddgen.compiled.stopping import checkpoint
from kddgen.kinds.matrices.scoring.clustering import Clustering, Sparse
from kddgen.kinds.matrices.scoring.numbering import renumber


def _signatures(matrix: Sparse) -> Ints:
    """A number for each row, equal where the rows are. Each round takes in one more entry."""
    lengths, width = np.diff(matrix.indptr), matrix.shape[1]
    if not matrix.nnz:
        return np.zeros(len(lengths), np.int64)
    signatures: Ints = matrix.indices.take(matrix.indptr[:-1], mode="clip").astype(np.int64)
    signatures += 1
    signatures *= lengths > 0
    rows, taken, unused = np.flatnonzero(lengths > 1), 1, width + 1
    while len(rows):
        checkpoint()
        distinct, numbers = renumber(
            signatures[rows] * width + matrix.indices[matrix.indptr[rows] + taken]
        )
        signatures[rows] = unused + numbers
        taken, unused = taken + 1, unused + len(distinct)
        rows = rows[lengths[rows] > taken]
    return signatures


def _alike_rows(left: Sparse, right: Sparse) -> tuple[Ints, Ints]:
    """Of each cohort of rows that are equal in both matrices, one row and its size."""
    keys, others = _signatures(left), _signatures(right)
    keys *= others.max(initial=0) + 1
    keys += others
    if keys.max(initial=0) > len(keys):
        _, keys = renumber(keys)
    sizes = np.bincount(keys).astype(np.int64)
    examples = np.empty_like(sizes)
    examples[keys] = np.arange(len(keys), dtype=np.int64)
    return examples[sizes > 0], sizes[sizes > 0]


class Side(NamedTuple):
    """The true clusters, or the found ones."""

    clustering: Clustering
    cohorts: Sparse
    """Cohorts by clusters."""
    points: Ints
    cells: Ints

    @classmethod
    def of(cls, clustering: Clustering, examples: Ints, sizes: Ints) -> "Side":
        cohorts = clustering.members[examples].astype(np.int64)
        points = cohorts.T @ sizes
        return cls(clustering, cohorts, points, points * clustering.widths)

    def depth(self, dimension: int, by_dimension: Sparse) -> Ints:
        """For each cohort, the clusters on each of its cells in this dimension."""
        has_it = np.zeros(by_dimension.shape[1], np.int64)
        has_it[by_dimension.indices[slice(*by_dimension.indptr[dimension : dimension + 2])]] = 1
        depth: Ints = self.cohorts @ has_it[self.clustering.subspace_of]
        return depth


class Pairs(NamedTuple):
    """The pairs of a true and a found cluster that share a point, and how much they share."""

    true: Ints
    found: Ints
    points: Ints
    cells: Ints


class Overlap:
    """Two clusterings of one matrix, side by side."""

    def __init__(self, true: Clustering, found: Clustering) -> None:
        examples, self.sizes = _alike_rows(true.members, found.members)
        self.true = Side.of(true, examples, self.sizes)
        self.found = Side.of(found, examples, self.sizes)
        weighted = sparse.csr_array(self.found.cohorts.multiply(self.sizes[:, None]))
        shared = (self.true.cohorts.T @ weighted).tocoo()
        ours, theirs = shared.row.astype(np.int64), shared.col.astype(np.int64)
        common = true.subspaces.astype(np.int64) @ found.subspaces.T.astype(np.int64)
        widths = common[true.subspace_of[ours], found.subspace_of[theirs]] if shared.nnz else 0
        self.pairs = Pairs(ours, theirs, shared.data, shared.data * widths)

    def common_cells(self) -> int:
        """The sum over all cells of min(t, f). Dimensions in the same subspaces count together."""
        true, found = (side.clustering.subspaces.T.tocsr() for side in (self.true, self.found))
        total = 0
        for dimension, repeats in zip(*_alike_rows(true, found), strict=True):
            checkpoint()
            least = np.minimum(self.true.depth(dimension, true), self.found.depth(dimension, found))
            total += int(repeats) * int(least @ self.sizes)
        return total
