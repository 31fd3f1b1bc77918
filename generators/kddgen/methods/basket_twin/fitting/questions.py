"""Finds the feature that a node of a tree should ask for.

A node's rows are hits, which hold the tree's item, and misses. The best feature gains the most
log-likelihood beyond its price. Samples of the node's rows name a few candidates, and only those
are counted exactly.
"""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Words, i64, u64
from kddgen.compiled.intrinsics import trailing_zeros
from kddgen.compiled.jit import inline, kernel, subroutine
from kddgen.kinds.transactions.block import Block
from kddgen.methods.basket_twin.fitting.columns import Columns, count_holders
from kddgen.methods.basket_twin.model import MOST_HELD, MOST_TESTED
from kddgen.random.elementary import log

LEAST_ROWS = 10
"""No leaf has fewer rows, nor does one that raises an item's chance have fewer hits."""
_PRICE, _PRICE_PER_LOG_RANK = 1.0, 0.8
_ROWS_PER_LEAST_HIT = 4000
_CANDIDATES = 8
_LEAST_SAMPLE, _MOST_SAMPLE = 128, 1024


class Evidence(NamedTuple):
    """Rows of features, in random order, so that the first of any set are a sample of it."""

    block: Block
    columns: Columns
    times_log: Floats
    """n log n, for every number of rows."""
    prices: Floats
    """By feature. The rarer it is, the more others had as good a chance to look useful."""
    least_hits: int
    """Of a question's likelier side. Among many rows, the rarest ties cost more than they tell."""

    @classmethod
    def of(cls, block: Block, features: int, thrift: float) -> "Evidence":
        """Thrift multiplies the prices."""
        logs = np.empty(max(block.rows, features) + 1)
        _fill_logs(logs)
        prices = thrift * (_PRICE + _PRICE_PER_LOG_RANK * logs[: features + 1])
        least_hits = max(LEAST_ROWS, block.rows // _ROWS_PER_LEAST_HIT)
        times_log = logs * np.arange(len(logs), dtype=np.float64)
        return cls(block, Columns.of(block, features), times_log, prices, least_hits)


class Rows(NamedTuple):
    """How many hits and misses."""

    hits: int
    misses: int


class Stack(NamedTuple):
    """The nodes that wait, with a level for each yes on the way, and room to search them."""

    hit_masks: Words
    miss_masks: Words
    sizes: Ints
    """Each level's hits and misses."""
    among_hits: Ids
    """By feature, the sampled hits that have it. All 0 between nodes, as is `among_misses`."""
    among_misses: Ids
    seen: Ids
    candidates: Ids
    promises: Floats

    @classmethod
    def with_room(cls, evidence: Evidence) -> "Stack":
        """For any tree."""
        masks = MOST_HELD + 2, evidence.columns.bitmaps.shape[1]
        features = min(len(evidence.prices), MOST_TESTED + 1)
        return cls(
            hit_masks=np.empty(masks, np.uint64),
            miss_masks=np.empty(masks, np.uint64),
            sizes=np.empty((MOST_HELD + 1, 2), np.int64),
            among_hits=np.zeros(features, np.int32),
            among_misses=np.zeros(features, np.int32),
            seen=np.empty(2 * features, np.int32),
            candidates=np.empty(_CANDIDATES + 1, np.int32),
            promises=np.empty(_CANDIDATES + 1),
        )


@kernel
def _fill_logs(out: Floats) -> None:
    for number in range(len(out)):
        out[number] = log(float(max(number, 1)))


@inline
def leaf_fit(evidence: Evidence, rows: Rows) -> float:
    """The log-likelihood of these rows in one leaf."""
    times_log, hits, misses = evidence.times_log, u64(rows.hits), u64(rows.misses)
    fit: float = times_log[hits] + times_log[misses] - times_log[hits + misses]
    return fit


@inline
def raises_chance(rows: Rows, held: Rows) -> bool:
    """Whether hits are commoner in this part of the rows."""
    return held.hits * rows.misses > held.misses * rows.hits


@inline
def split_fit(evidence: Evidence, rows: Rows, held: Rows) -> float:
    """The log-likelihood of the rows with this part in a leaf of its own, if that is allowed."""
    rest = Rows(rows.hits - held.hits, rows.misses - held.misses)
    likelier = held if raises_chance(rows, held) else rest
    smaller = min(held.hits + held.misses, rest.hits + rest.misses)
    if smaller < LEAST_ROWS or likelier.hits < evidence.least_hits:
        return -np.inf
    return leaf_fit(evidence, held) + leaf_fit(evidence, rest)


@subroutine
def _sample(
    block: Block, mask: Words, rows: int, before: int, counts: Ids, seen: Ids, end: int
) -> int:
    """Count the features before `before` in the mask's first rows. Append them to `seen`, once."""
    for word in range(len(mask)):
        bits = mask[word]
        while bits:
            row = 64 * word + trailing_zeros(bits)
            bits &= bits - u64(1)
            for at in range(block.offsets[row], block.offsets[row + 1]):
                feature = block.items[u64(at)]
                if feature >= before:
                    break
                seen[u64(end)] = feature
                end += int(counts[u64(feature)] == 0)
                counts[u64(feature)] += 1
            rows -= 1
            if rows == 0:
                return end
    return end


@subroutine
def _shortlist(evidence: Evidence, target: int, stack: Stack, level: int, whole: Rows) -> int:
    """Put the features that promise most in `candidates`, and count them."""
    block, starts, seen = evidence.block, evidence.columns.starts, stack.seen
    hits, misses = stack.sizes[level, 0], stack.sizes[level, 1]
    hit_sample = min(hits, _MOST_SAMPLE)
    miss_sample = min(misses, max(_LEAST_SAMPLE, min(2 * hits, _MOST_SAMPLE)))
    before = min(target, MOST_TESTED + 1)
    end = _sample(block, stack.hit_masks[level], hit_sample, before, stack.among_hits, seen, 0)
    end = _sample(
        block, stack.miss_masks[level], miss_sample, before, stack.among_misses, seen, end
    )
    candidates, promises, listed = stack.candidates, stack.promises, 0
    for feature in seen[:end]:
        in_hits, in_misses = stack.among_hits[u64(feature)], stack.among_misses[u64(feature)]
        stack.among_hits[u64(feature)] = stack.among_misses[u64(feature)] = 0
        if in_hits + in_misses < 2:
            continue
        # The misses outside the sample are guessed from it and, for a rare feature, from all rows.
        rows_per_holder = (len(block.offsets) - 1) / (starts[feature + 1] - starts[feature])
        share = (in_misses + 1) / (miss_sample + rows_per_holder)
        held = Rows(in_hits * hits // hit_sample, in_misses + int(share * (misses - miss_sample)))
        promise = split_fit(evidence, whole, held) - evidence.prices[u64(feature)]
        at = listed
        while at and promises[at - 1] < promise:
            candidates[at], promises[at] = candidates[at - 1], promises[at - 1]
            at -= 1
        candidates[at], promises[at] = feature, promise
        listed = min(listed + int(promise > -np.inf), _CANDIDATES)
    return listed


@subroutine
def best_feature(
    evidence: Evidence, target: int, stack: Stack, level: int, whole: Rows, fit: float
) -> tuple[int, Rows]:
    """The feature whose holders at this level, set apart from the whole, best beat `fit`, and
    those holders. It is 0 if none does."""
    best, best_held = 0, Rows(0, 0)
    for at in range(_shortlist(evidence, target, stack, level, whole)):
        feature = i64(stack.candidates[at])
        held = Rows(
            count_holders(evidence.columns, feature, stack.hit_masks[level]),
            count_holders(evidence.columns, feature, stack.miss_masks[level]),
        )
        new_fit = split_fit(evidence, whole, held) - evidence.prices[feature]
        if new_fit > fit:
            best, best_held, fit = feature, held, new_fit
    return best, best_held
