"""Shares the roots out among the threads, and keeps each search within the budget."""

import numpy as np

from kddgen.compiled.arrays import Ints
from kddgen.engine.pool import for_blocks, thread_count
from kddgen.kinds.patterns.database import Search
from kddgen.kinds.patterns.limits import Budget
from kddgen.kinds.patterns.table import Patterns, concatenate
from kddgen.kinds.sequences.key import growth
from kddgen.kinds.sequences.key.growth import Found, Wanted, Workspace
from kddgen.kinds.sequences.key.insertions import Pattern
from kddgen.kinds.sequences.key.projection import Index, new_projection
from kddgen.kinds.sequences.key.votes import new_votes

_KINDS = {"frequent": growth.FREQUENT, "closed": growth.CLOSED, "maximal": growth.MAXIMAL}
_WORK_PER_STEP = 2
_BYTES_PER_POSITION = 28
"""In a projection, if each item is an element."""
_TASKS_PER_THREAD, _LEAST_TASK_STEPS = 16, 1 << 16
_FIRST_NODES, _BATCH_PATTERNS, _BATCH_CODES = 256, 1 << 13, 1 << 17


def _new_workspace(index: Index, roots: range, longest: int) -> Workspace:
    rows = int(np.diff(index.holder_starts[roots.start : roots.stop + 1]).max())
    reach = int(index.reach[roots.start : roots.stop].max())
    return Workspace(
        projection=new_projection(index, rows, reach),
        votes=new_votes(2 * len(index.reach)),
        path=Pattern(np.empty(longest + 1, np.int64), np.empty(longest, np.int32)),
        rows=np.empty(rows, np.int64),
        stops=np.empty(rows, np.int64),
        nodes=np.empty((_FIRST_NODES, growth.NODE_FIELDS), np.int64),
        occurrences=np.empty(reach + 2, np.int64),
    )


def _with_room(stack: Ints, needed: int, budget: Budget) -> Ints:
    """The stack itself if it has so many entries, or else a copy with twice as many."""
    if needed <= len(stack):
        return stack
    budget.spend(bytes=(2 * needed - len(stack)) * stack[0].nbytes)
    larger = np.empty((2 * needed, *stack.shape[1:]), np.int64)
    larger[: len(stack)] = stack
    return larger


def _search(
    index: Index, roots: range, longest: int, wanted: Wanted, budget: Budget
) -> list[Patterns]:
    """The patterns that start with these items."""
    projection_bytes = _BYTES_PER_POSITION * int(index.reach[roots.start : roots.stop].max())
    budget.spend(bytes=projection_bytes)
    space = _new_workspace(index, roots, longest)
    first_bytes = space.nodes.nbytes + space.occurrences.nbytes
    counts, above = np.empty((2, _BATCH_PATTERNS), np.int64)
    offsets = np.zeros(_BATCH_PATTERNS + 1, np.int64)
    out = Found(offsets, np.empty(_BATCH_CODES + 2 * longest, np.int32), counts, above)

    batches, root, waiting = [], roots.start, 0
    while waiting or root < roots.stop:
        progress = growth.grow(index, wanted, root, roots.stop, waiting, space, out)
        root, waiting, found = progress.next_root, progress.waiting, progress.found
        budget.spend(work=_WORK_PER_STEP * int(progress.steps))
        budget.keep(found, int(offsets[found]))
        batch = Patterns(
            offsets[: found + 1].copy(),
            out.codes[: offsets[found]].copy(),
            counts[:found].copy(),
            above[:found].copy() if wanted.with_above else None,
        )
        batches.append(batch)
        space = space._replace(
            nodes=_with_room(space.nodes, int(progress.needed_nodes), budget),
            occurrences=_with_room(space.occurrences, int(progress.needed_occurrences), budget),
        )
    added_bytes = space.nodes.nbytes + space.occurrences.nbytes - first_bytes
    budget.spend(bytes=-projection_bytes - added_bytes)
    return batches


def mine(index: Index, search: Search, budget: Budget) -> Patterns:
    """The patterns of sequences in which every item is frequent."""
    wanted = Wanted(_KINDS[search.kind], search.min_count, search.max_length, search.with_above)
    roots, least_steps = range(1, len(index.reach)), 2 * int(index.reach.sum())
    budget.foresee(patterns=len(roots) * (search.kind == "frequent"), work=least_steps)
    longest = int(np.diff(index.starts).max(initial=0))
    tasks = min(_TASKS_PER_THREAD * thread_count(), 1 + least_steps // _LEAST_TASK_STEPS)
    batches: list[Patterns] = []
    for_blocks(
        lambda some: batches.extend(_search(index, some, longest, wanted, budget)),
        roots,
        1 + len(roots) // tasks,
    )
    return concatenate(batches)
