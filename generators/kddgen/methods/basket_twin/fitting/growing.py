"""Grows each item's decision tree, on the features before it.

A question may ask for several features at once. Were they asked in turn, a row with just the first
would leave the rest of the tree behind, and with it any other pattern that the row holds.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Ids, Words
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.engine.pool import map_blocks
from kddgen.kinds.transactions.block import Block
from kddgen.methods.basket_twin.fitting.columns import Columns, move_holders
from kddgen.methods.basket_twin.fitting.questions import (
    LEAST_ROWS,
    Evidence,
    Rows,
    Stack,
    best_feature,
    leaf_fit,
    raises_chance,
    split_fit,
)
from kddgen.methods.basket_twin.forest import FIXED, NARROW, Forest
from kddgen.methods.basket_twin.model import MOST_HELD, MOST_NODES

_MOST_JOINED = 4
_ITEMS_PER_TASK = 32
COMMON_SHARE = 1 / 8
"""The tree of an item in so many rows can say all by itself, and needs no pace."""
_MOST_PACED_CHANCE = 1 / 3
"""Beyond it, an item is in a row because of a pattern, and not because the row is long."""


class _Trees(NamedTuple):
    """As in a model, but with a role beside every node."""

    nodes: Ids
    roles: Bytes


@inline
def _role(leaf: Rows, root: Rows) -> int:
    is_common = root.hits >= COMMON_SHARE * (root.hits + root.misses)
    return (
        FIXED if is_common or leaf.hits > _MOST_PACED_CHANCE * (leaf.hits + leaf.misses) else NARROW
    )


@subroutine
def _narrow(columns: Columns, feature: int, masks: Words, level: int) -> None:
    """Give back to this level the rows of the next that lack the feature."""
    move_holders(columns, feature, masks[level + 1], masks[level + 2])
    for word in range(masks.shape[1]):
        masks[level, word] |= masks[level + 1, word]
        masks[level + 1, word] = masks[level + 2, word]


@subroutine
def _ask(evidence: Evidence, target: int, stack: Stack, level: int, out: Ids) -> int:
    """Write the best question for the node at this level, and move the rows that say yes to the
    next. Returns the number of its features: 0 if no question is worth its price."""
    columns, rows = evidence.columns, Rows(stack.sizes[level, 0], stack.sizes[level, 1])
    fit = leaf_fit(evidence, rows)
    if level == MOST_HELD or rows.hits < evidence.least_hits or fit + evidence.prices[1] >= 0:
        return 0
    feature, held = best_feature(evidence, target, stack, level, rows, fit)
    if not feature:
        return 0
    move_holders(columns, feature, stack.hit_masks[level], stack.hit_masks[level + 1])
    move_holders(columns, feature, stack.miss_masks[level], stack.miss_masks[level + 1])
    size = 0
    while True:
        out[size], size = feature, size + 1
        stack.sizes[level + 1, 0], stack.sizes[level + 1, 1] = held
        stack.sizes[level, 0], stack.sizes[level, 1] = (
            rows.hits - held.hits,
            rows.misses - held.misses,
        )
        if size == _MOST_JOINED or not held.misses or not raises_chance(rows, held):
            return size
        fit = split_fit(evidence, rows, held)
        feature, held = best_feature(evidence, target, stack, level + 1, rows, fit)
        if not feature:
            return size
        out[size - 1] *= -1
        _narrow(columns, feature, stack.hit_masks, level)
        _narrow(columns, feature, stack.miss_masks, level)


@kernel
def _grow(evidence: Evidence, target: int, stack: Stack, tree: _Trees) -> int:
    """Write the target's tree, and return its size."""
    columns, rows = evidence.columns, len(evidence.block.offsets) - 1
    hits = columns.starts[target + 1] - columns.starts[target]
    for word in range(stack.miss_masks.shape[1]):
        stack.miss_masks[0, word] = columns.bitmaps[0, word]
    move_holders(columns, target, stack.miss_masks[0], stack.hit_masks[0])
    stack.sizes[0, 0], stack.sizes[0, 1] = hits, rows - hits
    level = size = 0
    while level >= 0 and not should_stop():
        features = _ask(evidence, target, stack, level, tree.nodes[size:])
        if features:
            size, level = size + features, level + 1
        else:
            leaf = Rows(stack.sizes[level, 0], stack.sizes[level, 1])
            tree.nodes[size], tree.roles[size] = 0, _role(leaf, Rows(hits, rows - hits))
            size, level = size + 1, level - 1
    return size


def _joined(trees: list[_Trees]) -> _Trees:
    return _Trees(*map(np.concatenate, zip(*trees, strict=True)))


def _grow_all(evidence: Evidence, targets: range) -> _Trees:
    most_nodes = (_MOST_JOINED + 1) * (evidence.block.rows // LEAST_ROWS + 1)

    def grow(some_targets: range) -> _Trees:
        stack, trees = Stack.with_room(evidence), []
        room = _Trees(np.empty(most_nodes, np.int32), np.empty(most_nodes, np.uint8))
        for target in some_targets:
            size = _grow(evidence, target, stack, room)
            trees.append(_Trees(room.nodes[:size].copy(), room.roles[:size].copy()))
        return _joined(trees)

    return _joined(list(map_blocks(grow, targets, _ITEMS_PER_TASK)))


def grow_forest(block: Block, items: range) -> Forest:
    """The trees of these features, from rows in random order, within a model's limit."""
    counts = np.bincount(block.items, minlength=items.stop)[items.start :]
    has_questions = counts >= min(LEAST_ROWS, COMMON_SHARE * block.rows)
    grown = items[: np.flatnonzero(has_questions).max(initial=0) + 1]
    rare = len(items) - len(grown)
    stumps = _Trees(np.zeros(rare, np.int32), np.full(rare, NARROW, np.uint8))
    thrift = 1.0
    while True:
        trees = _joined([_grow_all(Evidence.of(block, items[-1], thrift), grown), stumps])
        if len(trees.nodes) <= MOST_NODES:
            return Forest.of(trees.nodes, trees.roles[trees.nodes == 0])
        thrift *= 2
