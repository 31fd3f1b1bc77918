"""Counts in how many sequences each candidate is seen. Clearing costs only those that were."""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Ids, Ints, u64
from kddgen.compiled.jit import inline


class Votes(NamedTuple):
    """All but `seen` have an entry for each candidate, which is 0 until it is seen."""

    counts: Ints
    last_voters: Ints
    sightings: Ints
    """Several in one sequence count too."""
    seen: Ids
    """The candidates, as they were first seen."""


def new_votes(candidates: int) -> Votes:
    """For the candidates 0 to `candidates` - 1."""
    counts, last_voters, sightings = np.zeros((3, candidates), np.int64)
    return Votes(counts, last_voters, sightings, np.empty(candidates + 1, np.int32))


@inline
def vote(votes: Votes, seen: int, candidate: int, row: int) -> int:
    """Note a candidate in a row, and return the new number of those seen. Rows must not recur."""
    at = u64(candidate)
    votes.seen[u64(seen)] = candidate
    seen += int(votes.sightings[at] == 0)
    votes.sightings[at] += 1
    votes.counts[at] += votes.last_voters[at] != row + 1
    votes.last_voters[at] = row + 1
    return seen


@inline
def clear(votes: Votes, seen: int) -> None:
    """Forget all votes."""
    for candidate in votes.seen[:seen]:
        at = u64(candidate)
        votes.counts[at] = votes.last_voters[at] = votes.sightings[at] = 0
