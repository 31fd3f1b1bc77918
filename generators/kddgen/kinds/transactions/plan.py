"""What a transaction generator's plan offers to the formats."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from kddgen.compiled.arrays import Floats, Ints
from kddgen.engine.counters import Tally
from kddgen.engine.plan import Counts, Plan
from kddgen.engine.pool import map_blocks
from kddgen.kinds.transactions.block import Block
from kddgen.kinds.transactions.recipe import TransactionsRecipe
from kddgen.kinds.transactions.support import SupportCounter, count_items

T = TypeVar("T")


class TransactionsPlan(Plan):
    """It counts the rows that are `empty`, that hold each of the `items`, and that hold each of
    the watched `itemsets`."""

    recipe: TransactionsRecipe
    names: Sequence[str] | Sequence[int] | None = None
    """If items are not simply their numbers: item i is `names[i - 1]`. They ascend."""
    probabilities: Floats | None = None
    """Each item's expected share of the rows, where the generator sets it."""
    empty_share = 0.0
    """About what share of the rows is empty, for estimating sizes."""

    def _watch(self, itemsets: Block) -> None:
        """Name the itemsets whose counts are part of the truth. Every plan calls this once."""
        self._watched = itemsets
        self.counters = {"empty": 1, "items": self.columns, "itemsets": itemsets.rows}

    @abstractmethod
    def block(self, rows: range) -> Block:
        """These rows of the whole dataset."""

    @property
    @abstractmethod
    def item_shares(self) -> Floats:
        """About what share of the rows holds each item, for estimating sizes."""

    @abstractmethod
    def _own_truth(self, supports: Ints | None) -> dict[str, Any]:
        """The generator's entries of the truth, given the watched itemsets' counts if known."""

    def scan(
        self, encode: Callable[[Block], T], tally: Tally | None, most_rows: int | None = None
    ) -> Generator[T, None, None]:
        """Encode the part's rows, block by block, counting them on the way if there is a tally."""
        return self.scan_numbered(lambda block, first_row: encode(block), tally, most_rows)

    def scan_numbered(
        self, encode: Callable[[Block, int], T], tally: Tally | None, most_rows: int | None = None
    ) -> Generator[T, None, None]:
        """As `scan`, where `encode` also gets the number of the block's first row."""

        def encode_and_count(rows: range, counts: Counts) -> T:
            block = self.block(rows)
            self._count(block, counts)
            return encode(block, rows.start)

        block_rows = min(self.block_rows, most_rows or self.block_rows)
        if tally:
            return tally.map_blocks(encode_and_count, block_rows)
        return map_blocks(lambda rows: encode(self.block(rows), rows.start), self.rows, block_rows)

    @cached_property
    def _supports(self) -> SupportCounter:
        return SupportCounter(self._watched, self.columns)

    def _count(self, block: Block, counts: Counts) -> None:
        counts["empty"][0] += count_items(block, counts["items"])
        if self._watched.rows:
            self._supports.add(block, counts["itemsets"])

    def typical_counts(self) -> Counts:
        counts = super().typical_counts()
        counts["items"][:] = self.item_shares * len(self.rows)
        return counts

    def count_rows(self, rows: range, counts: Counts) -> None:
        self._count(self.block(rows), counts)

    def truth(self, counts: Counts | None) -> dict[str, Any]:
        names = {} if self.names is None else {"items": self.names}
        if counts is None:
            return names | self._own_truth(None)
        column_counts = counts["items"]
        return {
            "density": 100 * int(column_counts.sum()) / max(1, len(self.rows) * self.columns),
            "empty_rows": int(counts["empty"][0]),
            **names,
            "column_counts": column_counts,
            **self._own_truth(counts["itemsets"]),
        }

    def own_counts(self) -> list[str]:
        return ["density", "empty_rows", "column_counts"]
