"""Sequences as text, for SPMF, for cSPADE, and as CSV. Sequences and events count from 1."""

from collections.abc import Callable

import numpy as np

from kddgen.compiled.arrays import Bytes, Words, u64
from kddgen.compiled.intrinsics import store_word
from kddgen.compiled.jit import kernel
from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format
from kddgen.files.digits import SLACK, put_whole, tokens_ending
from kddgen.files.file import CSV, TEXT, File, with_head
from kddgen.kinds.sequences.block import Block
from kddgen.kinds.sequences.formats.cost import list_cost
from kddgen.kinds.sequences.plan import SequentialPlan

_NEWLINE = ord("\n")
_MARK_BYTES = 3
_ELEMENT_END, _SEQUENCE_END = (u64(int.from_bytes(m, "little")) for m in (b"-1 ", b"-2\n"))


def _width(largest: int) -> int:
    """Of any number up to this one, with its separator."""
    return len(str(largest)) + 1


def _item_bytes(block: Block) -> int:
    return len(block.items) * _width(block.items.max(initial=0))


def _place_bytes(block: Block, first_row: int) -> int:
    """The most that a sequence's number and an event's take."""
    return _width(first_row + block.rows) + _width(np.diff(block.offsets).max(initial=0))


@kernel
def _write_spmf(block: Block, closes: Bytes, spaces: Words, out: Bytes) -> int:
    """Every item is followed by an element's end, which the next overwrites unless it is one."""
    offsets, element_offsets, items = block
    for stop in element_offsets[1:]:
        closes[u64(stop - 1)] = _MARK_BYTES
    at = 0
    for row in range(len(offsets) - 1):
        for index in range(element_offsets[offsets[row]], element_offsets[offsets[row + 1]]):
            at = put_whole(out, at, u64(items[u64(index)]), spaces)
            store_word(out, at, _ELEMENT_END)
            at += int(closes[u64(index)])
        store_word(out, at, _SEQUENCE_END)
        at += _MARK_BYTES
    return at


def spmf_text(block: Block, first_row: int = 0) -> memoryview:
    """A line for each sequence, such as `1 -1 2 3 -1 -2`."""
    marks = _MARK_BYTES * (block.elements + block.rows)
    out = np.empty(_item_bytes(block) + marks + SLACK, np.uint8)
    closes = np.zeros(len(block.items), np.uint8)
    return out.data[: _write_spmf(block, closes, tokens_ending(" "), out)]


@kernel
def _write_spade(block: Block, first_row: int, spaces: Words, out: Bytes) -> int:
    offsets, element_offsets, items = block
    at = 0
    for row in range(len(offsets) - 1):
        for element in range(offsets[row], offsets[row + 1]):
            start, stop = element_offsets[u64(element)], element_offsets[u64(element + 1)]
            at = put_whole(out, at, u64(first_row + row + 1), spaces)
            at = put_whole(out, at, u64(element - offsets[row] + 1), spaces)
            at = put_whole(out, at, u64(stop - start), spaces)
            for index in range(start, stop):
                at = put_whole(out, at, u64(items[u64(index)]), spaces)
            out[u64(at - 1)] = _NEWLINE
    return at


def _spade_text(block: Block, first_row: int) -> memoryview:
    """A line for each element: its sequence, its event, its size and its items."""
    heads = block.elements * (_place_bytes(block, first_row) + _width(len(block.items)))
    out = np.empty(heads + _item_bytes(block) + SLACK, np.uint8)
    return out.data[: _write_spade(block, first_row, tokens_ending(" "), out)]


@kernel
def _write_lines(block: Block, first_row: int, closes: Bytes, commas: Words, out: Bytes) -> int:
    offsets, element_offsets, items = block
    for stop in element_offsets[1:]:
        closes[u64(stop - 1)] = 1
    at = 0
    for row in range(len(offsets) - 1):
        event = 1
        for index in range(element_offsets[offsets[row]], element_offsets[offsets[row + 1]]):
            at = put_whole(out, at, u64(first_row + row + 1), commas)
            at = put_whole(out, at, u64(event), commas)
            at = put_whole(out, at, u64(items[u64(index)]), commas)
            out[u64(at - 1)] = _NEWLINE
            event += int(closes[u64(index)])
    return at


def _lines_text(block: Block, first_row: int) -> memoryview:
    """A line for each item: its sequence, its event and itself."""
    heads = len(block.items) * _place_bytes(block, first_row)
    out = np.empty(heads + _item_bytes(block) + SLACK, np.uint8)
    closes = np.zeros(len(block.items), np.uint8)
    return out.data[: _write_lines(block, first_row, closes, tokens_ending(","), out)]


def _text_format(
    name: str, encode: Callable[[Block, int], memoryview], media_type: str, header: bytes = b""
) -> Format[SequentialPlan]:
    def files(plan: SequentialPlan, tally: Tally | None) -> list[File]:
        typical, rows = plan.typical_block, len(plan.rows)
        middle = plan.rows.start + max(0, rows - typical.rows) // 2
        size = len(encode(typical, middle)) * rows / typical.rows
        head = header if plan.recipe.header else b""
        return [with_head(f"sequences.{name}", head, lambda: plan.scan(encode, tally), size, False)]

    return Format(files, list_cost, name, media_type)


SPMF = _text_format("txt", spmf_text, TEXT)
SPADE = _text_format("spade", _spade_text, TEXT)
LINES = _text_format("lines", _lines_text, CSV, b"sequence,event,item\n")
