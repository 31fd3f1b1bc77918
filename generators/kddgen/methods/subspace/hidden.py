"""The values of `hidden`. Every cell is a mode's centre plus an offset of one law.

A cluster's cells have the modes that it was seated on. A column's other cells are dealt to the
modes by a permutation, not drawn one by one. So every column has the same counts, and not even
their scatter tells which have clusters.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Floats, Ints, Word, Words, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import kernel
from kddgen.compiled.stopping import checkpoint
from kddgen.kinds.matrices.clusters.cells import pull_inside
from kddgen.kinds.matrices.clusters.clustering import Clustering
from kddgen.kinds.matrices.clusters.grid import snap
from kddgen.kinds.matrices.clusters.groups import members_of
from kddgen.kinds.matrices.clusters.layout import Layout
from kddgen.kinds.matrices.clusters.offsets import StyleTable, fill_truncated
from kddgen.kinds.matrices.clusters.specs import Style
from kddgen.methods.subspace.dealing import Columns, write_centers
from kddgen.methods.subspace.modes import seat_clusters
from kddgen.methods.subspace.recipe import SubspaceRecipe
from kddgen.random.stream import draw
from kddgen.random.ziggurat import fill_normals

_QUEUE = 512


def _marks(layout: Layout, modes: Ints, dimensions: int) -> Ints:
    """See `Columns.marks`."""
    lengths = np.diff(layout.segments.ends, prepend=0)
    marks = np.zeros((dimensions, len(lengths)), np.int64)
    for cluster, subspace in enumerate(layout.subspace_of.tolist()):
        checkpoint()
        own = modes[slice(*layout.first_values[cluster : cluster + 2])]
        for run in layout.positions_of(members_of(cluster)):
            first, stop = np.searchsorted(layout.segments.ends, [run.start, run.stop], "right")
            marks[layout.dimensions_of(subspace), first:stop] = ~own[:, None]
    return np.where(marks < 0, marks, np.cumsum((marks < 0) * lengths, axis=1))


class _Law(NamedTuple):
    """How values lie around the centre of a mode."""

    styles: NDArray[Any]
    pool: Floats
    std: float
    scale: float
    key: Word


@kernel
def _add_gaussians(
    law: _Law, first_cell: Word, drawn: Words, unsettled: Ints, offsets: Floats, out: Floats
) -> None:
    for first in range(0, len(out), len(drawn)):
        cells = out[first : first + len(drawn)]
        for cell in range(len(cells)):
            drawn[cell] = draw(law.key, first_cell + u64(first + cell))
        fill_normals(drawn, len(cells), unsettled, offsets)
        for cell in range(len(cells)):
            cells[cell] = snap(cells[cell] + offsets[cell] * law.std, law.scale)


@kernel
def _add_offsets(law: _Law, first_row: int, offsets: Floats, out: Floats) -> None:
    style, width = law.styles[0], out.shape[1]
    for row in range(len(out)):
        if should_stop():
            return
        fill_truncated(style, law.pool, draw(law.key, first_row + row), offsets, width)
        for column in range(width):
            center = out[row, column]
            value = snap(center + offsets[column] * law.std, law.scale)
            if style.truncate < math.inf:
                value = pull_inside(value, center, style.truncate * law.std, law.scale)
            out[row, column] = value


def _common_style(layout: Layout, default: Style) -> Style:
    styles = list(dict.fromkeys(cluster.style for cluster in layout.clusters)) or [default]
    for style in styles:
        style.require_law_of(styles[0], "hidden gives every column the same modes")
    return styles[0]


class HiddenValues:
    """The data of a recipe with `hidden`. Making it moves the clusters' centres onto the modes."""

    def __init__(
        self,
        recipe: SubspaceRecipe,
        clustering: Clustering,
        default: Style,
        key: Callable[[str], Word],
    ) -> None:
        layout, scale = clustering.layout, clustering.geometry.grid.scale
        style = _common_style(layout, default)
        table = StyleTable([style])
        table.check(style, 1)
        self._law = _Law(table.records, table.pool, style.stds[0], scale, key("mode offsets"))
        self._locator, self._is_plain = clustering.locator, style.is_plain

        seating = seat_clusters(recipe, layout, style, key)
        (low, high), count = recipe.value_range, seating.spare.shape[1]
        middles = (low + (high - low) * (mode + 0.5) / count for mode in range(count))
        self.centers = np.array([snap(middle, scale) for middle in middles])
        clustering.geometry.centers.values[:] = self.centers[seating.modes]

        marks = _marks(layout, seating.modes, recipe.dimensions)
        self._columns = Columns.of(marks, seating.spare, key("mode order"))

    def fill(self, rows: range, out: Floats) -> None:
        """Write these rows."""
        write_centers(self._columns, self.centers, self._locator.locate(rows), out)
        if self._is_plain:
            first_cell = u64(rows.start * out.shape[1] % 2**64)
            drawn, unsettled = np.empty(_QUEUE, np.uint64), np.empty(_QUEUE, np.int64)
            _add_gaussians(
                self._law, first_cell, drawn, unsettled, np.empty(_QUEUE), out.reshape(-1)
            )
        else:
            _add_offsets(self._law, rows.start, np.empty(2 * out.shape[1]), out)
