"""Random sets that overlap, as Agrawal and Srikant's generators draw their patterns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, Words, starts_of
from kddgen.compiled.intrinsics import should_stop
from kddgen.compiled.jit import inline, kernel
from kddgen.random.continuous import exponentials
from kddgen.random.discrete import alias_table, choices, choose, poisson_table
from kddgen.random.stream import below, draw, words

_MOST_TRIES = 200


class Subsets(NamedTuple):
    """Set s is `members[offsets[s] : offsets[s + 1]]`: distinct numbers from 1."""

    offsets: Ints
    members: Ids


@inline
def _new_member(weights: Words, key: Word, last_subset: Ids, subset: int) -> int:
    """A number by weight that the set lacks.

    Once a set holds nearly all the weight, the next free number stands in for a weighted one.
    """
    for attempt in range(_MOST_TRIES):
        member = choose(weights, draw(key, attempt)) + 1
        if last_subset[member] != subset:
            return member
    while last_subset[member] == subset:
        member = member + 1 if member < len(weights) else 1
    return member


@kernel
def _pick_members(
    key: Word, weights: Words, shares: Floats, last_subset: Ids, out: Subsets
) -> None:
    """Take a share of each set from the previous one, and draw the rest by weight."""
    offsets, members = out
    for subset in range(len(shares)):
        if should_stop():
            return
        start, stop = offsets[subset], offsets[subset + 1]
        previous = offsets[max(subset - 1, 0)]
        inherited = min(int(shares[subset] * (stop - start) + 0.5), stop - start, start - previous)
        subset_key = draw(key, subset)
        for index in range(stop - start):
            word = draw(subset_key, index)
            if index < inherited:
                here = previous + index
                other = here + below(word, start - here)
                members[here], members[other] = members[other], members[here]
                member = members[here]
            else:
                member = _new_member(weights, word, last_subset, subset)
            members[start + index] = member
            last_subset[member] = subset


def overlapping_subsets(
    key: Callable[[str], Word], count: int, mean_size: float, universe: int, correlation: float
) -> Subsets:
    """Sets of 1 + Poisson(mean_size - 1) of the numbers 1 to `universe`, in no particular order.

    An exponential share of each, with the mean `correlation`, comes from the previous one. The
    rest are drawn by weight, and the numbers' weights are exponential.
    """
    extra = choices(poisson_table(mean_size - 1), words(key("sizes"), 0, count))
    offsets = starts_of(np.minimum(1 + extra, universe))
    subsets = Subsets(offsets, np.empty(offsets[-1], np.int32))
    _pick_members(
        key("items"),
        alias_table(exponentials(key("item weights"), universe)),
        correlation * exponentials(key("shares"), count),
        np.full(universe + 1, -1, np.int32),
        subsets,
    )
    return subsets


def ascending(subsets: Subsets) -> Subsets:
    """The same sets, each with its members in order."""
    sizes = np.diff(subsets.offsets)
    owners = np.repeat(np.arange(len(sizes), dtype=np.int64), sizes) << 32
    return Subsets(subsets.offsets, (np.sort(owners + subsets.members) - owners).astype(np.int32))
