"""`clusters`: so many clusters, each in a subspace of its own.

A cluster's dimensions and centre depend on its id and on nothing that sizes it, so recipes that
differ in points, noise or imbalance alone have the same clusters.
"""

from collections.abc import Callable

import numpy as np

from kddgen.compiled.arrays import Word
from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.correlation import check_width
from kddgen.kinds.matrices.clusters.placement import Placement
from kddgen.kinds.matrices.clusters.shares import apportion
from kddgen.kinds.matrices.clusters.specs import ClusterSpec, Spacing, Style, SubspaceSpec
from kddgen.methods.subspace.recipe import SubspaceRecipe
from kddgen.random.elementary import exp, log
from kddgen.random.stream import integers

_SMALLEST_WEIGHT = 2.0**52


def _weights(count: int, imbalance: float) -> list[int]:
    """Falling by equal factors, from `imbalance` times the last to the last."""
    factors = np.full(count, exp(log(imbalance) / max(1, count - 1)))
    factors[0] = _SMALLEST_WEIGHT
    return [int(weight) for weight in np.cumprod(factors)[::-1].tolist()]


def _sizes(recipe: SubspaceRecipe, count: int, layers: int) -> list[int]:
    """The clusters go to the layers in turn. The first layer has every point but the noise."""
    room, weights = recipe.points - recipe.noise, _weights(count, recipe.imbalance or 1.0)
    sizes = [0] * count
    for layer in range(layers):
        own = weights[layer::layers]
        sizes[layer::layers] = apportion(room * sum(own) // sum(weights[::layers]), own)
    if min(sizes) < 1:
        uneven = f" and imbalance {recipe.imbalance:g}" if (recipe.imbalance or 1) > 1 else ""
        raise RecipeError.about(
            "clusters",
            f"is {count}, but with {room} points that are not noise{uneven} one would have no "
            "point. Lower it, or raise points.",
        )
    return sizes


def _refuse_what_some_widths_cannot_have(style: Style, least: int, most: int) -> None:
    """Otherwise the seed would decide whether the recipe is refused."""
    widths = f"cluster_dimensions gives clusters of {least} to {most} dimensions"
    for name in ("std", "correlation"):
        if least < most and isinstance(getattr(style, name), list):
            raise RecipeError.about(name, f"is a list, but {widths}. Give one number.")
    if least < most and style.free_directions >= least:
        raise RecipeError.about(
            "free_directions", f"is {style.free_directions}, but {widths}. Use at most {least - 1}."
        )
    check_width(style.correlation, most, "correlation")


def draw_clusters(
    recipe: SubspaceRecipe, style: Style, key: Callable[..., Word]
) -> tuple[list[SubspaceSpec], list[Placement]]:
    """The subspaces, already placed.

    With multi_membership every second one is laid over the others, in dimensions from the far end.
    """
    assert recipe.clusters is not None
    count, (least, most) = recipe.clusters, recipe.cluster_widths
    _refuse_what_some_widths_cannot_have(style, least, most)
    layers = 2 if recipe.multi_membership else 1
    widths = least + integers(key("cluster dimensions"), count, most - least + 1)
    spacing = Spacing.of(recipe)
    spacing = spacing and spacing._replace(across_subspaces=True)
    everything = np.arange(recipe.dimensions, dtype=np.int64)

    specs: list[SubspaceSpec] = []
    placements, ends = [], [0] * layers
    for size, width in zip(_sizes(recipe, count, layers), widths.tolist(), strict=True):
        checkpoint()
        layer = len(specs) % layers
        dimensions = everything[-width:] if layer else everything[:width]
        specs.append(SubspaceSpec(width, [ClusterSpec(size, style)], spacing))
        placements.append(Placement([range(ends[layer], ends[layer] + size)], dimensions))
        ends[layer] += size
    return specs, placements
