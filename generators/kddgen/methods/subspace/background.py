"""The noise in the cells that no cluster has."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Floats, Ints, Word, starts_of, u64
from kddgen.compiled.jit import kernel, subroutine
from kddgen.kinds.matrices.clusters.grid import Grid
from kddgen.kinds.matrices.clusters.groups import cluster_of
from kddgen.kinds.matrices.clusters.layout import Layout, Located
from kddgen.random.stream import draw, unit
from kddgen.random.ziggurat import normal

_STDS_PER_RANGE = 6
_CELLS_PER_ROW, _CELLS_PER_RUN = 8, 64
"""The noise that takes as long as looking at a row, and as starting a run of rows."""


@subroutine
def write_noise(grid: Grid, gaussian: bool, key: Word, first_cell: Word, out: Floats) -> None:
    """Noise for consecutive cells. Uniform noise picks a step of the grid, and so is in range."""
    if gaussian:
        middle, std = grid.lowest + (grid.steps - 1) / 2, (grid.steps - 1) / _STDS_PER_RANGE
        for cell in range(len(out)):
            out[cell] = normal(draw(key, first_cell + u64(cell)))
        for cell in range(len(out)):
            out[cell] = np.rint(middle + std * out[cell]) / grid.scale + 0.0
    else:
        for cell in range(len(out)):
            steps = np.floor(unit(draw(key, first_cell + u64(cell))) * grid.steps)
            out[cell] = (grid.lowest + steps) / grid.scale


@kernel
def _fill_runs(
    grid: Grid, gaussian: bool, key: Word, first_cell: Word, runs: Ints, out: Floats
) -> None:
    for run in range(len(runs)):
        start, stop = runs[run, 0], runs[run, 1]
        write_noise(grid, gaussian, key, first_cell + u64(start), out[start:stop])


class Noise(NamedTuple):
    """Independent noise, uniform or Gaussian."""

    grid: Grid
    gaussian: bool
    key: Word
    is_open: NDArray[np.bool_] | None
    """For each segment, whether its rows need noise. None if it is quicker to draw for all."""

    def fill(self, rows: range, located: Located, out: Floats) -> None:
        """Write noise into these rows, unless clusters will overwrite all their cells."""
        first_cell = u64(rows.start * out.shape[1] % 2**64)
        runs = np.array([[0, len(rows)]], np.int64)
        if self.is_open is not None:
            edges = np.diff(self.is_open[located.segments], prepend=False, append=False)
            runs = np.flatnonzero(edges).astype(np.int64).reshape(-1, 2)
        cells = out.reshape(-1)
        _fill_runs(self.grid, self.gaussian, self.key, first_cell, runs * out.shape[1], cells)


def open_segments(layout: Layout, dimensions: int) -> NDArray[np.bool_] | None:
    """Those that no single cluster fills, if skipping the others saves more than it costs.

    Noise is drawn eight cells at a time, so skipping single cells never does.
    """
    segments = layout.segments
    is_full = layout.widths[cluster_of(segments.groups)] == dimensions
    is_open = np.diff(starts_of(is_full)[segments.offsets]) == 0
    open_share = np.diff(segments.ends, prepend=0)[is_open].sum() / segments.ends[-1]
    saved = (1 - open_share) * (dimensions - _CELLS_PER_RUN * open_share)
    return is_open if saved > _CELLS_PER_ROW else None
