"""Stored recipes in the style of other generators and benchmarks, with our own parameters."""

from collections.abc import Callable
from typing import Any, Literal

PresetName = Literal[
    "opensubspace",
    "oriented",
    "figure1",
    "subclu",
    "clique",
    "parsons",
    "mdcgen",
    "rail",
    "orclus",
    "null",
]
DESCRIPTIONS = {
    "opensubspace": "Ten clusters, some nested or partly overlapping, as in OpenSubspace's files.",
    "oriented": "Five flat clusters that cross each other, which k-means cannot tell apart.",
    "figure1": "The 22 points of the SubCluGen paper's Figure 1.",
    "subclu": "Clusters of 2 and 3 dimensions that do not show in the full space.",
    "clique": "Five dense boxes of 5 dimensions, and 10% noise.",
    "parsons": "Truncated clusters in two overlapping planes.",
    "mdcgen": "Mixed distributions, correlation, rotation and outliers.",
    "rail": "Two planes and two lines in 3 dimensions.",
    "orclus": "Five distant clusters, each tight in 4 arbitrary directions.",
    "null": "Noise alone, with no clusters.",
}


def _subspace(points: int, dimensions: Any, clusters: int = 1, **options: Any) -> dict[str, Any]:
    return {"points": points, "dimensions": dimensions, "clusters": clusters, **options}


def _opensubspace(dimensions: int) -> dict[str, Any]:
    """Two clusters with another nested in each, a pair that shares a third, and four alone.

    Eight have 3 of every 29 points that are not noise, and the two with a nested one have 6.
    """

    def cluster(parts: int, tenths: int, *overlap: float) -> dict[str, Any]:
        width = max(1, (tenths * dimensions + 5) // 10)
        overlaps = {"overlaps": {"subspace": overlap[0], "share": overlap[1]}} if overlap else {}
        return {"share": parts / 29, "dimensions": width, **overlaps}

    return {
        "points": 1595,
        "dimensions": dimensions,
        "noise_share": 0.091,
        "value_range": [0, 1000],
        "std": 12.5,
        "subspaces": [
            *(cluster(6, 5), cluster(3, 8, 1, 1)),
            *(cluster(6, 5), cluster(3, 8, 3, 1)),
            *(cluster(3, 6), cluster(3, 6, 5, 1 / 3)),
            *(cluster(3, 8), cluster(3, 8), cluster(3, 7), cluster(3, 6)),
        ],
    }


def _oriented(dimensions: int) -> dict[str, Any]:
    """The centres are far closer than the clusters are long, so only directions part them."""
    return {
        "points": 5000,
        "dimensions": dimensions,
        "clusters": 5,
        "cluster_dimensions": dimensions,
        "free_directions": 6 * dimensions // 10,
        "separation": [4, 8],
    }


BY_DIMENSIONS: dict[str, Callable[[int], dict[str, Any]]] = {
    "opensubspace": _opensubspace,
    "oriented": _oriented,
}
"""The presets whose clusters grow with `dimensions`."""
PRESETS: dict[str, dict[str, Any]] = {
    **{name: make(10) for name, make in BY_DIMENSIONS.items()},
    "figure1": {
        "points": 22,
        "dimensions": 10,
        "noise_points": 2,
        "multi_membership": True,
        "shuffle": False,
        "subspaces": [_subspace(12, 4, 2), _subspace(8, 3), _subspace(8, 4), _subspace(12, 5, 3)],
    },
    "subclu": {
        "points": 2000,
        "dimensions": 50,
        "noise_points": 200,
        "std": 2,
        "subspaces": [_subspace(600, 2, 2), _subspace(600, 3, 2), _subspace(600, 3, 2)],
    },
    "clique": {
        "points": 5000,
        "dimensions": 10,
        "noise_points": 500,
        "value_range": [0, 100],
        "distribution": "uniform",
        "std": 2.5,
        "subspaces": [_subspace(900, 5) for _ in range(5)],
    },
    "parsons": {
        "points": 400,
        "dimensions": 3,
        "noise_points": 0,
        "std": 6,
        "truncate": 2,
        "separation": 8,
        "subspaces": [_subspace(200, [0, 1], 2), _subspace(200, [1, 2], 2)],
    },
    "mdcgen": {
        "points": 3000,
        "dimensions": 8,
        "noise_points": 150,
        "std": 4,
        "separation": 8,
        "outlier_share": 0.02,
        "subspaces": [
            _subspace(900, 3, 2, correlation=0.7),
            _subspace(650, 2, 2, distribution="ring"),
            _subspace(650, 4, 2, distribution="gamma", rotate=True),
            _subspace(650, 3, 2, distribution="triangular"),
        ],
    },
    "rail": {
        "points": 1500,
        "dimensions": 3,
        "noise_points": 150,
        "subspaces": [
            _subspace(900, 3, 2, free_directions=2),
            _subspace(450, 3, 2, free_directions=1),
        ],
    },
    "orclus": {
        "points": 5000,
        "dimensions": 10,
        "noise_points": 0,
        "std": 2,
        "subspaces": [_subspace(5000, 10, 5, free_directions=6)],
    },
    "null": {"points": 1000, "dimensions": 10, "noise_points": 0, "subspaces": []},
}
