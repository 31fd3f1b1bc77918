"""Transactions as the ZIP of arrays that scipy.sparse.load_npz reads."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np

from kddgen.engine.counters import Tally
from kddgen.engine.kind import Format
from kddgen.files.archive import archive
from kddgen.files.file import ZIP, Chunks, File
from kddgen.files.npy import array_bytes, constant_npy, npy_header, streamed_npy
from kddgen.kinds.transactions.formats.cost import list_cost
from kddgen.kinds.transactions.plan import TransactionsPlan

_ONES = np.ones(1 << 18, "<i4")
_NAMES_AT_ONCE = 1024


class _SparseRows:
    """The arrays of a CSR matrix. An array's header states its length, so `indptr` goes first
    and finds the number of items, and the rows are generated again for `indices`."""

    def __init__(self, plan: TransactionsPlan, tally: Tally | None) -> None:
        self._plan, self._tally = plan, tally
        self._items = 0

    def indptr(self) -> Chunks:
        self._items = 0
        yield bytes(8)
        with closing(self._plan.scan(lambda block: block.offsets[1:], self._tally)) as blocks:
            for ends in blocks:
                yield array_bytes(ends + self._items)
                self._items += int(ends[-1])

    def indices(self) -> Chunks:
        yield npy_header(_ONES.dtype, (self._items,))
        yield from self._plan.scan(lambda block: array_bytes(block.items - 1), None)

    def data(self) -> Chunks:
        yield npy_header(_ONES.dtype, (self._items,))
        for start in range(0, self._items, len(_ONES)):
            yield array_bytes(_ONES[: self._items - start])


def _names(names: Sequence[int] | Sequence[str]) -> File:
    """Text is padded to the longest name, so it is made a piece at a time."""
    is_text = isinstance(names[0], str)
    dtype = np.dtype(f"<U{max(len(str(name)) for name in names)}" if is_text else "<i8")

    def body() -> Chunks:
        for start in range(0, len(names), _NAMES_AT_ONCE):
            yield array_bytes(np.array(names[start : start + _NAMES_AT_ONCE], dtype))

    return streamed_npy("names", dtype, (len(names),), body)


def _archive(plan: TransactionsPlan, tally: Tally | None) -> File:
    """Item i is column i - 1. The ones are int32, so that X.T @ X counts."""
    rows, arrays = len(plan.rows), _SparseRows(plan, tally)
    size = 128 + round(_ONES.itemsize * rows * float(plan.item_shares.sum()))
    members = [
        constant_npy("format", np.array(b"csr")),
        constant_npy("shape", np.array([rows, plan.columns], "<i8")),
        streamed_npy("indptr", np.dtype("<i8"), (rows + 1,), arrays.indptr),
        File("indices.npy", arrays.indices, size),
        File("data.npy", arrays.data, size),
    ]
    if plan.names is not None:
        members.append(_names(plan.names))
    compress = plan.recipe.compress and not plan.recipe.bundle
    return archive("transactions.npz", members, compress)


def _encode(plan: TransactionsPlan, tally: Tally | None) -> list[File]:
    """Each reader gets members of its own, since they count as they are read."""
    return [_archive(plan, tally)._replace(chunks=lambda: _archive(plan, tally).chunks())]


FORMAT = Format(_encode, list_cost, "npz", ZIP, is_byte_stable=False)
