"""Counts the sequences that hold an item, or a whole pattern.

A pattern is tried only on sequences that hold its two rarest items. It is matched greedily, which
finds it if it is there: with a word for each item that marks the elements it is in, an element of
the pattern goes to the lowest bit that all its items share, beyond the previous element's.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, Words, starts_of, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel
from kddgen.kinds.sequences.block import Block, gather

_WORD = 64
_EVERYWHERE = u64(2**64 - 1)


@kernel
def _count_items(block: Block, last_row: Ids, counts: Ints) -> None:
    offsets, element_offsets, items = block
    for row in range(len(offsets) - 1):
        for at in range(element_offsets[offsets[row]], element_offsets[offsets[row + 1]]):
            column = u64(items[u64(at)] - 1)
            counts[column] += last_row[column] <= row
            last_row[column] = row + 1


def count_items(block: Block, counts: Ints) -> None:
    """Add to counts[item - 1] the sequences that hold the item."""
    _count_items(block, np.zeros(len(counts), np.int32), counts)


class _Watched(NamedTuple):
    """The patterns, in the order of their rarest items. Items go by their rank among those that
    are in any pattern, and all others have the rank 0."""

    ranks: Ids
    """Of each item."""
    by_rarest: Ints
    """For each rank, where the patterns start whose rarest item it is."""
    second_rarest: Ids
    starts: Ints
    """Of each pattern in `codes`."""
    codes: Ids
    """Twice an item's rank, and 1 more if it is the last of its element."""
    numbers: Ints
    """Each pattern's place among the counts."""


class _Scratch(NamedTuple):
    last_row: Ids
    """For each rank, the last sequence that held it, counted from 1."""
    present: Ids
    """The ranks in this sequence."""
    places: Words
    """For each rank, its elements among the 64 at hand."""
    candidates: Ids
    matched: Ints
    """For each candidate, where in `codes` its first unmatched element starts."""


@inline
def _list_candidates(watched: _Watched, items: Ids, mark: int, scratch: _Scratch) -> int:
    """Find the patterns whose two rarest items are among these, and return their number."""
    present = 0
    for item in items:
        rank = watched.ranks[u64(item)]
        scratch.present[u64(present)] = rank
        is_rarest = watched.by_rarest[u64(rank)] < watched.by_rarest[u64(rank + 1)]
        present += is_rarest & (scratch.last_row[u64(rank)] != mark)
        scratch.last_row[u64(rank)] = mark
    found = 0
    for rank in scratch.present[:present]:
        for pattern in range(watched.by_rarest[u64(rank)], watched.by_rarest[u64(rank + 1)]):
            scratch.candidates[u64(found)] = pattern
            scratch.matched[u64(found)] = watched.starts[u64(pattern)]
            found += scratch.last_row[u64(watched.second_rarest[u64(pattern)])] == mark
    return found


@inline
def _match(codes: Ids, start: int, stop: int, places: Words) -> int:
    """Match the elements in codes[start:stop] while they are there, and return how far that got."""
    possible = _EVERYWHERE
    for at in range(start, stop):
        code = codes[u64(at)]
        possible &= places[u64(code >> 1)]
        closes = (code & 1) != 0
        start = at + 1 if closes & (possible != u64(0)) else start
        possible = ~(possible ^ (possible - u64(1))) if closes else possible
    return start


@kernel
def _count_patterns(block: Block, watched: _Watched, scratch: _Scratch, counts: Ints) -> None:
    offsets, element_offsets, items = block
    for row in range(len(offsets) - 1):
        if should_stop():
            return
        first, last = offsets[row], offsets[row + 1]
        row_items = items[element_offsets[first] : element_offsets[last]]
        waiting = _list_candidates(watched, row_items, row + 1, scratch)
        while waiting and first < last and not should_stop():
            stop = min(first + _WORD, last)
            for element in range(first, stop):
                bit = u64(1) << u64(element - first)
                for at in range(element_offsets[element], element_offsets[element + 1]):
                    scratch.places[u64(watched.ranks[u64(items[u64(at)])])] |= bit
            tried, waiting = waiting, 0
            for index in range(tried):
                pattern = scratch.candidates[index]
                end = watched.starts[u64(pattern + 1)]
                matched = _match(watched.codes, scratch.matched[index], end, scratch.places)
                counts[u64(watched.numbers[u64(pattern)])] += matched == end
                scratch.candidates[u64(waiting)] = pattern
                scratch.matched[u64(waiting)] = matched
                waiting += matched < end
            for at in range(element_offsets[first], element_offsets[stop]):
                scratch.places[u64(watched.ranks[u64(items[u64(at)])])] = 0
            first = stop


@kernel
def _find_rarest(starts: Ints, ranks: Ids, uses: Ints, rarest: Ids, second: Ids) -> None:
    """A pattern of one distinct item has it as both."""
    for pattern in range(len(rarest)):
        best = runner_up = ranks[starts[pattern]]
        for rank in ranks[starts[pattern] : starts[pattern + 1]]:
            if uses[rank] < uses[best]:
                best, runner_up = rank, best
            elif rank != best and (runner_up == best or uses[rank] < uses[runner_up]):
                runner_up = rank
        rarest[pattern], second[pattern] = best, runner_up


class SupportCounter:
    """Counts a fixed list of patterns in any block. An item that few of them use counts as rare."""

    def __init__(self, patterns: Block, columns: int) -> None:
        items, inverse, uses = np.unique(patterns.items, return_inverse=True, return_counts=True)
        ranks = np.zeros(columns + 1, np.int32)
        ranks[items] = np.arange(1, len(items) + 1)
        members = inverse.astype(np.int32) + 1
        starts = patterns.element_offsets[patterns.offsets]
        rarest, second = np.empty((2, patterns.rows), np.int32)
        _find_rarest(starts, members, np.append(0, uses).astype(np.int64), rarest, second)

        codes = 2 * members
        codes[patterns.element_offsets[1:] - 1] += 1
        order = np.argsort(rarest, kind="stable").astype(np.int64)
        ordered_starts, ordered_codes = gather(starts, codes, order)
        by_rarest = starts_of(np.bincount(rarest, minlength=len(items) + 1))
        self._watched = _Watched(
            ranks, by_rarest, second[order], ordered_starts, ordered_codes, order
        )

    def add(self, block: Block, counts: Ints) -> None:
        """Add to each pattern's count the sequences of the block that hold it."""
        ranks, patterns = len(self._watched.by_rarest), len(self._watched.numbers)
        scratch = _Scratch(
            last_row=np.zeros(ranks, np.int32),
            present=np.empty(ranks, np.int32),
            places=np.zeros(ranks, np.uint64),
            candidates=np.empty(patterns + 1, np.int32),
            matched=np.empty(patterns + 1, np.int64),
        )
        _count_patterns(block, self._watched, scratch, counts)
