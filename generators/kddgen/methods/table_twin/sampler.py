"""Draws any rows of a model."""

import math

import numpy as np

from kddgen.compiled.arrays import Floats, Word, Words
from kddgen.methods.table_twin.batch import CACHE_LINE, Batch, SortedRows, aligned
from kddgen.methods.table_twin.model import TableModel
from kddgen.methods.table_twin.packing import pack
from kddgen.methods.table_twin.rows import fill_rows, sort_rows
from kddgen.random.discrete import alias_table

_CACHED_ROWS, _CACHED_CELLS = 4096, 1 << 17
_ROWS_PER_NODE, _FEWEST_ROWS = 8, 256
"""Large trees need more rows at once, to spread the cost of visiting each node."""
_MOST_CELLS = 1 << 19


def sorted_rows(components: Words, key: Word, rows: range) -> SortedRows:
    """These rows, with components from an alias table."""
    firsts, drawn = np.empty(len(components) + 1, np.int64), np.empty(len(rows), np.int32)
    out = SortedRows(firsts, np.empty_like(drawn), np.empty(len(rows), np.uint64))
    sort_rows(components, key, rows.start, drawn, out)
    return out


class Sampler:
    """A cell is a number, the index of a category, or NaN where it is missing."""

    def __init__(self, model: TableModel, key: Word) -> None:
        self._steps, self._key = pack(model.steps, model.columns), key
        self._components = alias_table(np.array(model.components, np.float64))
        cells = min(_CACHED_ROWS * len(model.steps), _CACHED_CELLS)
        cells = min(max(cells, _ROWS_PER_NODE * model.nodes), _MOST_CELLS)
        self._batch_rows = max(cells // len(model.steps), _FEWEST_ROWS)

    def _slots(self, rows: int) -> int:
        """Batches are even, so that the last has few slots left over. With an odd number of cache
        lines in each, one slot's cells do not crowd each other out of the cache."""
        if rows <= _FEWEST_ROWS:
            return max(rows, 1)
        batches = math.ceil(rows / self._batch_rows)
        return (math.ceil(rows / batches / CACHE_LINE) | 1) * CACHE_LINE

    def fill(self, rows: range, out: Floats) -> None:
        """Write these rows into `out`."""
        slots = self._slots(len(rows))
        batch = Batch.of(slots, len(self._steps.columns), len(self._components))
        values = aligned(np.float64, out.shape[1], slots)
        fill_rows(self._steps, sorted_rows(self._components, self._key, rows), batch, values, out)
