"""Finds the commonest pattern that has one more item than a given one.

A pattern of m elements has 2m + 1 sites for that item: site 2i is a new element before element i,
and site 2i + 1 is element i itself. In a sequence that holds the pattern, match what comes before
the site as early as possible, and what comes after it as late as possible. Exactly the items that
lie between the two can go there (Wang and Han, "BIDE", 2004).
"""

from typing import NamedTuple

from kddgen.compiled.arrays import Ids, Ints, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, subroutine
from kddgen.kinds.sequences.block import Block
from kddgen.kinds.sequences.key.votes import Votes, clear, vote


class Pattern(NamedTuple):
    """Element i is `items[bounds[i] : bounds[i + 1]]`."""

    bounds: Ints
    items: Ids


class Insertion(NamedTuple):
    """A pattern's commonest extension."""

    rows: int
    """Those that hold it, or 0 if none was found."""
    site: int
    item: int
    steps: int
    """What the search cost."""


@inline
def _covers(block: Block, element: int, pattern: Pattern, index: int) -> bool:
    """Whether an element of the block has all items of the pattern's element `index`."""
    wanted, stop = pattern.bounds[index], pattern.bounds[index + 1]
    for at in range(block.element_offsets[element], block.element_offsets[element + 1]):
        wanted += block.items[u64(at)] == pattern.items[u64(wanted)]
        if wanted == stop:
            return True
    return False


@subroutine
def match_early(block: Block, element: int, stop: int, pattern: Pattern, count: int) -> int:
    """The element after the earliest match of the pattern's first `count`, or -1 if none ends
    before `stop`."""
    matched = 0
    while matched < count and element < stop:
        matched += _covers(block, element, pattern, matched)
        element += 1
    return element if matched == count else -1


@inline
def _match_late(block: Block, stop: int, pattern: Pattern, first: int) -> int:
    """Where the latest match starts of the pattern's elements from `first` on. There is one."""
    index = len(pattern.bounds) - 2
    while index >= first:
        stop -= 1
        index -= _covers(block, stop, pattern, index)
    return stop


@subroutine
def _commonest_at(
    site: int, block: Block, rows: Ints, stops: Ints, pattern: Pattern, least: int, votes: Votes
) -> Insertion:
    """It gives up as soon as no item can reach `least` any more."""
    index, joins = site >> 1, site & 1
    seen, best, best_item, steps = 0, 0, 0, 0
    for done in range(len(rows)):
        if best + len(rows) - done < least:
            break
        row, stop = rows[done], stops[done]
        start = block.offsets[row]
        steps += block.element_offsets[stop] - block.element_offsets[start]
        left = match_early(block, start, stop, pattern, index)
        for element in range(left, _match_late(block, stop, pattern, index + joins)):
            if joins and not _covers(block, element, pattern, index):
                continue
            own, own_stop = pattern.bounds[index], pattern.bounds[index + joins]
            for at in range(block.element_offsets[element], block.element_offsets[element + 1]):
                item = block.items[u64(at)]
                if own < own_stop and item == pattern.items[own]:
                    own += 1
                    continue
                seen = vote(votes, seen, item, row)
                if votes.counts[u64(item)] > best:
                    best, best_item = votes.counts[u64(item)], int(item)
    clear(votes, seen)
    return Insertion(best if best >= least else 0, site, best_item, steps)


@subroutine
def commonest_insertion(
    block: Block,
    rows: Ints,
    stops: Ints,
    pattern: Pattern,
    sites: int,
    wanted: tuple[int, int],
    votes: Votes,
) -> Insertion:
    """The commonest at the first so many sites, in rows that hold the pattern before their stops.

    `wanted` is the least count that matters, and one that is enough to end the search.
    """
    least, enough = wanted
    best, steps = Insertion(0, 0, 0, 0), 0
    for site in range(sites - 1, -1, -1):
        if least > enough or should_stop():
            break
        found = _commonest_at(site, block, rows, stops, pattern, least, votes)
        steps += found.steps
        if found.rows:
            best, least = found, found.rows + 1
    return Insertion(best.rows, best.site, best.item, steps)
