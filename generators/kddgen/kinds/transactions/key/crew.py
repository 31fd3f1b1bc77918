"""Shares a search between the pool's threads, in slices that are short enough to stop between."""

import contextlib
from collections import deque

import numpy as np

from kddgen.compiled.arrays import Ids
from kddgen.engine.pool import map_blocks, thread_count
from kddgen.kinds.patterns.limits import Budget, ExceededError
from kddgen.kinds.patterns.table import Patterns
from kddgen.kinds.transactions.key.bitsets import SAMPLED_WORDS
from kddgen.kinds.transactions.key.families import expand
from kddgen.kinds.transactions.key.root import Root
from kddgen.kinds.transactions.key.stack import (
    ENTRY,
    FAMILY,
    LEVEL,
    MOST_CELLS,
    STATUS,
    Goal,
    Stack,
)
from kddgen.kinds.transactions.key.walk import CRAMPED, FINISHED, walk

_FIRST_SLICE, _SLICE = 300_000, 10_000_000
"""In steps of work. The first is the caller's, so that a small search never waits for the pool."""
_FAMILIES, _MEMBERS = 1 << 14, 1 << 18
_FIRST_ROOM = 1 << 12
_MOST_WALKERS, _TASKS_PER_WALKER = 8, 12
_ENDLESS = range(2**62)


def _new_stack(root: Root, codes: Ids, always: Ids, stride: int) -> Stack:
    items, longest = len(codes), len(codes) + len(always)
    status, levels = np.zeros(1, STATUS), np.zeros(items + 1, LEVEL)
    status["stride"] = stride
    levels[0] = (0, -1, items, root.width, 0, len(root.words), len(always))
    return Stack(
        status=status,
        levels=levels,
        entries=np.concatenate([root.entries, np.empty(items + _FIRST_ROOM, ENTRY)]),
        cells=np.empty(_FIRST_ROOM, np.int32),
        words=np.concatenate([root.words, np.empty(len(root.words) + _FIRST_ROOM, np.uint64)]),
        codes=np.concatenate([np.zeros(1, np.int32), codes]),
        chosen=np.empty(longest, np.int32),
        perfect=np.concatenate([always, np.empty(items, np.int32)]),
        tallies=np.zeros(items + 1, np.int32),
        seen=np.empty(items + SAMPLED_WORDS, np.int32),
        families=np.empty(_FAMILIES, FAMILY),
        members=np.empty(_MEMBERS + longest, np.int32),
    )


def _enlarged(stack: Stack, budget: Budget) -> Stack:
    """The stack with the room that it wants, and half as much again."""
    for name in ("entries", "cells", "words"):
        old, wanted = getattr(stack, name), int(stack.status[name][0])
        if wanted > MOST_CELLS:
            raise ExceededError("bytes")
        if wanted > len(old):
            size = wanted + wanted // 2
            budget.spend(bytes=(size - len(old)) * old.itemsize)
            new = np.empty(size, old.dtype)
            new[: len(old)] = old
            stack = stack._replace(**{name: new})
    return stack


class Crew:
    """Walkers that take tasks. A task is the subtrees of root entries that lie a stride apart."""

    def __init__(self, root: Root, codes: Ids, always: Ids, goal: Goal, budget: Budget) -> None:
        """`codes` are those of the root's entries, and `always` of the items in every row."""
        self._root, self._goal, self._budget = root, goal, budget
        self._codes, self._always = codes, always
        items, self._walkers = len(root.entries), min(thread_count(), _MOST_WALKERS)
        self._stride = min(items, self._walkers * _TASKS_PER_WALKER)
        self._tasks = deque(range(items - self._stride, items))
        self._idle: deque[Stack] = deque()
        self._found: list[Patterns] = []

    def _hire(self) -> None:
        stack = _new_stack(self._root, self._codes, self._always, self._stride)
        self._budget.spend(bytes=stack.levels.nbytes + stack.entries.nbytes + stack.words.nbytes)
        self._idle.append(stack)

    def _collect(self, stack: Stack) -> None:
        status = stack.status[0]
        if status["families"]:
            families = stack.families[: status["families"]]
            self._found.append(expand(families, stack.members, self._goal, self._budget))
            status["families"] = status["members"] = 0

    def _work(self, allowance: int) -> bool:
        """Let an idle walker work for a slice. Returns whether it retires, for want of tasks."""
        try:
            stack = self._idle.popleft()
        except IndexError:
            return False
        outcome = FINISHED
        while outcome in (FINISHED, CRAMPED):
            if stack.levels["cursor"][0] < 0:
                try:
                    stack.levels["cursor"][0] = self._tasks.pop()
                except IndexError:
                    self._collect(stack)
                    return True
            outcome, work = walk(self._root.cells, self._goal, stack, allowance)
            allowance -= work
            self._budget.spend(work=work)
            if outcome == CRAMPED:
                stack = _enlarged(stack, self._budget)
        self._collect(stack)
        self._idle.append(stack)
        return False

    def search(self) -> list[Patterns]:
        """All the itemsets below the root."""
        self._hire()
        if self._work(_FIRST_SLICE):
            return self._found
        for _ in range(self._walkers - 1):
            self._hire()
        working = self._walkers
        slices = map_blocks(lambda _: self._work(_SLICE), _ENDLESS, 1)
        with contextlib.closing(slices):
            while working:
                working -= next(slices)
        return self._found
