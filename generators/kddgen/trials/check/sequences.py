"""Families of sequences, each built to break sequence miners in one way."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from random import Random

from kddgen.trials.check import baskets
from kddgen.trials.check.family import Family, between, generated, samples_of
from kddgen.trials.check.sample import Run, Sample

_Build = Callable[[Random], Iterator[Sample]]
_SMALL_PROCESS = {"items": 8, "mean_elements": 4, "patterns": 5, "itemsets": 10}


def _events(rows: Iterable[Iterable[int]], *counts: int) -> Iterator[Sample]:
    return samples_of((([item] for item in row) for row in rows), counts)


def _in_turn(build: _Build) -> Family:
    """A family of baskets, with each basket's items one after the other."""

    @wraps(build)
    def spread(random: Random) -> Iterator[Sample]:
        for sample in build(random):
            runs = (Run(tuple(zip(*row, strict=True)), times) for row, times in sample.runs)
            yield sample._replace(runs=tuple(runs))

    return Family(spread)


def repeats(_: Random) -> Iterator[Sample]:
    """An item or a pattern recurs in a sequence, which still counts once."""
    yield from _events([[1, 1, 1, 1]], 1)
    yield from _events([[1], [1, 1], [1, 1, 1], [2]], 1, 2, 3)
    yield from _events([[1, 2, 1, 2, 1], [2, 1, 2], [3]], 1, 2)
    yield from _events([[1, 1, 2, 2], [1, 2, 2, 1], [2, 2, 1, 1]], 2, 3)


def orders(_: Random) -> Iterator[Sample]:
    """The same items come in different orders."""
    yield from _events([[1, 2], [2, 1]], 1, 2)
    yield from _events(itertools.permutations([1, 2, 3]), 1, 3)
    yield from _events([[1, 2, 3, 4], [2, 3, 4, 1], [3, 4, 1, 2], [4, 1, 2, 3]], 2, 3)


def inner_subsequences(random: Random) -> Iterator[Sample]:
    """One long sequence beside pieces of it, which only an item before or inside them extends."""
    yield from _events([[1, 2, 3, 4, 5], [2, 3, 4], [1, 3, 5], [2, 4]], 1, 2)
    for _ in range(8):
        whole = [between(random, 1, 4) for _ in range(8)]
        pieces = [[item for item in whole[1:-1] if random.random() < 0.6] for _ in range(2)]
        yield from _events([whole, whole[2:5], *filter(None, pieces)], between(random, 1, 2))


def random_events(random: Random) -> Iterator[Sample]:
    """Two to six short sequences over two to four items."""
    for index in range(60):
        items, rows = between(random, 2, 4), between(random, 2, 2 + index // 12)
        lengths = [between(random, 2, 7) for _ in range(rows)]
        drawn = [[between(random, 1, items) for _ in range(length)] for length in lengths]
        yield from _events(drawn, between(random, 2, max(2, rows - 1)))


def _from_the_process(random: Random, element_length: int) -> Iterator[Sample]:
    for rows in (10, 30, 100):
        fields = _SMALL_PROCESS | {"rows": rows, "mean_element_length": element_length}
        yield from samples_of(generated("sequences", random, **fields), [rows // 3])


def generated_events(random: Random) -> Iterator[Sample]:
    """Up to 100 event streams from IBM's process."""
    return _from_the_process(random, 1)


def together_or_in_turn(_: Random) -> Iterator[Sample]:
    """Items share an element in some sequences, and follow each other in others."""
    yield from samples_of([[[1, 2]], [[1], [2]]], [1, 2])
    yield from samples_of([[[1, 2], [3]], [[1], [2, 3]], [[1], [2], [3]], [[1, 2, 3]]], [1, 2, 3])
    yield from samples_of([[[1], [1, 2], [2]], [[1, 2], [1, 2]], [[2], [1, 2]]], [1, 2, 3])
    yield from samples_of([[[1, 3], [2], [1, 2, 3]], [[1], [1, 2, 3], [3]]], [2])


def random_elements(random: Random) -> Iterator[Sample]:
    """Two to five short sequences, with one to three items in an element."""

    def sequence() -> list[list[int]]:
        sizes = [between(random, 1, 3) for _ in range(between(random, 1, 4))]
        return [[between(random, 1, 4) for _ in range(size)] for size in sizes]

    for index in range(30):
        rows = between(random, 2, 2 + index // 8)
        yield from samples_of([sequence() for _ in range(rows)], [between(random, 2, rows)])


def generated_elements(random: Random) -> Iterator[Sample]:
    """Up to 100 sequences of itemsets from IBM's process."""
    return _from_the_process(random, 2)


EVENT_FAMILIES = (
    _in_turn(baskets.one_row),
    _in_turn(baskets.equal_rows),
    _in_turn(baskets.one_item_a_row),
    _in_turn(baskets.nothing_frequent),
    _in_turn(baskets.item_in_every_row),
    _in_turn(baskets.nested),
    _in_turn(baskets.exact_count),
    Family(repeats),
    Family(orders),
    Family(inner_subsequences),
    Family(random_events),
    Family(generated_events),
    _in_turn(baskets.large_items),
    _in_turn(baskets.many_items),
    _in_turn(baskets.many_rows),
    _in_turn(baskets.rounding),
)
"""Those whose elements have one item."""
FAMILIES = (
    *EVENT_FAMILIES,
    Family(together_or_in_turn),
    Family(random_elements),
    Family(generated_elements),
)
