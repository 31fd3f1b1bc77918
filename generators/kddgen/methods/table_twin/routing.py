"""Finds the leaf that each slot reaches, in one of two ways that give the same result.

A small tree with many slots is swept. They start at its first leaf, and each split passes over all
and moves some on to the first leaf of its second subtree. That is far more steps than a walk, but
the processor takes dozens at once. Otherwise it is walked: each split parts its own slots.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Ids, Ints, i64, starts_of, u64
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.methods.table_twin.batch import CACHE_LINE, Batch, Shorts
from kddgen.methods.table_twin.model import BINS, MAX_DEPTH

LEAF = -1
_COMPONENT = 0
_SWEPT_AT_ONCE = 128
_MOST_SWEEPS, _FEWEST_SWEPT = 700, 64
"""With more sweeps in a tree, or fewer slots for each component, a walk is quicker."""


class Trees(NamedTuple):
    """The nodes of all trees, each before its subtrees."""

    roots: Ints
    is_small: Bytes
    inputs: Ints
    """What a node splits on, or LEAF."""
    forks: Shorts
    """For each node, the first leaves of its two subtrees."""
    first_spans: Ints
    spans: Bytes
    """The first and last of a run of bins that go to a split's second subtree."""


@kernel
def _find_forks(roots: Ints, inputs: Ints, waiting: Ints, forks: Shorts) -> None:
    for tree in range(len(roots) - 1):
        leaf, count = 0, 0
        for node in range(roots[tree], roots[tree + 1]):
            forks[node, 0] = leaf
            if inputs[node] != LEAF:
                waiting[count] = node
                count += 1
            elif count:
                leaf, count = leaf + 1, count - 1
                forks[waiting[count], 1] = leaf


def pack_trees(trees: Sequence[list[list[int]]]) -> Trees:
    """Trees as a model lists them."""
    nodes = list(chain.from_iterable(trees))
    roots = starts_of([len(tree) for tree in trees])
    inputs = np.array([node[0] if node else LEAF for node in nodes], np.int64)
    forks = np.zeros((len(nodes), 2), np.uint16)
    _find_forks(roots, inputs, np.empty(MAX_DEPTH, np.int64), forks)
    counts = np.fromiter(map(len, nodes), np.int64) // 2
    edges = (node[1:] if len(node) % 2 else [*node[1:], BINS] for node in nodes if node)
    spans = np.fromiter(chain.from_iterable(edges), np.int64).reshape(-1, 2) - [0, 1]
    sweeps = np.add.reduceat(np.where(inputs == _COMPONENT, 1, counts), roots[:-1])
    is_small = (sweeps <= _MOST_SWEEPS).astype(np.uint8)
    return Trees(roots, is_small, inputs, forks, starts_of(counts), spans.astype(np.uint8))


@inline
def _second(trees: Trees, node: int) -> int:
    """The node with which a split's second subtree starts."""
    return node + 2 * int(i64(trees.forks[u64(node), 1]) - i64(trees.forks[u64(node), 0]))


@inline
def _move(leaves: Shorts, bins: Bytes, span: Bytes, fork: Shorts) -> None:
    """Move the slots at the fork's first leaf whose bins lie in the span."""
    first, width, here, there = span[0], np.uint8(span[1] - span[0]), fork[0], fork[1]
    for slot in range(len(leaves)):
        if (leaves[slot] == here) & (np.uint8(bins[slot] - first) <= width):
            leaves[slot] = there


@inline
def _move_all(leaves: Shorts, fork: Shorts) -> None:
    here, there = fork[0], fork[1]
    for slot in range(len(leaves)):
        if leaves[slot] == here:
            leaves[slot] = there


@inline
def _holds(spans: Bytes, component: int) -> bool:
    count = 0
    for span in range(len(spans)):
        count += int(i64(spans[span, 0]) <= component) & int(component <= i64(spans[span, 1]))
    return count > 0


