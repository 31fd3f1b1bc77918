"""The fields with which a recipe asks for clusters."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, cast

from pydantic import BeforeValidator, ConfigDict, Field, Tag, model_validator

from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.options import ClusterOptions, SubspaceOptions, Value
from kddgen.kinds.matrices.clusters.shares import as_written, portion, round_together
from kddgen.kinds.matrices.clusters.sizes import Overlap, PositiveShare, Size, check_overlap
from kddgen.recipes.base import REQUIRED
from kddgen.recipes.values import (
    ANY_CASE,
    DISTINCT,
    Columns,
    Index,
    RowCount,
    Rows,
    Share,
    by_form,
)

_SHORT_FORM = ("points", "dimensions", "clusters", "std")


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
        description="Number of points in all its clusters. Required unless it has a share, or "
        "each cluster gives its own.",
    )
    share: PositiveShare | None = Field(
        default=None,
        description="Its share, up to 1, of the points that are not noise, in place of points.",
    )
    dimensions: _Dimensions = Field(
        description="Number of dimensions, or a list of their indexes, from 0."
    )
    clusters: _Clusters = Field(default=1, description="Number of clusters, or a list of them.")
    overlaps: Overlap | None = Field(
        default=None,
        description="Some of its points are also in an earlier subspace, and so are their cells "
        "in the dimensions that both have.",
    )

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
    def given_points(self) -> int:
        """The number of points, if it has no share."""
        return self.points or sum(cluster.points or 0 for cluster in self.listed)

    def misfit(self, points: int) -> str | None:
        """Why its clusters cannot have so many points, if they cannot."""
        given = [cluster.points for cluster in self.listed if cluster.points]
        unsized = self.cluster_count - len(given)
        if points == sum(given) + unsized or (unsized and points > sum(given) + unsized):
            return None
        need = f"{'at least ' if unsized else ''}{sum(given) + unsized}"
        return f"its {self.cluster_count} clusters hold {need}"

    @model_validator(mode="after")
    def _points_add_up(self) -> Self:
        if self.share and self.points:
            raise RecipeError.about("share", "takes the place of points. Give one of the two.")
        if self.overlaps and self.cluster_count > 1:
            raise RecipeError.about(
                "overlaps",
                f"needs a subspace of one cluster, but this has {self.cluster_count}. "
                "Give each a subspace of its own.",
            )
        if self.share:
            return self
        if self.points is None and not (self.listed and all(c.points for c in self.listed)):
            raise RecipeError.about(
                "points", "is required, unless it has a share or every cluster has its points."
            )
        if misfit := self.misfit(self.given_points):
            message = f"is {self.given_points}, but {misfit}. Make the two agree."
            raise RecipeError.about("points", message)
        return self


def _spell_out(subspace: Any) -> Any:
    if not isinstance(subspace, list | tuple):
        return subspace
    if len(subspace) != len(_SHORT_FORM):
        raise ValueError("as a list it must be [points, dimensions, clusters, std]")
    return dict(zip(_SHORT_FORM, subspace, strict=True))


if TYPE_CHECKING:
    Subspaces = Sequence[Subspace | Mapping[str, Any] | Sequence[Any]]
    _Range = Sequence[float]
else:
    _Either = Subspace | tuple[Rows, _Dimensions, Columns, float]
    Subspaces = Annotated[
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
    subspaces: Subspaces | None = Field(
        default=None,
        description="The subspaces, each an object or SubCluGen's [points, dimensions, clusters, "
        "std]. Default: drawn from the seed.",
    )
    noise_points: RowCount = Field(
        default=0, description="At least this many of the points are in no cluster."
    )
    noise_share: Share | None = Field(
        default=None,
        description="Exactly this share of the points, 0 to 1 and rounded down, is noise.",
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
        if self.noise_points and self.noise_share is not None:
            raise RecipeError.about(
                "noise_share", "takes the place of noise_points. Give one of the two."
            )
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

    @model_validator(mode="after")
    def _subspaces_have_their_points(self) -> Self:
        sizes = self.subspace_sizes()
        if sum(size.total for size in sizes) > 2**62:
            raise RecipeError.about("subspaces", "holds more than 2^62 points in all. Use fewer.")
        for index, (subspace, size) in enumerate(zip(self.listed, sizes, strict=True)):
            path = f"subspaces[{index}]"
            if subspace.share and (misfit := subspace.misfit(size.total)):
                raise RecipeError.about(
                    f"{path}.share",
                    f"is {subspace.share:g}, which makes {size.total} of the "
                    f"{self.points - self.noise} points that are not noise, but {misfit}. "
                    "Change it, or points.",
                )
            if subspace.overlaps:
                check_overlap(subspace.overlaps, size, index)
        return self

    @property
    def listed(self) -> list[Subspace]:
        """The subspaces, if they are given."""
        return cast(list[Subspace], self.subspaces or [])

    @property
    def noise(self) -> int:
        """The number of points that no cluster may take."""
        if self.noise_share is None:
            return self.noise_points
        return portion(self.noise_share, self.points)

    def subspace_sizes(self) -> list[Size]:
        """Of the listed subspaces. Shares that add up to 1 take every point that is not noise."""
        if not any(subspace.share or subspace.overlaps for subspace in self.listed):
            return [Size(subspace.given_points, 0) for subspace in self.listed]
        room = self.points - self.noise
        shared, own = [], []
        for subspace in self.listed:
            checkpoint()
            size = as_written(subspace.share) * room if subspace.share else subspace.given_points
            shared.append(subspace.overlaps.points_of(size) if subspace.overlaps else Fraction(0))
            own.append(size - shared[-1])
        pairs = zip(round_together(own), map(round, shared), strict=True)
        return [Size(count + more, more) for count, more in pairs]

    @property
    def most_clusters(self) -> int:
        """The number of clusters, or its bound if they are drawn."""
        return sum(subspace.cluster_count for subspace in self.listed)

    @property
    def most_memberships(self) -> int:
        """A bound on the sum of the clusters' sizes, and at least the number of points."""
        return max(sum(size.total for size in self.subspace_sizes()), self.points)
