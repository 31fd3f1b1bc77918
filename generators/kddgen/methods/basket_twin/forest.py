"""The model's decision trees as arrays, and how rows go down them.

A set of rows is a bitmap, called a mask. `bitmaps` has a mask for each feature that is tested, of
the rows that have it.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Bytes, Ids, Words, i64, u64
from kddgen.compiled.intrinsics import count_ones, trailing_zeros
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.methods.basket_twin import model

BROAD, NARROW, FIXED = map(ord, (model.BROAD, model.NARROW, model.FIXED))
TEST, JOINED_TEST = 0, 1
"""A joined test is in one question with the node after it."""
SPARE_ROWS = 3


class Forest(NamedTuple):
    """A tree for each item, one after the other, each in preorder."""

    tests: Ids
    """For each node, the bitmap that it tests, or 0 at a leaf."""
    roles: Bytes
    """For each node, one of the five above."""
    if_absent: Ids
    """Where a row without the tested feature goes on. A row with it goes to the next node."""
    roots: Ids
    """The nodes of item i, counted from 0, are those from roots[i] up to roots[i + 1]."""

    tested: Ids
    """The feature of each bitmap. Bitmap 0 takes all that no tree tests."""

    @classmethod
    def of(cls, trees: Ids, leaves: Bytes) -> "Forest":
        """The forest of a valid model's `trees` and `leaves`."""
        roles = np.where(trees < 0, JOINED_TEST, TEST).astype(np.uint8)
        roles[trees == 0] = leaves
        items = len(leaves) - int(np.count_nonzero(trees > 0))
        tested, tests = np.unique(np.abs(trees), return_inverse=True)
        roots = np.zeros(items + 1, np.int32)
        forest = cls(tests.astype(np.int32), roles, np.zeros_like(trees), roots, tested)
        _link(forest, np.empty_like(trees))
        return forest

    def bitmap_of_features(self, features: int) -> Ids:
        """For each of so many features, from 1 on, its bitmap."""
        places = np.zeros(features + 1, np.int32)
        places[self.tested] = np.arange(len(self.tested), dtype=np.int32)
        return places

    def item_of_nodes(self) -> Ids:
        """For each node, the item whose tree it is in."""
        return np.repeat(np.arange(len(self.roots) - 1, dtype=np.int32), np.diff(self.roots))


@kernel
def _link(forest: Forest, open_tests: Ids) -> None:
    """A leaf ends the yes of the latest open question, or else its tree."""
    depth = item = 0
    for node in range(len(forest.tests)):
        if forest.tests[node]:
            open_tests[depth] = node
            depth += 1
        elif depth == 0:
            item += 1
            forest.roots[item] = node + 1
        else:
            depth -= 1
            forest.if_absent[open_tests[depth]] = node + 1
            while depth and forest.roles[open_tests[depth - 1]] == JOINED_TEST:
                depth -= 1
                forest.if_absent[open_tests[depth]] = node + 1


@inline
def leaf_of(forest: Forest, item: int, bitmaps: Words, row: int) -> int:
    """The leaf of the item's tree that a row ends at."""
    node: int = i64(forest.roots[u64(item)])
    word, shift = u64(row >> 6), u64(row & 63)
    while forest.tests[u64(node)]:
        otherwise = i64(forest.if_absent[u64(node)])
        has_it = i64((bitmaps[u64(forest.tests[u64(node)]), word] >> shift) & u64(1))
        node = otherwise - (otherwise - node - 1) * has_it
    return node


@inline
def ask(forest: Forest, node: int, bitmaps: Words, masks: Words, level: int) -> int:
    """Move the rows that answer the node's question with yes from masks[level] to the next level.
    Returns the node after the question."""
    rest, moved, bitmap = masks[level], masks[level + 1], bitmaps[u64(forest.tests[u64(node)])]
    if forest.roles[u64(node)] == TEST:
        for word in range(len(rest)):
            moved[word], rest[word] = rest[word] & bitmap[word], rest[word] & ~bitmap[word]
        return node + 1
    for word in range(len(rest)):
        moved[word] = rest[word] & bitmap[word]
    while forest.roles[u64(node)] == JOINED_TEST:
        node += 1
        bitmap = bitmaps[u64(forest.tests[u64(node)])]
        for word in range(len(rest)):
            moved[word] &= bitmap[word]
    for word in range(len(rest)):
        rest[word] ^= moved[word]
    return node + 1


@subroutine
def list_rows(mask: Words, out: Ids) -> int:
    """Write the rows of a mask of up to 64 words in ascending order, and count them. Few words have
    more than SPARE_ROWS, so writing that many at once, beyond the end too, spares a branch."""
    words, count = u64(0), 0
    for word in range(len(mask)):
        words |= u64(mask[word] != u64(0)) << u64(word & 63)
    while words:
        word = trailing_zeros(words)
        words &= words - u64(1)
        bits = mask[u64(word)]
        end = count + count_ones(bits)
        while count < end:
            for at in range(SPARE_ROWS):
                out[u64(count + at)] = 64 * word + trailing_zeros(bits)
                bits &= bits - u64(1)
            count += SPARE_ROWS
        count = end
    return count


@inline
def mark(bitmaps: Words, bitmap: int, row: int, has_it: bool) -> None:
    """Put a row in a bitmap, if so."""
    bitmaps[u64(bitmap), u64(row >> 6)] |= u64(has_it) << u64(row & 63)
