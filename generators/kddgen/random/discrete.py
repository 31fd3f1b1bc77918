"""Weighted choice in constant time, by Walker's alias method with Vose's construction."""

import math

import numpy as np

from kddgen.compiled.arrays import Floats, Ints, Word, Words, i64, u64
from kddgen.compiled.jit import inline, kernel
from kddgen.random.stream import below

_LOW = u64(0xFFFFFFFF)


@kernel
def _pair_slots(shares: Floats, pending: Ints, table: Words) -> None:
    """Top up each slot that holds less than its share from one that holds more.

    `pending` is two stacks: light slots from the front, heavy ones from the back.
    """
    size = len(shares)
    total = 0.0
    for share in shares:
        total += share
    light, heavy = 0, size
    for slot in range(size):
        table[slot] = u64(slot)
        shares[slot] = shares[slot] / total * size
        if shares[slot] < 1:
            pending[light] = slot
            light += 1
        else:
            heavy -= 1
            pending[heavy] = slot
    while light > 0 and heavy < size:
        slot, donor = pending[light - 1], pending[heavy]
        table[slot] = (u64(shares[slot] * 4294967296.0) << u64(32)) | u64(donor)
        shares[donor] = (shares[donor] + shares[slot]) - 1
        if shares[donor] < 1:
            pending[light - 1] = donor
            heavy += 1
        else:
            light -= 1


def alias_table(weights: Floats) -> Words:
    """A table for `choose`: in each slot a 32-bit threshold, then the slot's alias."""
    table = np.empty(len(weights), np.uint64)
    _pair_slots(weights.astype(np.float64), np.empty(len(weights), np.int64), table)
    return table


@inline
def choose(table: Words, word: Word) -> int:
    """An index, with probability proportional to its weight. A weight of 0 is never chosen."""
    slot = below(word, len(table))
    entry = table[u64(slot)]
    stays = ((word * u64(len(table))) | _LOW) < (entry & ~_LOW)
    alias: int = i64(entry & _LOW)
    return alias ^ ((alias ^ slot) & -int(stays))


def poisson_limit(mean: float) -> int:
    """A value that a Poisson variable exceeds with a probability below 10^-20."""
    return int(mean + 10 * math.sqrt(mean)) + 25 if mean else 0


def poisson_table(mean: float) -> Words:
    """An alias table for the Poisson distribution, its weights built outward from the mode."""
    mode = int(mean)
    lower = np.cumprod(np.arange(mode, 0, -1) / max(mean, 1))[::-1]
    upper = np.cumprod(mean / np.arange(mode + 1, poisson_limit(mean) + 1))
    return alias_table(np.concatenate([lower, [1.0], upper]))


@kernel
def _choose_each(table: Words, words: Words, out: Ints) -> None:
    for index in range(len(out)):
        out[index] = choose(table, words[index])


def choices(table: Words, words: Words) -> Ints:
    """One weighted choice for each word."""
    out = np.empty(len(words), np.int64)
    _choose_each(table, words, out)
    return out
