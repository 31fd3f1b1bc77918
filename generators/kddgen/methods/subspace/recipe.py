"""The parameters of `subspace`."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, PlainSerializer, Tag, model_validator

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters import cost as costs
from kddgen.kinds.matrices.clusters.options import ClusterOptions
from kddgen.kinds.matrices.clusters.request import ClusterFields
from kddgen.kinds.matrices.clusters.shares import as_written
from kddgen.kinds.matrices.recipe import MatrixRecipe
from kddgen.methods.subspace.overriding import written_out
from kddgen.methods.subspace.presets import DESCRIPTIONS, PRESETS, PresetName
from kddgen.recipes.base import Cost
from kddgen.recipes.values import ANY_CASE, MAX_COLUMNS, NUMBER, Columns, RowCount, by_form

_CLUSTER_DEFAULTS = {"cluster_dimensions": 0.5, "imbalance": 1.0}
_WORK_PER_CELL, _WORK_PER_ROW = 2, 4
"""A cell has a value and labels, and a row must find its clusters."""
_NUMBERS_PER_HIDDEN_COLUMN, _NUMBERS_PER_SEAT = 100, 30
"""A column has up to 32 modes in three arrays, and a cluster weighs them in each of its own."""
_PAIRS_PER_PILOT_NUMBER = 4


def _count_or_share(value: float) -> float:
    if value > 1 and not value.is_integer():
        raise ValueError("it must be a whole number, or a share below 1")
    return value


def _counts_as_integers(value: Any) -> Any:
    if isinstance(value, list):
        return [_counts_as_integers(each) for each in value]
    return int(value) if value >= 1 else value


_Width = Annotated[
    float,
    Field(gt=0, le=MAX_COLUMNS),
    NUMBER,
    AfterValidator(_count_or_share),
]
_Widths = Annotated[
    Annotated[_Width, Tag("<one>")]
    | Annotated[list[_Width], Field(min_length=2, max_length=2), Tag("<many>")],
    by_form(),
    PlainSerializer(_counts_as_integers),
]


class SubspaceRecipe(ClusterFields, MatrixRecipe):
    """Points with clusters in subspaces, after Beer, Schüler and Seidl's SubCluGen (2019)."""

    generator: ClassVar[str] = "subspace"
    main_fields: ClassVar[tuple[str, ...]] = (
        "points",
        "dimensions",
        "clusters",
        "cluster_dimensions",
        "noise_share",
    )
    implied_fields: ClassVar[tuple[str, ...]] = ("points", "dimensions")
    preset_descriptions: ClassVar[Mapping[str, str]] = DESCRIPTIONS
    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Five clusters": {
            "points": 1000,
            "dimensions": 20,
            "clusters": 5,
            "cluster_dimensions": 4,
            "noise_share": 0.1,
            "seed": 1,
        },
        "Unequal clusters, with outliers": {
            "points": 2000,
            "dimensions": 20,
            "clusters": 6,
            "cluster_dimensions": [0.2, 0.5],
            "imbalance": 10,
            "outlier_points": 20,
        },
        "Hidden from single columns": {
            "points": 2000,
            "dimensions": 12,
            "clusters": 5,
            "cluster_dimensions": 4,
            "noise_share": 0.2,
            "hidden": True,
        },
        "Chosen subspaces": {
            "points": 1000,
            "dimensions": 10,
            "noise_share": 0.1,
            "subspaces": [
                {"share": 0.7, "dimensions": 3, "clusters": 2, "std": 3},
                {"share": 0.3, "dimensions": [0, 5], "clusters": [{"center": [20, -40]}]},
            ],
        },
        "Three parameters": {"points": 1000, "dimensions": 20, "multi_membership": True, "seed": 1},
        "The paper's Figure 1": {"preset": "figure1"},
        "Lines and planes, for numpy": {"preset": "rail", "format": "npz"},
    }

    preset: Annotated[PresetName, ANY_CASE] | None = Field(
        default=None,
        description="A stored recipe, which the other fields override at every level. Its "
        "subspaces grow and shrink with points.",
    )
    clusters: Columns | None = Field(
        default=None,
        description="Number of clusters, each in a subspace of its own. Default: drawn from the "
        "seed, unless subspaces lists them.",
    )
    cluster_dimensions: _Widths | None = Field(
        default=None,
        description="With clusters, the dimensions of each: a count, a share below 1, or "
        f"[least, most] of either. Default: {_CLUSTER_DEFAULTS['cluster_dimensions']:g}.",
    )
    imbalance: Annotated[float, Field(ge=1, le=1e15), NUMBER] | None = Field(
        default=None,
        description="With clusters, the points of the largest over those of the smallest. "
        f"Default: {_CLUSTER_DEFAULTS['imbalance']:g}.",
    )
    outlier_points: RowCount | None = Field(
        default=None,
        description="Exactly this many of the clusters' points become local outliers, each clear "
        "of every cluster. They have the label 0 and are marked in the file outliers.",
    )
    hidden: bool | None = Field(
        default=None,
        description="No single column gives the clusters away: every column has the same equally "
        "heavy modes, and the clusters lie on them.",
    )

    @classmethod
    def _complete(cls, fields: dict[str, Any]) -> dict[str, Any]:
        name = str(fields.get("preset")).strip().lower()
        if name not in PRESETS:  # An unknown name stays, and is refused with the known ones.
            return {"points": 1, "dimensions": 1} | fields if "preset" in fields else fields
        del fields["preset"]
        return written_out(name, fields)

    @model_validator(mode="after")
    def _clusters_fit(self) -> Self:
        if self.clusters is None:
            for name in _CLUSTER_DEFAULTS:
                if getattr(self, name) is not None:
                    raise RecipeError.about(name, "has no effect without clusters. Set that too.")
            return self
        if self.subspaces is not None:
            raise RecipeError.about(
                "clusters", "draws the subspaces, but subspaces lists them. Give one of the two."
            )
        if self.clusters == 1 and (self.imbalance or 1) > 1:
            raise RecipeError.about("imbalance", "needs two clusters, but clusters is 1.")
        least, most = self.cluster_widths
        widths = f"gives {least} to {most}" if least != most else f"gives {most}"
        fault = None
        if least > most:
            fault = "the least must not exceed the most"
        elif most > self.dimensions:
            fault = f"there are only {self.dimensions}. Lower it or raise dimensions"
        elif self.multi_membership and self.clusters > 1 and 2 * most > self.dimensions:
            fault = f"with multi_membership two clusters must fit into {self.dimensions}. Lower it"
        if fault:
            raise RecipeError.about("cluster_dimensions", f"{widths} dimensions, but {fault}.")
        return self

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        if self.outlier_points is not None:
            self._refuse_beside("outlier_points", "counts the outliers itself", "outlier_share")
        if not self.hidden:
            return self
        if self.subspaces is None and self.clusters is None:
            raise RecipeError.about("hidden", "needs clusters or subspaces. Set one of them.")
        reason = "puts every value on one of the modes that all columns share"
        placing = ("center", "separation", "overlaps", "outlier_share", "outlier_points")
        self._refuse_beside("hidden", reason, *placing)
        if self.background != "uniform":
            raise RecipeError.about("background", f"cannot go with hidden, which {reason}.")
        return self

    def _refuse_beside(self, field: str, reason: str, *names: str) -> None:
        """Refuse any of these fields, at whatever level it is set."""
        levels: dict[str, ClusterOptions] = {"": self}
        for index, subspace in enumerate(self.listed):
            path = f"subspaces[{index}]."
            levels[path] = subspace
            levels |= {f"{path}clusters[{n}].": each for n, each in enumerate(subspace.listed)}
        for path, level in levels.items():
            for name in names:
                if getattr(level, name, None):
                    raise RecipeError.about(
                        path + name, f"cannot go with {field}, which {reason}. Leave one out."
                    )

    def cluster_defaults(self) -> dict[str, float]:
        """Those that `clusters` uses, for the fields that were left out."""
        unset = {name: v for name, v in _CLUSTER_DEFAULTS.items() if getattr(self, name) is None}
        return unset if self.clusters else {}

    @property
    def cluster_widths(self) -> tuple[int, int]:
        """The least and the most dimensions of a cluster. A share is rounded, halves downward."""

        def width(given: float) -> int:
            exact = as_written(given) * (self.dimensions if given < 1 else 1)
            return max(1, math.ceil(exact - Fraction(1, 2)))

        given = self.cluster_dimensions or _CLUSTER_DEFAULTS["cluster_dimensions"]
        least, most = given if isinstance(given, list) else (given, given)
        return width(least), width(most)

    @property
    def shape(self) -> tuple[int, int]:
        return self.points, self.dimensions

    @property
    def most_clusters(self) -> int:
        if self.subspaces is not None:
            return super().most_clusters
        return self.clusters or math.isqrt(self.points)

    @property
    def most_memberships(self) -> int:
        layers = 2 if self.subspaces is None and self.multi_membership else 1
        return layers * super().most_memberships

    def _drawn_cost(self) -> costs.ClusterCost:
        count = self.most_clusters
        least, most = self.cluster_widths if self.clusters else (1, self.dimensions)
        size, work = costs.shaping_cost(self, count, most)
        size += min(count, most - least + 1) * costs.pilot_size(most, [self])
        if self.separation:
            size += count * self.dimensions + costs.distances_size(count, self.dimensions, True)
        return costs.ClusterCost(size, work)

    def cost(self) -> Cost:
        size, shaping = self._drawn_cost() if self.subspaces is None else costs.listed_cost(self)
        clusters, rows = self.most_clusters, len(self.row_range)
        work = rows * (_WORK_PER_CELL * self.dimensions + _WORK_PER_ROW + shaping)
        if self.hidden:
            widths = [each.width * each.cluster_count for each in self.listed]
            seats = sum(widths) if widths else clusters * self.cluster_widths[1]
            size += self.dimensions * (_NUMBERS_PER_HIDDEN_COLUMN + clusters)
            size += _NUMBERS_PER_SEAT * seats
        if self.outlier_points:  # Each is compared with every cluster, and so are a few pilots.
            per_outlier = self.dimensions + clusters * (1 + shaping)
            size += min(clusters, self.outlier_points) * per_outlier // _PAIRS_PER_PILOT_NUMBER
            work += min(rows, self.outlier_points) * per_outlier
        return Cost(size + self.dimensions, work)
