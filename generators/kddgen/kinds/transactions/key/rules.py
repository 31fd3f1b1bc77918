"""Association rules, from the frequent itemsets."""

import math
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, Word, i64, starts_of, u64
from kddgen.compiled.intrinsics import count_ones, trailing_zeros
from kddgen.compiled.jit import inline, kernel
from kddgen.engine.pool import map_blocks
from kddgen.kinds.patterns.database import Search
from kddgen.kinds.patterns.limits import Budget
from kddgen.kinds.patterns.shares import least_ratio
from kddgen.kinds.patterns.table import BREAK, Patterns, concatenate, no_patterns

_BLOCK_ITEMSETS, _FIRST_ROOM = 1 << 12, 1 << 14
_LOOKUP_WORK = 60
_EMPTY = -1


class _Index(NamedTuple):
    """Itemsets, and a hash table of their numbers. Subsets of one are given as masks of bits."""

    offsets: Ints
    codes: Ids
    counts: Ints
    slots: Ids


@inline
def _whole(index: _Index, itemset: int) -> Word:
    mask: Word = (u64(1) << u64(index.offsets[itemset + 1] - index.offsets[itemset])) - u64(1)
    return mask


@inline
def _home(index: _Index, itemset: int, mask: Word) -> int:
    """The slot at which the search for a subset starts."""
    start, mixed = index.offsets[itemset], 0
    while mask:
        mixed = (
            (mixed ^ mixed >> 16) + i64(index.codes[start + trailing_zeros(mask)])
        ) & 0xFFFFFFFF
        mixed = mixed * 0x45D9F3B & 0xFFFFFFFF
        mask &= mask - u64(1)
    return mixed * len(index.slots) >> 32


@inline
def _is_subset(index: _Index, candidate: int, itemset: int, mask: Word) -> bool:
    """Whether the candidate is that subset of the itemset."""
    start, at = index.offsets[itemset], index.offsets[candidate]
    if index.offsets[candidate + 1] - at != count_ones(mask):
        return False
    while mask and index.codes[at] == index.codes[start + trailing_zeros(mask)]:
        mask &= mask - u64(1)
        at += 1
    return not mask


@inline
def _find(index: _Index, itemset: int, mask: Word) -> int:
    """The number of a subset. It is there, since every subset of a frequent itemset is frequent."""
    slot = _home(index, itemset, mask)
    while not _is_subset(index, index.slots[slot], itemset, mask):
        slot = slot + 1 if slot + 1 < len(index.slots) else 0
    return int(index.slots[slot])


@kernel
def _enter(index: _Index, first: int, stop: int) -> None:
    for itemset in range(first, stop):
        slot = _home(index, itemset, _whole(index, itemset))
        while index.slots[slot] != _EMPTY:
            slot = slot + 1 if slot + 1 < len(index.slots) else 0
        index.slots[slot] = itemset


@kernel
def _split(
    index: _Index, first: int, most_rows: Ints, max_consequent: int, rules: Ints
) -> tuple[int, int, int]:
    """Write the rules of itemsets from `first` on, each as itemset, antecedent and consequent.

    An antecedent may be in `most_rows` at most. Moving an item to the consequent never raises the
    confidence, so only confident consequents grow. Returns how many itemsets had room for all
    their rules, the number of those rules, and the lookups made.
    """
    found = lookups = 0
    for done in range(len(most_rows)):
        itemset, before = first + done, found
        whole, consequent = _whole(index, itemset), u64(0)
        position = count_ones(whole) - 1
        while position >= 0 or consequent:
            if position < 0:
                position = trailing_zeros(consequent) - 1
                consequent &= consequent - u64(1)
                continue
            larger = consequent | u64(1) << u64(position)
            position -= 1
            if larger == whole or count_ones(larger) > max_consequent:
                continue
            antecedent = _find(index, itemset, whole ^ larger)
            lookups += 1
            if index.counts[antecedent] <= most_rows[done]:
                if found == len(rules):
                    return done, before, lookups
                rules[found, 0], rules[found, 1] = itemset, antecedent
                rules[found, 2] = _find(index, itemset, larger)
                found, lookups, consequent = found + 1, lookups + 1, larger
    return len(most_rows), found, lookups


@kernel
def _join(index: _Index, rules: Ints, codes: Ids) -> None:
    at = 0
    for rule in range(len(rules)):
        for side in range(1, 3):
            for source in range(
                index.offsets[rules[rule, side]], index.offsets[rules[rule, side] + 1]
            ):
                codes[at] = index.codes[source]
                at += 1
            if side == 1:
                codes[at] = BREAK
                at += 1


def _as_patterns(index: _Index, rules: Ints, budget: Budget) -> Patterns:
    itemsets, antecedents, consequents = rules.T
    offsets = starts_of(index.offsets[itemsets + 1] - index.offsets[itemsets] + 1)
    budget.keep(len(rules), int(offsets[-1]))
    codes = np.empty(offsets[-1], np.int32)
    _join(index, rules, codes)
    counts = index.counts
    return Patterns(
        offsets, codes, counts[itemsets], None, counts[antecedents], counts[consequents]
    )


def _most_rows(counts: Ints, min_confidence: float, rows: int) -> Ints:
    """For each count, the highest count of a confident antecedent. Python's integers are exact."""
    ratio = least_ratio(min_confidence)
    distinct, which = np.unique(counts, return_inverse=True)
    most = [min(rows, math.floor(count / ratio)) if ratio else rows for count in distinct.tolist()]
    return np.array(most, np.int64)[which]


def find_rules(itemsets: Patterns, search: Search, rows: int, budget: Budget) -> Patterns:
    """The confident rules. The itemsets no longer count against the limit on patterns."""
    budget.spend(patterns=-itemsets.size)
    if not itemsets.size:
        return no_patterns()
    slots = np.full(2 * itemsets.size, _EMPTY, np.int32)
    index = _Index(itemsets.offsets, itemsets.codes, itemsets.counts, slots)
    for first in range(0, itemsets.size, _BLOCK_ITEMSETS):
        _enter(index, first, min(first + _BLOCK_ITEMSETS, itemsets.size))
    most_rows = _most_rows(itemsets.counts, search.min_confidence, rows)

    def split(block: range) -> list[Patterns]:
        pieces, room = [], _FIRST_ROOM
        while block:
            rules, bounds = np.empty((room, 3), np.int64), most_rows[block.start : block.stop]
            done, found, lookups = _split(index, block.start, bounds, search.max_consequent, rules)
            budget.spend(work=lookups * _LOOKUP_WORK)
            pieces.append(_as_patterns(index, rules[:found], budget))
            if not done:
                budget.foresee(patterns=room)
                room *= 4
            block = block[done:]
        return pieces

    blocks = map_blocks(split, range(itemsets.size), _BLOCK_ITEMSETS)
    return concatenate([piece for pieces in blocks for piece in pieces])
