"""The parameters of `subspace`."""

from typing import Annotated, Any, ClassVar

from pydantic import Field

from kddgen.kinds.matrices.clusters.request import ClusterFields
from kddgen.kinds.matrices.recipe import MatrixRecipe
from kddgen.methods.subspace.presets import PRESETS, PresetName, scaled
from kddgen.recipes.base import Cost
from kddgen.recipes.values import (
    ANY_CASE,
    count_or_none,
)

_WORK_PER_CELL, _WORK_PER_ROW = 2, 4
"""A cell has a value and labels, and a row must find its clusters."""


class SubspaceRecipe(ClusterFields, MatrixRecipe):
    """Points with clusters in subspaces, after Beer, Schüler and Seidl's SubCluGen (2019)."""

    generator: ClassVar[str] = "subspace"
    main_fields: ClassVar[tuple[str, ...]] = ("points", "dimensions", "multi_membership")
    implied_fields: ClassVar[tuple[str, ...]] = ("points", "dimensions")
    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Three parameters": {"points": 1000, "dimensions": 20, "multi_membership": True, "seed": 1},
        "Chosen subspaces": {
            "points": 1000,
            "dimensions": 10,
            "noise_points": 100,
            "subspaces": [
                {"points": 600, "dimensions": 3, "clusters": 2, "std": 3},
                {"points": 300, "dimensions": [0, 5], "clusters": [{"center": [20, -40]}]},
            ],
        },
        "The paper's Figure 1": {"preset": "figure1"},
        "Lines and planes, for numpy": {"preset": "rail", "format": "npz"},
    }

    preset: Annotated[PresetName, ANY_CASE] | None = Field(
        default=None,
        description="A stored recipe, which the other fields override. Its subspaces grow and "
        "shrink with points.",
    )

    @classmethod
    def _complete(cls, fields: dict[str, Any]) -> dict[str, Any]:
        name = str(fields.get("preset")).strip().lower()
        if name not in PRESETS:  # An unknown name stays, and is refused with the known ones.
            return {"points": 1, "dimensions": 1} | fields if "preset" in fields else fields
        del fields["preset"]
        sizes = (count_or_none(fields.get(field)) for field in ("points", "noise_points"))
        return scaled(name, *sizes) | fields

    @property
    def shape(self) -> tuple[int, int]:
        return self.points, self.dimensions

    def cost(self) -> Cost:
        plan_size, shaping = self.cluster_cost()
        work_per_row = _WORK_PER_CELL * self.dimensions + _WORK_PER_ROW + shaping
        return Cost(plan_size, len(self.row_range) * work_per_row)
