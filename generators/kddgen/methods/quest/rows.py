"""Fills rows with corrupted patterns.

Dropping a random item for as long as draws fall below the level c drops exactly d items with the
probability c^d (1 - c), and leaves every subset of that size equally likely. So one weighted
choice gives a pattern together with the number of items that it keeps. A pattern that loses all
its items changes no row, and is left out of that choice.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, Words, i64, u64
from kddgen.compiled.intrinsics import count_below, should_stop
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.kinds.transactions.block import Block, collect
from kddgen.methods.quest.patterns import Patterns
from kddgen.random.discrete import alias_table, choose, poisson_table
from kddgen.random.stream import below, draw

RUN = 64
"""A pattern is carried over to the next row within runs of this many rows."""
_MOST_IDLE_PICKS = 32
"""A row ends short when this many picks in a row add nothing to it."""
_SPARSE = 32
"""A pick that keeps less than one item in so many first runs through to the first that it keeps."""
_STEPS_BETWEEN_LOOKS = 1 << 16
_RANK_SORT_UP_TO = 256
_PADDING = 16
_NO_ITEM = 2**31 - 1


class RowSource(NamedTuple):
    """What rows are drawn from. Items go by their rank among those that can occur."""

    lengths: Words
    """Alias table of a row's aim, less 1."""
    picks: Words
    """Alias table of the outcomes."""
    outcomes: Ids
    """For each outcome: where its pattern starts in `members`, its size, and the items kept."""
    members: Ids
    items: Ids
    """The item of each rank."""
    longest_row: int
    run: int
    """RUN, or 1 if no pattern is ever carried over."""


@kernel
def _list_outcomes(
    offsets: Ints, weights: Floats, corruption: Floats, outcomes: Ids, chances: Floats
) -> None:
    for pattern in range(len(weights)):
        start, size = offsets[pattern], offsets[pattern + 1] - offsets[pattern]
        chance = weights[pattern] * (1 - corruption[pattern])
        for dropped in range(size):
            at = start + dropped
            outcomes[at, 0], outcomes[at, 1], outcomes[at, 2] = start, size, size - dropped
            chances[at] = chance
            chance = chance * corruption[pattern] if chance > 1e-30 else 0.0


def row_source(patterns: Patterns, mean_length: float) -> RowSource:
    """The source of rows with these patterns."""
    offsets, members = patterns.itemsets.offsets, patterns.itemsets.items
    outcomes, chances = np.empty((len(members), 3), np.int32), np.empty(len(members))
    _list_outcomes(offsets, patterns.weights, patterns.corruption, outcomes, chances)
    run = RUN
    if not chances.any():  # Every level is 1. Rows must not be empty, so one item survives.
        chances[offsets[1:] - 1] = patterns.weights
        run = 1  # One item never overflows a row.
    items, ranks = np.unique(members, return_inverse=True)
    lengths = poisson_table(mean_length - 1)
    longest = min(len(items), len(lengths) + int(outcomes[:, 1].max()))
    return RowSource(
        lengths, alias_table(chances), outcomes, ranks.astype(np.int32), items, longest, run
    )


class _Pick(NamedTuple):
    """A pattern on its way into a row."""

    word: Word
    start: int
    size: int
    kept: int


@inline
def _pick(source: RowSource, word: Word) -> _Pick:
    outcome = source.outcomes[u64(choose(source.picks, word))]
    return _Pick(word, i64(outcome[0]), i64(outcome[1]), i64(outcome[2]))


@inline
def _add(source: RowSource, pick: _Pick, row: int, last_row: Ids, basket: Ids, size: int) -> int:
    """Put a picked pattern's surviving items in the basket, and return the basket's new size.

    An item survives with the probability (still to keep) / (still to see): selection sampling.
    """
    if pick.kept == pick.size:
        for at in range(pick.start, pick.start + pick.size):
            item = u64(source.members[u64(at)])
            basket[u64(size)] = item
            size += int(last_row[item] != row)
            last_row[item] = row
        return size
    index, wanted = 0, pick.kept
    if pick.size > _SPARSE * wanted:
        while below(draw(pick.word, index), pick.size - index) >= wanted:
            index += 1
    while wanted:
        keep = below(draw(pick.word, index), pick.size - index) < wanted
        item = u64(source.members[u64(pick.start + index)])
        seen = last_row[item]
        basket[u64(size)] = item
        last_row[item] = max(seen, row if keep else -1)
        size += int(keep & (seen != row))
        wanted -= int(keep)
        index += 1
    return size


