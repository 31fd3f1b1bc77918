"""The slots of the sequence that is being filled."""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, Word, Words, i64, u64
from kddgen.compiled.intrinsics import count_below, trailing_zeros
from kddgen.compiled.jit import inline
from kddgen.kinds.sequences.block import Block
from kddgen.random.stream import below, draw

_LANES = 16
_NO_ITEM = 2**31 - 1
_ITEM_BITS, _SLOT_BITS = 27, 14
_SPREAD = u64(0x9E3779B97F4A7C15)
_SPARSENESS = 8
"""Entries of the hash table for each item that it may have to hold."""


class Slots(NamedTuple):
    """Items are listed as they arrive, and put in order once the sequence is full."""

    sizes: Ids
    """Of each slot. They are 0 between sequences."""
    chosen: Words
    """A bit for each slot. They are 0 between patterns."""
    held: Ints
    """A hash table of a sequence's number, a slot and an item. Earlier sequences' are stale."""
    items: Ids
    item_slots: Ids
    arrivals: Ids
    """For each item, how many came to its slot before it."""
    starts: Ints
    """Of each slot in the output."""
    bucket_starts: Ints
    buckets: Ids
    """Each slot's items, padded to whole vectors."""


def new_slots(most_slots: int, most_items: int) -> Slots:
    """Room for any sequence of that size."""
    return Slots(
        sizes=np.zeros(most_slots, np.int32),
        chosen=np.zeros(most_slots // 64 + 1, np.uint64),
        held=np.zeros((_SPARSENESS + 1) * most_items, np.int64),
        items=np.empty(most_items, np.int32),
        item_slots=np.empty(most_items, np.int32),
        arrivals=np.empty(most_items, np.int32),
        starts=np.empty(most_slots, np.int64),
        bucket_starts=np.empty(most_slots + 1, np.int64),
        buckets=np.empty(most_items + _LANES * most_slots, np.int32),
    )


class Goal(NamedTuple):
    """What one sequence aims at."""

    number: int
    """Among those that share the `Slots`, from 1."""
    slots: int
    element_length: int
    most_items: int
    """More than it can come to hold."""


@inline
def _choose_slots(key: Word, count: int, slots: int, chosen: Words) -> None:
    """Floyd's sampling, which makes every subset of `count` slots equally likely."""
    for newest in range(slots - count, slots):
        slot = below(draw(key, newest), newest + 1)
        is_taken = (chosen[u64(slot >> 6)] >> u64(slot & 63)) & u64(1) != u64(0)
        slot = newest if is_taken else slot
        chosen[u64(slot >> 6)] |= u64(1) << u64(slot & 63)


@inline
def _is_new(held: Ints, goal: Goal, slot: int, item: int, enters: bool) -> bool:
    """Whether an item that `enters` a slot is not there yet. From then on it is."""
    fresh = i64(goal.number) << (_SLOT_BITS + _ITEM_BITS)
    entry = fresh | i64(slot) << _ITEM_BITS | i64(item)
    at = below(u64(entry) * _SPREAD, _SPARSENESS * goal.most_items)
    while (held[u64(at)] >= fresh) & (held[u64(at)] != entry):
        at += 1
    before = held[u64(at)]
    held[u64(at)] = entry if enters else before
    is_new: bool = enters & (before != entry)
    return is_new


@inline
def place(
    key: Word, bounds: Ints, items: Ids, goal: Goal, is_stream: bool, slots: Slots, size: int
) -> int:
    """Put elements, in order, in random distinct slots, and return the sequence's new size.

    Half of those that overflow their slot are dropped, unless the sequence is still empty.
    """
    _choose_slots(key, len(bounds) - 1, goal.slots, slots.chosen)
    word, coins = 0, draw(key, -1)
    for element in range(len(bounds) - 1):
        while slots.chosen[u64(word)] == u64(0):
            word += 1
        bits = slots.chosen[u64(word)]
        slots.chosen[u64(word)] = bits & (bits - u64(1))
        slot = 64 * word + trailing_zeros(bits)

        start, stop, filled = bounds[element], bounds[element + 1], i64(slots.sizes[u64(slot)])
        fits = (filled + stop - start <= goal.element_length) | (size == 0)
        enters = fits | (draw(coins, element) >> u64(63) == u64(0))
        for at in range(start, stop):
            item = items[u64(at)]
            added = enters if is_stream else _is_new(slots.held, goal, slot, item, enters)
            slots.items[u64(size)] = item
            slots.item_slots[u64(size)] = slot
            slots.arrivals[u64(size)] = filled
            size += added
            filled += added
        slots.sizes[u64(slot)] = filled
    return size


@inline
def write_events(slots: Slots, count: int, size: int, out: Block, element: int) -> int:
    """Write each item as an element, slot by slot, and return the block's number of elements."""
    at = element
    for slot in range(count):
        slots.starts[slot] = at
        at += slots.sizes[slot]
        slots.sizes[slot] = 0
    for index in range(size):
        start = slots.starts[u64(slots.item_slots[index])]
        out.items[u64(start + slots.arrivals[index])] = slots.items[index]
        out.element_offsets[u64(element + index + 1)] = element + index + 1
    return at


@inline
def write_elements(slots: Slots, count: int, size: int, out: Block, element: int) -> int:
    """Write each slot that is not empty as an element, and return the block's number of elements.

    An item's place in its element is the number of smaller ones, which are counted 16 at a time.
    """
    at, padded = out.element_offsets[element], 0
    for slot in range(count):
        filled = i64(slots.sizes[slot])
        slots.starts[slot], slots.bucket_starts[slot], slots.sizes[slot] = at, padded, 0
        at += filled
        padded += (filled + _LANES - 1) & -_LANES
        out.element_offsets[u64(element + 1)] = at
        element += filled > 0
    slots.bucket_starts[count] = padded
    for index in range(padded):
        slots.buckets[index] = _NO_ITEM
    for index in range(size):
        bucket = slots.bucket_starts[u64(slots.item_slots[index])]
        slots.buckets[u64(bucket + slots.arrivals[index])] = slots.items[index]
    for index in range(size):
        item, slot = slots.items[index], slots.item_slots[index]
        lane, at = slots.bucket_starts[u64(slot)], slots.starts[u64(slot)]
        while lane < slots.bucket_starts[u64(slot + 1)]:
            at += count_below(slots.buckets, lane, item)
            lane += _LANES
        out.items[u64(at)] = item
    return element
