"""A step of the search in rows that are lists of items."""

from kddgen.compiled.arrays import Ids, i64, u64
from kddgen.compiled.jit import inline, subroutine
from kddgen.kinds.transactions.key.stack import (
    END,
    FREQUENT,
    Goal,
    Stack,
    add_perfect,
    insert_entry,
    suits_bitsets,
)

_ROW_WORK = 12
"""A row costs a jump in memory, and a branch that is mispredicted at its end."""


@inline
def _bound(goal: Goal, item: int) -> int:
    """Items from here on are of no use in the item's subtree."""
    return item if goal.mode == FREQUENT else END


@inline
def _tally(source: Ids, rows: Ids, bound: int, tallies: Ids, seen: Ids) -> tuple[int, int]:
    """Count the items of the rows. Returns how many distinct ones were seen, and the work."""
    distinct, work = 0, _ROW_WORK * len(rows)
    for row in rows:
        at = i64(row)
        while source[u64(at)] < bound:
            item = u64(source[u64(at)])
            seen[u64(distinct)] = item
            distinct += tallies[item] == 0
            tallies[item] += 1
            at += 1
        work += at - row
    return distinct, work


@subroutine
def extend_in_lists(source: Ids, goal: Goal, stack: Stack, depth: int) -> tuple[bool, int, int]:
    """List the next level's entries, as yet without their rows.

    Returns whether no later item is in all the rows, the entries' highest count, and the work.
    """
    below, entries, tallies, seen = (
        stack.levels[depth + 1],
        stack.entries,
        stack.tallies,
        stack.seen,
    )
    entry = entries[stack.levels[depth].cursor]
    added, count = entry.item, entry.count
    rows = source[entry.start : entry.start + count]
    distinct, work = _tally(source, rows, _bound(goal, added), tallies, seen)
    is_new, frequent, earlier = True, 0, 0
    for index in range(distinct):
        item = seen[index]
        if goal.min_count <= tallies[item] < count:
            seen[frequent] = item
            frequent += 1
            earlier += item < added
            continue
        if tallies[item] == count and item < added:
            add_perfect(stack, depth + 1, item)
        elif tallies[item] == count and item > added:
            is_new = False
        tallies[item] = 0
    below.end, above = below.first + earlier, 0
    for item in seen[:frequent]:
        if item < added:
            below.cursor += 1
            at = below.cursor
        else:
            at = below.end
            below.end += 1
        entries[at].item, entries[at].count = item, tallies[item]
        above = max(above, entries[at].count)
        tallies[item] = 0
    return is_new, above, work + 2 * distinct


@inline
def _deliver_lists(source: Ids, rows: Ids, bound: int, stack: Stack, depth: int) -> None:
    """Give each entry the starts of its rows, and copy the rows with the entries' items alone."""
    below, cells, places = stack.levels[depth + 1], stack.cells, stack.tallies
    end = below.cells
    for entry in stack.entries[below.first : below.end]:
        places[entry.item] = entry.start = end
        end += entry.count
    for row in rows:
        start, at = end, i64(row)
        while source[u64(at)] < bound:
            item = u64(source[u64(at)])
            if places[item]:
                cells[u64(places[item])] = start
                places[item] += 1
                cells[u64(end)] = item
                end += 1
            at += 1
        cells[u64(end)] = END
        end += 1
    below.cells = end


@inline
def _deliver_bitsets(source: Ids, rows: Ids, bound: int, stack: Stack, depth: int) -> None:
    """Give each entry a bitset of its rows. Bits of other items go to a spare one, at place 0."""
    below, entries, places = stack.levels[depth + 1], stack.entries, stack.tallies
    first, width = below.first, below.width
    end = width
    for index in range(first, below.end):
        item, count = entries[index].item, entries[index].count
        place_from = first if index <= below.cursor else index
        insert_entry(entries, place_from, index, item, count, below.words + end)
        places[item] = end
        end += width
    words = stack.words[below.words : below.words + end]
    for index in range(end):
        words[index] = 0
    for index in range(len(rows)):
        at, word, bit = i64(rows[index]), index >> 6, u64(1) << u64(index & 63)
        while source[u64(at)] < bound:
            words[u64(places[u64(source[u64(at)])] + word)] |= bit
            at += 1
    below.words += end


@subroutine
def deliver_rows(source: Ids, goal: Goal, stack: Stack, depth: int) -> bool:
    """Give the next level its rows. If there is no room, ask for it, and return False."""
    below, status = stack.levels[depth + 1], stack.status[0]
    entries = stack.entries[below.first : below.end]
    if goal.mode == FREQUENT and (len(entries) == 1 or depth + 2 == goal.max_length):
        below.width = 1  # Nothing will be added to these entries, so no bit is read.
        return True
    entry = stack.entries[stack.levels[depth].cursor]
    rows = source[entry.start : entry.start + entry.count]
    bound, occurrences = _bound(goal, entry.item), 0
    for each in entries:
        occurrences += each.count
    if suits_bitsets(len(rows), len(entries), occurrences, goal.min_count):
        below.width = (len(rows) + 63) // 64
        status.words = below.words + (len(entries) + 1) * below.width
        if status.words > len(stack.words):
            return False
        _deliver_bitsets(source, rows, bound, stack, depth)
    else:
        status.cells = below.cells + 2 * occurrences + len(rows)
        if status.cells > len(stack.cells):
            return False
        _deliver_lists(source, rows, bound, stack, depth)
    for each in entries:
        stack.tallies[each.item] = 0
    return True