@subroutine
def _shell_sort(values: Ids, size: int) -> None:
    gap = size
    while gap > 1:
        gap = gap * 5 // 11 | 1
        for index in range(gap, size):
            value, at = values[index], index
            while at >= gap and values[at - gap] > value:
                values[at] = values[at - gap]
                at -= gap
            values[at] = value


@inline
def _write_sorted(source: RowSource, basket: Ids, size: int, items: Ids, at: int) -> None:
    """An item's place is the number of smaller ones, which are counted 16 at a time."""
    if size > _RANK_SORT_UP_TO:
        _shell_sort(basket, size)
        for index in range(size):
            items[at + index] = source.items[basket[index]]
        return
    for index in range(_PADDING):
        basket[u64(size + index)] = _NO_ITEM
    for index in range(size):
        item, start = basket[index], _PADDING
        place = at + count_below(basket, 0, item)
        while start < size:
            place += count_below(basket, start, item)
            start += _PADDING
        items[u64(place)] = source.items[u64(item)]


class _Scratch(NamedTuple):
    last_row: Ids
    """For each item, the last row that got it."""
    basket: Ids
    steps: Ints
    """One number: the items of all the patterns picked."""


@kernel
def _fill_runs(
    source: RowSource, key: Word, scratch: _Scratch, first_row: int, offsets: Ints, items: Ids
) -> int:
    """Write whole runs of rows as `collect` asks. `first_row` starts a run.

    Picks are looked up a step ahead, so that the processor need not wait for them.
    """
    at = steps = next_look = 0
    rows, carries = len(offsets) - 1, False
    coming_key = draw(key, first_row)
    coming_aim = choose(source.lengths, draw(coming_key, -1))
    pick = opening = _pick(source, draw(coming_key, 0))
    for row in range(rows):
        if row % RUN == 0:
            if at + RUN * source.longest_row > len(items):
                rows = row
                break
            carries = False
        row_key, aim = coming_key, min(1 + coming_aim, len(source.items))
        pick = pick if carries else opening
        coming_key = draw(key, first_row + row + 1)
        coming_aim = choose(source.lengths, draw(coming_key, -1))
        opening = _pick(source, draw(coming_key, 0))
        size = picks = idle = room = 0
        while size <= room and idle < _MOST_IDLE_PICKS:
            picks += 1
            following = _pick(source, draw(row_key, picks))
            must_fit = i64(draw(following.word, -1) >> u64(63))
            room = aim - max(1, must_fit * following.kept)
            before, size = size, _add(source, pick, row, scratch.last_row, scratch.basket, size)
            idle = (idle + 1) * int(size == before)
            steps += pick.size
            pick = following
        carries = (size < aim) & (idle < _MOST_IDLE_PICKS)
        _write_sorted(source, scratch.basket, size, items, at)
        at += size
        offsets[row + 1] = at
        if steps >= next_look:
            if should_stop():
                break
            next_look = steps + _STEPS_BETWEEN_LOOKS
    scratch.steps[0] += steps
    return rows


class Drawn(NamedTuple):
    """Rows, and what they cost."""

    block: Block
    steps: int


def draw_rows(source: RowSource, key: Word, rows: range, mean_length: float) -> Drawn:
    """These rows. Those before them in their run are drawn too, and left off."""
    steps = np.zeros(1, np.int64)

    def fill(first_row: int, offsets: Ints, items: Ids) -> int:
        last_row = np.full(len(source.items), -1, np.int32)
        basket = np.empty(source.longest_row + _PADDING, np.int32)
        return _fill_runs(source, key, _Scratch(last_row, basket, steps), first_row, offsets, items)

    earlier = rows.start % source.run
    drawn = range(rows.start - earlier, rows.stop)
    capacity = int(1.1 * mean_length * len(drawn)) + RUN * source.longest_row
    return Drawn(collect(fill, drawn, capacity).without_first(earlier), int(steps[0]))
