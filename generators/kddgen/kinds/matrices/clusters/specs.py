"""A recipe's subspaces and clusters, with every size and option settled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters import options as defaults
from kddgen.kinds.matrices.clusters.options import ClusterOptions, SubspaceOptions
from kddgen.kinds.matrices.clusters.request import ClusterFields, Subspace
from kddgen.kinds.matrices.clusters.shares import portion
from kddgen.kinds.matrices.clusters.sizes import Size
from kddgen.recipes.messages import show

_LAW = ("std", "distribution", "degrees_of_freedom", "gamma_shape", "truncate")
"""The options that decide the values in a single dimension."""


@dataclass(frozen=True, eq=False)
class Style:
    """ClusterOptions with their defaults filled in. Clusters that are alike share one."""

    std: float | list[float]
    spread: float
    origins: dict[str, str]
    """For each option that the request set, its path there."""
    distribution: str | list[float] = defaults.DISTRIBUTION
    degrees_of_freedom: float = defaults.DEGREES_OF_FREEDOM
    gamma_shape: float = defaults.GAMMA_SHAPE
    ring_thickness: float = defaults.RING_THICKNESS
    truncate: float | None = None
    correlation: float | list[list[float]] = 0.0
    rotate: bool = False
    free_directions: int = 0
    outlier_share: float = 0.0
    outlier_distance: float = defaults.OUTLIER_DISTANCE
    outlier_stretch: float = 0.0
    """Where outliers keep clear of all clusters: how many times further out they may move."""

    def overridden(self, options: ClusterOptions, path: str) -> "Style":
        """This style under the options that stand at `path` in the request."""
        given = {k: v for k in _OPTIONS if (v := getattr(options, k)) is not None}
        origins = self.origins | {name: path + name for name in given}
        return replace(self, origins=origins, **given) if given else self

    @property
    def stds(self) -> list[float]:
        """The std, as a list of one or of one for each dimension."""
        return self.std if isinstance(self.std, list) else [self.std]

    @property
    def has_outliers(self) -> bool:
        """Whether outliers were asked for, even if there come to be none."""
        return bool(self.outlier_share or self.outlier_stretch)

    @property
    def is_plain(self) -> bool:
        """Whether a member's values are just independent Gaussians."""
        is_shaped = self.truncate or self.correlation or self.rotate or self.free_directions
        return self.distribution == "gaussian" and not is_shaped

    def with_law_of(self, other: "Style") -> "Style":
        """This style, with the values that the other has in a single dimension."""
        origins = {name: other.origins[name] for name in _LAW if name in other.origins}
        law = {name: getattr(other, name) for name in _LAW}
        return replace(self, origins=self.origins | origins, **law)

    def require_law_of(self, other: "Style", reason: str) -> None:
        """Refuse unless the two have one law, the same in every dimension and independently."""
        for style in (self, other):
            unequal_dimensions = {
                "std": isinstance(style.std, list),
                "distribution": style.distribution == "ring",
                "correlation": style.correlation != 0,
                "rotate": style.rotate,
                "free_directions": style.free_directions > 0,
            }
            for name in filter(unequal_dimensions.get, unequal_dimensions):
                raise RecipeError.about(
                    style.origins[name],
                    f"ties a cluster's dimensions together or makes them unequal, but {reason}. "
                    "Leave it out.",
                )
        for name in _LAW:
            if (own := getattr(self, name)) != (theirs := getattr(other, name)):
                raise RecipeError.about(
                    self.origins.get(name) or other.origins[name],
                    f"differs between two clusters, {show(own)} against {show(theirs)}, but "
                    f"{reason}. Give them the same.",
                )

    def uses(self) -> dict[str, tuple[bool, str]]:
        """For each option that depends on another: whether it has an effect, and what it needs."""
        return {
            "degrees_of_freedom": (self.distribution == "student_t", "distribution student_t"),
            "gamma_shape": (self.distribution == "gamma", "distribution gamma"),
            "ring_thickness": (self.distribution == "ring", "distribution ring"),
            "spread": (self.free_directions > 0, "free_directions"),
            "outlier_distance": (self.has_outliers, "outlier_share or outlier_points"),
        }


_OPTIONS = tuple(ClusterOptions.model_fields)


class ClusterSpec(NamedTuple):
    """A cluster. Its points include those that become outliers."""

    points: int
    style: Style
    center: Sequence[float] | None = None
    allotted_outliers: int = 0

    @property
    def outliers(self) -> int:
        """How many of its points become outliers."""
        share = self.style.outlier_share
        return portion(share, self.points) if share else self.allotted_outliers


