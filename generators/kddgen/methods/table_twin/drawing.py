"""Draws from the leaf that each slot has reached."""

from kddgen.compiled.arrays import Bytes, Ids, i64, u64
from kddgen.compiled.jit import inline, subroutine
from kddgen.methods.table_twin.batch import Batch
from kddgen.methods.table_twin.packing import Leaves
from kddgen.methods.table_twin.routing import partition
from kddgen.random.stream import below, draw

_LOW_16 = u64(0xFFFF)


@subroutine
def _draw_from_lines(leaves: Leaves, first: int, slots: Ids, batch: Batch) -> None:
    """One word gives 16 bits to the piece, and 32 and 16 to its two uniform values."""
    places, pieces = leaves.places[first:], leaves.pieces
    for index in range(len(slots)):
        slot = u64(slots[index])
        word, leaf = batch.words[slot], u64(batch.leaves[slot])
        piece = u64(places[leaf, 0]) + (((word & _LOW_16) * u64(places[leaf, 1])) >> u64(16))
        fine = float(i64(word >> u64(32)) - (1 << 31))
        coarse = float(i64((word >> u64(16)) & _LOW_16) - (1 << 15))
        noise = pieces[piece, 2] * fine + pieces[piece, 3] * coarse
        batch.drawn[slot] = pieces[piece, 0] * batch.drawn[slot] + pieces[piece, 1] + noise


@subroutine
def _draw_from_choices(leaves: Leaves, first: int, slots: Ids, batch: Batch) -> None:
    """Few cells of a guide hold the ends of two entries."""
    places = leaves.places[first:]
    for index in range(len(slots)):
        slot = u64(slots[index])
        word, leaf = batch.words[slot], u64(batch.leaves[slot])
        entry = u64(leaves.guides[u64(places[leaf, 0] + below(word, places[leaf, 1]))])
        weight = places[leaf, 2] + below(word, places[leaf, 3])
        entry += u64(leaves.totals[entry] <= weight)
        while leaves.totals[entry] <= weight:
            entry += u64(1)
        batch.knots[slot] = leaves.outcomes[entry]


@inline
def _lines_first(is_choice: Bytes, batch: Batch) -> int:
    """Most trees have one kind of leaf, and then no slot needs to be looked at."""
    choices = 0
    for flag in is_choice:
        choices += i64(flag)
    is_mixed = 0 < choices < len(is_choice)
    slots = batch.spare if is_mixed else batch.order
    for slot in range(len(slots)):
        slots[slot] = slot
    if is_mixed:
        return partition(slots, batch.leaves, is_choice, batch.order)
    return 0 if choices else len(slots)


@subroutine
def draw_step(leaves: Leaves, tree: int, step: int, batch: Batch) -> int:
    """Draw from each slot's leaf. Those on lines come first in `order`, and are counted."""
    for slot in range(len(batch.keys)):
        batch.words[slot] = draw(batch.keys[slot], step + 1)
    first = leaves.firsts[tree]
    lines = _lines_first(leaves.is_choice[first : leaves.firsts[tree + 1]], batch)
    _draw_from_lines(leaves, first, batch.order[:lines], batch)
    _draw_from_choices(leaves, first, batch.order[lines:], batch)
    return lines
