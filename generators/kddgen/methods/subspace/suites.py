"""The stored batches of `subspace`. Each varies one quantity of the same recipe.

People publish results on them, so a suite never changes. A new one gets a new name.
"""

from typing import Any

_BASE = {
    "points": 2000,
    "dimensions": 20,
    "clusters": 5,
    "cluster_dimensions": 0.5,
    "noise_share": 0.1,
    "std": 3,
    "seed": 1,
}


def _suite(description: str, field: str, values: list[float], **changes: Any) -> dict[str, Any]:
    recipe = {name: value for name, value in (_BASE | changes).items() if name != field}
    return {"description": description, "recipe": recipe, "sweep": {field: values}}


SUITES = {
    "size": _suite(
        "The same five clusters in 1,000 to 16,000 points.",
        "points",
        [1000, 2000, 4000, 8000, 16000],
    ),
    "dimensions": _suite(
        "5 to 75 dimensions, with each cluster in half of them.",
        "dimensions",
        [5, 10, 15, 20, 25, 50, 75],
    ),
    "noise": _suite(
        "The same five clusters, with 0% to 70% of the points as noise.",
        "noise_share",
        [0, 0.1, 0.3, 0.5, 0.7],
    ),
    "difficulty": _suite(
        "Clusters in 18 of 20 dimensions, which k-means solves, down to 2.",
        "cluster_dimensions",
        [18, 14, 10, 7, 5, 3, 2],
        noise_share=0,
        points=1000,
        std=12,
    ),
}
