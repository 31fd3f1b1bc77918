"""Transactions as a table with one character for each cell: CSV and ARFF."""

import numpy as np

from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format
from kddgen.engine.plan import rows_per_block
from kddgen.files.arff import arff_head
from kddgen.files.digits import sequence_text
from kddgen.files.file import CSV, TEXT, Chunks, File, with_head
from kddgen.files.quoting import arff_word, csv_cell
from kddgen.kinds.transactions.block import Block, mark_items
from kddgen.kinds.transactions.plan import TransactionsPlan
from kddgen.kinds.transactions.recipe import TransactionsRecipe
from kddgen.recipes.base import Cost

_CELLS_PER_VALUE = 8
"""So many cells take as long to write as one value takes to make."""


def _flag_table(
    plan: TransactionsPlan, tally: Tally | None, name: str, head: bytes, absent: str, present: str
) -> File:
    """Comma-separated lines after a head."""

    def encode(block: Block) -> memoryview:
        pairs = np.full((block.rows, plan.columns), ord(absent) | ord(",") << 8, "<u2")
        pairs[:, -1] = ord(absent) | ord("\n") << 8
        mark_items(block, 2, ord(present), pairs.view(np.uint8))
        return pairs.data.cast("B")

    def body() -> Chunks:
        return plan.scan(encode, tally, rows_per_block(plan.columns / 6))

    return with_head(name, head, body, 2 * plan.columns * len(plan.rows), exact=True)


def _csv_head(plan: TransactionsPlan) -> bytes:
    if plan.names is not None:
        return ",".join(csv_cell(str(name)) for name in plan.names).encode()
    return bytes(sequence_text(np.arange(1, plan.columns + 1, dtype=np.int64), ",")[:-1])


def _csv(plan: TransactionsPlan, tally: Tally | None) -> list[File]:
    """0 or 1 for each item. A column's name is its item's number or name."""
    head = _csv_head(plan) + b"\n" if plan.recipe.header else b""
    return [_flag_table(plan, tally, "transactions.csv", head, "0", "1")]


def _arff(plan: TransactionsPlan, tally: Tally | None) -> list[File]:
    """An absent item is a missing value, or Weka's Apriori would mine it."""
    items = range(1, plan.columns + 1)
    names = items if plan.names is None else (arff_word(str(name)) for name in plan.names)
    head = arff_head(plan, (f"{name} {{t}}" for name in names))
    return [_flag_table(plan, tally, "transactions.arff", head, "?", "t")]


def _cost(recipe: TransactionsRecipe) -> Cost:
    cells = len(recipe.row_range) * recipe.shape[1]
    return Cost(work=cells // _CELLS_PER_VALUE, least_bytes=2 * cells)


CSV_FORMAT = Format(_csv, _cost, "csv", CSV)
ARFF_FORMAT = Format(_arff, _cost, "arff", TEXT)
