"""Draws a draft: some thousand rows at once, item by item, before any is refused for its length.

Broad leaves cost the items that they write: candidates come at the rate of the greatest of them,
and each is taken with its own leaf's share of that. The rows of the other leaves are few, or likely
to get the item, so they are found as masks and tried one by one.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, Word, Words, i64, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel
from kddgen.methods.basket_twin.forest import (
    BROAD,
    FIXED,
    SPARE_ROWS,
    ask,
    leaf_of,
    list_rows,
    mark,
)
from kddgen.methods.basket_twin.line import Line, line_up, make_offers
from kddgen.methods.basket_twin.model import MOST_HELD
from kddgen.methods.basket_twin.process import Process
from kddgen.random.stream import draw, unit
from kddgen.random.ziggurat import exponential


class Draft(NamedTuple):
    """Item i, counted from 0, is in rows[starts[i] : starts[i + 1]]."""

    starts: Ints
    rows: Ids
    leaves: Ids
    """Beside `rows`: the leaf that wrote the item."""
    lengths: Ids
    most_length: int
    """A row takes no more items than this."""


class _Rows(NamedTuple):
    """The state of a draft's rows."""

    bitmaps: Words
    masks: Words
    listed: Ids
    last_items: Ids
    long_classes: Ids
    """0, or a class from 1."""


class _Walk(NamedTuple):
    """How far the drawing has come."""

    entries: int
    draws: int
    gap: float
    """To the next hit. Steps have no memory, so what is left of one serves the next leaf."""
    offer: int
    """The line's next one."""


class _Target(NamedTuple):
    """The item that is being drawn."""

    feature: int
    bitmap: int


@inline
def _target(process: Process, item: int) -> _Target:
    feature = len(process.pacing.long_shares) + item + 1
    return _Target(feature, i64(process.bitmap_of[u64(feature)]))


@inline
def _write(
    draft: Draft, rows: _Rows, at: int, row: int, leaf: int, target: _Target, hit: bool
) -> int:
    """If it is a hit, make it entry `at`. This has no branch, since hits cannot be foreseen."""
    last, length = rows.last_items[u64(row)], draft.lengths[u64(row)]
    hit = hit & (last != target.feature) & (length < draft.most_length)
    draft.rows[u64(at)], draft.leaves[u64(at)] = row, leaf
    draft.lengths[u64(row)] = length + int(hit)
    rows.last_items[u64(row)] = max(last, target.feature * int(hit))
    mark(rows.bitmaps, target.bitmap, row, hit)
    return at + int(hit)


@inline
def _draw_broad(
    process: Process, item: int, key: Word, line: Line, rows: _Rows, draft: Draft, walk: _Walk
) -> _Walk:
    entries, draws, gap, offer = walk
    forest, bound, target = process.forest, process.bounds[u64(item)], _target(process, item)
    length = bound * line.starts[len(line.firsts)]
    while gap < length:
        if offer == len(line.offered):
            if should_stop():
                break
            make_offers(line, draw(key, draws))
            offer, draws = 0, draws + 1
        row = i64(line.offered[u64(offer)])
        leaf = leaf_of(forest, item, rows.bitmaps, row)
        is_taken = line.shares[u64(offer)] * bound < process.rates[u64(leaf)]
        is_taken &= forest.roles[u64(leaf)] == BROAD
        entries = _write(draft, rows, entries, row, leaf, target, is_taken)
        gap += line.steps[u64(offer)]
        offer += 1
    return _Walk(entries, draws, gap - length, offer)


@inline
def _draw_leaf(
    process: Process,
    item: int,
    leaf: int,
    mask: Words,
    key: Word,
    line: Line,
    rows: _Rows,
    draft: Draft,
    walk: _Walk,
) -> _Walk:
    entries, draws, gap, offer = walk
    rate, is_fixed = process.rates[u64(leaf)], process.forest.roles[u64(leaf)] == FIXED
    target = _target(process, item)
    listed = rows.listed[: list_rows(mask, rows.listed)]
    if is_fixed:
        for row in listed:
            hit = unit(draw(key, draws)) < rate
            entries, draws = _write(draft, rows, entries, row, leaf, target, hit), draws + 1
    else:
        for row in listed:
            gap -= rate * line.paces[u64(row)]
            if gap < 0:
                entries = _write(draft, rows, entries, row, leaf, target, True)
                gap, draws = exponential(draw(key, draws)), draws + 1
    return _Walk(entries, draws, gap, offer)


@inline
def _draw_masked(
    process: Process, item: int, key: Word, line: Line, rows: _Rows, draft: Draft, walk: _Walk
) -> _Walk:
    forest, masks, before = process.forest, rows.masks, process.masked_before
    node, level = i64(forest.roots[u64(item)]), 0
    last = before[u64(forest.roots[u64(item + 1)])]
    for word in range(masks.shape[1] if before[u64(node)] < last else 0):
        masks[0, word] = ~u64(0)
    while before[u64(node)] < last:
        if forest.tests[u64(node)]:
            otherwise = i64(forest.if_absent[u64(node)])
            node, level = ask(forest, node, rows.bitmaps, masks, level), level + 1
            if before[u64(node)] == before[u64(otherwise)]:
                node, level = otherwise, level - 1
            continue
        if before[u64(node + 1)] > before[u64(node)]:
            walk = _draw_leaf(process, item, node, masks[level], key, line, rows, draft, walk)
        node, level = node + 1, level - 1
    return walk


@kernel
def _fill(process: Process, key: Word, line: Line, rows: _Rows, draft: Draft) -> None:
    pacing, class_key = process.pacing, draw(key, -1)
    for row in range(len(draft.lengths) if len(pacing.long_shares) else 0):
        share = unit(draw(class_key, row))
        for index in range(len(pacing.long_shares)):
            if share >= pacing.long_shares[index]:
                break
            rows.long_classes[row] = index + 1
            mark(rows.bitmaps, process.bitmap_of[index + 1], row, True)
    walk = _Walk(0, 0, exponential(draw(key, -2)), 0)
    for band in range(len(process.paces)):
        line_up(pacing, process.paces[band], rows.long_classes, draft.lengths, line)
        walk = _Walk(walk.entries, walk.draws, walk.gap, len(line.offered))
        for item in range(pacing.band_starts[band], pacing.band_starts[band + 1]):
            if should_stop():
                return
            walk = _draw_broad(process, item, key, line, rows, draft, walk)
            walk = _draw_masked(process, item, key, line, rows, draft, walk)
            draft.starts[u64(item + 1)] = walk.entries


def draw_draft(process: Process, key: Word, size: int, most_length: int) -> Draft:
    """So many rows: a multiple of 64, and at most 64 x 64."""
    items, stages = len(process.bounds), process.paces.shape[1]
    room = size * min(most_length, items) + 1
    draft = Draft(
        starts=np.zeros(items + 1, np.int64),
        rows=np.empty(room, np.int32),
        leaves=np.empty(room, np.int32),
        lengths=np.zeros(size, np.int32),
        most_length=most_length,
    )
    rows = _Rows(
        bitmaps=np.zeros((len(process.forest.tested), size // 64), np.uint64),
        masks=np.empty((MOST_HELD + 1, size // 64), np.uint64),
        listed=np.empty(size + SPARE_ROWS, np.int32),
        last_items=np.zeros(size, np.int32),
        long_classes=np.zeros(size, np.int32),
    )
    _fill(process, key, Line.with_room(size, stages), rows, draft)
    return draft
