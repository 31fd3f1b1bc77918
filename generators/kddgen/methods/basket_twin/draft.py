"""Draws a draft: some thousand rows at once, item by item, before any is refused for its length.

Broad leaves cost the items that they write: candidates come at the rate of the greatest of them,
and each is taken with its own leaf's share of that. The rows of the other leaves are few, or likely
to get the item, so they are found as masks and tried one by one.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, Words, i64, u64
from kddgen.compiled.intrinsics import count_ones, should_stop, trailing_zeros
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.methods.basket_twin.forest import BROAD, FIXED, ask, leaf_of, mark
from kddgen.methods.basket_twin.model import MOST_HELD
from kddgen.methods.basket_twin.process import Pacing, Process
from kddgen.random.stream import draw, unit
from kddgen.random.ziggurat import exponential

_AT_ONCE = 3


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
    paces: Floats


class _Line(NamedTuple):
    """The rows end to end in order of stage, each as long as its pace."""

    rows: Ids
    firsts: Ints
    """Each stage's first place in `rows`."""
    starts: Floats
    """Where each stage starts on the line, and then where that ends."""
    slowness: Floats
    """1 / pace."""


class _Walk(NamedTuple):
    """How far the drawing has come."""

    entries: int
    draws: int
    gap: float
    """To the next hit. Steps have no memory, so what is left of one serves the next leaf."""


@inline
def stage_of(pacing: Pacing, stages: int, long_class: int, count: int) -> int:
    """A row's stage, of so many."""
    if long_class:
        return stages - len(pacing.long_shares) + long_class - 1
    stage: int = i64(pacing.stage_of_count[u64(count)])
    return stage


@subroutine
def _set_paces(pacing: Pacing, paces: Floats, lengths: Ids, rows: _Rows, line: _Line) -> None:
    stages, firsts = len(paces), line.firsts
    for stage in range(stages):
        firsts[stage] = 0
    for row in range(len(lengths)):
        firsts[u64(stage_of(pacing, stages, rows.long_classes[row], lengths[row]))] += 1
    end = 0
    for stage in range(stages):
        line.starts[stage + 1] = line.starts[stage] + firsts[stage] * paces[stage]
        line.slowness[stage] = 1 / paces[stage]
        end += firsts[stage]
        firsts[stage] = end
    for row in range(len(lengths)):
        stage = u64(stage_of(pacing, stages, rows.long_classes[row], lengths[row]))
        firsts[stage] -= 1
        line.rows[u64(firsts[stage])] = row
        rows.paces[row] = paces[stage]


@inline
def _row_at(line: _Line, place: float) -> int:
    stage = 0
    for later in range(1, len(line.firsts)):
        stage += int(line.starts[u64(later)] <= place)
    within = int((place - line.starts[u64(stage)]) * line.slowness[u64(stage)])
    row: int = i64(line.rows[u64(min(line.firsts[u64(stage)] + within, len(line.rows) - 1))])
    return row


@inline
def _write(draft: Draft, rows: _Rows, at: int, row: int, leaf: int, feature: int, hit: bool) -> int:
    """If it is a hit, make it entry `at`. This has no branch, since hits cannot be foreseen."""
    last, length = rows.last_items[u64(row)], draft.lengths[u64(row)]
    hit = hit & (last != feature) & (length < draft.most_length)
    draft.rows[u64(at)], draft.leaves[u64(at)] = row, leaf
    draft.lengths[u64(row)] = length + int(hit)
    rows.last_items[u64(row)] = max(last, feature * int(hit))
    mark(rows.bitmaps, feature, row, hit)
    return at + int(hit)


@inline
def _draw_broad(
    process: Process, item: int, key: Word, line: _Line, rows: _Rows, draft: Draft, walk: _Walk
) -> _Walk:
    entries, draws, gap = walk
    forest, bound = process.forest, process.bounds[u64(item)]
    feature = len(process.pacing.long_shares) + item + 1
    length = bound * line.starts[len(line.firsts)]
    while gap < length:
        row = _row_at(line, gap / bound)
        leaf = leaf_of(forest, item, rows.bitmaps, row)
        is_taken = unit(draw(key, draws)) * bound < process.rates[u64(leaf)]
        is_taken &= forest.roles[u64(leaf)] == BROAD
        entries = _write(draft, rows, entries, row, leaf, feature, is_taken)
        gap += exponential(draw(key, draws + 1))
        draws += 2
        if draws & 0xFFFFE == 0 and should_stop():
            break
    return _Walk(entries, draws, gap - length)


