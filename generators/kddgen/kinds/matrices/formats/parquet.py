"""A Parquet file for each table."""

import math
from typing import Any

import numpy as np

from kddgen.engine.counters import Tally
from kddgen.engine.pool import map_blocks
from kddgen.files.file import Chunks, File
from kddgen.files.parquet import arrow_view, parquet_chunks, parquet_format
from kddgen.kinds.matrices.named.typed import arrow_array, arrow_field
from kddgen.kinds.matrices.plan import MatrixPlan, Table
from kddgen.kinds.matrices.recipe import MatrixRecipe
from kddgen.recipes.base import Cost

_GROUP_VALUES = 1 << 18
_FOOTER_BYTES = 100
"""For each column of each row group, roughly."""
_COLUMN_NUMBERS, _FOOTER_NUMBERS = 2000, 120
"""What the writer spends, in numbers of 8 bytes, on a column and on each row group of it."""
_GROUPS_HELD = 4
_NUMBERS_PER_PLAN_NUMBER = 5
"""A number of a plan comes with several working copies, and these with none."""


def _group_rows(rows: int, width: int) -> int:
    """The writer keeps each row group's description until the end. In a wide table that would
    outgrow the groups themselves, so those grow with the root of the row count."""
    return max(_GROUP_VALUES // width, math.isqrt(50 * rows), 1)


def _table(rows: range, name: str, table: Table) -> File:
    group_rows = _group_rows(len(rows), table.width)

    def chunks() -> Chunks:
        import pyarrow as pa

        arrow_type = pa.from_numpy_dtype(table.dtype)
        fields = [pa.field(column, arrow_type, nullable=False) for column in table.column_names]
        schema = pa.schema(map(arrow_field, table.columns) if table.is_typed else fields)

        def encode(group: range) -> Any:
            columns = np.empty((table.width, len(group)), table.dtype)
            for start in range(0, len(group), table.block_rows):
                piece = group[start : start + table.block_rows]
                columns[:, start : start + len(piece)] = table.block(piece).T
            if table.is_typed:
                typed = list(map(arrow_array, table.columns, columns))
                return pa.RecordBatch.from_arrays(typed, schema=schema)
            flat = arrow_view(columns.reshape(-1))
            arrays = [flat.slice(start, len(group)) for start in range(0, len(flat), len(group))]
            return pa.RecordBatch.from_arrays(arrays, schema=schema)

        codec = "none" if table.dtype.kind == "f" else "snappy"
        return parquet_chunks(schema, lambda: map_blocks(encode, rows, group_rows), codec)

    footer = 200 + _FOOTER_BYTES * table.width * (1 + math.ceil(len(rows) / group_rows))
    size = len(rows) * table.width * (8 if table.dtype.kind == "f" else 1)
    return File(f"{name}.parquet", chunks, footer + size)


def _encode(plan: MatrixPlan, tally: Tally | None) -> list[File]:
    return [_table(plan.rows, name, table) for name, table in plan.tables.items()]


def _cost(recipe: MatrixRecipe) -> Cost:
    """Row groups and the footer are held in memory, so they count as the plan does."""
    rows, width = len(recipe.row_range), recipe.shape[1]
    group_rows = _group_rows(rows, width)
    groups = math.ceil(rows / group_rows)
    held = min(rows, _GROUPS_HELD * group_rows) + _COLUMN_NUMBERS + _FOOTER_NUMBERS * groups
    return Cost(
        plan_size=width * held // _NUMBERS_PER_PLAN_NUMBER,
        least_bytes=recipe.least_bytes(per_cell=8),
    )


FORMAT = parquet_format(_encode, _cost)
