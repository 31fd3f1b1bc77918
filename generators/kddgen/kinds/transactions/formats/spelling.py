"""How items are written in text: as their numbers, or by the names that a plan gives them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Ids, Ints, Words, i64, starts_of, u64
from kddgen.compiled.intrinsics import store_word
from kddgen.compiled.jit import inline, kernel
from kddgen.files.digits import SLACK
from kddgen.files.quoting import csv_cell
from kddgen.kinds.transactions.plan import TransactionsPlan


class Spelling(NamedTuple):
    """Item i is the first lengths[i] bytes from words[starts[i]] on, the last a separator."""

    words: Words
    starts: Ints
    lengths: Ids

    @classmethod
    def of(cls, names: Iterable[int | str], separator: str) -> "Spelling":
        """Names are quoted as in CSV, whatever the separator."""
        texts = [b"", *((_cell(name, separator) + separator).encode() for name in names)]
        lengths = np.array([*map(len, texts)], np.int32)
        padded = b"".join([text + bytes(-len(text) % 8) for text in texts])
        return cls(np.frombuffer(padded, np.uint64).copy(), starts_of((lengths + 7) // 8), lengths)

    def room(self, items: Ids, more: int) -> Bytes:
        """A buffer for these items, and so many more bytes."""
        return np.empty(_total(self.lengths, items) + more + SLACK, np.uint8)


def _cell(name: int | str, separator: str) -> str:
    cell = csv_cell(name) if isinstance(name, str) else str(name)
    return f'"{cell}"' if separator in cell and not cell.startswith('"') else cell


@kernel
def _total(lengths: Ids, items: Ids) -> int:
    total = 0
    for item in items:
        total += i64(lengths[u64(item)])
    return total


@inline
def put_name(out: Bytes, at: int, item: int, spelling: Spelling) -> int:
    """An item and its separator. Returns the new end."""
    word, end = spelling.starts[u64(item)], at + int(i64(spelling.lengths[u64(item)]))
    while at < end:
        store_word(out, at, spelling.words[u64(word)])
        at, word = at + 8, word + 1
    return end


def row_bytes(plan: TransactionsPlan, separator: str) -> float:
    """About how long a row's items are together, each with a separator."""
    shares = plan.item_shares
    if plan.names is not None:
        lengths = [len(_cell(name, separator).encode()) + 1 for name in plan.names]
        return math.fsum((shares * lengths).tolist())
    firsts = [10**power - 1 for power in range(len(str(plan.columns)))]
    by_digits = np.add.reduceat(shares, firsts).tolist()
    return math.fsum(share * (2 + power) for power, share in enumerate(by_digits))
