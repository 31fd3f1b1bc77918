"""Patterns in arrays. Itemsets, rules and sequences are all runs of codes."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, starts_of

BREAK = 0
"""Stands between a sequence's elements, and between a rule's sides. Items are codes from 1."""
Codes: TypeAlias = tuple[int, ...]
"""A pattern: parts of ascending codes, with a BREAK between each two. Its length is its items."""
BLOCK_PATTERNS = 1 << 15


class Patterns(NamedTuple):
    """Pattern p is `codes[offsets[p] : offsets[p + 1]]`, and is in `counts[p]` rows."""

    offsets: Ints
    codes: Ids
    counts: Ints
    above: Ints | None = None
    """The highest count of a pattern with one more item, if that is frequent; else any lower."""
    antecedent_counts: Ints | None = None
    consequent_counts: Ints | None = None

    @property
    def size(self) -> int:
        """The number of patterns."""
        return len(self.counts)

    @property
    def numbers(self) -> list[Ints | None]:
        """The fields that have a number for each pattern."""
        return [self.counts, self.above, self.antecedent_counts, self.consequent_counts]

    def field(self, name: str) -> Ints:
        """The patterns' `count`, `antecedent_count` or `consequent_count`."""
        counts: Ints = getattr(self, f"{name}s")
        return counts

    def at(self, place: int) -> Codes:
        """One pattern."""
        return tuple(self.codes[self.offsets[place] : self.offsets[place + 1]].tolist())

    def to_tuples(self, which: range) -> list[Codes]:
        """Some consecutive patterns."""
        offsets = self.offsets[which.start : which.stop + 1]
        codes = tuple(self.codes[offsets[0] : offsets[-1]].tolist())
        bounds = (offsets - offsets[0]).tolist()
        return list(map(codes.__getitem__, map(slice, bounds, bounds[1:])))


def no_patterns() -> Patterns:
    """A table without patterns, and with every field."""
    none = np.empty(0, np.int64)
    return Patterns(np.zeros(1, np.int64), np.empty(0, np.int32), none, none, none, none)


def concatenate(tables: Sequence[Patterns]) -> Patterns:
    """The patterns of all the tables, which have the same fields."""
    if len(tables) <= 1:
        return tables[0] if tables else no_patterns()
    offsets = starts_of(np.concatenate([np.diff(table.offsets) for table in tables]))
    codes = np.concatenate([table.codes for table in tables])
    fields = zip(*(table.numbers[1:] for table in tables), strict=True)
    others = (None if pieces[0] is None else np.concatenate(pieces) for pieces in fields)
    return Patterns(offsets, codes, np.concatenate([table.counts for table in tables]), *others)


def parts_of(pattern: Codes) -> list[Codes]:
    """An itemset alone, a rule's two sides, or a sequence's elements."""
    parts, start = [], 0
    for _ in range(pattern.count(BREAK)):
        end = pattern.index(BREAK, start)
        parts.append(pattern[start:end])
        start = end + 1
    return [*parts, pattern[start:]]
