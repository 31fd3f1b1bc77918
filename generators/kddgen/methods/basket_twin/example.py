"""A small model for examples. It has every sort of node, so it also reaches every kernel."""

from typing import Any

EXAMPLE_MODEL: dict[str, Any] = {
    "items": ["whole milk", "bread", "butter", "beer", "jam", "crisps"],
    "rows": 1000,
    "counts": [711, 601, 335, 269, 220, 195],
    "long_rows": [],
    "trees": [0, 1, 0, 0, 2, 0, 0, 0, -2, 3, 0, 0, 4, 0, 0],
    "leaves": "fffffbfbnb",
    "chances": [0.55, 0.6, 0.3, 0.5, 0.05, 0.2, 0.6, 0.04, 0.5, 0.05],
    "bands": [0, 3],
    "stages": [0, 2],
    "paces": [[1.0, 1.0], [0.9, 1.3]],
    "keep": [0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0],
    "kept": 0.78,
}
