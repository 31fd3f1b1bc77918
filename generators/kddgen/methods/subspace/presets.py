"""Stored recipes in the style of the generators that the paper reviews, with our own parameters."""

from typing import Any, Literal

PresetName = Literal["figure1", "subclu", "clique", "parsons", "mdcgen", "rail", "orclus", "null"]


def _subspace(points: int, dimensions: Any, clusters: int = 1, **options: Any) -> dict[str, Any]:
    return {"points": points, "dimensions": dimensions, "clusters": clusters, **options}


PRESETS: dict[str, dict[str, Any]] = {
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


def scaled(name: str, points: int | None, noise_points: int | None) -> dict[str, Any]:
    """A preset whose subspaces and noise keep their shares of another number of points."""
    preset = PRESETS[name]
    if points is None:
        points = preset["points"]
    if noise_points is None:
        noise_points = preset["noise_points"] * points // preset["points"]
    room, stored_room = points - noise_points, preset["points"] - preset["noise_points"]
    subspaces = [
        subspace | {"points": max(subspace["clusters"], subspace["points"] * room // stored_room)}
        for subspace in preset["subspaces"]
    ]
    return preset | {"noise_points": noise_points, "subspaces": subspaces}