@subroutine
def _list_rows(mask: Words, out: Ids) -> int:
    """Write the mask's rows in ascending order, and count them. `out` has _AT_ONCE places to
    spare: few words have more rows than that, so writing so many spares a branch."""
    words, count = u64(0), 0
    for word in range(len(mask)):
        words |= u64(mask[word] != u64(0)) << u64(word & 63)
    while words:
        word = trailing_zeros(words)
        words &= words - u64(1)
        bits = mask[u64(word)]
        end = count + count_ones(bits)
        while count < end:
            for at in range(_AT_ONCE):
                out[u64(count + at)] = 64 * word + trailing_zeros(bits)
                bits &= bits - u64(1)
            count += _AT_ONCE
        count = end
    return count


@inline
def _draw_leaf(
    process: Process,
    item: int,
    leaf: int,
    mask: Words,
    key: Word,
    rows: _Rows,
    draft: Draft,
    walk: _Walk,
) -> _Walk:
    entries, draws, gap = walk
    rate, is_fixed = process.rates[u64(leaf)], process.forest.roles[u64(leaf)] == FIXED
    feature = len(process.pacing.long_shares) + item + 1
    listed = rows.listed[: _list_rows(mask, rows.listed)]
    if is_fixed:
        for row in listed:
            hit = unit(draw(key, draws)) < rate
            entries, draws = _write(draft, rows, entries, row, leaf, feature, hit), draws + 1
    else:
        for row in listed:
            gap -= rate * rows.paces[u64(row)]
            if gap < 0:
                entries = _write(draft, rows, entries, row, leaf, feature, True)
                gap, draws = exponential(draw(key, draws)), draws + 1
    return _Walk(entries, draws, gap)


@inline
def _draw_masked(
    process: Process, item: int, key: Word, rows: _Rows, draft: Draft, walk: _Walk
) -> _Walk:
    forest, masks = process.forest, rows.masks
    for word in range(masks.shape[1]):
        masks[0, word] = ~u64(0)
    node, level = i64(forest.roots[u64(item)]), 0
    while level >= 0:
        if forest.tests[u64(node)]:
            node, level = ask(forest, node, rows.bitmaps, masks, level), level + 1
            continue
        if forest.roles[u64(node)] != BROAD and process.rates[u64(node)] > 0:
            walk = _draw_leaf(process, item, node, masks[level], key, rows, draft, walk)
        node, level = node + 1, level - 1
    return walk


@kernel
def _fill(process: Process, key: Word, line: _Line, rows: _Rows, draft: Draft) -> None:
    pacing, class_key = process.pacing, draw(key, -1)
    for row in range(len(draft.lengths) if len(pacing.long_shares) else 0):
        share = unit(draw(class_key, row))
        for index in range(len(pacing.long_shares)):
            if share >= pacing.long_shares[index]:
                break
            rows.long_classes[row] = index + 1
            mark(rows.bitmaps, index + 1, row, True)
    walk = _Walk(0, 0, exponential(draw(key, -2)))
    for band in range(len(process.paces)):
        _set_paces(pacing, process.paces[band], draft.lengths, rows, line)
        for item in range(pacing.band_starts[band], pacing.band_starts[band + 1]):
            if should_stop():
                return
            walk = _draw_broad(process, item, key, line, rows, draft, walk)
            if process.needs_masks[u64(item)]:
                walk = _draw_masked(process, item, key, rows, draft, walk)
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
    line = _Line(
        rows=np.empty(size, np.int32),
        firsts=np.empty(stages, np.int64),
        starts=np.zeros(stages + 1),
        slowness=np.empty(stages),
    )
    rows = _Rows(
        bitmaps=np.zeros((process.bitmaps, size // 64), np.uint64),
        masks=np.empty((MOST_HELD + 1, size // 64), np.uint64),
        listed=np.empty(size + _AT_ONCE, np.int32),
        last_items=np.zeros(size, np.int32),
        long_classes=np.zeros(size, np.int32),
        paces=np.empty(size),
    )
    _fill(process, key, line, rows, draft)
    return draft
