"""A family of samples, and the few tools that families are built with."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from random import Random
from typing import Any, NamedTuple

from kddgen.registry import GENERATORS
from kddgen.trials.check.sample import Run, Sample, joined, tidy

_CONFIDENCES = tuple(map(Decimal, ("0.5", "1", "0.6131", "0.25", "0.8131")))
"""Floats hold these exactly, or else no rule of under 10,000 rows ties with them."""


class Family(NamedTuple):
    """Samples that aim at one weakness. Its function's name is the family's."""

    build: Callable[[Random], Iterator[Sample]]
    for_rules: bool = False
    on_request: bool = False

    @property
    def name(self) -> str:
        """As `skip` takes it."""
        return self.build.__name__

    def samples(self, seed: int, rules: bool) -> list[Sample]:
        """Each family draws on its own, so that skipping one changes no other."""
        samples = list(dict.fromkeys(self.build(Random(f"{seed}/{self.name}"))))
        if not rules:
            return samples
        return [
            sample._replace(min_confidence=sample.min_confidence or confidence)
            for sample, confidence in zip(samples, itertools.cycle(_CONFIDENCES))
        ]


def samples_of(rows: Iterable[Iterable[Iterable[int]]], counts: Iterable[int]) -> Iterator[Sample]:
    """Rows of elements, at each of the thresholds."""
    runs = joined(Run(tidy(row), 1) for row in rows)
    return (Sample(runs, count) for count in counts)


def between(random: Random, low: int, high: int) -> int:
    """A whole number, ends included. Of Random's methods, only `random` never changes."""
    return low + int(random.random() * (high - low + 1))


def generated(generator: str, random: Random, **fields: Any) -> Any:
    """The rows of a generator's dataset."""
    chosen = GENERATORS[generator]
    plan = chosen.plan(chosen.recipe.parse(fields | {"seed": between(random, 0, 2**32)}))
    dataset: Any = chosen.kind.dataset(plan)
    return dataset.to_lists()
