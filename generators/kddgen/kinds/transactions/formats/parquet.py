"""Transactions as Parquet, with the list column `items`."""

from typing import Any

import numpy as np

from kddgen.engine.counters import Tally
from kddgen.files.file import Chunks, File
from kddgen.files.parquet import arrow_view, parquet_chunks, parquet_format
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.formats.cost import list_cost
from kddgen.kinds.transactions.plan import TransactionsPlan


def _chunks(plan: TransactionsPlan, tally: Tally | None) -> Chunks:
    import pyarrow as pa

    names = None if plan.names is None else pa.array([None, *plan.names])
    element_type = pa.int32() if names is None else names.type
    list_type = pa.list_(pa.field("element", element_type, nullable=False))
    schema = pa.schema([pa.field("items", list_type, nullable=False)])

    def batch(block: Block) -> Any:
        offsets, items = arrow_view(block.offsets.astype(np.int32)), arrow_view(block.items)
        elements = items if names is None else names.take(items)
        lists = pa.ListArray.from_arrays(offsets, elements, type=list_type)
        return pa.RecordBatch.from_arrays([lists], schema=schema)

    return parquet_chunks(schema, lambda: plan.scan(batch, tally), "none")


def _encode(plan: TransactionsPlan, tally: Tally | None) -> list[File]:
    size = 400 + len(plan.rows) * (0.3 + 4.15 * float(plan.item_shares.sum()))
    return [File("transactions.parquet", lambda: _chunks(plan, tally), round(size))]


FORMAT = parquet_format(_encode, list_cost)
