"""Consecutive sequences."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, starts_of, u64
from kddgen.compiled.jit import kernel

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
Array = TypeVar("Array", Ids, Ints)


class Block(NamedTuple):
    """Sequence r has the elements `offsets[r]` up to `offsets[r + 1]`, and element e holds
    `items[element_offsets[e] : element_offsets[e + 1]]`: ascending, unique, numbered from 1."""

    offsets: Ints
    element_offsets: Ints
    items: Ids

    @property
    def rows(self) -> int:
        """The number of sequences."""
        return len(self.offsets) - 1

    @property
    def elements(self) -> int:
        """The number of elements in all sequences."""
        return len(self.element_offsets) - 1

    @property
    def lengths(self) -> Ints:
        """The number of items in each sequence."""
        return np.diff(self.element_offsets[self.offsets])

    def to_lists(self) -> list[list[list[int]]]:
        """Each sequence as a list of elements, and each of those as a list of items."""
        return _cut(_cut(self.items.tolist(), self.element_offsets), self.offsets)

    def to_frame(self, first_row: int = 0) -> "pd.DataFrame":
        """A row for each item, as in the format `lines`."""
        import pandas as pd

        numbers = np.arange(first_row + 1, first_row + 1 + self.rows, dtype=np.int64)
        firsts = np.repeat(self.offsets[:-1], np.diff(self.offsets))
        events = (np.arange(1, self.elements + 1, dtype=np.int64) - firsts).astype(np.int32)
        columns = {
            "sequence": np.repeat(numbers, self.lengths),
            "event": np.repeat(events, np.diff(self.element_offsets)),
            "item": self.items.copy(),
        }
        return pd.DataFrame(columns, copy=False)

    def without_first(self, rows: int) -> "Block":
        """The block from sequence `rows` on."""
        if not rows:
            return self
        element = self.offsets[rows]
        start = self.element_offsets[element]
        return Block(
            self.offsets[rows:] - element,
            self.element_offsets[element:] - start,
            self.items[start:],
        )

    def take(self, rows: Ints) -> "Block":
        """These sequences."""
        offsets, elements = gather(self.offsets, np.arange(self.elements, dtype=np.int64), rows)
        return Block(offsets, *gather(self.element_offsets, self.items, elements))

    def renamed(self, names: Ids) -> "Block":
        """With `names[item]` for each item, or without it if that is 0. Emptied elements vanish."""
        out = Block(
            np.zeros_like(self.offsets),
            np.zeros_like(self.element_offsets),
            np.empty_like(self.items),
        )
        elements = _rename(self, names, out)
        element_offsets = out.element_offsets[: elements + 1]
        return Block(out.offsets, element_offsets.copy(), out.items[: element_offsets[-1]].copy())


@kernel
def _rename(block: Block, names: Ids, out: Block) -> int:
    size = elements = 0
    for row in range(len(block.offsets) - 1):
        for element in range(block.offsets[row], block.offsets[row + 1]):
            for at in range(block.element_offsets[element], block.element_offsets[element + 1]):
                name = names[u64(block.items[u64(at)])]
                out.items[u64(size)] = name
                size += int(name != 0)
            out.element_offsets[u64(elements + 1)] = size
            elements += int(size > out.element_offsets[u64(elements)])
        out.offsets[row + 1] = elements
    return elements


def _cut(values: list[T], offsets: Ints) -> list[list[T]]:
    bounds = offsets.tolist()
    return list(map(values.__getitem__, map(slice, bounds, bounds[1:])))


def _chained(offsets: Iterable[Ints]) -> Ints:
    pieces = [np.zeros(1, np.int64)]
    end = 0
    for piece in offsets:
        pieces.append(piece[1:] + end)
        end += int(piece[-1])
    return np.concatenate(pieces)


def concatenate(blocks: Sequence[Block]) -> Block:
    """The sequences of all the blocks, in order."""
    if len(blocks) == 1:
        return blocks[0]
    return Block(
        _chained(block.offsets for block in blocks),
        _chained(block.element_offsets for block in blocks),
        np.concatenate([np.empty(0, np.int32), *(block.items for block in blocks)]),
    )


def from_lists(rows: Sequence[Sequence[Sequence[int]]]) -> Block:
    """The inverse of `Block.to_lists`."""
    elements = list(itertools.chain.from_iterable(rows))
    return Block(
        starts_of(np.fromiter(map(len, rows), np.int64)),
        starts_of(np.fromiter(map(len, elements), np.int64)),
        np.fromiter(itertools.chain.from_iterable(elements), np.int32),
    )


def gather(offsets: Ints, values: Array, chosen: Ints | Ids) -> tuple[Ints, Array]:
    """The offsets and values of some of the lists `values[offsets[i] : offsets[i + 1]]`."""
    sizes = np.diff(offsets)[chosen]
    starts = starts_of(sizes)
    places = np.arange(starts[-1], dtype=np.int64) + np.repeat(offsets[chosen] - starts[:-1], sizes)
    return starts, values[places]
