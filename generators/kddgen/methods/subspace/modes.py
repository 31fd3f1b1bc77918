"""For `hidden`: gives every column the same modes, and seats the clusters on them.

Each mode has the shape of a cluster in one dimension, and an equal share of the points. In each
of its dimensions a cluster is part of one mode, and noise makes up the rest.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ints, Word, u64
from kddgen.compiled.jit import kernel
from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.layout import Layout
from kddgen.kinds.matrices.clusters.placement import Placement
from kddgen.kinds.matrices.clusters.specs import Style, SubspaceSpec
from kddgen.methods.subspace.recipe import SubspaceRecipe
from kddgen.random.stream import below, draw, integers, random_order, words

_FEWEST, _MOST = 3, 32
"""With two modes, the noise would gather opposite a cluster, in one just like it."""
_STDS_APART = 6
_STANDS_OUT = 2
"""A cluster has at least so many times the points that meet on other modes by chance."""
_USUAL, _STANDS_OUT_CLEARLY = 13, 100
"""More modes cost time, so they are tried first only for clusters that need them to stand out."""
_RESEATINGS = 20


class Seating(NamedTuple):
    """Where the clusters lie among the modes."""

    modes: Ints
    """For each dimension of each cluster."""
    spare: Ints
    """For each column and mode, the cells that are left to the noise."""


def _stands_out(size: int, width: int, points: int, modes: int, times: int) -> bool:
    """In a cluster's subspace, the other points spread at worst over the other modes."""
    return bool(size * (modes - 1) ** min(width, 64) >= times * (points - size))


def _mode_counts(recipe: SubspaceRecipe, layout: Layout, style: Style) -> list[int]:
    """The numbers of modes that the clusters' std, sizes and widths allow, the best first."""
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
        while counts and not (
            width > 1 and _stands_out(size, width, points, counts[-1], _STANDS_OUT)
        ):
            counts.pop()
        if not counts:
            raise RecipeError.about(
                "hidden",
                f"would make cluster {cluster + 1} vanish: with {size} of {points} points in "
                f"{width} of the dimensions, it does not stand out from chance meetings of {most} "
                "modes. Give it more dimensions or more points.",
            )
    faintest = min(sizes, default=points), min(layout.widths.tolist(), default=1)
    usual = [
        n for n in counts if n <= _USUAL and _stands_out(*faintest, points, n, _STANDS_OUT_CLEARLY)
    ]
    return list(dict.fromkeys(usual + counts))


