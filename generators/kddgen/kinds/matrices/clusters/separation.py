"""Keeps centres apart, and near each other, and measures how far apart they lie.

The separation of two clusters is the distance of their centres, in the dimensions that both
have, over the largest std of the two. Here centres are the rows of a matrix, with NaN in the
dimensions that a cluster lacks.
"""

import math
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Floats, Ints, Word, Words
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.kinds.matrices.clusters.grid import snap
from kddgen.random.stream import below, draw, unit
from kddgen.random.ziggurat import normal

_FREE_TRIES = 200
_LATTICE_TRIES_PER_CLUSTER = 20
_BISECTIONS = 30


class Room(NamedTuple):
    """Where the centres of some clusters may go."""

    low: float
    high: float
    scale: float
    keys: Words
    margins: Floats
    stds: Floats
    given: Bytes

    def part(self, clusters: slice | Ints) -> "Room":
        """The room of these clusters."""
        arrays = self.keys[clusters], self.margins[clusters], self.stds[clusters]
        return Room(self.low, self.high, self.scale, *arrays, self.given[clusters])


@inline
def draw_center(room: Room, cluster: int, attempt: int, sites: int, center: Floats) -> None:
    """Uniform within the margins or, with `sites`, on a lattice of so many sites a side."""
    low, high = room.low + room.margins[cluster], room.high - room.margins[cluster]
    key = draw(room.keys[cluster], attempt)
    for axis in range(len(center)):
        share = unit(draw(key, axis))
        if sites:
            share = math.floor(share * sites) / (sites - 1)
        if not math.isnan(center[axis]):
            center[axis] = snap(low + share * (high - low), room.scale)


@inline
def _squared_distance(centers: Floats, one: int, other: int, enough: float) -> float:
    """Exact if it is below `enough`. Infinite if the two share no dimension."""
    total, shared = 0.0, False
    for axis in range(centers.shape[1]):
        step = centers[one, axis] - centers[other, axis]
        if not math.isnan(step):
            total, shared = total + step * step, True
        if axis & 7 == 7 and shared and total >= enough:
            break
    return total if shared else math.inf


@inline
def _is_placed(room: Room, other: int, cluster: int) -> bool:
    """Whether the other has its centre when it is this cluster's turn."""
    return bool(other < cluster or room.given[other])


@subroutine
def _has_within(room: Room, centers: Floats, cluster: int, separation: float) -> bool:
    for other in range(len(centers)):
        if _is_placed(room, other, cluster):
            gap = separation * max(room.stds[cluster], room.stds[other])
            if _squared_distance(centers, cluster, other, gap * gap) < gap * gap:
                return True
    return False


@kernel
def _keep_apart(room: Room, least: float, sites: int, tries: int, centers: Floats) -> bool:
    for cluster in range(len(centers)):
        if room.given[cluster]:
            continue
        for attempt in range(tries):
            if should_stop():
                return False
            draw_center(room, cluster, attempt, sites, centers[cluster])
            if not _has_within(room, centers, cluster, least):
                break
        else:
            return False
    return True


@subroutine
def _pick_neighbour(room: Room, centers: Floats, cluster: int, word: Word) -> int:
    """A placed cluster that shares a dimension with this one, or -1."""
    start = below(word, cluster) if cluster else below(word, len(centers))
    for step in range(len(centers)):
        other = (start + step) % len(centers)
        is_placed = _is_placed(room, other, cluster)
        if is_placed and _squared_distance(centers, cluster, other, 0.0) < math.inf:
            return other
    return -1


@subroutine
def _move_beside(
    room: Room, centers: Floats, cluster: int, other: int, bounds: tuple[float, float], key: Word
) -> bool:
    """In the dimensions that they share, step from the other's centre in a random direction.

    The length keeps clear of its bounds by as much as rounding can move it. Along an axis where
    the step would leave the room, it goes the other way. Returns whether that was enough.
    """
    squares, shared = 1e-300, 0
    for axis in range(centers.shape[1]):
        if not math.isnan(centers[cluster, axis] + centers[other, axis]):
            along = normal(draw(key, axis))
            squares, shared = squares + along * along, shared + 1
    std, rounding = max(room.stds[cluster], room.stds[other]), 0.51 * math.sqrt(shared) / room.scale
    play = max(0.0, (bounds[1] - bounds[0]) * std - 2 * rounding)
    factor = (bounds[0] * std + rounding + play * unit(draw(key, -1))) / math.sqrt(squares)
    for axis in range(centers.shape[1]):
        start = centers[other, axis]
        if math.isnan(centers[cluster, axis] + start):
            continue
        step = factor * normal(draw(key, axis))
        low = min(start, room.low + room.margins[cluster])
        high = max(start, room.high - room.margins[cluster])
        if not low <= start + step <= high:
            step = -step
        if not low <= start + step <= high:
            return False
        centers[cluster, axis] = snap(start + step, room.scale)
    return True


