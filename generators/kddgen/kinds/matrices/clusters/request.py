"""The fields with which a recipe asks for clusters."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, cast

from pydantic import BeforeValidator, ConfigDict, Field, Tag, model_validator

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.options import ClusterOptions, SubspaceOptions, Value
from kddgen.recipes.base import REQUIRED
from kddgen.recipes.values import ANY_CASE, DISTINCT, Columns, Index, RowCount, Rows, by_form

_SHORT_FORM = ("points", "dimensions", "clusters", "std")
_CLUSTER_OVERHEAD = 100


class Cluster(ClusterOptions):
    """One cluster of a subspace."""

    model_config = ConfigDict(json_schema_extra={"x-main-fields": ["points", "center", "std"]})

    points: Rows | None = Field(
        default=None,
        description="Number of points. Default: an equal share of what the others leave.",
    )
    center: Annotated[list[Value], Field(fail_fast=True)] | None = Field(
        default=None,
        description="The mean in each of the subspace's dimensions, in their order. "
        "Default: drawn from value_range.",
    )


_Dimensions = Annotated[
    Annotated[Columns, Tag("<one>")]
    | Annotated[list[Index], Field(min_length=1, fail_fast=True), DISTINCT, Tag("<many>")],
    by_form(),
]
if TYPE_CHECKING:  # What callers may pass; validation leaves only the models.
    _Clusters = int | Sequence[Cluster | Mapping[str, Any]]
else:
    _Clusters = Annotated[
        Annotated[Columns, Tag("<one>")]
        | Annotated[list[Cluster], Field(min_length=1, fail_fast=True), Tag("<many>")],
        by_form(),
    ]


class Subspace(SubspaceOptions):
    """A set of dimensions, and the clusters that lie in it."""

    model_config = ConfigDict(json_schema_extra={"x-main-fields": [*_SHORT_FORM]})

    points: Rows | None = Field(
        default=None,
        description="Number of points in all its clusters. Required unless each gives its own.",
    )
    dimensions: _Dimensions = Field(
        description="Number of dimensions, or a list of their indexes, from 0."
    )
    clusters: _Clusters = Field(default=1, description="Number of clusters, or a list of them.")

    @property
    def listed(self) -> list[Cluster]:
        """The clusters, if they are given one by one."""
        return [] if isinstance(self.clusters, int) else cast(list[Cluster], self.clusters)

    @property
    def cluster_count(self) -> int:
        """The number of clusters."""
        return self.clusters if isinstance(self.clusters, int) else len(self.clusters)

    @property
    def width(self) -> int:
        """The number of dimensions."""
        return self.dimensions if isinstance(self.dimensions, int) else len(self.dimensions)

    @property
    def size(self) -> int:
        """The number of points."""
        return self.points or sum(cluster.points or 0 for cluster in self.listed)

    @model_validator(mode="after")
    def _points_add_up(self) -> Self:
        given = [cluster.points for cluster in self.listed if cluster.points]
        unsized = self.cluster_count - len(given)
        if self.points is None and unsized:
            raise RecipeError.about("points", "is required unless every cluster has its points.")
        if self.size < sum(given) + unsized or (not unsized and self.size != sum(given)):
            need = f"{'at least ' if unsized else ''}{sum(given) + unsized}"
            raise RecipeError.about(
                "points",
                f"is {self.size}, but its {self.cluster_count} clusters hold {need}. "
                "Make the two agree.",
            )
        return self


def _spell_out(subspace: Any) -> Any:
    if not isinstance(subspace, list | tuple):
        return subspace
    if len(subspace) != len(_SHORT_FORM):
        raise ValueError("as a list it must be [points, dimensions, clusters, std]")
    return dict(zip(_SHORT_FORM, subspace, strict=True))


if TYPE_CHECKING:
    _Subspaces = Sequence[Subspace | Mapping[str, Any] | Sequence[Any]]
    _Range = Sequence[float]
else:
    _Either = Subspace | tuple[Rows, _Dimensions, Columns, float]
    _Subspaces = Annotated[
        list[Annotated[Subspace, BeforeValidator(_spell_out, json_schema_input_type=_Either)]],
        Field(fail_fast=True),
    ]
    _Range = Annotated[list[Value], Field(min_length=2, max_length=2)]


class ClusterFields(SubspaceOptions):
    """A matrix, and the subspaces in it."""

    points: Rows = Field(
        default=REQUIRED, description="Number of points (rows), n. Required without a preset."
    )
    dimensions: Columns = Field(
        default=REQUIRED, description="Number of dimensions (columns). Required without a preset."
    )
    multi_membership: bool = Field(
        default=False, description="A point may be in clusters of several subspaces: the paper's m."
    )
    subspaces: _Subspaces | None = Field(
        default=None,
        description="The subspaces, each an object or SubCluGen's [points, dimensions, clusters, "
        "std]. Default: drawn from the seed.",
    )
    noise_points: RowCount = Field(
        default=0, description="At least this many of the points are in no cluster."
    )
    value_range: _Range = Field(
        default=[-100.0, 100.0],
        description="[low, high] of the noise and of drawn centres, in the data's units.",
    )
    background: Annotated[Literal["uniform", "gaussian"], ANY_CASE] = Field(
        default="uniform",
        description="The cells outside clusters. uniform: over value_range. gaussian: about its "
        "middle, with a sixth of its width as standard deviation.",
    )
    shuffle: bool = Field(
        default=True,
        description="Put rows and dimensions in random order. False gives the paper's blocks.",
    )

    @model_validator(mode="after")
    def _fits_the_matrix(self) -> Self:
        if self.value_range[0] >= self.value_range[1]:
            raise RecipeError.about(
                "value_range", f"is {self.value_range}, but the low end must be below the high end."
            )
        if self.noise_points > self.points:
            raise RecipeError.about(
                "noise_points",
                f"is {self.noise_points}, but there are only {self.points} points. "
                "Lower it or raise points.",
            )
        if sum(subspace.size for subspace in self.listed) > 2**62:
            raise RecipeError.about("subspaces", "holds more than 2^62 points in all. Use fewer.")
        for index, subspace in enumerate(self.listed):
            wanted = subspace.dimensions
            if (wanted if isinstance(wanted, int) else max(wanted) + 1) > self.dimensions:
                what = f"is {wanted}" if isinstance(wanted, int) else f"has the index {max(wanted)}"
                raise RecipeError.about(
                    f"subspaces[{index}].dimensions",
                    f"{what}, but there are only {self.dimensions} dimensions, numbered from 0. "
                    "Lower it or raise dimensions.",
                )
        return self

    @property
    def listed(self) -> list[Subspace]:
        """The subspaces, if they are given."""
        return cast(list[Subspace], self.subspaces or [])

    @property
    def most_clusters(self) -> int:
        """The number of clusters, or its bound if they are drawn."""
        if self.subspaces is None:
            return math.isqrt(self.points)
        return sum(subspace.cluster_count for subspace in self.listed)

    @property
    def most_memberships(self) -> int:
        """A bound on the sum of the clusters' sizes, and at least the number of points."""
        return max(sum(subspace.size for subspace in self.listed), self.points)

    def cluster_cost(self) -> tuple[int, int]:
        """Bounds on the plan size, and on the extra work for a point."""
        if self.subspaces is None:
            plan_size, shaping = self._shaping_cost(self.most_clusters, self.dimensions, self)
        else:
            costs = [self._subspace_cost(subspace) for subspace in self.listed]
            plan_size, shaping = sum(size for size, _ in costs), sum(work for _, work in costs)
        if self.multi_membership:  # The second pass goes through the others' points.
            plan_size += len(self.listed) ** 2 // 10
        return plan_size + self.dimensions, shaping

    def _shaping_cost(self, clusters: int, width: int, *levels: ClusterOptions) -> tuple[int, int]:
        """Bounds on the plan size of clusters with these options, and on a point's extra work."""
        reflections = max(width if each.rotate else each.free_directions or 0 for each in levels)
        reflections = min(reflections, width)
        mixing = width * any(isinstance(level.correlation, list) for level in levels)
        axes = width * (2 * reflections + reflections**2 // 200)
        size = _CLUSTER_OVERHEAD + width + axes + self.dimensions // 64
        return clusters * size, width * (reflections + mixing) // 4

    def _subspace_cost(self, subspace: Subspace) -> tuple[int, int]:
        """The same for a subspace, with the work averaged over all the points."""
        count, width = subspace.cluster_count, subspace.width
        costs = [self._shaping_cost(1, width, self, subspace, each) for each in subspace.listed]
        costs = costs or [self._shaping_cost(count, width, self, subspace)]
        # Centres are compared once for the truth, and many times to keep them apart.
        distances = count**2 * width // (200 if self.separation or subspace.separation else 2000)
        work = max(work for _, work in costs) * subspace.size // self.points
        return sum(size for size, _ in costs) + distances, work
