"""Clusters in the one form that is compared, be they true or found."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from scipy import sparse

from kddgen.compiled.arrays import Ints

Sparse: TypeAlias = Any
"""A scipy sparse array in compressed rows."""


def _index_type(*sizes: int) -> type[np.signedinteger[Any]]:
    return np.int32 if max(sizes) < 2**31 else np.int64


def incidence(lists: Sequence[Ints], width: int) -> Sparse:
    """A 0/1 matrix with a row for each list. An index that is repeated counts once."""
    index = _index_type(width, len(lists), sum(map(len, lists)))
    offsets = np.cumsum([0, *map(len, lists)], dtype=index)
    indexes = np.concatenate([np.empty(0, index), *lists], dtype=index)
    matrix = sparse.csr_array((np.ones(len(indexes), bool), indexes, offsets), (len(lists), width))
    matrix.sum_duplicates()
    return matrix


class Clustering(NamedTuple):
    """Clusters, none of them empty. Each is the cells where its points and its subspace cross."""

    names: Sequence[Any]
    """What the user calls each cluster."""
    members: Sparse
    """Points by clusters."""
    subspaces: Sparse
    """Subspaces by dimensions."""
    subspace_of: Ints

    @classmethod
    def of(cls, clusters: Sequence[tuple[Any, Ints, Ints | None]], shape: tuple[int, int]) -> Self:
        """From each cluster's name, points and dimensions, where None stands for all of them."""
        names, members, subspace_of = [], [], []
        subspaces = [np.arange(shape[1], dtype=np.int64)]
        for name, points, dimensions in clusters:
            if len(points) and (dimensions is None or len(dimensions)):
                names.append(name)
                members.append(points)
                subspace_of.append(0 if dimensions is None else len(subspaces))
                subspaces += [] if dimensions is None else [dimensions]
        by_point = incidence(members, shape[0]).T.tocsr()
        return cls(names, by_point, incidence(subspaces, shape[1]), np.array(subspace_of, np.int64))

    @classmethod
    def of_partition(cls, names: Sequence[Any], cluster_of: Ints, dimensions: int) -> Self:
        """From each point's cluster, or -1 for noise. The clusters have all dimensions."""
        is_member, index = cluster_of >= 0, _index_type(len(cluster_of))
        offsets = np.zeros(len(cluster_of) + 1, index)
        np.cumsum(is_member, out=offsets[1:])
        parts = (np.ones(offsets[-1], bool), cluster_of.astype(index)[is_member], offsets)
        members = sparse.csr_array(parts, (len(cluster_of), len(names)))
        everything = incidence([np.arange(dimensions, dtype=np.int64)], dimensions)
        return cls(names, members, everything, np.zeros(len(names), np.int64))

    @property
    def widths(self) -> Ints:
        """The number of each cluster's dimensions."""
        widths: Ints = np.diff(self.subspaces.indptr).astype(np.int64)[self.subspace_of]
        return widths

    def dimensions_of(self, cluster: int) -> set[int]:
        """One cluster's dimensions."""
        start, stop = self.subspaces.indptr[self.subspace_of[cluster] :][:2]
        return set(self.subspaces.indices[start:stop].tolist())
