"""Settles the clusters' centres: given, drawn, separated, or taken from an overlapped cluster."""

import math
from collections import defaultdict

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, Words
from kddgen.compiled.jit import kernel
from kddgen.compiled.stopping import checkpoint
from kddgen.errors import RecipeError
from kddgen.kinds.matrices.clusters import separation
from kddgen.kinds.matrices.clusters.layout import Layout
from kddgen.kinds.matrices.clusters.separation import Room, draw_center
from kddgen.kinds.matrices.clusters.specs import Spacing, Style, SubspaceSpec


def _margin(style: Style, width: float) -> float:
    """A tenth of the range, or the cluster's extent if that is more, up to four tenths."""
    flat = math.sqrt(3) * style.spread if style.free_directions else 0
    return min(max(width / 10, 4 * max(style.stds) + flat), 0.4 * width)


@kernel
def _draw_all(room: Room, first_values: Ints, centers: Floats) -> None:
    for cluster in range(len(room.keys)):
        if not room.given[cluster]:
            own = centers[first_values[cluster] : first_values[cluster + 1]]
            draw_center(room, cluster, 0, 0, own)


def _by_neighbourhood(centers: Floats) -> Ints:
    """The clusters, each after one that it shares a dimension with, unless it starts a new lot."""
    has = ~np.isnan(centers)
    waiting, order = np.ones(len(has), np.bool_), list[int]()
    while waiting.any():
        found = np.flatnonzero(waiting)[:1]
        while len(found):
            checkpoint()
            order += found.tolist()
            waiting[found] = False
            found = np.flatnonzero(waiting & has[:, has[found].any(axis=0)].any(axis=1))
    return np.array(order, np.int64)


def _separate(crowds: dict[str, tuple[Room, Floats]], spacing: Spacing) -> None:
    """Separate each crowd of centres, or refuse with a separation that fits them all."""
    for name, (room, centers) in crowds.items():
        if separation.separate(room, spacing.least, spacing.most, centers):
            continue
        fits = separation.what_fits(list(crowds.values()), spacing.least, spacing.most)
        asked, offer = (
            f"{least:g}" if spacing.most == math.inf else f"[{least:g}, {spacing.most:g}]"
            for least in (spacing.least, fits)
        )
        raise RecipeError.about(
            spacing.origin,
            f"is {asked}, but the {len(centers)} clusters {name}. "
            f"A separation of {offer} fits. Or lower std, or widen value_range.",
        )


def _shared_values(layout: Layout, specs: list[SubspaceSpec]) -> tuple[Ints, Ints]:
    """The places, among all centres' values, of a later and an earlier cluster's shared cells."""
    later, earlier = [], []
    for subspace in (index for index, spec in enumerate(specs) if spec.shared):
        cluster, dimensions = layout.first_clusters[subspace], layout.dimensions_of(subspace)
        for other in (other for other in layout.clusters_on(subspace) if other < cluster):
            checkpoint()
            others = layout.dimensions_of(layout.subspace_of[other])
            _, own, theirs = np.intersect1d(dimensions, others, return_indices=True)
            later.append(layout.first_values[cluster] + own)
            earlier.append(layout.first_values[other] + theirs)
    return np.concatenate(later), np.concatenate(earlier)


