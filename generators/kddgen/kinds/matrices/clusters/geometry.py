"""Settles every cluster's numbers: centre, std, orientation and the key of its values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Ints, Word, Words, starts_of
from kddgen.compiled.jit import kernel
from kddgen.compiled.stopping import checkpoint
from kddgen.kinds.matrices.clusters import orientation
from kddgen.kinds.matrices.clusters.cells import GEOMETRY_RECORD, LANES, GeometryArrays
from kddgen.kinds.matrices.clusters.centers import Centers
from kddgen.kinds.matrices.clusters.grid import choose_decimals, make_grid
from kddgen.kinds.matrices.clusters.groups import by_group
from kddgen.kinds.matrices.clusters.layout import Layout
from kddgen.kinds.matrices.clusters.offsets import StyleTable
from kddgen.kinds.matrices.clusters.options import STDS_PER_RANGE
from kddgen.kinds.matrices.clusters.request import ClusterFields
from kddgen.kinds.matrices.clusters.specs import SubspaceSpec, refuse_idle_options
from kddgen.random.stream import draw


@kernel
def _fill_keys(key: Word, first_clusters: Ints, out: Words) -> None:
    """A key depends on the cluster's place in its own subspace, not on other subspaces' sizes."""
    for subspace in range(len(first_clusters) - 1):
        for cluster in range(first_clusters[subspace], first_clusters[subspace + 1]):
            out[cluster] = draw(draw(key, subspace), cluster - first_clusters[subspace])


class Geometry:
    """Where the clusters of a layout lie in their subspaces, and how they spread."""

    def __init__(
        self,
        recipe: ClusterFields,
        layout: Layout,
        specs: list[SubspaceSpec],
        key: Callable[[str], Word],
        decimals: int | None,
    ) -> None:
        self._layout, self._key = layout, key
        self._styles = [cluster.style for cluster in layout.clusters]
        distinct = list(dict.fromkeys(self._styles))
        refuse_idle_options(distinct)
        self._table = table = StyleTable(distinct)
        checkpoint()
        sized_styles = list(zip(self._styles, layout.widths.tolist(), strict=True))
        tries = {sized: table.check(*sized) for sized in dict.fromkeys(sized_styles)}
        cells = layout.members * layout.widths.astype(float)
        self.redrawn_values = int((cells * [tries[sized] - 1 for sized in sized_styles]).sum())
        """Values that truncation is expected to discard."""

        checkpoint()
        self.decimals = self._choose_decimals(recipe, decimals)
        self.grid = make_grid(recipe.value_range, self.decimals)
        centers, stds = np.zeros((2, layout.first_values[-1] + LANES))
        bounds = (*recipe.value_range, self.grid.scale)
        self.centers = Centers(layout, specs, bounds, self._keys("centers"), centers[:-LANES])
        self.stds = stds[:-LANES]
        """Like the centres, one for each dimension of each cluster."""
        self._fill_stds()
        checkpoint()

        reflections = np.array(
            [orientation.reflection_count(*sized) for sized in sized_styles], np.int64
        )
        self._first_mirrors = starts_of(reflections * layout.widths)
        mirrors = np.zeros(self._first_mirrors[-1])
        orientation.draw_mirrors(self._keys("axes"), layout.widths, self._first_mirrors, mirrors)

        records = np.empty(len(sized_styles), GEOMETRY_RECORD)
        records["key"] = self._keys("values")
        records["style"] = [table.index[style] for style in self._styles]
        records["width"] = layout.widths
        records["first_dimension"] = layout.first_dimensions[layout.subspace_of]
        records["first_value"] = layout.first_values[:-1]
        records["first_mirror"] = self._first_mirrors[:-1]
        records["mirrors"] = reflections
        is_plain = np.array([style.is_plain for style in distinct], np.uint8)[records["style"]]
        self.arrays = GeometryArrays(
            records=records,
            dimensions=np.append(layout.dimensions, np.zeros(LANES, np.int64)),
            centers=centers,
            stds=stds,
            mirrors=mirrors,
            styles=table.records,
            pool=table.pool,
            is_plain=by_group(is_plain, np.zeros_like(is_plain)),
            scale=self.grid.scale,
        )

    def _keys(self, purpose: str) -> Words:
        keys = np.empty(len(self._styles), np.uint64)
        _fill_keys(self._key(purpose), self._layout.first_clusters, keys)
        return keys

    def _fill_stds(self) -> None:
        layout, stds = self._layout, self.stds
        stds[:] = np.repeat(np.array([style.stds[0] for style in self._styles]), layout.widths)
        for cluster, style in enumerate(self._styles):
            if isinstance(style.std, list):
                stds[layout.first_values[cluster] : layout.first_values[cluster + 1]] = style.std

    def _choose_decimals(self, recipe: ClusterFields, asked: int | None) -> int:
        low, high = recipe.value_range
        edge = max(-low, high)
        reaches = {style: self._table.reach(style) for style in self._table.index}
        largest = [edge + (high - low) * (recipe.background == "gaussian")]
        largest += [edge + reach for reach in reaches.values()]
        largest += [
            max(map(abs, cluster.center)) + reaches[cluster.style]
            for cluster in self._layout.clusters
            if cluster.center
        ]
        stds = [
            (high - low) / STDS_PER_RANGE,
            *(std for style in reaches for std in style.stds if std),
        ]
        return choose_decimals(asked, min(stds), max(largest))

    def describe(self, cluster: int) -> dict[str, Any]:
        """A cluster's truth."""
        checkpoint()
        style, width = self._styles[cluster], int(self._layout.widths[cluster])
        name = style.distribution
        truth = {
            "id": cluster + 1,
            "points": int(self._layout.members[cluster]),
            "center": self.centers.of(cluster),
            "std": style.std,
            "distribution": name if isinstance(name, str) else "quantiles",
        }
        if style.has_outliers:
            truth["outliers"] = int(self._layout.outliers[cluster])
        if style.rotate or style.free_directions:
            mirrors = self.arrays.mirrors[slice(*self._first_mirrors[cluster : cluster + 2])]
            count = width if style.rotate else style.free_directions
            axes = orientation.own_axes(mirrors, width, count)
            if style.free_directions:
                truth |= {"basis": axes[: style.free_directions], "spread": style.spread}
            if style.rotate:
                truth["rotation"] = axes
        return truth
