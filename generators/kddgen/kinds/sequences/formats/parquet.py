"""Sequences as Parquet, with the column `sequence` of lists of lists, as Spark takes them."""

from typing import Any

import numpy as np

from kddgen.engine.counters import Tally
from kddgen.files.file import Chunks, File
from kddgen.files.parquet import arrow_view, parquet_chunks, parquet_format
from kddgen.kinds.sequences.block import Block
from kddgen.kinds.sequences.formats.cost import list_cost
from kddgen.kinds.sequences.plan import SequentialPlan

_FOOTER_BYTES, _BYTES_PER_ITEM = 600, 4.3


def _chunks(plan: SequentialPlan, tally: Tally | None) -> Chunks:
    import pyarrow as pa

    element_type = pa.list_(pa.field("element", pa.int32(), nullable=False))
    sequence_type = pa.list_(pa.field("element", element_type, nullable=False))
    schema = pa.schema([pa.field("sequence", sequence_type, nullable=False)])

    def batch(block: Block, first_row: int) -> Any:
        column = arrow_view(block.items)
        for offsets, level in (
            (block.element_offsets, element_type),
            (block.offsets, sequence_type),
        ):
            column = pa.ListArray.from_arrays(arrow_view(offsets.astype(np.int32)), column, level)
        return pa.RecordBatch.from_arrays([column], schema=schema)

    return parquet_chunks(schema, lambda: plan.scan(batch, tally), "none")


def _encode(plan: SequentialPlan, tally: Tally | None) -> list[File]:
    typical = plan.typical_block
    size = _FOOTER_BYTES + _BYTES_PER_ITEM * len(plan.rows) * len(typical.items) / typical.rows
    return [File("sequences.parquet", lambda: _chunks(plan, tally), round(size))]


FORMAT = parquet_format(_encode, list_cost)
