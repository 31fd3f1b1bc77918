"""The plan of a `table_twin` dataset."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from kddgen.compiled.arrays import Floats, Ints
from kddgen.engine.plan import Counts
from kddgen.files.digits import digits
from kddgen.kinds.matrices.clusters.plan import ClusteredPlan
from kddgen.kinds.matrices.kind import MATRICES
from kddgen.kinds.matrices.named.column import NamedColumn
from kddgen.kinds.matrices.plan import Members, Table
from kddgen.methods.table_twin.model import TableModel
from kddgen.methods.table_twin.planting import Planting
from kddgen.methods.table_twin.recipe import TableTwinRecipe
from kddgen.methods.table_twin.sampler import Sampler

_SAMPLED_CELLS = 1000
_UNROUNDED_WIDTH = 19


def _fill(sampler: Sampler, planting: Planting, rows: range, out: Floats) -> None:
    sampler.fill(rows, out)
    planting.fill(rows, out)


def _named_columns(model: TableModel) -> tuple[NamedColumn, ...]:
    gated = {step.column for step in model.steps if step.draws == "missing"}
    return tuple(
        NamedColumn(
            name=column.name,
            categories=column.categories,
            decimals=column.decimals,
            is_whole=column.decimals == 0 and all(map(_is_whole, column.values or ())),
            may_be_missing=index in gated,
        )
        for index, column in enumerate(model.columns)
    )


def _is_whole(value: float) -> bool:
    return value.is_integer() and abs(value) < 2**63


def _text_width(columns: tuple[NamedColumn, ...], sample: Floats) -> float:
    """Mean characters of a cell."""
    total = 0
    for column, cells in zip(columns, sample.T, strict=True):
        cells = cells[~np.isnan(cells)]
        if column.categories:
            total += sum(len(column.categories[int(cell)].encode()) for cell in cells)
        elif column.decimals is None:
            total += _UNROUNDED_WIDTH * len(cells)
        else:
            total += int(
                (digits(cells) + (cells < 0) + column.decimals + (column.decimals > 0)).sum()
            )
    return total / sample.size


class TableTwinPlan(ClusteredPlan):
    """A model's rows, with clusters planted over them."""

    kind = MATRICES
    recipe: TableTwinRecipe

    def __init__(self, recipe: TableTwinRecipe) -> None:
        super().__init__(recipe)
        self._planting = Planting(recipe, self.key)
        sampler = Sampler(recipe.table, self.key("cells"))
        self._named = _named_columns(recipe.table)
        sample = np.empty((max(8, _SAMPLED_CELLS // self.columns), self.columns))
        sampler.fill(range(len(sample)), sample)
        fill = partial(_fill, sampler, self._planting)
        width = _text_width(self._named, sample)
        data = Table(np.dtype(np.float64), (self.columns,), fill, width, self._named)
        self._adopt(self._planting.clustering, data)
        for name, table in self.tables.items():
            if table.row_shape and table is not data:
                fill = partial(self._planting.fill_labels, table)
                self.tables[name] = Table(
                    table.dtype, data.row_shape, fill, table.text_width, self._named
                )

    def dimensions_of(self, subspace: int) -> Ints:
        return self._planting.hosts[super().dimensions_of(subspace)]

    def members(self) -> Iterator[Members]:
        for cluster in super().members():
            yield cluster._replace(dimensions=self._planting.hosts[cluster.dimensions])

    def truth(self, counts: Counts | None) -> dict[str, Any]:
        truth = super().truth(counts)
        for subspace in truth["subspaces"]:
            self._planting.convert(subspace)
        columns = [
            {"name": own.name}
            | ({"categories": own.categories} if own.categories else {"std": column.std})
            for own, column in zip(self._named, self.recipe.table.columns, strict=True)
        ]
        return {"columns": columns} | truth
