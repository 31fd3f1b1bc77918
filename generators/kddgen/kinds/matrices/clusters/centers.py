"""Draws the clusters' centres, and measures how far apart they lie.

The separation of two clusters is the distance of their centres over the largest std of the two.
"""

import math
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Floats, Ints, Words
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters.grid import snap
from kddgen.kinds.matrices.clusters.layout import Layout
from kddgen.kinds.matrices.clusters.specs import Style, SubspaceSpec
from kddgen.random.stream import draw, unit

_FREE_TRIES = 200
_LATTICE_TRIES_PER_CLUSTER = 20


class _Field(NamedTuple):
    """Where the centres of some clusters may go."""

    low: float
    high: float
    scale: float
    keys: Words
    margins: Floats
    stds: Floats
    given: Bytes

    def part(self, clusters: slice) -> "_Field":
        arrays = self.keys[clusters], self.margins[clusters], self.stds[clusters]
        return _Field(self.low, self.high, self.scale, *arrays, self.given[clusters])


def _margin(style: Style, width: float) -> float:
    """A tenth of the range, or the cluster's extent if that is more, up to four tenths."""
    flat = math.sqrt(3) * style.spread if style.free_directions else 0
    return min(max(width / 10, 4 * max(style.stds) + flat), 0.4 * width)


@inline
def _draw_center(field: _Field, cluster: int, attempt: int, sites: int, center: Floats) -> None:
    """Uniform within the margins or, with `sites`, on a lattice of so many sites a side."""
    low, high = field.low + field.margins[cluster], field.high - field.margins[cluster]
    key = draw(field.keys[cluster], attempt)
    for axis in range(len(center)):
        share = unit(draw(key, axis))
        if sites:
            share = math.floor(share * sites) / (sites - 1)
        center[axis] = snap(low + share * (high - low), field.scale)


@kernel
def _draw_all(field: _Field, first_values: Ints, centers: Floats) -> None:
    for cluster in range(len(field.keys)):
        if not field.given[cluster]:
            own = centers[first_values[cluster] : first_values[cluster + 1]]
            _draw_center(field, cluster, 0, 0, own)


@inline
def _squared_distance(centers: Floats, one: int, other: int, enough: float) -> float:
    """Exact if it is below `enough`."""
    total = 0.0
    for axis in range(centers.shape[1]):
        step = centers[one, axis] - centers[other, axis]
        total += step * step
        if axis & 7 == 7 and total >= enough:
            break
    return total


@subroutine
def _is_clear(field: _Field, centers: Floats, cluster: int, separation: float) -> bool:
    for other in range(len(centers)):
        if other < cluster or field.given[other]:
            gap = separation * max(field.stds[cluster], field.stds[other])
            if _squared_distance(centers, cluster, other, gap * gap) < gap * gap:
                return False
    return True


@kernel
def _keep_apart(field: _Field, separation: float, sites: int, tries: int, centers: Floats) -> bool:
    for cluster in range(len(centers)):
        if field.given[cluster]:
            continue
        for attempt in range(tries):
            _draw_center(field, cluster, attempt, sites, centers[cluster])
            if _is_clear(field, centers, cluster, separation):
                break
        else:
            return False
    return True


def _separate(field: _Field, separation: float, centers: Floats) -> bool:
    """Throw darts. Those jam well before the space is full, so then try a lattice."""
    if _keep_apart(field, separation, 0, _FREE_TRIES, centers):
        return True
    margin = float(field.margins.max())
    gap = separation * float(field.stds.max()) + 1 / field.scale
    sites = max(2, 1 + int((field.high - field.low - 2 * margin) / gap))
    if len(centers) > sites ** min(centers.shape[1], 64):
        return False
    tries = _FREE_TRIES + _LATTICE_TRIES_PER_CLUSTER * len(centers)
    lattice = field._replace(margins=np.full(len(centers), margin))
    return _keep_apart(lattice, separation, sites, tries, centers)


def _what_fits(field: _Field, separation: float, centers: Floats) -> float:
    """A separation of two digits that works with this seed, found by bisection."""
    diagonal = (field.high - field.low) * math.sqrt(centers.shape[1])
    fits, fails = 0.0, min(separation, diagonal / float(field.stds.max()))
    for _ in range(30):
        trial = float(f"{(fits + fails) / 2:.2g}")
        if not 1.03 * fits < trial < fails:
            break
        fits, fails = (trial, fails) if _separate(field, trial, centers) else (fits, trial)
    return fits


def _of_subspace(layout: Layout, values: Floats, subspace: int) -> tuple[slice, Floats]:
    """A subspace's clusters, and a view of their values with a row for each."""
    first, last = layout.first_clusters[subspace : subspace + 2]
    own = values[layout.first_values[first] : layout.first_values[last]]
    return slice(first, last), own.reshape(last - first, -1)


class Centers:
    """The centres of all clusters, one after another in `values`."""

    def __init__(
        self, layout: Layout, specs: list[SubspaceSpec], bounds: tuple[float, ...], keys: Words
    ) -> None:
        """`bounds` is the value range and the grid's scale; `keys` has one for each cluster."""
        low, high, scale = bounds
        styles = {cluster.style for cluster in layout.clusters}
        sizes = {style: (_margin(style, high - low), max(style.stds)) for style in styles}
        margins, stds = np.array([sizes[c.style] for c in layout.clusters]).reshape(-1, 2).T.copy()
        given = np.array([cluster.center is not None for cluster in layout.clusters], np.uint8)
        field = _Field(low, high, scale, keys, margins, stds, given)

        self._layout, self._stds = layout, stds
        self.values = np.empty(layout.first_values[-1])
        for index in np.flatnonzero(given).tolist():
            self.of(index)[:] = layout.clusters[index].center
        _draw_all(field, layout.first_values, self.values)
        for index, spec in enumerate(specs):
            if not spec.separation or len(spec.clusters) == 1:
                continue
            clusters, own = _of_subspace(layout, self.values, index)
            if not _separate(field.part(clusters), spec.separation, own):
                fits = _what_fits(field.part(clusters), spec.separation, own)
                raise RecipeError(
                    f"separation is {spec.separation:g}, but the {len(own)} clusters of "
                    f"subspaces[{index}] find no such room in its {spec.width} dimensions. "
                    f"A separation of {fits:g} fits. Or lower std, or widen value_range.",
                    f"subspaces[{index}].separation",
                )

    def of(self, cluster: int) -> Floats:
        """One cluster's centre."""
        return self.values[slice(*self._layout.first_values[cluster : cluster + 2])]

    def smallest_separation(self, subspace: int) -> float | None:
        """Of any two clusters of the subspace; None without two, or if all have std 0."""
        clusters, own = _of_subspace(self._layout, self.values, subspace)
        if len(own) == 1:
            return None
        order = np.argsort(own[:, 0], kind="stable")
        smallest = _smallest_separation(own[order], self._stds[clusters][order])
        return smallest if smallest < math.inf else None


@kernel
def _smallest_separation(centers: Floats, stds: Floats) -> float:
    """The centres are sorted by their first value, so a scan ends where that alone is too far."""
    smallest, widest = math.inf, 0.0
    for std in stds:
        widest = max(widest, std)
    for one in range(len(centers)):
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
