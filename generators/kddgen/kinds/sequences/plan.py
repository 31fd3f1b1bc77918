"""What the plan of any generator of sequences offers to the formats."""

from abc import abstractmethod
from collections.abc import Callable, Generator
from functools import cached_property
from typing import Any, TypeVar

from kddgen.compiled.arrays import Ints
from kddgen.engine.counters import Tally
from kddgen.engine.plan import Counts, Plan
from kddgen.engine.pool import map_blocks
from kddgen.kinds.sequences.block import Block
from kddgen.kinds.sequences.recipe import SequentialRecipe
from kddgen.kinds.sequences.support import SupportCounter, count_items

T = TypeVar("T")


class SequentialPlan(Plan):
    """It counts all `elements`, all `occurrences` of items, and the sequences that hold each of the
    `items` and each of the watched `patterns`."""

    recipe: SequentialRecipe

    def _watch(self, patterns: Block) -> None:
        """Name the patterns whose counts are part of the truth. Every plan calls this once."""
        self.patterns = patterns
        self.counters = {
            "elements": 1,
            "occurrences": 1,
            "items": self.columns,
            "patterns": patterns.rows,
        }

    @abstractmethod
    def block(self, rows: range) -> Block:
        """These sequences of the whole dataset."""

    @property
    @abstractmethod
    def typical_block(self) -> Block:
        """A few sequences, for estimating sizes."""

    @abstractmethod
    def row_work(self, counted: bool) -> float:
        """The work of making a sequence, and perhaps of counting the patterns in it."""

    @abstractmethod
    def _own_truth(self, supports: Ints | None) -> dict[str, Any]:
        """The generator's entries of the truth, given the watched patterns' counts if known."""

    def work(self) -> int:
        return max(super().work(), int(len(self.rows) * self.row_work(self.recipe.bundle)))

    def scan(
        self, encode: Callable[[Block, int], T], tally: Tally | None = None
    ) -> Generator[T, None, None]:
        """Encode each block of the part, given its first row, and count it if there is a tally."""

        def encode_and_count(rows: range, counts: Counts) -> T:
            block = self.block(rows)
            self.count_block(block, counts)
            return encode(block, rows.start)

        if tally:
            return tally.map_blocks(encode_and_count, self.block_rows)
        return map_blocks(
            lambda rows: encode(self.block(rows), rows.start), self.rows, self.block_rows
        )

    @cached_property
    def _supports(self) -> SupportCounter:
        return SupportCounter(self.patterns, self.columns)

    def count_block(self, block: Block, counts: Counts) -> None:
        """Add the block's sequences to the counters."""
        counts["elements"] += block.elements
        counts["occurrences"] += len(block.items)
        count_items(block, counts["items"])
        self._supports.add(block, counts["patterns"])

    def count_rows(self, rows: range, counts: Counts) -> None:
        self.count_block(self.block(rows), counts)

    def truth(self, counts: Counts | None) -> dict[str, Any]:
        if counts is None:
            return self._own_truth(None)
        return {
            "elements": int(counts["elements"][0]),
            "occurrences": int(counts["occurrences"][0]),
            "item_counts": counts["items"],
            **self._own_truth(counts["patterns"]),
        }

    def own_counts(self) -> list[str]:
        return ["elements", "occurrences", "item_counts"]