def _capacities(points: int, dimensions: int, count: int, key: Word) -> Ints:
    """Equal but for the remainder, which goes to other modes in each column."""
    turned = (np.arange(count, dtype=np.int64) + integers(key, dimensions, count)[:, None]) % count
    capacities: Ints = np.int64(points // count) + (turned < points % count)
    return capacities


@kernel
def _choose_modes(
    key: Word, size: int, columns: Ints, loads: Ints, spare: Ints, by_load: bool, modes: Ints
) -> bool:
    """In each column a random one of the modes that hold so many more points: with `by_load`, of
    the emptiest of them. Returns whether every column has one."""
    count = loads.shape[1]
    for axis, column in enumerate(columns):
        least, ties = 2**62, 0
        for mode in range(count):
            load = loads[column, mode] * by_load
            if size <= spare[column, mode] and load <= least:
                least, ties = load, 1 if load < least else ties + 1
        if not ties:
            return False
        skipped = below(draw(key, axis), ties)
        for mode in range(count):
            if size <= spare[column, mode] and loads[column, mode] * by_load == least:
                modes[axis] = mode
                if not skipped:
                    break
                skipped -= 1
    return True


def _seat(layout: Layout, capacities: Ints, key: Word) -> Seating | None:
    """From the largest cluster down, each takes the emptiest modes that hold it, so that clusters
    share a mode only if they must."""
    loads, spare = np.zeros_like(capacities), capacities.copy()
    modes, taken = np.empty(layout.first_values[-1], np.int64), set[bytes]()
    keys = words(key, 0, _RESEATINGS * len(layout.members)).reshape(-1, _RESEATINGS)
    for cluster in np.argsort(-layout.members, kind="stable").tolist():
        size, columns = layout.members[cluster], layout.dimensions_of(layout.subspace_of[cluster])
        own = modes[slice(*layout.first_values[cluster : cluster + 2])]
        # If another cluster is in just that place, any modes that have room will do.
        for attempt, attempt_key in enumerate(keys[cluster]):
            if not _choose_modes(attempt_key, size, columns, loads, spare, attempt == 0, own):
                return None
            if (place := np.sort(columns * _MOST + own).tobytes()) not in taken:
                break
        else:
            return None
        taken.add(place)
        loads[columns, own] += size
        spare[columns, own] -= size
    return Seating(modes, spare)


def _noise_stays_noise(layout: Layout, spare: Ints) -> bool:
    """Whether the room left on the modes is spread enough for the truth to be the whole truth.

    If most of it were on one mode, the clusters that lack that column would be tight in it too,
    and in a subspace of such columns the noise would make a cluster of its own.
    """
    totals, heaviest = spare.sum(axis=1), spare.max(axis=1)
    is_slight = _STANDS_OUT * totals <= layout.members.min(initial=0)
    if not (is_slight | (2 * (heaviest - 1) <= totals)).all():
        return False
    shares = heaviest / np.maximum(totals, 1)
    for subspace, size in zip(layout.subspace_of.tolist(), layout.members.tolist(), strict=True):
        checkpoint()
        columns = layout.dimensions_of(subspace)
        if _STANDS_OUT * int(totals[columns].min()) * math.prod(shares[columns].tolist()) > size:
            return False
    return True


def seat_clusters(
    recipe: SubspaceRecipe, layout: Layout, style: Style, key: Callable[[str], Word]
) -> Seating:
    """On as many modes as hold them, or a refusal with the numbers."""
    counts = _mode_counts(recipe, layout, style)
    for count in counts:
        capacities = _capacities(recipe.points, recipe.dimensions, count, key("mode sizes"))
        seating = _seat(layout, capacities, key("modes"))
        if seating and _noise_stays_noise(layout, seating.spare):
            return seating
    loads = np.zeros(recipe.dimensions, np.int64)
    for subspace, size in zip(layout.subspace_of.tolist(), layout.members.tolist(), strict=True):
        loads[layout.dimensions_of(subspace)] += size
    tried = " to ".join(map(str, sorted({min(counts), max(counts)})))
    raise RecipeError.about(
        "hidden",
        f"finds too little room: clusters of up to {layout.members.max()} points take "
        f"{loads.max()} of the {recipe.points} cells in dimension {loads.argmax()}, and on {tried} "
        "equal modes they do not fit, or leave the noise to gather on one. Add noise, or give "
        "the clusters fewer of the dimensions.",
    )


def spread_dimensions(
    specs: list[SubspaceSpec], placements: list[Placement], count: int, key: Word | None
) -> None:
    """Name the dimensions of subspaces that share no point, so that chance overfills no column.

    Each takes the columns with the fewest clusters, and any of those that have few enough.
    """
    loads, clusters = np.zeros(count, np.int64), sum(len(spec.clusters) for spec in specs)
    mean = -(-sum(len(spec.clusters) * spec.width for spec in specs) // count)
    for spec in specs:
        loads[spec.named or []] += len(spec.clusters)
    keys = words(key or u64(0), 0, len(specs))
    for index, spec in enumerate(specs):
        if not spec.named:
            order = np.arange(count) if key is None else random_order(keys[index], count)
            crowding = np.maximum(loads[order], clusters // 2 - mean)
            chosen = np.sort(order[np.argsort(crowding, kind="stable")[: spec.width]])
            loads[chosen] += len(spec.clusters)
            specs[index] = spec._replace(named=chosen.tolist())
            placements[index] = placements[index]._replace(dimensions=chosen.astype(np.int64))
