"""A small made-up model, for examples and for the warm-up."""

from typing import Any

EXAMPLE_MODEL: dict[str, Any] = {
    "columns": [
        {"name": "kind", "categories": ["flat", "house"]},
        {"name": "area", "values": [25, 60, 90, 130, 300], "decimals": 0, "std": 55},
        {"name": "rent", "values": [310.5, 700, 1200, 2900], "decimals": 2, "std": 600},
    ],
    "components": [1],
    "steps": [
        {
            "column": 0,
            "draws": "cell",
            "scores": [-0.4, 1.0],
            "coefficients": [0],
            "tree": [[]],
            "leaves": [[0, 70, 1, 30]],
        },
        {
            "column": 1,
            "draws": "cell",
            "scores": [-2.5, -0.7, 0, 0.7, 2.5],
            "cuts": [-2.2, -0.7, 0, 0.7, 2.7],
            "coefficients": [0, 1.1],
            "tree": [[]],
            "leaves": [[1, 0, 0.7]],
        },
        {
            "column": 2,
            "draws": "missing",
            "scores": [-0.1, 1.9],
            "coefficients": [0, 0, 0],
            "tree": [[1, 1], [], []],
            "leaves": [[0, 69, 1, 1], [0, 26, 1, 4]],
        },
        {
            "column": 2,
            "draws": "cell",
            "scores": [-2.5, -0.5, 0.5, 2.5],
            "cuts": [-2.6, -0.5, 0.5, 2.9],
            "coefficients": [0, 0, 0.9, 0],
            "tree": [[]],
            "leaves": [[1, -0.3, 0.2, 0.3, 0.2]],
        },
    ],
}
