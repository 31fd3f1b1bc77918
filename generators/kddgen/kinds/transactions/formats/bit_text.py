"""Lines of item numbers straight from rows of bits, eight columns at a time.

A byte of a row can spell only 256 texts. A table has them all, so that a byte costs one copy,
however many items it stands for.
"""

import functools
from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Words, i64, u64
from kddgen.compiled.intrinsics import store_word
from kddgen.compiled.jit import kernel
from kddgen.engine.pool import map_blocks
from kddgen.kinds.transactions.bits import count_bits
from kddgen.kinds.transactions.plan import TransactionsPlan

_MOST_COLUMNS = 992
"""The items of a byte must have three digits at most, so that their text fits in four words."""
_LEAST_ROWS = 20_000
"""Fewer do not repay the table."""
_LEAST_DENSITY = 0.1
"""Below about an item a byte, writing the items one by one is faster."""
_WORDS = 4
_NEWLINE = ord("\n")


class BitRowsPlan(TransactionsPlan):
    """A plan that may draw its rows as bits."""

    bits: Callable[[range], Words] | None = None
    """Gives what `block` does, as bits[word, row]."""


class _Texts(NamedTuple):
    """For each byte of a row, and each of its values."""

    words: Words
    lengths: Bytes


@functools.lru_cache(maxsize=8)
def _texts(row_bytes: int, separator: str) -> _Texts:
    texts = []
    for first in range(1, 8 * row_bytes, 8):
        of_byte = [b""]
        for item in range(first, first + 8):
            of_byte += [text + f"{item}{separator}".encode() for text in of_byte]
        texts += of_byte
    padded = np.array(texts, f"S{8 * _WORDS}")
    return _Texts(padded.view(np.uint64), np.array([*map(len, texts)], np.uint8))


@kernel
def _write(bits: Words, texts: _Texts, out: Bytes) -> int:
    at = 0
    for row in range(bits.shape[1]):
        start = at
        for byte in range(len(texts.lengths) >> 8):
            value = (bits[u64(byte >> 3), u64(row)] >> u64(8 * (byte & 7))) & u64(255)
            entry = 256 * byte + i64(value)
            # All four are read first, so that they move as one.
            first, second = texts.words[u64(4 * entry)], texts.words[u64(4 * entry + 1)]
            third, fourth = texts.words[u64(4 * entry + 2)], texts.words[u64(4 * entry + 3)]
            length = i64(texts.lengths[u64(entry)])
            store_word(out, at, first)
            store_word(out, at + 8, second)
            store_word(out, at + 16, third)
            store_word(out, at + 24, fourth)
            at += length
        at += at == start
        out[u64(at - 1)] = _NEWLINE
    return at


def scan_bits(plan: TransactionsPlan, separator: str) -> Generator[memoryview, None, None] | None:
    """The part's lines, block by block, or None unless this is the faster way to them."""
    bits_of = plan.bits if isinstance(plan, BitRowsPlan) else None
    if not bits_of or plan.columns > _MOST_COLUMNS or len(plan.rows) < _LEAST_ROWS:
        return None
    if plan.item_shares.mean() < _LEAST_DENSITY:
        return None
    texts, longest_item = _texts((plan.columns + 7) // 8, separator), len(str(plan.columns)) + 1

    def lines(rows: range) -> memoryview:
        bits = bits_of(rows)
        out = np.empty(count_bits(bits.ravel()) * longest_item + len(rows) + 8 * _WORDS, np.uint8)
        return out.data[: _write(bits, texts, out)]

    return map_blocks(lines, plan.rows, plan.block_rows)
