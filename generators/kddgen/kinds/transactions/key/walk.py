"""The depth-first walk through the itemsets."""

from kddgen.compiled.arrays import Ids
from kddgen.compiled.jit import inline, kernel
from kddgen.kinds.transactions.key.bitsets import extend_in_bitsets
from kddgen.kinds.transactions.key.lists import deliver_rows, extend_in_lists, gather_rows
from kddgen.kinds.transactions.key.stack import FREQUENT, MAXIMAL, Goal, Stack

FINISHED, PAUSED, CRAMPED = range(3)
"""A paused walk has used its allowance or filled its families. A cramped one wants more room."""
_STEP_WORK = 20


@inline
def _move_on(stack: Stack, depth: int) -> None:
    stack.levels[depth].cursor -= 1 if depth else stack.status[0].stride


@inline
def _open_level(stack: Stack, depth: int) -> bool:
    """Start the next level, without entries. Returns whether the stack has room for it."""
    level, below, status = stack.levels[depth], stack.levels[depth + 1], stack.status[0]
    stack.chosen[depth] = stack.codes[stack.entries[level.cursor].item]
    stack.levels[depth + 1] = level
    below.first, below.cursor = level.end, level.end - 1
    status.entries = 2 * level.end - level.first
    status.words = level.words + (level.cursor - level.first + 3) * level.width
    return bool(status.entries <= len(stack.entries) and status.words <= len(stack.words))


@inline
def _report(stack: Stack, depth: int, required: int, count: int, above: int) -> int:
    """Add the family of the chosen and the perfect items. Returns its size."""
    status, perfect = stack.status[0], stack.levels[depth + 1].perfect
    family, at = stack.families[status.families], status.members
    for index in range(depth + 1):
        stack.members[at + index] = stack.chosen[index]
    for index in range(perfect):
        stack.members[at + depth + 1 + index] = stack.perfect[index]
    size: int = depth + 1 + perfect
    family.count, family.above, family.required = count, above, required
    family.size = size
    status.families += 1
    status.members += size
    return size


@inline
def _is_full(stack: Stack) -> bool:
    status = stack.status[0]
    is_short = status.members + len(stack.chosen) > len(stack.members)
    return bool(is_short or status.families == len(stack.families))


@inline
def _step(root_cells: Ids, goal: Goal, stack: Stack, depth: int) -> tuple[int, int]:
    """Add the item at the cursor. Returns the next depth, or -1 for want of room, and the work."""
    if not _open_level(stack, depth):
        return -1, 0
    level, below = stack.levels[depth], stack.levels[depth + 1]
    is_new, count, above, work = True, stack.entries[level.cursor].count, 0, 0
    if goal.mode != FREQUENT or depth + 1 < goal.max_length:
        if level.width:
            is_new, count, above, work = extend_in_bitsets(goal, stack, depth)
        elif gather_rows(stack.cells if depth else root_cells, stack, depth):
            is_new, above, work = extend_in_lists(goal, stack, depth)
        else:
            return -1, 0
    required = depth + 1 if goal.mode == FREQUENT else depth + 1 + below.perfect
    goes_on = is_new and required < goal.max_length and below.cursor >= below.first
    if goes_on and not level.width:
        if not deliver_rows(goal, stack, depth):
            return -1, 0
        work *= 2
    is_wanted = goal.mode != MAXIMAL or above < goal.min_count
    if is_new and is_wanted and required <= goal.max_length:
        work += _report(stack, depth, required, count, above)
    if not goes_on:
        _move_on(stack, depth)
    return depth + goes_on, work + _STEP_WORK


@kernel
def walk(root_cells: Ids, goal: Goal, stack: Stack, allowance: int) -> tuple[int, int]:
    """Go on with the search. Returns why it stopped, and the work that it did."""
    status, work = stack.status[0], 0
    while work < allowance and not _is_full(stack):
        depth = status.depth
        if stack.levels[depth].cursor >= stack.levels[depth].first:
            depth, cost = _step(root_cells, goal, stack, depth)
            if depth < 0:
                return CRAMPED, work
            work += cost
        elif depth:
            depth -= 1
            _move_on(stack, depth)
        else:
            return FINISHED, work
        status.depth = depth
    return PAUSED, work