class Spacing(NamedTuple):
    """A `separation`."""

    least: float
    most: float
    origin: str
    """Its path in the request."""
    across_subspaces: bool = False

    @classmethod
    def of(cls, options: SubspaceOptions, path: str = "") -> "Spacing | None":
        """That of the options at `path` in the request, if they set one."""
        if (given := options.separation) is None:
            return None
        least, most = given if isinstance(given, list) else (given, math.inf)
        return cls(least, most, path + "separation")


class SubspaceSpec(NamedTuple):
    """A subspace before it is placed."""

    width: int
    clusters: list[ClusterSpec]
    spacing: Spacing | None
    named: list[int] | None = None
    """Its dimensions, if the request names them."""
    earlier: int | None = None
    """The index of the subspace that it overlaps."""
    shared: int = 0
    """How many of its points are also in that one."""

    @property
    def points(self) -> int:
        """The points of all its clusters."""
        return sum(cluster.points for cluster in self.clusters)


def recipe_style(recipe: ClusterFields) -> Style:
    """The style of a cluster for which no subspace or cluster sets an option."""
    low, high = recipe.value_range
    std, spread = (high - low) / defaults.STDS_PER_RANGE, (high - low) / defaults.SPREADS_PER_RANGE
    return Style(std, spread, {}).overridden(recipe, "")


def _clusters(subspace: Subspace, points: int, style: Style, path: str) -> list[ClusterSpec]:
    given = [cluster.points for cluster in subspace.listed if cluster.points]
    unsized = subspace.cluster_count - len(given)
    share, larger = divmod(points - sum(given), max(unsized, 1))
    sizes = (share + (index < larger) for index in range(unsized))
    if not subspace.listed:
        return [ClusterSpec(size, style) for size in sizes]
    clusters = []
    for index, cluster in enumerate(subspace.listed):
        here = f"{path}clusters[{index}]."
        if cluster.center is not None and len(cluster.center) != subspace.width:
            raise RecipeError.about(
                here + "center",
                f"has {len(cluster.center)} values, but its subspace has {subspace.width} "
                "dimensions. Give one for each.",
            )
        checkpoint()
        size = cluster.points or next(sizes)
        clusters.append(ClusterSpec(size, style.overridden(cluster, here), cluster.center))
    return clusters


def _check_overlap(cluster: ClusterSpec, earlier: ClusterSpec, size: Size) -> None:
    cluster.style.require_law_of(earlier.style, "with overlaps a shared cell is a draw of both")
    if cluster.outliers > size.total - size.shared:
        raise RecipeError.about(
            cluster.style.origins["outlier_share"],
            f"makes {cluster.outliers} outliers in a cluster that overlaps another, but only "
            f"{size.total - size.shared} of its points are not shared. Lower it there.",
        )


def listed_subspaces(recipe: ClusterFields, style: Style) -> list[SubspaceSpec]:
    """The subspaces that the recipe lists."""
    specs: list[SubspaceSpec] = []
    for subspace, size in zip(recipe.listed, recipe.subspace_sizes(), strict=True):
        checkpoint()
        path = f"subspaces[{len(specs)}]."
        earlier = subspace.overlaps.subspace - 1 if subspace.overlaps else None
        inherited = (
            style if earlier is None else style.with_law_of(specs[earlier].clusters[0].style)
        )
        clusters = _clusters(subspace, size.total, inherited.overridden(subspace, path), path)
        if earlier is not None:
            _check_overlap(clusters[0], specs[earlier].clusters[0], size)
        spacing = Spacing.of(subspace, path) or Spacing.of(recipe)
        named = subspace.dimensions if isinstance(subspace.dimensions, list) else None
        specs.append(SubspaceSpec(subspace.width, clusters, spacing, named, earlier, size.shared))
    return specs


def refuse_idle_options(styles: Sequence[Style]) -> None:
    """Refuse an option that no cluster uses, since the request surely meant it to count."""
    used, idle = set(), {}
    for style in styles:
        for name, (has_effect, need) in style.uses().items():
            if has_effect:
                used.add(style.origins.get(name))
            elif name in style.origins:
                idle[style.origins[name]] = need
    for path, need in idle.items():
        if path not in used:
            raise RecipeError.about(path, f"has no effect without {need}. Set that too.")
