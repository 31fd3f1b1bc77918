"""Sorts paced leaves into broad and narrow ones, so that drawing rows is quickest.

It changes no chance. All broad leaves of a tree cost what the likeliest of them does, and each
narrow one costs its rows.
"""

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, starts_of
from kddgen.methods.basket_twin.forest import BROAD, FIXED, NARROW, Forest
from kddgen.methods.basket_twin.model import draft_rows

# Roughly, in nanoseconds.
_CANDIDATE, _CANDIDATE_PER_NODE, _MOST_WALKED = 20, 1.0, 100
_ROW_OF_LEAF, _LEAF, _NODE = 2.0, 40, 12


def with_broad_leaves(forest: Forest, chances: Floats, shares: Floats) -> Forest:
    """From a forest whose paced leaves are all narrow, and the share of the rows at each node."""
    size, items = draft_rows(len(chances)), forest.item_of_nodes()
    nodes = np.diff(forest.roots)
    has_fixed = np.bincount(items[(forest.roles == FIXED) & (chances > 0)], minlength=len(nodes))
    masks_cost = np.where(has_fixed, 0, _NODE * nodes / size)
    candidate_cost = _CANDIDATE + _CANDIDATE_PER_NODE * np.minimum(nodes, _MOST_WALKED)

    # Within a tree, the leaves up to some one in this order are broad.
    leaves = np.flatnonzero((forest.roles == NARROW) & (chances > 0))
    leaves = leaves[np.lexsort((chances[leaves], items[leaves]))]
    item = items[leaves]
    starts: Ints = starts_of(np.bincount(item, minlength=len(nodes)))
    as_narrow = np.append(0, np.cumsum(_ROW_OF_LEAF * shares[leaves] + _LEAF / size))
    is_last = np.arange(1, len(leaves) + 1, dtype=np.int64) == starts[item + 1]
    savings = as_narrow[1:] - as_narrow[starts[item]] + masks_cost[item] * is_last
    savings -= candidate_cost[item] * chances[leaves] / (1 - chances[leaves])

    best, bounds = np.zeros(len(nodes)), np.zeros(len(nodes))
    np.maximum.at(best, item, savings)
    np.maximum.at(bounds, item, chances[leaves] * (savings == best[item]))
    is_broad = (forest.roles == NARROW) & (chances <= bounds[items])
    return forest._replace(roles=np.where(is_broad, np.uint8(BROAD), forest.roles))
