"""`hidden`, first half: gives every column the same modes, and seats the clusters on them.

Each mode has the shape of a cluster in one dimension, and an equal share of the points. In each
of its dimensions a cluster is part of one mode, and noise makes up the rest.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ints, Word
from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.layout import Layout
from kddgen.kinds.matrices.clusters.specs import Style
from kddgen.methods.subspace.recipe import SubspaceRecipe
from kddgen.random.stream import integers, words

_FEWEST, _MOST = 3, 32
"""With two modes, the noise would gather opposite a cluster, in one just like it."""
_STDS_APART = 6
_STANDS_OUT = 2
"""A cluster has at least so many times the points that meet on other modes by chance."""
_RESEATINGS = 20


class Seating(NamedTuple):
    """Where the clusters lie among the modes."""

    modes: Ints
    """For each dimension of each cluster."""
    spare: Ints
    """For each column and mode, the cells that are left to the noise."""


def _stands_out(size: int, width: int, points: int, modes: int) -> bool:
    """In a cluster's subspace, the other points spread at worst over the other modes."""
    return bool(size * (modes - 1) ** min(width, 64) >= _STANDS_OUT * (points - size))


def _mode_counts(recipe: SubspaceRecipe, layout: Layout, style: Style) -> list[int]:
    """The numbers of modes that the clusters' std, sizes and widths allow, from the most."""
    (low, high), points, std = recipe.value_range, recipe.points, style.stds[0]
    if _FEWEST * _STDS_APART * std > high - low:
        raise RecipeError.about(
            "hidden",
            f"needs {_FEWEST} modes {_STDS_APART} std apart in value_range, but std is {std:g}. "
            f"Use at most {(high - low) / (_FEWEST * _STDS_APART):g}, or widen the range.",
        )
    sizes = layout.members.tolist()
    largest, capacity = max(sizes, default=0), -(-points // _FEWEST)
    if largest > capacity:
        raise RecipeError.about(
            "hidden",
            f"cannot hide cluster {sizes.index(largest) + 1}: it has {largest} of the {points} "
            f"points, and a mode holds at most a third, {capacity}. Make it smaller, or raise "
            f"points to {_FEWEST * largest}.",
        )
    counts = [
        count
        for count in range(_MOST, _FEWEST - 1, -1)
        if count * _STDS_APART * std <= high - low and largest <= -(-points // count)
    ]
    for cluster, (size, width) in enumerate(zip(sizes, layout.widths.tolist(), strict=True)):
        checkpoint()
        most = counts[0]
        while counts and not (width > 1 and _stands_out(size, width, points, counts[-1])):
            counts.pop()
        if not counts:
            raise RecipeError.about(
                "hidden",
                f"would make cluster {cluster + 1} vanish: with {size} of {points} points in "
                f"{width} of the dimensions, it does not stand out from chance meetings of {most} "
                "modes. Give it more dimensions or more points.",
            )
    return counts


def _capacities(points: int, dimensions: int, count: int, key: Word) -> Ints:
    """Equal but for the remainder, which goes to other modes in each column."""
    turned = (np.arange(count, dtype=np.int64) + integers(key, dimensions, count)[:, None]) % count
    capacities: Ints = np.int64(points // count) + (turned < points % count)
    return capacities


def _seat(layout: Layout, capacities: Ints, key: Word) -> Seating | int:
    """From the largest cluster down, each takes the emptiest mode that holds it in each of its
    columns, so that clusters share a mode only if they must. Returns the seating, or the cluster
    that found no room."""
    loads, count = np.zeros_like(capacities), capacities.shape[1]
    modes, taken = np.empty(layout.first_values[-1], np.int64), set[tuple[bytes, bytes]]()
    keys = words(key, 0, len(layout.members))
    for cluster in np.argsort(-layout.members, kind="stable").tolist():
        size, columns = layout.members[cluster], layout.dimensions_of(layout.subspace_of[cluster])
        order = np.argsort(columns)
        is_full = loads[columns] + size > capacities[columns]
        if is_full.all(axis=1).any():
            return int(cluster)
        for attempt, attempt_key in enumerate(words(keys[cluster], 0, _RESEATINGS)):
            # If another cluster is in just that place, any modes that have room will do.
            ranks = np.where(is_full, np.iinfo(np.int64).max, loads[columns] * (attempt == 0))
            lots = integers(attempt_key, ranks.size, 2**32).reshape(-1, count)
            own = np.where(ranks == ranks.min(axis=1)[:, None], lots, -1).argmax(axis=1)
            if (place := (columns[order].tobytes(), own[order].tobytes())) not in taken:
                break
        else:
            return int(cluster)
        taken.add(place)
        loads[columns, own] += size
        modes[slice(*layout.first_values[cluster : cluster + 2])] = own
    return Seating(modes, capacities - loads)


def seat_clusters(
    recipe: SubspaceRecipe, layout: Layout, style: Style, key: Callable[[str], Word]
) -> Seating:
    """On as many modes as hold them, or a refusal with the numbers."""
    counts = _mode_counts(recipe, layout, style)
    for count in counts:
        capacities = _capacities(recipe.points, recipe.dimensions, count, key("mode sizes"))
        seating = _seat(layout, capacities, key("modes"))
        if isinstance(seating, Seating):
            return seating
        unseated = seating
    raise RecipeError.about(
        "hidden",
        f"finds no room for cluster {unseated + 1}, of {layout.members[unseated]} points, beside "
        f"the others in its columns, on {counts[-1]} to {counts[0]} modes that share "
        f"{recipe.points} points. Add noise, or give the clusters fewer of the dimensions.",
    )
