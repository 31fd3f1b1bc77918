"""Transactions as lines of items, as the LUCS-KDD generator writes them."""

from collections.abc import Callable

from kddgen.compiled.arrays import Bytes, u64
from kddgen.compiled.jit import kernel
from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format
from kddgen.files.digits import lists_text
from kddgen.files.file import TEXT, Chunks, File
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.formats.bit_text import scan_bits
from kddgen.kinds.transactions.formats.cost import list_cost
from kddgen.kinds.transactions.formats.spelling import Spelling, put_name, row_bytes
from kddgen.kinds.transactions.plan import TransactionsPlan

_SEPARATORS = {"space": " ", "tab": "\t", "comma": ","}
_NEWLINE = ord("\n")


@kernel
def _write_names(block: Block, spelling: Spelling, out: Bytes) -> int:
    at = 0
    for row in range(len(block.offsets) - 1):
        for index in range(block.offsets[row], block.offsets[row + 1]):
            at = put_name(out, at, block.items[u64(index)], spelling)
        at += int(block.offsets[row] == block.offsets[row + 1])
        out[u64(at - 1)] = _NEWLINE
    return at


def _encoder(plan: TransactionsPlan, separator: str) -> Callable[[Block], memoryview]:
    if plan.names is None:
        return lambda block: lists_text(block.offsets, block.items, plan.columns, separator)
    spelling = Spelling.of(plan.names, separator)

    def names_text(block: Block) -> memoryview:
        out = spelling.room(block.items, block.rows)
        return out.data[: _write_names(block, spelling, out)]

    return names_text


def _encode(plan: TransactionsPlan, tally: Tally | None) -> list[File]:
    separator = _SEPARATORS[plan.recipe.separator]

    def chunks() -> Chunks:
        from_bits = None if tally else scan_bits(plan, separator)
        return from_bits or plan.scan(_encoder(plan, separator), tally)

    size = round(len(plan.rows) * (row_bytes(plan, separator) + plan.empty_share))
    return [File("transactions.txt", chunks, size)]


FORMAT = Format(_encode, list_cost, "txt", TEXT)
