"""Grows one step's tree, splitting for as long as the likelihood gains more than chance would."""

import math
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Ids, Ints
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import kernel
from kddgen.methods.table_twin.batch import Batch
from kddgen.methods.table_twin.fitting.marginals import FEWEST_ROWS
from kddgen.methods.table_twin.fitting.splits import PLACES, Target, Work, best_split, work_for
from kddgen.methods.table_twin.model import BINS, MAX_DEPTH
from kddgen.methods.table_twin.routing import LEAF, partition

_MOST_LEAVES, _MOST_LEAVES_IN_ALL, _MOST_PAIRS = 1000, 100_000, 200_000
"""In a tree, in a model, and times the outcomes. They keep a model to megabytes."""
_PENALTY = 0.65
"""The share of what chance gains at its best cut that a split must gain. Below 1 it lets some
noise in, which costs a twin less than missing a weak dependence."""


class Tree(NamedTuple):
    """Nodes, each before its subtrees."""

    inputs: Ints
    sides: Bytes
    ends: Ints
    """Where a leaf's slots end."""


@kernel
def _grow(target: Target, batch: Batch, slots: Ids, work: Work, tree: Tree) -> int:
    ends, depths = batch.ends, batch.depths
    node, start, waiting = 0, 0, 0
    ends[0], depths[0] = len(slots), 0
    while waiting >= 0 and not should_stop():
        own, source = slots[start : ends[waiting]], LEAF
        if len(own) >= 2 * target.fewest and depths[waiting] < MAX_DEPTH:
            source = best_split(target, batch, own, work, tree.sides[node])
        tree.inputs[node], tree.ends[node] = source, ends[waiting]
        if source == LEAF:
            start = ends[waiting]
            waiting -= 1
        else:
            depths[waiting] += 1
            waiting += 1
            depths[waiting] = depths[waiting - 1]
            moved = batch.spare[: len(own)]
            ends[waiting] = start + partition(own, batch.bins[source], tree.sides[node], moved)
            for index in range(len(own)):
                own[index] = moved[index]
        node += 1
    return node


def grow(target: Target, batch: Batch, slots: Ids) -> Tree:
    """A tree for these slots, which are left in the order of its leaves."""
    outcomes = 1 if target.is_number else int(target.outcomes.max(initial=0)) + 1
    most = min(_MOST_LEAVES, _MOST_LEAVES_IN_ALL // len(batch.scores), _MOST_PAIRS // outcomes)
    target = target._replace(
        fewest=max(FEWEST_ROWS, len(slots) // most),
        penalty=_PENALTY * (2 + math.log(PLACES * len(target.unordered))),
    )
    work = work_for(target, len(slots))
    room = 2 * (len(slots) // target.fewest) + 1
    tree = Tree(
        np.empty(room, np.int64), np.zeros((room, BINS), np.uint8), np.empty(room, np.int64)
    )
    nodes = _grow(target, batch, slots, work, tree)
    return Tree(tree.inputs[:nodes], tree.sides[:nodes], tree.ends[:nodes])
