"""A cluster is two groups of points: its members, and its outliers. These number the groups."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.jit import inline


@inline
def members_of(cluster: Any) -> Any:
    """The group of a cluster's members. Its outliers are the next, and then the next cluster."""
    return 2 * cluster


@inline
def cluster_of(group: Any) -> Any:
    """The cluster that a group belongs to."""
    return group >> 1


@inline
def is_outliers(group: Any) -> Any:
    """Whether a group is its cluster's outliers."""
    return group & 1 == 1


def by_group(members: NDArray[Any], outliers: NDArray[Any]) -> NDArray[Any]:
    """A value for each group, from two for each cluster."""
    return np.stack([members, outliers], axis=1).reshape(-1)
