"""Fills sequences with corrupted patterns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, Words, u64
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import kernel
from kddgen.kinds.sequences.block import Block
from kddgen.methods.sequences.corruption import is_corrupted, thin
from kddgen.methods.sequences.patterns import Patterns
from kddgen.methods.sequences.recipe import SequencesRecipe
from kddgen.methods.sequences.slots import (
    Goal,
    Slots,
    new_slots,
    place,
    write_elements,
    write_events,
)
from kddgen.random.discrete import alias_table, choices, choose, poisson_table
from kddgen.random.stream import draw, words

_PATIENCE = 32
"""A sequence ends short once it has tried this many times its aim and the longest pattern."""
_LONGEST_RUN, _RUN_ITEMS = 64, 1 << 14


class RowSource(NamedTuple):
    """What sequences are drawn from."""

    patterns: Block
    confidences: Floats
    picks: Words
    """Alias table of the patterns."""
    longest_pattern: int
    """In items."""
    run: int
    """A pattern is carried over to the next sequence within runs of this many."""
    is_stream: bool


class _Draft(NamedTuple):
    """Room for what is left of a corrupted pattern."""

    bounds: Ints
    items: Ids


@kernel
def _fill_runs(
    source: RowSource,
    keys: Words,
    counts: Ints,
    lengths: Ints,
    slots: Slots,
    draft: _Draft,
    out: Block,
) -> int:
    """Write a sequence for each key, with `counts` slots that aim at `lengths` items each.

    The first starts a run. Returns the steps taken: the items tried, and the search for slots.
    """
    patterns, steps = source.patterns, 0
    carried, carries = u64(0), False
    for row in range(len(keys)):
        if row % source.run == 0:
            if should_stop():
                break
            carries = False
        aim = counts[row] * lengths[row]
        goal = Goal(row + 1, counts[row], lengths[row], aim + source.longest_pattern)
        pick = carried if carries else draw(keys[row], 0)
        size, picks, tried, carries = 0, 0, 0, False
        while size < aim and tried < _PATIENCE * goal.most_items:
            pattern = u64(choose(source.picks, pick))
            first, last = patterns.offsets[pattern], patterns.offsets[pattern + u64(1)]
            bounds, items = patterns.element_offsets[first : last + 1], patterns.items
            tried += bounds[-1] - bounds[0]
            corrupted = is_corrupted(pick, source.confidences[pattern])
            if corrupted | (last - first > goal.slots):
                confidence = source.confidences[pattern] if corrupted else 1.0
                left = thin(pick, confidence, goal.slots, bounds, items, draft.bounds, draft.items)
                bounds, items = draft.bounds[: left + 1], draft.items
            overflows = (size > 0) & (size + bounds[-1] - bounds[0] > aim)
            if overflows & (draw(pick, -2) >> u64(63) != u64(0)):
                carried, carries = pick, True
                break
            size = place(draw(pick, -3), bounds, items, goal, source.is_stream, slots, size)
            picks += 1
            pick = draw(keys[row], picks)
        if source.is_stream:
            out.offsets[row + 1] = write_events(slots, goal.slots, size, out, out.offsets[row])
        else:
            out.offsets[row + 1] = write_elements(slots, goal.slots, size, out, out.offsets[row])
        steps += tried + picks * (goal.slots >> 8)
    return steps


class Drawn(NamedTuple):
    """Sequences, and what they cost."""

    block: Block
    steps: int


class Sampler:
    """Draws any of a dataset's sequences."""

    def __init__(self, recipe: SequencesRecipe, patterns: Patterns, key: Callable[..., Word]):
        self.run = max(1, min(_LONGEST_RUN, int(_RUN_ITEMS / recipe.aim)))
        self._source = RowSource(
            patterns.sequences,
            patterns.confidences,
            alias_table(patterns.weights),
            int(patterns.sequences.lengths.max()),
            self.run,
            recipe.is_event_stream,
        )
        self._slot_counts = poisson_table(recipe.mean_elements - 1)
        self._element_lengths = poisson_table(recipe.mean_element_length - 1)
        self._items = recipe.items
        self._keys = key("slots"), key("element lengths"), key("rows")

    def draw(self, rows: range) -> Drawn:
        """These sequences, at most a million. Those before them in their run are drawn too, and
        left off."""
        first = rows.start - rows.start % self.run
        for_counts, for_lengths, keys = (words(key, first, rows.stop) for key in self._keys)
        counts = 1 + choices(self._slot_counts, for_counts)
        lengths = np.minimum(1 + choices(self._element_lengths, for_lengths), self._items)

        longest = self._source.longest_pattern
        most_items = counts * lengths + longest
        most_elements = most_items if self._source.is_stream else counts
        slots = new_slots(int(counts.max()), int(most_items.max()))
        draft = _Draft(np.zeros(longest + 1, np.int64), np.empty(longest, np.int32))
        out = Block(
            np.zeros(len(keys) + 1, np.int64),
            np.empty(most_elements.sum() + 1, np.int64),
            np.empty(most_items.sum(), np.int32),
        )
        out.element_offsets[0] = 0
        steps = _fill_runs(self._source, keys, counts, lengths, slots, draft, out)
        element_offsets = out.element_offsets[: out.offsets[-1] + 1]
        block = Block(out.offsets, element_offsets, out.items[: element_offsets[-1]])
        return Drawn(block.without_first(rows.start - first), steps)
