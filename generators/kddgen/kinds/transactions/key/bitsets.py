"""A step of the search in bitsets of rows."""

from kddgen.compiled.arrays import Ids, Word, Words, u64
from kddgen.compiled.intrinsics import count_ones
from kddgen.compiled.jit import inline, subroutine
from kddgen.kinds.transactions.key.stack import (
    CLOSED,
    FREQUENT,
    MAXIMAL,
    Goal,
    Stack,
    add_perfect,
    insert_entry,
)

_CALL_WORK, _WORDS_PER_STEP = 6, 4
SAMPLED_WORDS = 12


@inline
def _pass_work(width: int) -> int:
    return _CALL_WORK + width // _WORDS_PER_STEP


@inline
def _intersect(words: Words, left: int, right: int, out: int, width: int) -> int:
    """Write the intersection of two bitsets, and return its number of rows."""
    count = 0
    for index in range(width):
        both = words[u64(left + index)] & words[u64(right + index)]
        words[u64(out + index)] = both
        count += count_ones(both)
    return count


@inline
def _outside(words: Words, inner: int, outer: int, index: int) -> Word:
    """Those of one word's rows that are in the inner bitset alone."""
    rows: Word = words[u64(inner + index)] & ~words[u64(outer + index)]
    return rows


@inline
def _sample(stack: Stack, own: int, width: int) -> tuple[Ids, int]:
    """The places of a bitset's first few words that have rows, and the place after those."""
    taken = rest = 0
    while rest < width and taken < SAMPLED_WORDS:
        stack.seen[u64(taken)] = rest
        taken += stack.words[u64(own + rest)] != u64(0)
        rest += 1
    return stack.seen[:taken], rest


@inline
def _is_new(stack: Stack, depth: int, own: int, count: int) -> tuple[bool, int]:
    """Whether no later item of any level is in all the rows, and the work.

    If one is, the same closed itemsets are found in that item's subtree. Nearly every item lacks
    one of the first rows, so whole bitsets are seldom compared.
    """
    words, width = stack.words, stack.levels[depth].width
    sample, rest = _sample(stack, own, width)
    first, last, work = sample[0], sample[len(sample) - 1], rest
    while depth >= 0 and stack.levels[depth].width:
        level = stack.levels[depth]
        work += level.end - level.cursor
        for entry in stack.entries[level.cursor + 1 : level.end]:
            if _outside(words, own, entry.start, first) | _outside(words, own, entry.start, last):
                continue
            outside = u64(0)
            for index in sample:
                outside |= _outside(words, own, entry.start, index)
            work += len(sample)
            if outside or entry.count < count:
                continue
            for index in range(rest, width):
                outside |= _outside(words, own, entry.start, index)
            work += _pass_work(width - rest)
            if not outside:
                return False, work
        depth -= 1
    return True, work


@inline
def _highest_later(goal: Goal, stack: Stack, depth: int, own: int, above: int) -> tuple[int, int]:
    """Raise `above` to the highest frequent count with a later item added. Returns the work too.

    For maximal itemsets, any frequent count will do.
    """
    width, spare, work = stack.levels[depth].width, stack.levels[depth + 1].words, 0
    while depth >= 0 and stack.levels[depth].width:
        level = stack.levels[depth]
        for entry in stack.entries[level.cursor + 1 : level.end]:
            if goal.mode == MAXIMAL and above >= goal.min_count:
                return above, work
            if entry.count > above:
                above = max(above, _intersect(stack.words, own, entry.start, spare, width))
                work += _pass_work(width)
        depth -= 1
    return above, work


@inline
def _look_ahead(goal: Goal, stack: Stack, depth: int) -> tuple[int, int]:
    """Intersect all the next level's entries. Returns where the result is, and its count.

    If that is frequent, nothing else in the subtree can be maximal.
    """
    below, entries = stack.levels[depth + 1], stack.entries
    rows, count = entries[below.cursor].start, entries[below.cursor].count
    for index in range(below.cursor - 1, below.first - 1, -1):
        if count < goal.min_count:
            break
        out = below.words + (1 + index % 2) * below.width
        count = _intersect(stack.words, rows, entries[index].start, out, below.width)
        rows = out
    return rows, count


@subroutine
def extend_in_bitsets(goal: Goal, stack: Stack, depth: int) -> tuple[bool, int, int, int]:
    """Make the next level. It needs room for a bitset of each earlier entry, and three more.

    Returns whether the itemset is new, its count, the count above it, and the work.
    """
    level, below, entries = stack.levels[depth], stack.levels[depth + 1], stack.entries
    own, count = entries[level.cursor].start, entries[level.cursor].count
    width, first, work = level.width, below.first, 0
    if goal.mode != FREQUENT:
        is_new, work = _is_new(stack, depth, own, count)
        if not is_new:
            return False, count, 0, work
    end, out, above = first, below.words, 0
    for entry in entries[level.first : level.cursor]:
        shared = _intersect(stack.words, own, entry.start, out, width)
        if shared == count:
            add_perfect(stack, depth + 1, entry.item)
        elif shared >= goal.min_count:
            insert_entry(entries, first, end, entry.item, shared, out)
            end, out, above = end + 1, out + width, max(above, shared)
    below.cursor, below.end, below.words = end - 1, end, out
    work += (level.cursor - level.first) * _pass_work(width)
    if goal.mode == FREQUENT or goal.mode == CLOSED:
        return True, count, above, work
    if goal.mode == MAXIMAL and end > first:
        rows, together = _look_ahead(goal, stack, depth)
        work += (end - first) * _pass_work(width)
        if together >= goal.min_count:
            for entry in entries[first:end]:
                add_perfect(stack, depth + 1, entry.item)
            below.cursor, own, count, above = first - 1, rows, together, 0
    above, cost = _highest_later(goal, stack, depth, own, above)
    return True, count, above, work + cost
