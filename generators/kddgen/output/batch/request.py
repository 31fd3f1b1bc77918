"""What a batch asks for, and the recipes that it stands for."""

import hashlib
import itertools
import math
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, Tag, model_validator

from kddgen.engine.generator import Generator
from kddgen.errors import RecipeError
from kddgen.recipes.base import Model, OneFileRecipe, Recipe
from kddgen.recipes.messages import show, suggest
from kddgen.recipes.values import MAX_SEED, NUMBER, NUMBERS, Rows, by_form

MOST_DATASETS = 1_000_000
_FEW = 10

_Number = Annotated[float, NUMBER]


class Steps(Model):
    """Values from start to end, as in the LUCS-KDD generator's batch dialog."""

    start: _Number = Field(description="The first value.")
    end: _Number = Field(description="The last value, included if a step lands on it.")
    step: _Number = Field(description="The difference between neighbouring values.")

    @model_validator(mode="after")
    def _reaches_the_end(self) -> Self:
        if self.step == 0 or (
            self.end != self.start and (self.end > self.start) != (self.step > 0)
        ):
            raise RecipeError.about(
                "step", f"is {self.step:g}, which never leads from {self.start:g} to {self.end:g}."
            )
        return self

    def _exactly(self) -> tuple[Fraction, ...]:
        return tuple(Fraction(repr(value)) for value in (self.start, self.end, self.step))

    def count(self) -> int:
        """The number of values."""
        start, end, step = self._exactly()
        return int((end - start) / step) + 1

    def values(self) -> list[float]:
        """In exact arithmetic, so that three steps of 0.1 give 0.3."""
        start, _, step = self._exactly()
        return [float(start + index * step) for index in range(self.count())]


_Sweep = Annotated[
    Annotated[Steps, Tag("<one>")]
    | Annotated[list[float], Field(min_length=1, fail_fast=True), NUMBERS, Tag("<many>")],
    by_form(),
]


class BatchRequest(Model):
    """Datasets for every combination of the swept values."""

    recipe: dict[str, Any] = Field(
        default={}, description="The fields that all datasets share. Swept fields may be left out."
    )
    sweep: dict[str, _Sweep] = Field(
        default={}, description="For each numeric field to vary, its steps or a list of values."
    )
    repeats: Rows = Field(
        default=1, description="Number of times to make every combination, each with its own seed."
    )


def _holds_a_number(annotation: Any) -> bool:
    if typing.get_origin(annotation) is list:
        return False
    return annotation in (int, float) or any(map(_holds_a_number, typing.get_args(annotation)))


def sweepable_fields(recipe: type[Recipe]) -> list[str]:
    """The numeric fields of a recipe. Seeds vary by `repeats`."""
    fields = recipe.model_fields.items()
    return [name for name, field in fields if name != "seed" and _holds_a_number(field.annotation)]


class Entry(NamedTuple):
    """One dataset of a batch."""

    folder: str
    values: dict[str, float]
    recipe: Recipe


@contextmanager
def naming(values: Mapping[str, float]) -> Iterator[None]:
    """Add the combination to any refusal."""
    try:
        yield
    except RecipeError as error:
        combination = ", ".join(f"{name}={value}" for name, value in values.items())
        raise RecipeError(
            f"With {combination}: {error}" if values else str(error), faults=error.faults
        ) from None


class Batch:
    """A checked BatchRequest for one generator."""

    def __init__(
        self,
        generator: Generator,
        request: BatchRequest,
        admit: Callable[[int], None] = lambda size: None,
    ) -> None:
        """`admit` sees the number of datasets before any is listed, and may refuse it."""
        self.generator, self.repeats = generator, request.repeats
        known = sweepable_fields(generator.recipe)
        for name in request.sweep:
            if name not in known:
                hint = "Use repeats to vary it." if name == "seed" else suggest(name, known)
                raise RecipeError.about("sweep", f"has {show(name)}, which cannot be swept. {hint}")
        counts = [len(s) if isinstance(s, list) else s.count() for s in request.sweep.values()]
        self.size = math.prod(counts) * request.repeats
        admit(self.size)
        if self.size > MOST_DATASETS:
            raise RecipeError.about(
                "sweep",
                f"and repeats make {Decimal(self.size):.3g} datasets, but a batch holds at most "
                f"{MOST_DATASETS}. Take larger steps or fewer repeats.",
            )
        self._values = {
            name: [*map(_tidy, values if isinstance(values, list) else values.values())]
            for name, values in request.sweep.items()
        }
        # Every folder has a manifest, which is what `bundle` asks for.
        bundle = {"bundle": True} if issubclass(generator.recipe, OneFileRecipe) else {}
        self._shared = request.recipe | bundle
        first = next(self.combinations())[1].seeded()
        assert first.seed is not None
        self.seed, self.compress = first.seed, first.compress
        self.file_name = f"{generator.name}-{self.seed}-batch.zip"

    def _combination(self, chosen: Iterable[float]) -> tuple[dict[str, float], Recipe]:
        values = dict(zip(self._values, chosen, strict=True))
        with naming(values):
            return values, self.generator.recipe.parse(self._shared | values)

    def combinations(self) -> Iterator[tuple[dict[str, float], Recipe]]:
        """The swept values and the recipe of each dataset of one repeat, without its seed."""
        return map(self._combination, itertools.product(*self._values.values()))

    def largest(self) -> tuple[dict[str, float], Recipe]:
        """The combination of every field's largest value."""
        return self._combination(map(max, self._values.values()))

    def seed_of(self, repeat: int) -> int:
        """The batch's own seed first. The others are hashed, so that the batches of neighbouring
        seeds share no dataset."""
        digest = hashlib.blake2b(f"{self.seed}/repeat/{repeat}".encode(), digest_size=8).digest()
        return int.from_bytes(digest, "little") & MAX_SEED if repeat else self.seed

    def _each_repeat(self) -> Iterator[Iterable[tuple[dict[str, float], Recipe]]]:
        """Few combinations are parsed once; many are not held in memory."""
        few = list(self.combinations()) if self.size <= _FEW * self.repeats else None
        return (few or self.combinations() for _ in range(self.repeats))

    def entries(self) -> Iterator[Entry]:
        """Every dataset, repeat by repeat."""
        numbers = itertools.count(1)
        for repeat, combinations in enumerate(self._each_repeat()):
            seed = {"seed": self.seed_of(repeat)}
            for values, recipe in combinations:
                number = str(next(numbers)).zfill(len(str(self.size)))
                folder = "-".join([number, *(f"{name}_{value}" for name, value in values.items())])
                yield Entry(folder, values, recipe.model_copy(update=seed))


def _tidy(value: float) -> float:
    return int(value) if value.is_integer() and abs(value) <= MAX_SEED else value
