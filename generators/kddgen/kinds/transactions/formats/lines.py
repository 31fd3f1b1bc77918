"""Transactions as order lines: CSV with a line for each item of each row, counted from 1."""

from collections.abc import Callable

import numpy as np

from kddgen.compiled.arrays import Bytes, Words, u64
from kddgen.compiled.jit import kernel
from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format
from kddgen.files.digits import SLACK, put_whole, tokens_ending
from kddgen.files.file import CSV, Chunks, File, with_head
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.formats.spelling import Spelling, put_name, row_bytes
from kddgen.kinds.transactions.plan import TransactionsPlan
from kddgen.kinds.transactions.recipe import TransactionsRecipe
from kddgen.recipes.base import Cost


@kernel
def _write_numbers(block: Block, first_row: int, commas: Words, newlines: Words, out: Bytes) -> int:
    at = 0
    for row in range(len(block.offsets) - 1):
        for index in range(block.offsets[row], block.offsets[row + 1]):
            at = put_whole(out, at, u64(first_row + row + 1), commas)
            at = put_whole(out, at, u64(block.items[u64(index)]), newlines)
    return at


@kernel
def _write_names(
    block: Block, first_row: int, commas: Words, spelling: Spelling, out: Bytes
) -> int:
    at = 0
    for row in range(len(block.offsets) - 1):
        for index in range(block.offsets[row], block.offsets[row + 1]):
            at = put_whole(out, at, u64(first_row + row + 1), commas)
            at = put_name(out, at, block.items[u64(index)], spelling)
    return at


def _encoder(plan: TransactionsPlan) -> Callable[[Block, int], memoryview]:
    commas, row_width = tokens_ending(","), len(str(plan.rows.stop)) + 1

    def numbers_text(block: Block, first_row: int) -> memoryview:
        width = row_width + len(str(plan.columns)) + 1
        out = np.empty(len(block.items) * width + SLACK, np.uint8)
        return out.data[: _write_numbers(block, first_row, commas, tokens_ending("\n"), out)]

    if plan.names is None:
        return numbers_text
    spelling = Spelling.of(plan.names, "\n")

    def names_text(block: Block, first_row: int) -> memoryview:
        out = spelling.room(block.items, len(block.items) * row_width)
        return out.data[: _write_names(block, first_row, commas, spelling, out)]

    return names_text


def _number_bytes(rows: range) -> int:
    """Of these rows' numbers, each with a comma. It has a digit for each power of ten reached."""
    powers = (10**power for power in range(len(str(rows.stop))))
    return len(rows) + sum(len(range(max(rows.start, power - 1), rows.stop)) for power in powers)


def _encode(plan: TransactionsPlan, tally: Tally | None) -> list[File]:
    def body() -> Chunks:
        return plan.scan_numbered(_encoder(plan), tally)

    head = b"row,item\n" if plan.recipe.header else b""
    size = (
        len(plan.rows) * row_bytes(plan, "\n") + _number_bytes(plan.rows) * plan.item_shares.sum()
    )
    return [with_head("transactions.csv", head, body, size, exact=False)]


def _cost(recipe: TransactionsRecipe) -> Cost:
    """An item takes at least two digits, a comma and a line feed."""
    return Cost(least_bytes=int(4 * len(recipe.row_range) * recipe.least_row_length))


FORMAT = Format(_encode, _cost, "csv", CSV)