class Centers:
    """The centres of all clusters, one after another in `values`."""

    def __init__(
        self,
        layout: Layout,
        specs: list[SubspaceSpec],
        bounds: tuple[float, ...],
        keys: Words,
        values: Floats,
    ) -> None:
        """`bounds` is the value range and the grid's scale; `keys` has one for each cluster."""
        low, high, scale = bounds
        styles = {cluster.style for cluster in layout.clusters}
        sizes = {style: (_margin(style, high - low), max(style.stds)) for style in styles}
        margins, stds = np.array([sizes[c.style] for c in layout.clusters]).reshape(-1, 2).T.copy()
        given = np.array([cluster.center is not None for cluster in layout.clusters], np.uint8)
        self._room = Room(low, high, scale, keys, margins, stds, given)
        self._layout, self.values = layout, values
        self._nearest: Floats | None = None

        for index in np.flatnonzero(given).tolist():
            self.of(index)[:] = layout.clusters[index].center
        _draw_all(self._room, layout.first_values, self.values)
        if specs and specs[0].spacing and specs[0].spacing.across_subspaces:
            self._separate_across(specs[0].spacing)
        else:
            self._separate_within(specs)
        if any(spec.shared for spec in specs):
            self._unite(specs)

    def of(self, cluster: int) -> Floats:
        """One cluster's centre."""
        return self.values[slice(*self._layout.first_values[cluster : cluster + 2])]

    def _crowd(self, subspace: int) -> tuple[Room, Floats]:
        """A subspace's room, and a view of its centres with a row for each."""
        first, last = self._layout.first_clusters[subspace : subspace + 2]
        own = self.values[self._layout.first_values[first] : self._layout.first_values[last]]
        return self._room.part(slice(first, last)), own.reshape(last - first, -1)

    def _separate_within(self, specs: list[SubspaceSpec]) -> None:
        crowds: dict[Spacing, dict[str, tuple[Room, Floats]]] = defaultdict(dict)
        for index, spec in enumerate(specs):
            if spec.spacing and len(spec.clusters) > 1:
                name = f"of subspaces[{index}] find no such room in its {spec.width} dimensions"
                crowds[spec.spacing][name] = self._crowd(index)
        for spacing, with_this_spacing in crowds.items():
            _separate(with_this_spacing, spacing)

    def _separate_across(self, spacing: Spacing) -> None:
        """For subspaces of one cluster each."""
        layout = self._layout
        used, columns = np.unique(layout.dimensions, return_inverse=True)
        rows = np.repeat(layout.subspace_of, layout.widths)
        centers = np.full((len(layout.clusters), len(used)), math.nan)
        centers[rows, columns] = self.values
        order = _by_neighbourhood(centers)
        ordered = centers[order]
        name = "find no such room in the dimensions that they share"
        _separate({name: (self._room.part(order), ordered)}, spacing)
        centers[order] = ordered
        self.values[:] = centers[rows, columns]
        self._nearest = separation.nearest_separations(centers, self._room.stds)

    def _unite(self, specs: list[SubspaceSpec]) -> None:
        """Give clusters one centre in each dimension where they share cells.

        A centre that is given or separated stays. Otherwise it is that of the lowest id.
        """
        layout = self._layout
        is_separated = np.array([bool(s.spacing) and len(s.clusters) > 1 for s in specs], np.bool_)
        is_fixed = np.repeat(is_separated[layout.subspace_of] | self._room.given, layout.widths) > 0
        later, earlier = _shared_values(layout, specs)
        count = len(self.values)
        source = np.arange(count, dtype=np.int64) + np.int64(count) * ~is_fixed
        while (source[later] != source[earlier]).any():
            checkpoint()
            np.minimum.at(source, later, source[earlier])
            np.minimum.at(source, earlier, source[later])
        source %= count
        for clash in np.flatnonzero(is_fixed & (self.values != self.values[source]))[:1]:
            other, cluster = (
                np.searchsorted(layout.first_values, [source[clash], clash], "right") - 1
            )
            subspace = layout.subspace_of[cluster]
            dimension = layout.dimensions_of(subspace)[clash - layout.first_values[cluster]]
            raise RecipeError.about(
                f"subspaces[{subspace}]",
                f"shares cells with cluster {other + 1} in dimension {dimension}, where that has "
                f"the centre {self.values[source[clash]]:g} and this has {self.values[clash]:g}. "
                "Give both the same center there, or give one none.",
            )
        self.values[:] = self.values[source]

    def smallest_separation(self, subspace: int) -> float | None:
        """Of any two clusters of the subspace; None without two, or if all have std 0.

        Where centres were separated across subspaces, of its cluster from the nearest other.
        """
        smallest = math.inf
        if self._nearest is not None:
            smallest = float(self._nearest[subspace])
        elif np.diff(self._layout.first_clusters[subspace : subspace + 2])[0] > 1:
            room, centers = self._crowd(subspace)
            smallest = separation.smallest_separation(centers, room.stds)
        return smallest if smallest < math.inf else None
