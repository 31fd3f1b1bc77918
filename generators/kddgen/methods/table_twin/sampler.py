"""Draws any rows of a model."""

import numpy as np

from kddgen.compiled.arrays import Floats, Word
from kddgen.methods.table_twin.model import TableModel
from kddgen.methods.table_twin.packing import pack
from kddgen.methods.table_twin.rows import Batch, fill_rows, start_rows
from kddgen.random.discrete import alias_table

_BATCH_CELLS = 1 << 16
"""So many stay in the cache."""
_ROWS_PER_NODE, _FEWEST_ROWS = 32, 256
"""Large trees need more rows at once, to spread the cost of visiting each node."""
_MOST_CELLS = 1 << 19


class Sampler:
    """A cell is a number, the index of a category, or NaN where it is missing."""

    def __init__(self, model: TableModel, key: Word) -> None:
        self._steps, self._key = pack(model.steps, model.columns), key
        self._components = alias_table(np.array(model.components, np.float64))
        cells = _ROWS_PER_NODE * sum(len(step.tree) for step in model.steps)
        cells = min(max(cells, _BATCH_CELLS), _MOST_CELLS)
        self._batch_rows = max(cells // len(model.steps), _FEWEST_ROWS)

    def fill(self, rows: range, out: Floats) -> None:
        """Write these rows into `out`."""
        for start in range(0, len(rows), self._batch_rows):
            piece = out[start : start + self._batch_rows]
            batch = Batch.of(len(piece), len(self._steps.columns), len(self._components))
            start_rows(self._components, self._key, rows.start + start, batch)
            fill_rows(self._steps, batch, piece)
