"""The paper's three-parameter mode: subspaces drawn from n, dim and m alone."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from kddgen.compiled.arrays import Ints, Word, starts_of
from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.placement import Placement
from kddgen.kinds.matrices.clusters.specs import ClusterSpec, Spacing, Style, SubspaceSpec
from kddgen.methods.subspace.recipe import SubspaceRecipe
from kddgen.random.stream import between, integers, units


def _refuse_options_that_need_a_width(style: Style) -> None:
    for name in ("std", "correlation", "free_directions"):
        value = getattr(style, name)
        if isinstance(value, list) or (name == "free_directions" and value):
            raise RecipeError.about(
                name,
                "depends on a subspace's number of dimensions, but subspaces are drawn. "
                "Set clusters, or list the subspaces.",
            )


def _cluster_ends(key: Word, clusters: int, room: int, leaves_rest: bool) -> Ints:
    """Cut the points uniformly into clusters of at least one point, and a rest that is noise."""
    extras = integers(key, clusters, room - clusters + 1)
    if not leaves_rest:
        extras[0] = room - clusters
    return np.sort(extras) + np.arange(1, clusters + 1)


def _widths(key: Word, most: Ints) -> Ints:
    return 1 + (units(key, len(most)) * most).astype(np.int64)


def draw_subspaces(
    recipe: SubspaceRecipe, style: Style, key: Callable[..., Word]
) -> tuple[list[SubspaceSpec], list[Placement]]:
    """k clusters, 1 to sqrt(n), in fewer than k subspaces, already placed.

    With multi_membership the subspaces form two layers that both start at the first point, and
    the second takes dimensions that the first left free.
    """
    _refuse_options_that_need_a_width(style)
    room = recipe.points - recipe.noise
    most = min(math.isqrt(recipe.points), room)
    if most == 0:
        return [], []
    layers = 2 if recipe.multi_membership and most >= 3 and recipe.dimensions >= 2 else 1
    k = between(key("cluster count"), 3 if layers == 2 else 1, most)
    count = between(key("subspace count"), layers, max(1, k - 1))
    clusters = 1 + np.bincount(integers(key("allocation"), k - count, count), minlength=count)

    specs, placements, spacing = [], [], Spacing.of(recipe)
    below_ends, below_widths = np.zeros(1, np.int64), np.zeros(1, np.int64)
    for layer, counts in enumerate(np.array_split(clusters, layers)):
        leaves_rest = layer > 0 or recipe.noise_share is None
        cuts = np.insert(
            _cluster_ends(key("sizes", layer), int(counts.sum()), room, leaves_rest), 0, 0
        )
        firsts = starts_of(counts)
        ends = cuts[firsts]
        low = np.searchsorted(below_ends, ends[:-1], "right") - 1
        high = np.searchsorted(below_ends, ends[1:], "left")
        beneath = below_widths.tolist()
        taken = np.array([max(beneath[a:b]) for a, b in zip(low, high, strict=True)])
        widths = _widths(key("widths", layer), recipe.dimensions - np.maximum(taken, 1))
        members = (ClusterSpec(size, style) for size in np.diff(cuts).tolist())
        for index, width in enumerate(widths.tolist()):
            checkpoint()
            own = list(itertools.islice(members, int(counts[index])))
            specs.append(SubspaceSpec(width, own, spacing))
            positions = range(int(ends[index]), int(ends[index + 1]))
            dimensions = np.arange(taken[index], taken[index] + width, dtype=np.int64)
            placements.append(Placement([positions], dimensions))
        below_ends, below_widths = ends, np.append(widths, 0)
    return specs, placements
