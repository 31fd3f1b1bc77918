"""A draft's rows end to end, each as long as its pace, so that an item can be offered to them in
proportion to that."""

from typing import NamedTuple

import numpy as np

from kddgen.compiled.arrays import Floats, Ids, Ints, Word, i64, u64
from kddgen.compiled.jit import inline, subroutine
from kddgen.methods.basket_twin.process import Pacing
from kddgen.random.stream import draw, unit
from kddgen.random.ziggurat import exponential

_ROWS_PER_OFFER = 32


class Line(NamedTuple):
    """The rows in order of stage, and the next few offers."""

    paces: Floats
    """By row."""
    rows: Ids
    firsts: Ints
    """Each stage's first place in `rows`."""
    starts: Floats
    """Where each stage starts on the line, and then where that ends."""
    slowness: Floats
    """By stage, 1 / pace."""
    offered: Ids
    """For each offer, its row."""
    shares: Floats
    """For each offer, a uniform value that decides whether it is taken."""
    steps: Floats
    """For each offer, the exponential step to the next."""
    stages: Ints
    """For each offer, its row's stage."""

    @classmethod
    def with_room(cls, rows: int, stages: int) -> "Line":
        """For so many rows and stages."""
        offers = rows // _ROWS_PER_OFFER
        return cls(
            paces=np.empty(rows),
            rows=np.empty(rows, np.int32),
            firsts=np.empty(stages, np.int64),
            starts=np.zeros(stages + 1),
            slowness=np.empty(stages),
            offered=np.empty(offers, np.int32),
            shares=np.empty(offers),
            steps=np.empty(offers),
            stages=np.empty(offers, np.int64),
        )


@inline
def stage_of(pacing: Pacing, stages: int, long_class: int, count: int) -> int:
    """A row's stage, of so many."""
    if long_class:
        return stages - len(pacing.long_shares) + long_class - 1
    stage: int = i64(pacing.stage_of_count[u64(count)])
    return stage


@subroutine
def line_up(pacing: Pacing, paces: Floats, long_classes: Ids, lengths: Ids, line: Line) -> None:
    """Sort the rows by their stages, which have these paces."""
    stages, firsts = len(paces), line.firsts
    for stage in range(stages):
        firsts[stage] = 0
    for row in range(len(lengths)):
        firsts[u64(stage_of(pacing, stages, long_classes[row], lengths[row]))] += 1
    end = 0
    for stage in range(stages):
        line.starts[stage + 1] = line.starts[stage] + firsts[stage] * paces[stage]
        line.slowness[stage] = 1 / paces[stage]
        end += firsts[stage]
        firsts[stage] = end
    for row in range(len(lengths)):
        own = u64(stage_of(pacing, stages, long_classes[row], lengths[row]))
        firsts[own] -= 1
        line.rows[u64(firsts[own])] = row
        line.paces[row] = paces[own]


@subroutine
def make_offers(line: Line, key: Word) -> None:
    """Draw them ahead, in loops that vectorise: a walk down a tree would wait for each."""
    offers, places, stages = len(line.offered), line.steps, line.stages
    length = line.starts[len(line.firsts)]
    for offer in range(offers):
        places[offer] = unit(draw(key, offer)) * length
        line.shares[offer] = unit(draw(key, offers + offer))
        stages[offer] = 0
    for start in line.starts[1 : len(line.firsts)]:
        for offer in range(offers):
            stages[offer] += int(start <= places[offer])
    for offer in range(offers):
        stage = u64(stages[offer])
        place = line.firsts[stage] + int(
            (places[offer] - line.starts[stage]) * line.slowness[stage]
        )
        line.offered[offer] = line.rows[u64(min(place, len(line.rows) - 1))]
        line.steps[offer] = exponential(draw(key, 2 * offers + offer))