@inline
def _sweep(
    trees: Trees, tree: int, component: int, start: int, leaves: Shorts, batch: Batch
) -> None:
    """Find the leaves of the slots from `start` on, as if all were of this component. Subtrees that
    it cannot reach are skipped."""
    for slot in range(len(leaves)):
        leaves[slot] = 0
    stack, waiting = batch.nodes, 1
    stack[0] = trees.roots[tree]
    while waiting:
        waiting -= 1
        node = stack[waiting]
        while trees.inputs[u64(node)] != LEAF:
            source, fork = trees.inputs[u64(node)], trees.forks[u64(node)]
            spans = trees.spans[trees.first_spans[u64(node)] : trees.first_spans[u64(node + 1)]]
            node, second = node + 1, _second(trees, node)
            if source != _COMPONENT:
                for span in range(len(spans)):
                    _move(leaves, batch.bins[source][start:], spans[span], fork)
                stack[waiting] = second
                waiting += 1
            elif _holds(spans, component):
                _move_all(leaves, fork)
                node = second


@subroutine
def _sweep_components(trees: Trees, tree: int, batch: Batch) -> None:
    """Each takes some neighbouring slots along, to fill whole vectors."""
    for component in range(len(batch.firsts) - 1):
        first, end = batch.firsts[component], batch.firsts[component + 1]
        if first == end:
            continue
        start = first - first % CACHE_LINE
        stop = min(end + (start - end) % _SWEPT_AT_ONCE, len(batch.leaves))
        _sweep(trees, tree, component, start, batch.swept[: stop - start], batch)
        own, found = batch.leaves[first:end], batch.swept[first - start :]
        for slot in range(len(own)):
            own[slot] = found[slot]


@inline
def partition(slots: Ids, keys: Bytes | Shorts, sides: Bytes, out: Ids) -> int:
    """Copy the slots whose key has side 0 to the front and the others to the back, and count the
    first. Each is written to both ends, where only the right one keeps it."""
    first, last = 0, len(slots) - 1
    for index in range(len(slots)):
        slot = slots[index]
        side = i64(sides[u64(keys[u64(slot)])])
        out[u64(first)] = slot
        out[u64(last)] = slot
        first += 1 - side
        last -= side
    return first


@inline
def _place_sides(spans: Bytes, room: Bytes) -> int:
    """Where in `room` each bin has a 1 if it lies in a span. A plain cut needs nothing written."""
    if len(spans) == 1 and spans[0, 1] == BINS - 1:
        return int(2 * BINS - i64(spans[0, 0]))
    for index in range(BINS):
        room[index] = 0
    for span in range(len(spans)):
        for index in range(u64(spans[span, 0]), u64(spans[span, 1]) + u64(1)):
            room[index] = 1
    return 0


@subroutine
def _walk(trees: Trees, tree: int, batch: Batch) -> None:
    """Each split moves its slots between `order` and `spare`."""
    for slot in range(len(batch.order)):
        batch.order[slot] = slot
    ends, depths, nodes = batch.ends, batch.depths, batch.nodes
    start, waiting = 0, 0
    ends[0], depths[0], nodes[0] = len(batch.order), 0, trees.roots[tree]
    while waiting >= 0:
        stop, node = ends[waiting], nodes[waiting]
        here, there = (
            (batch.spare, batch.order) if depths[waiting] & 1 else (batch.order, batch.spare)
        )
        slots, leaf = here[start:stop], trees.forks[node, 0]
        if trees.inputs[node] == LEAF or start == stop:
            for slot in slots:
                batch.leaves[u64(slot)] = leaf
            start, waiting = stop, waiting - 1
            continue
        bins = batch.bins[trees.inputs[node]]
        spans = trees.spans[trees.first_spans[u64(node)] : trees.first_spans[u64(node + 1)]]
        sides = batch.sides[_place_sides(spans, batch.sides) :]
        nodes[waiting], depths[waiting] = _second(trees, node), depths[waiting] + 1
        waiting += 1
        nodes[waiting], depths[waiting] = node + 1, depths[waiting - 1]
        ends[waiting] = start + partition(slots, bins, sides, there[start:stop])


@inline
def find_leaves(trees: Trees, tree: int, batch: Batch) -> None:
    """Fill the batch's `leaves`, which are counted within the tree."""
    components = 0
    for component in range(len(batch.firsts) - 1):
        components += int(batch.firsts[component] < batch.firsts[component + 1])
    if trees.is_small[tree] and len(batch.leaves) >= _FEWEST_SWEPT * components:
        _sweep_components(trees, tree, batch)
    else:
        _walk(trees, tree, batch)
