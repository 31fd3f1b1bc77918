"""Families of itemsets with the same rows: how many they stand for, and writing those out."""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, starts_of, u64
from kddgen.compiled.jit import inline, kernel
from kddgen.kinds.patterns.limits import Budget
from kddgen.kinds.patterns.table import Patterns
from kddgen.kinds.transactions.key.stack import CLOSED_WITH_ABOVE, Goal, Records, put_sorted

_COUNTLESS = 2**31
"""More patterns than any limit allows."""
_LONG = 128
"""More items than this are sorted by numpy, since `put_sorted` compares every pair."""


class _Itemsets(NamedTuple):
    offsets: Ints
    codes: Ids
    counts: Ints


@kernel
def _measure(families: Records, max_length: int) -> tuple[int, int]:
    """The number of itemsets, and the sum of their lengths."""
    itemsets = codes = 0
    for family in families:
        required, ways = family.required, 1
        optional = family.size - required
        for taken in range(min(optional, max_length - required) + 1):
            if taken:
                ways = ways * (optional - taken + 1) // taken
            itemsets += ways if required + taken else 0
            codes += ways * (required + taken)
            if itemsets >= _COUNTLESS:
                return itemsets, codes
    return itemsets, codes


@inline
def _copy_with(codes: Ids, start: int, end: int, added: int, out: int) -> None:
    """Copy an ascending run to `out`, with one more code in its place."""
    place = 0
    for at in range(start, end):
        code = codes[u64(at)]
        codes[u64(out + at - start + (code > added))] = code
        place += code < added
    codes[u64(out + place)] = added


@kernel
def _expand(families: Records, members: Ids, max_length: int, nexts: Ids, out: _Itemsets) -> None:
    """Each itemset in turn is copied with each optional item that follows the last one it took."""
    offsets, codes = out.offsets, out.codes
    made = first = 0
    for family in families:
        required, last, parent = family.required, first + family.size, made
        if required:
            if required <= _LONG:
                put_sorted(members, first, required, codes, offsets[made])
            else:
                for index in range(required):
                    codes[offsets[made] + index] = members[first + index]
            offsets[made + 1], nexts[made] = offsets[made] + required, first + required
            made += 1
        else:  # The empty set is no pattern, so start from each single item.
            for member in range(first, last):
                codes[offsets[made]] = members[member]
                offsets[made + 1], nexts[made] = offsets[made] + 1, member + 1
                made += 1
        while parent < made:
            start, end = offsets[parent], offsets[parent + 1]
            out.counts[parent] = family.count
            if end - start < max_length:
                for member in range(nexts[parent], last):
                    _copy_with(codes, start, end, members[member], offsets[made])
                    offsets[made + 1], nexts[made] = offsets[made] + end - start + 1, member + 1
                    made += 1
            parent += 1
        first = last


def expand(families: Records, members: Ids, goal: Goal, budget: Budget) -> Patterns:
    """The itemsets of the families. They are paid for first, which is quick for any number."""
    size, codes = _measure(families, goal.max_length)
    budget.keep(size, codes)
    if len(long := np.flatnonzero(families["required"] > _LONG)):
        starts = starts_of(families["size"])[long]
        for start, required in zip(starts, families["required"][long], strict=True):
            members[start : start + required].sort()
    out = _Itemsets(
        np.zeros(size + 1, np.int64), np.empty(codes, np.int32), np.empty(size, np.int64)
    )
    _expand(families, members, goal.max_length, np.empty(size, np.int32), out)
    return Patterns(*out, families["above"].copy() if goal.mode == CLOSED_WITH_ABOVE else None)
