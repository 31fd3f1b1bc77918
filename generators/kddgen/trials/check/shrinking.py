"""Makes a failing sample smaller for as long as it fails.

A move yields variants of a sample. A variant is tried only if it is simpler, so shrinking ends,
and it ends only when no move helps: no row and no item can then go.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from kddgen.trials.check.sample import Row, Run, Sample, joined, tidy

_PLAIN_CONFIDENCES = (Decimal("0.5"), Decimal(1))
_FEW_ITEMS = 6
"""Up to so many items, trying every pair or order of them is cheap."""


def complexity(sample: Sample) -> tuple[Any, ...]:
    """Orders samples from the simplest."""
    cells = sum(run.times * sum(map(len, run.row)) for run in sample.runs)
    items = sample.items
    return (
        sample.rows,
        cells,
        sample.share is not None,
        sample.min_count,
        sample.min_confidence not in _PLAIN_CONFIDENCES,
        sample.min_confidence or 0,
        len(items),
        sum(items),
        len(sample.runs),
        sample.runs,
    )


def outline(sample: Sample) -> Sample:
    """The same for small samples that differ only in their rows' order and their items' names."""
    items = sample.items
    if len(items) > _FEW_ITEMS:
        return sample
    variants = (
        sample.renamed(dict(zip(items, order, strict=True)).__getitem__)
        for order in itertools.permutations(items)
    )
    return sample._replace(runs=min(joined(sorted(each.runs)) for each in variants))


def _halves(size: int) -> Iterator[int]:
    """Powers of two, from the largest below `size` down to 1."""
    return (1 << power for power in reversed(range((size - 1).bit_length())))


def _stretches(size: int) -> Iterator[tuple[int, int]]:
    return ((start, start + step) for step in _halves(size) for start in range(0, size, step))


def _with_runs(sample: Sample, runs: Iterable[Run]) -> Iterator[Sample]:
    """The sample with other rows. A lost row may have supported the pattern at fault, or not."""
    variant = sample._replace(runs=joined(runs))
    if not (rows := variant.rows):
        return
    if sample.share:
        yield variant.at_share(sample.share)
        return
    lowered = max(1, sample.min_count - (sample.rows - rows))
    for count in dict.fromkeys([min(sample.min_count, rows), lowered]):
        yield variant._replace(min_count=count)


def _replaced(runs: Sequence[Run], index: int, *others: Run) -> list[Run]:
    return [*runs[:index], *others, *runs[index + 1 :]]


def _cut_to(row: Row, times: int) -> Run:
    """A row that loses its last item goes too, since blank rows are tested only on request."""
    return Run(row, times if row else 0)


def _plainer_thresholds(sample: Sample) -> Iterator[Sample]:
    plain = sample._replace(share=None)
    yield plain
    for step in _halves(sample.min_count):
        yield plain._replace(min_count=sample.min_count - step)
    if sample.min_confidence is not None:
        for confidence in _PLAIN_CONFIDENCES:
            yield sample._replace(min_confidence=confidence)


def _fewer_runs(sample: Sample) -> Iterator[Sample]:
    for start, stop in _stretches(len(sample.runs)):
        yield from _with_runs(sample, sample.runs[:start] + sample.runs[stop:])


def _shorter_runs(sample: Sample) -> Iterator[Sample]:
    yield from _with_runs(sample, (Run(row, 1) for row, _ in sample.runs))
    for index, (row, times) in enumerate(sample.runs):
        for step in _halves(times):
            yield from _with_runs(sample, _replaced(sample.runs, index, Run(row, times - step)))


def _fewer_items(sample: Sample) -> Iterator[Sample]:
    items = sample.items
    for start, stop in _stretches(len(items)):
        gone = set(items[start:stop])
        runs = (
            _cut_to(tidy(set(element) - gone for element in row), times) if row else Run(row, times)
            for row, times in sample.runs
        )
        yield from _with_runs(sample, runs)


def _shorter(row: Row) -> Iterator[Row]:
    """The row without a stretch of its elements, or without one item."""
    for start, stop in _stretches(len(row)):
        yield row[:start] + row[stop:]
    for place, element in enumerate(row):
        for item in element:
            yield tidy([*row[:place], set(element) - {item}, *row[place + 1 :]])


def _shorter_rows(sample: Sample) -> Iterator[Sample]:
    """Of equal rows in succession, all are shortened, or the first, or the last."""
    for index, (row, times) in enumerate(sample.runs):
        for shorter in _shorter(row):
            one, rest = _cut_to(shorter, 1), Run(row, times - 1)
            yield from _with_runs(sample, _replaced(sample.runs, index, _cut_to(shorter, times)))
            if rest.times:
                yield from _with_runs(sample, _replaced(sample.runs, index, one, rest))
                yield from _with_runs(sample, _replaced(sample.runs, index, rest, one))


def _plainer_items(sample: Sample) -> Iterator[Sample]:
    """Items numbered from 1, two items made one, or an item with a lower number."""
    items = sample.items
    yield sample.renamed({item: rank for rank, item in enumerate(items, 1)}.__getitem__)
    if len(items) > _FEW_ITEMS:
        return
    same = {item: item for item in items}
    for lower, item in itertools.combinations(items, 2):
        yield sample.renamed((same | {item: lower}).__getitem__)
    for item in items:
        for step in _halves(item):
            yield sample.renamed((same | {item: item - step}).__getitem__)


def _sorted_rows(sample: Sample) -> Iterator[Sample]:
    yield sample._replace(runs=joined(sorted(sample.runs)))


def _fewer_rows_at_plainer_confidence(sample: Sample) -> Iterator[Sample]:
    """A confidence of exactly 3/4 needs four rows, and a lost row changes it."""
    if sample.min_confidence is not None:
        for confidence in _PLAIN_CONFIDENCES:
            plainer = sample._replace(min_confidence=confidence)
            yield from _fewer_runs(plainer)
            yield from _shorter_runs(plainer)


_MOVES = (
    _plainer_thresholds,
    _fewer_runs,
    _shorter_runs,
    _fewer_items,
    _shorter_rows,
    _plainer_items,
    _sorted_rows,
    _fewer_rows_at_plainer_confidence,
)


def shrink(sample: Sample, fails: Callable[[Sample], bool]) -> Iterator[Sample]:
    """Ever simpler samples that fail. The caller may stop at any."""
    before = None
    while sample != before:
        before = sample
        for move in _MOVES:
            tried = 0  # After a success the move goes on from the same place, not from its start.
            while True:
                bound = complexity(sample)
                for variant in itertools.islice(move(sample), tried, None):
                    if complexity(variant) < bound and fails(variant):
                        sample = variant
                        yield sample
                        break
                    tried += 1
                else:
                    break
