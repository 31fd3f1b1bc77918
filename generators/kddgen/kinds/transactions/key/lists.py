"""A step of the search in rows that are lists of items.

An item's rows are first copied into one run, with END after each. Every later pass over them is
then a single loop, with no branch that depends on the data.
"""

from kddgen.compiled.arrays import Ids, i64, u64
from kddgen.compiled.intrinsics import prefetch, store_eight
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

SLACK = 16
"""Copying a row reads and writes up to so many cells past its end."""
_AHEAD = 16
_ROW_WORK = 4


@inline
def list_rows(cells: Ids, start: int, end: int, places: Ids, mode: int) -> None:
    """Add each row in `cells[start:end]` to the lists of its items, as its start and its size.

    Frequent itemsets need only the part of a row that is before the item.
    """
    while start < end:
        stop = start
        while cells[u64(stop)] != END:
            stop += 1
        for at in range(start, stop):
            item = u64(cells[u64(at)])
            cells[u64(places[item])] = start
            cells[u64(places[item] + 1)] = (at if mode == FREQUENT else stop) - start
            places[item] += 2
        start = stop + 1


@subroutine
def gather_rows(source: Ids, stack: Stack, depth: int) -> bool:
    """Copy the rows of the item at the cursor. If there is no room, ask for it and return False."""
    below, status, cells = stack.levels[depth + 1], stack.status[0], stack.cells
    entry = stack.entries[stack.levels[depth].cursor]
    first, last = entry.start, entry.start + 2 * (entry.count - 1)
    end = below.cells
    total = entry.count
    for row in range(first, last + 1, 2):
        total += source[u64(row + 1)]
    status.cells = end + total + SLACK
    if status.cells > len(cells):
        return False
    for row in range(first, last + 1, 2):
        prefetch(source, i64(source[u64(min(row + 2 * _AHEAD, last))]))
        start, size = i64(source[u64(row)]), i64(source[u64(row + 1)])
        store_eight(cells, end, source, start, 0)
        store_eight(cells, end + 8, source, start + 8, 0)
        for done in range(SLACK, size, 8):
            store_eight(cells, end + done, source, start + done, 0)
        cells[u64(end + size)] = END
        end += size + 1
    below.cells = end
    return True


@inline
def _tally(rows: Ids, tallies: Ids, seen: Ids) -> int:
    """Count the items, and list the distinct ones in `seen`. Returns their number."""
    distinct, tallies[END] = 0, 1
    for item in rows:
        tally = tallies[u64(item)]
        seen[u64(distinct)] = item
        distinct += tally == 0
        tallies[u64(item)] = tally + 1
    return distinct


@subroutine
def extend_in_lists(goal: Goal, stack: Stack, depth: int) -> tuple[bool, int, int]:
    """List the next level's entries, from the gathered rows.

    Returns whether no later item is in all the rows, the entries' highest count, and the work.
    """
    level, below = stack.levels[depth], stack.levels[depth + 1]
    entries, tallies, seen = stack.entries, stack.tallies, stack.seen
    added, count = entries[level.cursor].item, entries[level.cursor].count
    distinct = _tally(stack.cells[level.cells : below.cells], tallies, seen)
    frequent = 0
    for index in range(distinct):
        item = u64(seen[index])
        is_frequent = tallies[item] >= goal.min_count
        seen[u64(frequent)] = item
        frequent += is_frequent
        tallies[item] *= is_frequent
    is_new, earlier = True, 0
    for item in seen[:frequent]:
        if tallies[item] < count:
            earlier += item < added
        elif item < added:
            add_perfect(stack, depth + 1, item)
        elif item > added:
            is_new = False
    below.end, above = below.first + earlier, 0
    for item in seen[:frequent]:
        if tallies[item] < count:
            at = below.cursor + 1 if item < added else below.end
            below.cursor += item < added
            below.end += item > added
            entries[at].item, entries[at].count = item, tallies[item]
            above = max(above, entries[at].count)
        tallies[item] = 0
    return is_new, above, below.cells - level.cells + _ROW_WORK * count + distinct


@inline
def _keep_entries(stack: Stack, depth: int) -> None:
    """Drop from the gathered rows the items that are not the next level's entries."""
    level, below, is_kept = stack.levels[depth], stack.levels[depth + 1], stack.tallies
    is_kept[END] = 1
    for entry in stack.entries[below.first : below.end]:
        is_kept[entry.item] = 1
    cells, end = stack.cells, level.cells
    for at in range(level.cells, below.cells):
        item = cells[u64(at)]
        cells[u64(end)] = item
        end += is_kept[u64(item)]
    below.cells = end


@inline
def _deliver_lists(goal: Goal, stack: Stack, depth: int) -> None:
    """Give each entry the list of its rows."""
    below = stack.levels[depth + 1]
    end = below.cells
    for entry in stack.entries[below.first : below.end]:
        stack.tallies[entry.item] = entry.start = below.cells
        below.cells += 2 * entry.count
    list_rows(stack.cells, stack.levels[depth].cells, end, stack.tallies, goal.mode)


@inline
def _deliver_bitsets(stack: Stack, depth: int) -> None:
    """Give each entry a bitset of its rows. Those of END go to a spare one, at place 0."""
    below, entries, places = stack.levels[depth + 1], stack.entries, stack.tallies
    end, places[END] = below.width, 0
    for index in range(below.first, below.end):
        item, count = entries[index].item, entries[index].count
        first = below.first if index <= below.cursor else index
        insert_entry(entries, first, index, item, count, below.words + end)
        places[item] = end
        end += below.width
    words, row = stack.words[below.words : below.words + end], 0
    for index in range(end):
        words[index] = 0
    for item in stack.cells[stack.levels[depth].cells : below.cells]:
        words[u64(places[u64(item)] + (row >> 6))] |= u64(1) << u64(row & 63)
        row += item == END
    below.words += end


@subroutine
def deliver_rows(goal: Goal, stack: Stack, depth: int) -> bool:
    """Give the next level's entries their rows, or else ask for room and return False."""
    level, below, status = stack.levels[depth], stack.levels[depth + 1], stack.status[0]
    entries = stack.entries[below.first : below.end]
    if goal.mode == FREQUENT and (len(entries) == 1 or depth + 2 == goal.max_length):
        below.width = 1  # Nothing will be added to these entries, so no bit is read.
        return True
    rows, occurrences = stack.entries[level.cursor].count, 0
    for entry in entries:
        occurrences += entry.count
    if suits_bitsets(rows, len(entries), occurrences, goal.min_count):
        below.width = (rows + 63) // 64
        status.words = below.words + (len(entries) + 1) * below.width
    else:
        status.cells = level.cells + 3 * occurrences + rows + SLACK
    if status.words > len(stack.words) or status.cells > len(stack.cells):
        return False
    _keep_entries(stack, depth)
    if below.width:
        _deliver_bitsets(stack, depth)
    else:
        _deliver_lists(goal, stack, depth)
    for entry in entries:
        stack.tallies[entry.item] = 0
    return True
