"""`hidden`, second half: the noise that fills every mode up to its share.

A column's noise cells are dealt to the modes by a permutation, not drawn one by one. So every
column has the same counts, and not even their scatter tells which have clusters.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Floats, Ints, Word, Words, u64
from kddgen.compiled.jit import kernel
from kddgen.compiled.stopping import checkpoint
from kddgen.kinds.matrices.clusters.cells import pull_inside
from kddgen.kinds.matrices.clusters.clustering import Clustering
from kddgen.kinds.matrices.clusters.grid import snap
from kddgen.kinds.matrices.clusters.layout import Layout, Located
from kddgen.kinds.matrices.clusters.offsets import StyleTable, fill_truncated, fill_untruncated
from kddgen.kinds.matrices.clusters.specs import Style
from kddgen.methods.subspace.modes import seat_clusters
from kddgen.methods.subspace.recipe import SubspaceRecipe
from kddgen.random.permutation import Permutation, permute
from kddgen.random.stream import draw, words

_TILE = 256
_IN_A_CLUSTER = 2**62
_LEAST_DIGIT_BITS = 2


class _Columns(NamedTuple):
    """What deals each column's noise cells to its modes."""

    clustered_before: Ints
    """For each column and segment, the column's cells in clusters at earlier positions."""
    ends: Ints
    """For each column and mode, the noise cells of that mode and those below it."""
    keys: Words
    low_bits: Ints
    centers: Floats


def _clustered_before(layout: Layout, dimensions: int) -> Ints:
    """A noise cell's position, less this, numbers it among those of its column."""
    lengths = np.diff(layout.segments.ends, prepend=0)
    cells = np.zeros((dimensions, len(lengths)), np.int64)
    for subspace in range(len(layout.first_clusters) - 1):
        checkpoint()
        covered = layout.segments_of(subspace)
        cells[np.ix_(layout.dimensions_of(subspace), covered)] = lengths[covered]
    before: Ints = np.cumsum(cells, axis=1)
    before[cells > 0] = _IN_A_CLUSTER
    return before


@kernel
def _write_centers(columns: _Columns, rows: Located, ranks: Ints, modes: Ints, out: Floats) -> None:
    """Give each noise cell the centre of its mode. Other cells get that of some mode."""
    for first in range(0, len(out), _TILE):
        count = min(_TILE, len(out) - first)
        positions, segments = rows.positions[first:], rows.segments[first:]
        for column in range(out.shape[1]):
            before, ends = columns.clustered_before[column], columns.ends[column]
            size, bits = max(ends[len(ends) - 1], 1), columns.low_bits[column]
            for row in range(count):
                ranks[row] = max(0, positions[row] - before[u64(segments[row])])
                modes[row] = 0
            radix = ((size - 1) >> bits) + 1
            permute(Permutation(columns.keys[column], size, bits, radix), False, ranks[:count])
            for mode in range(len(ends) - 1):
                end = ends[mode]
                for row in range(count):
                    modes[row] += ranks[row] >= end
            for row in range(count):
                out[u64(first + row), column] = columns.centers[u64(modes[row])]


class _Law(NamedTuple):
    """How values lie around the centre of a mode: as they do in a cluster."""

    styles: NDArray[Any]
    pool: Floats
    std: float
    scale: float
    key: Word


@kernel
def _add_offsets(law: _Law, positions: Ints, offsets: Floats, out: Floats) -> None:
    style, width = law.styles[0], out.shape[1]
    for row, position in enumerate(positions):
        key, cells = draw(law.key, position), out[row]
        if style.truncate == math.inf:
            fill_untruncated(style, law.pool, key, offsets, width)
            for column in range(width):
                cells[column] = snap(cells[column] + offsets[column] * law.std, law.scale)
            continue
        fill_truncated(style, law.pool, key, offsets, width)
        for column in range(width):
            value = snap(cells[column] + offsets[column] * law.std, law.scale)
            cells[column] = pull_inside(value, cells[column], style.truncate * law.std, law.scale)


def _common_style(layout: Layout, default: Style) -> Style:
    styles = list(dict.fromkeys(cluster.style for cluster in layout.clusters)) or [default]
    for style in styles:
        style.require_law_of(styles[0], "hidden gives every column the same modes")
    return styles[0]


class Modes:
    """The background of hidden clusters. Making it moves their centres onto its modes."""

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

        seating = seat_clusters(recipe, layout, style, key)
        (low, high), count = recipe.value_range, seating.spare.shape[1]
        middles = (low + (high - low) * (mode + 0.5) / count for mode in range(count))
        self.centers = np.array([snap(middle, scale) for middle in middles])
        clustering.geometry.centers.values[:] = self.centers[seating.modes]

        ends = np.cumsum(seating.spare, axis=1)
        bit_lengths = np.frexp(ends[:, -1])[1].astype(np.int64)
        self._columns = _Columns(
            clustered_before=_clustered_before(layout, recipe.dimensions),
            ends=ends,
            keys=words(key("mode order"), 0, recipe.dimensions),
            low_bits=np.maximum(bit_lengths // 2, _LEAST_DIGIT_BITS),
            centers=self.centers,
        )

    def fill(self, rows: range, located: Located, out: Floats) -> None:
        """Write the noise of these rows."""
        ranks, modes = np.empty((2, _TILE), np.int64)
        _write_centers(self._columns, located, ranks, modes, out)
        _add_offsets(self._law, located.positions, np.empty(2 * out.shape[1]), out)