@kernel
def _keep_near(room: Room, least: float, most: float, centers: Floats) -> bool:
    """A centre stays where it was drawn if that is near enough, or else moves beside another."""
    for cluster in range(len(centers)):
        if room.given[cluster]:
            continue
        for attempt in range(_FREE_TRIES):
            if should_stop():
                return False
            key = draw(room.keys[cluster], -1 - attempt)
            draw_center(room, cluster, attempt, 0, centers[cluster])
            other = _pick_neighbour(room, centers, cluster, draw(key, -2))
            is_near = other < 0 or _has_within(room, centers, cluster, most)
            is_near = is_near or _move_beside(room, centers, cluster, other, (least, most), key)
            if is_near and not _has_within(room, centers, cluster, least):
                break
        else:
            return False
    return True


@kernel
def _fill_nearest(centers: Floats, stds: Floats, nearest: Floats) -> None:
    for one in range(len(centers)):
        if should_stop():
            return
        for other in range(len(centers)):
            std = max(stds[one], stds[other])
            if other != one and std > 0:
                enough = (nearest[one] * std) * (nearest[one] * std)
                squared = _squared_distance(centers, one, other, enough)
                if squared < enough:
                    nearest[one] = math.sqrt(squared) / std


def nearest_separations(centers: Floats, stds: Floats) -> Floats:
    """Of each cluster from its nearest neighbour; infinite if it has none."""
    nearest = np.full(len(centers), math.inf)
    _fill_nearest(centers, stds, nearest)
    return nearest


def _put_on_lattice(room: Room, least: float, centers: Floats) -> bool:
    margin = float(room.margins.max())
    gap = least * float(room.stds.max()) + 1 / room.scale
    sites = max(2, 1 + int((room.high - room.low - 2 * margin) / gap))
    if len(centers) > sites ** min(centers.shape[1], 64):
        return False
    tries = _FREE_TRIES + _LATTICE_TRIES_PER_CLUSTER * len(centers)
    lattice = room._replace(margins=np.full(len(centers), margin))
    return _keep_apart(lattice, least, sites, tries, centers)


def separate(room: Room, least: float, most: float, centers: Floats) -> bool:
    """Throw darts. Those jam well before the space is full, so then try a lattice."""
    if most == math.inf:
        fits = _keep_apart(room, least, 0, _FREE_TRIES, centers)
        return fits or _put_on_lattice(room, least, centers)
    if _keep_near(room, least, most, centers):
        return True
    if not _put_on_lattice(room, least, centers):
        return False
    nearest = nearest_separations(centers, room.stds)[room.given == 0]
    return bool((nearest[nearest < math.inf] <= most).all())


def what_fits(crowds: list[tuple[Room, Floats]], least: float, most: float) -> float:
    """A least separation of two digits that works for all these with this seed, by bisection."""
    fits, fails = 0.0, least
    for room, centers in crowds:
        if std := float(room.stds.max()):
            fails = min(fails, (room.high - room.low) * math.sqrt(centers.shape[1]) / std)
    for _ in range(_BISECTIONS):
        trial = float(f"{(fits + fails) / 2:.2g}")
        if not 1.03 * fits < trial < fails:
            break
        if all(separate(room, trial, most, centers) for room, centers in crowds):
            fits = trial
        else:
            fails = trial
    return fits


def smallest_separation(centers: Floats, stds: Floats) -> float:
    """Of any two clusters that have the same dimensions; infinite if all have std 0."""
    order = np.argsort(centers[:, 0], kind="stable")
    return _smallest_separation(centers[order], stds[order])


@kernel
def _smallest_separation(centers: Floats, stds: Floats) -> float:
    """The centres are sorted by their first value, so a scan ends where that alone is too far."""
    smallest, widest = math.inf, 0.0
    for std in stds:
        widest = max(widest, std)
    for one in range(len(centers)):
        if should_stop():
            break
        for other in range(one + 1, len(centers)):
            if centers[other, 0] - centers[one, 0] > smallest * widest:
                break
            std = max(stds[one], stds[other])
            if std > 0:
                enough = (smallest * std) * (smallest * std)
                squared = _squared_distance(centers, one, other, enough)
                if squared < enough:
                    smallest = math.sqrt(squared) / std
    return smallest
