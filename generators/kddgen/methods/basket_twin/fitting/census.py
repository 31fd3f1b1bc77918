"""Counts the real rows that end at each leaf, and the hits among them, at each pace."""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, Words, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import kernel, subroutine
from kddgen.engine.pool import map_blocks
from kddgen.kinds.transactions.block import Block
from kddgen.methods.basket_twin.fitting.columns import count_common
from kddgen.methods.basket_twin.forest import FIXED, Forest, ask, leaf_of, mark
from kddgen.methods.basket_twin.line import stage_of
from kddgen.methods.basket_twin.model import MOST_HELD
from kddgen.methods.basket_twin.process import Pacing

_WORDS = 128
_ROWS_PER_TASK = 8 * 64 * _WORDS


class Census(NamedTuple):
    """A fixed leaf has all its rows in stage 0."""

    rows: Ids
    """By node and stage."""
    hits: Ids
    """By node and stage."""
    passing: Ids
    """By band and stage, the rows that go through at that pace."""


class _Masks(NamedTuple):
    """Of the rows that are counted at once."""

    bitmap_of: Ids
    features: Words
    stages: Words
    """By band and stage."""
    levels: Words


@subroutine
def _count_hits(forest: Forest, pacing: Pacing, block: Block, masks: _Masks, hits: Ids) -> None:
    """Go along each row, and fill the masks of features and stages on the way."""
    classes, stages = len(pacing.long_shares), hits.shape[1]
    for row in range(len(block.offsets) - 1):
        at, end, long_class = block.offsets[row], block.offsets[row + 1], 0
        while at < end and block.items[at] <= classes:
            at, long_class = at + 1, long_class + 1
            mark(masks.features, masks.bitmap_of[long_class], row, True)
        first = at
        for band in range(len(masks.stages)):
            stage = stage_of(pacing, stages, long_class, at - first)
            masks.stages[band, stage, row >> 6] |= u64(1) << u64(row & 63)
            while at < end and block.items[at] <= classes + pacing.band_starts[band + 1]:
                leaf = leaf_of(forest, block.items[at] - classes - 1, masks.features, row)
                hits[leaf, 0 if forest.roles[leaf] == FIXED else stage] += 1
                mark(masks.features, masks.bitmap_of[block.items[at]], row, True)
                at += 1


@subroutine
def _count_rows(forest: Forest, item: int, stage_masks: Words, masks: _Masks, rows: Ids) -> None:
    """Send all rows down the item's tree."""
    levels = masks.levels
    for word in range(levels.shape[1]):
        levels[0, word] = 0
    for stage in range(len(stage_masks)):
        for word in range(levels.shape[1]):
            levels[0, word] |= stage_masks[stage, word]
    node, level = forest.roots[item] + 0, 0
    while level >= 0:
        if forest.tests[node]:
            node, level = ask(forest, node, masks.features, levels, level), level + 1
            continue
        if forest.roles[node] == FIXED:
            rows[node, 0] += count_common(levels[level], levels[level])
        else:
            for stage in range(len(stage_masks)):
                rows[node, stage] += count_common(levels[level], stage_masks[stage])
        node, level = node + 1, level - 1


@kernel
def _count(forest: Forest, pacing: Pacing, block: Block, masks: _Masks, census: Census) -> None:
    """All but the rows of paced leaves that are whole trees, since those are `passing`."""
    _count_hits(forest, pacing, block, masks, census.hits)
    for band, stage_masks in enumerate(masks.stages):
        for stage, mask in enumerate(stage_masks):
            census.passing[band, stage] += count_common(mask, mask)
        for item in range(pacing.band_starts[band], pacing.band_starts[band + 1]):
            root = forest.roots[item]
            if (forest.tests[root] or forest.roles[root] == FIXED) and not should_stop():
                _count_rows(forest, item, stage_masks, masks, census.rows)


def band_of_nodes(forest: Forest, pacing: Pacing) -> Ints:
    """For each node, the band of its item."""
    sizes = np.diff(forest.roots[pacing.band_starts])
    return np.repeat(np.arange(len(sizes), dtype=np.int64), sizes)


def take_census(forest: Forest, pacing: Pacing, block: Block) -> Census:
    """The census of rows of features."""
    bands, bitmaps = len(pacing.band_starts) - 1, len(forest.tested)
    bitmap_of = forest.bitmap_of_features(len(pacing.long_shares) + int(pacing.band_starts[-1]))
    stages = int(pacing.stage_of_count[-1]) + 1 + len(pacing.long_shares)

    def count(rows: range) -> Census:
        sizes = len(forest.tests), len(forest.tests), bands
        census = Census(*(np.zeros((size, stages), np.int32) for size in sizes))
        for start in rows[:: 64 * _WORDS]:
            offsets = block.offsets[start : min(start + 64 * _WORDS, rows.stop) + 1]
            words = (len(offsets) + 62) // 64
            masks = _Masks(
                bitmap_of=bitmap_of,
                features=np.zeros((bitmaps, words), np.uint64),
                stages=np.zeros((bands, stages, words), np.uint64),
                levels=np.empty((MOST_HELD + 1, words), np.uint64),
            )
            _count(forest, pacing, Block(offsets, block.items), masks, census)
        return census

    total = count(range(0))
    for census in map_blocks(count, range(block.rows), _ROWS_PER_TASK):
        for totals, counts in zip(total, census, strict=True):
            totals += counts
    roots = forest.roots[:-1]
    stumps = roots[(forest.tests[roots] == 0) & (forest.roles[roots] != FIXED)]
    total.rows[stumps] = total.passing[band_of_nodes(forest, pacing)[stumps]]
    return total
