"""The order of a key: by length, and then by items.

The patterns of each length are packed into digits, which are words of several codes. The digits
are sorted, and unpacked again: that reads far less memory at random than moving patterns would.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Ids, Ints, Words, starts_of, u64
from kddgen.compiled.jit import kernel
from kddgen.compiled.stopping import checkpoint
from kddgen.engine.pool import for_blocks
from kddgen.kinds.patterns.table import BLOCK_PATTERNS, BREAK, Patterns


class _Groups(NamedTuple):
    """The patterns of each length. Each field but `bits` has an entry for every length."""

    bits: int
    """Of a code."""
    sizes: Ints
    firsts: Ints
    """Where the group starts among the sorted patterns."""
    steps: Ints
    """The codes in a digit, which leave room for a position in the group."""
    starts: Ints
    """Where the group's first digits start. Its second digits follow, and so on."""


@kernel
def _measure(offsets: Ints, codes: Ids, lengths: Ids, totals: Ints) -> None:
    """Write the lengths, and for each length its patterns, their codes, and the most in one."""
    for pattern in range(len(lengths)):
        length = width = offsets[pattern + 1] - offsets[pattern]
        for at in range(offsets[pattern], offsets[pattern + 1]):
            length -= codes[u64(at)] == BREAK
        lengths[pattern] = length
        totals[0, length] += 1
        totals[1, length] += width
        totals[2, length] = max(totals[2, length], width)


@kernel
def _pack(
    offsets: Ints,
    codes: Ids,
    lengths: Ids,
    groups: _Groups,
    ends: Ints,
    digits: Words,
    origins: Ids,
) -> None:
    """Add each pattern to the end of its group, with its codes from the top of a word down."""
    for pattern in range(len(lengths)):
        length, at = u64(lengths[pattern]), offsets[pattern]
        origins[ends[length]] = pattern
        place = groups.starts[length] + ends[length] - groups.firsts[length]
        ends[length] += 1
        while at < offsets[pattern + 1]:
            word, shift = u64(0), 64
            stop = min(at + groups.steps[length], offsets[pattern + 1])
            while at < stop:
                shift -= groups.bits
                word |= u64(codes[u64(at)]) << u64(shift)
                at += 1
            digits[u64(place)] = word
            place += groups.sizes[length]


@kernel
def _unpack(digits: Words, order: Ints, bits: int, step: int, ends: Ints, codes: Ids) -> None:
    """Write the patterns into zeros, and where each ends. No pattern ends with a BREAK."""
    end = 0
    for index in range(len(order)):
        at = end
        for digit in range(len(digits)):
            word = digits[digit, u64(order[index])]
            for taken in range(step):
                if not word:
                    break
                codes[u64(at + taken)] = word >> u64(64 - bits)
                word <<= u64(bits)
                end = at + taken + 1
            at += step
        ends[index] = end


def _order(digits: Words) -> Ints:
    """A radix sort, last digit first. Each pass is stable, since a word ends with its position."""
    size = digits.shape[1]
    positions, mask = np.arange(size, dtype=np.uint64), u64((1 << size.bit_length()) - 1)

    def sorted_places(words: NDArray[Any]) -> Ints:
        checkpoint()
        words |= positions
        words.sort()
        words &= mask
        return words.view(np.int64)

    order = sorted_places(digits[-1].copy())
    for digit in digits[-2::-1]:
        order = order[sorted_places(digit[order])]
    return order


def in_order(patterns: Patterns) -> Patterns:
    """The same patterns, sorted."""
    if patterns.size < 2:
        return patterns
    lengths = np.empty(patterns.size, np.int32)
    totals = np.zeros((3, int(np.diff(patterns.offsets).max()) + 1), np.int64)
    _measure(patterns.offsets, patterns.codes, lengths, totals)
    sizes, code_starts, widths = totals[0], starts_of(totals[1]), totals[2]
    bits = int(patterns.codes.max()).bit_length()
    steps = (64 - np.frexp(sizes)[1].astype(np.int64)) // bits
    starts = starts_of(sizes * -(-widths // steps))
    groups = _Groups(bits, sizes, starts_of(sizes), steps, starts)
    digits, origins = np.zeros(starts[-1], np.uint64), np.empty(patterns.size, np.int32)
    _pack(patterns.offsets, patterns.codes, lengths, groups, groups.firsts.copy(), digits, origins)
    offsets, codes = np.empty_like(patterns.offsets), np.zeros(len(patterns.codes), np.int32)
    offsets[0] = 0
    numbers = [None if field is None else np.empty_like(field) for field in patterns.numbers]
    largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]

    def sort(block: range) -> None:
        for length in largest_first[block.start : block.stop]:
            own = digits[starts[length] : starts[length + 1]].reshape(-1, sizes[length])
            first, stop = groups.firsts[length : length + 2]
            order = _order(own)
            ends = offsets[first + 1 : stop + 1]
            own_codes = codes[code_starts[length] : code_starts[length + 1]]
            _unpack(own, order, bits, steps[length], ends, own_codes)
            ends += code_starts[length]
            places = origins[first:stop][order].astype(np.int64)
            for field, out in zip(patterns.numbers, numbers, strict=True):
                if field is not None and out is not None:
                    out[first:stop] = field[places]

    at_once = 1 if patterns.size > BLOCK_PATTERNS else len(sizes)
    for_blocks(sort, range(len(largest_first)), at_once)
    return Patterns(offsets, codes, *numbers)  # type: ignore[arg-type]
