"""Refuses a sweep that no value depends on.

No list of rules could know every way in which a field goes unused: overridden further in, a bound
that never binds, an option of another format. So the datasets themselves are compared.
"""

import hashlib
import math
from collections.abc import Iterable, Iterator

from kddgen.engine.plan import Plan
from kddgen.errors import RecipeError
from kddgen.files.file import Chunk
from kddgen.files.json import json_chunks
from kddgen.output.batch.labels import naming
from kddgen.output.batch.request import Batch
from kddgen.output.download import data_files

_GLANCE, _SEARCH = 200_000, 50_000_000
"""The work of a sample. A glance shows most effects; a refusal is worth a search first."""
_MOST_VALUES, _MOST_SETTINGS = 8, 32
"""Of the field's own values, and of the combinations of the other fields and the repeats."""
_FEW_CELLS = 1000
"""Datasets this small may be equal by chance, though their probabilities differ."""

_Place = tuple[int, ...]
"""The index of each swept field's value, and then the repeat."""


def _digest(chunks: Iterable[Chunk]) -> bytes:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.digest()


def _digests(plan: Plan, rows: range) -> dict[str, bytes]:
    return {file.name: _digest(file.chunks()) for file in data_files(plan.narrowed(rows), None)}


def _differ(one: Plan, other: Plan, work: int) -> bool:
    """By samples of the files. Where those cannot decide, the planned truth speaks for the rest."""
    rows = len(one.rows)
    if (one.rows, one.columns) != (other.rows, other.columns):
        return True
    sampled = max(1, work * rows // max(1, one.work(), other.work()))
    pieces = min(sampled, work // _GLANCE)
    samples = one.spread_sample(pieces, sampled // pieces)
    if any(_digests(one, sample) != _digests(other, sample) for sample in samples):
        return True
    if samples == [one.rows] and rows * one.columns > _FEW_CELLS:
        return False
    return _digest(json_chunks(one.truth(None))) != _digest(json_chunks(other.truth(None)))


def _spread(count: int, most: int) -> list[int]:
    """At most so many indexes, evenly from the first to the last."""
    return sorted({step * (count - 1) // (most - 1) for step in range(most)})


def _lines(sizes: list[int], axis: int) -> Iterator[list[_Place]]:
    """Lists of places that differ along one axis alone."""
    others = [*sizes[:axis], 1, *sizes[axis + 1 :]]
    for number in _spread(math.prod(others), _MOST_SETTINGS):
        place = [number // math.prod(others[:each]) % size for each, size in enumerate(others)]
        indexes = _spread(sizes[axis], _MOST_VALUES)
        yield [(*place[:axis], index, *place[axis + 1 :]) for index in indexes]


def _plan_at(batch: Batch, place: _Place) -> Plan:
    *indexes, repeat = place
    chosen = (values[index] for values, index in zip(batch.values.values(), indexes, strict=True))
    values, recipe = batch.combination(chosen)
    with naming(values):
        return batch.generator.plan(recipe.model_copy(update={"seed": batch.seed_of(repeat)}))


def _varies(batch: Batch, line: list[_Place], work: int) -> bool:
    first = _plan_at(batch, line[0])
    others = reversed(line[1:])  # The furthest is the likeliest to differ.
    return any(_differ(first, _plan_at(batch, place), work) for place in others)


def _has_effect(batch: Batch, lines: list[list[_Place]]) -> bool:
    if any(_varies(batch, line, _GLANCE) for line in lines):
        return True
    return _varies(batch, [lines[-1][0], lines[-1][-1]], _SEARCH)


def refuse_idle_sweeps(batch: Batch) -> None:
    """Each field with several values must change some dataset."""
    sizes = [*map(len, batch.values.values()), batch.repeats]
    for axis, name in enumerate(batch.values):
        if sizes[axis] > 1 and not _has_effect(batch, list(_lines(sizes, axis))):
            raise RecipeError(
                f"sweep has {name}, but its {sizes[axis]} values all give the same data. The field "
                "is unused in this recipe, is a bound that is met anyway, or is set again further "
                "in. Sweep the one that applies, which may be a path into a list.",
                f"sweep.{name}",
            )
