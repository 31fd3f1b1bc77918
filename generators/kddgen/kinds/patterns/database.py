"""What a kind of data offers, so that it can have keys and scores."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from kddgen.kinds.patterns.limits import Budget
from kddgen.kinds.patterns.names import Names
from kddgen.kinds.patterns.table import Codes, Patterns

ANY_LENGTH = 2**31 - 1


class Search(NamedTuple):
    """Which patterns to find."""

    kind: str
    min_count: int
    max_length: int = ANY_LENGTH
    """Closed and maximal are judged before it applies."""
    min_confidence: float = 0.0
    max_consequent: int = ANY_LENGTH
    with_above: bool = False
    """Whether closed patterns must come with `Patterns.above`."""


class Database(ABC):
    """Rows in which patterns are counted."""

    sequential: ClassVar[bool]
    """Whether its patterns are sequences, or else itemsets and rules."""
    rows: int
    names: Names
    """Its labels ascend, so that the order of codes is the order of items."""

    @abstractmethod
    def highest_count(self) -> int:
        """The number of rows that hold the commonest item."""

    @abstractmethod
    def mine(self, search: Search, budget: Budget) -> Patterns:
        """Every pattern of the search, once, in any order. The empty pattern is none."""

    @abstractmethod
    def count(self, patterns: list[Codes]) -> list[int]:
        """The rows that hold each of a few itemsets or sequences, frequent or not."""

    @abstractmethod
    def extension(self, pattern: Codes) -> tuple[Codes, int] | None:
        """The commonest pattern with one more item and its count, if any row holds one."""
