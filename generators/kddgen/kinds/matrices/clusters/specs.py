"""A recipe's subspaces and clusters, with every size and option settled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters import options as defaults
from kddgen.kinds.matrices.clusters.options import ClusterOptions
from kddgen.kinds.matrices.clusters.request import ClusterFields, Subspace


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

    def overridden(self, options: ClusterOptions, path: str) -> "Style":
        """This style under the options that stand at `path` in the request."""
        given = {k: v for k in _OPTIONS if (v := getattr(options, k)) is not None}
        origins = self.origins | {name: path + name for name in given}
        return replace(self, origins=origins, **given) if given else self

    @property
    def stds(self) -> list[float]:
        """The std, as a list of one or of one for each dimension."""
        return self.std if isinstance(self.std, list) else [self.std]

    def uses(self) -> dict[str, tuple[bool, str]]:
        """For each option that depends on another: whether it has an effect, and what it needs."""
        return {
            "degrees_of_freedom": (self.distribution == "student_t", "distribution student_t"),
            "gamma_shape": (self.distribution == "gamma", "distribution gamma"),
            "ring_thickness": (self.distribution == "ring", "distribution ring"),
            "spread": (self.free_directions > 0, "free_directions"),
            "outlier_distance": (self.outlier_share > 0, "outlier_share"),
        }


_OPTIONS = tuple(ClusterOptions.model_fields)


class ClusterSpec(NamedTuple):
    """A cluster. Its points include those that become outliers."""

    points: int
    style: Style
    center: Sequence[float] | None = None


class SubspaceSpec(NamedTuple):
    """A subspace before it is placed."""

    width: int
    clusters: list[ClusterSpec]
    separation: float | None
    named: list[int] | None = None
    """Its dimensions, if the request names them."""

    @property
    def points(self) -> int:
        """The points of all its clusters."""
        return sum(cluster.points for cluster in self.clusters)


def recipe_style(recipe: ClusterFields) -> Style:
    """The style of a cluster for which no subspace or cluster sets an option."""
    low, high = recipe.value_range
    std, spread = (high - low) / defaults.STDS_PER_RANGE, (high - low) / defaults.SPREADS_PER_RANGE
    return Style(std, spread, {}).overridden(recipe, "")


def _clusters(subspace: Subspace, style: Style, path: str) -> list[ClusterSpec]:
    given = [cluster.points for cluster in subspace.listed if cluster.points]
    unsized = subspace.cluster_count - len(given)
    share, larger = divmod(subspace.size - sum(given), max(unsized, 1))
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
        points = cluster.points or next(sizes)
        clusters.append(ClusterSpec(points, style.overridden(cluster, here), cluster.center))
    return clusters


def listed_subspaces(recipe: ClusterFields, style: Style) -> list[SubspaceSpec]:
    """The subspaces that the recipe lists."""
    specs = []
    for index, subspace in enumerate(recipe.listed):
        path = f"subspaces[{index}]."
        clusters = _clusters(subspace, style.overridden(subspace, path), path)
        separation = recipe.separation if subspace.separation is None else subspace.separation
        named = subspace.dimensions if isinstance(subspace.dimensions, list) else None
        specs.append(SubspaceSpec(subspace.width, clusters, separation, named))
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
