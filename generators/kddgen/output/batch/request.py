"""What a batch asks for, and the recipes that it stands for."""

import hashlib
import itertools
import math
import typing
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from kddgen.compiled.stopping import checkpoint
from kddgen.engine.generator import Generator
from kddgen.errors import RecipeError
from kddgen.output.batch.labels import folder_name, naming
from kddgen.output.batch.paths import parse_with, read_paths
from kddgen.output.batch.steps import Sweep
from kddgen.recipes.base import Model, OneFileRecipe, Recipe
from kddgen.recipes.messages import show, suggest
from kddgen.recipes.values import ANY_CASE, MAX_SEED, Rows

MOST_DATASETS = 1_000_000
_FEW = 10


class BatchRequest(Model):
    """Datasets for every combination of the swept values."""

    suite: Annotated[str, ANY_CASE] | None = Field(
        default=None,
        description="A stored batch. The fields of recipe and sweep override its own, one by one.",
    )
    recipe: dict[str, Any] = Field(
        default={}, description="The fields that all datasets share. Swept fields may be left out."
    )
    sweep: dict[str, Sweep] = Field(
        default={},
        description="For each field to vary, or path such as subspaces.0.std, its steps or a list "
        "of values.",
    )
    repeats: Rows = Field(
        default=1, description="Number of times to make every combination, each with its own seed."
    )

    def spelled_out(self, generator: Generator) -> "BatchRequest":
        """This request, with the suite's recipe and sweep in place of its name."""
        if self.suite is None:
            return self
        if self.suite not in generator.suites:
            hint = suggest(self.suite, generator.suites) if generator.suites else "It has none."
            raise RecipeError.about(
                "suite", f"is {show(self.suite)}, which is no suite of {generator.name}. {hint}"
            )
        suite = generator.suites[self.suite]
        stored = BatchRequest.parse({"recipe": suite["recipe"], "sweep": suite["sweep"]})
        given = {name: value for name, value in self.recipe.items() if value is not None}
        for name in stored.sweep:
            if name in given:
                raise RecipeError.about(
                    f"recipe.{name}",
                    f"is what suite {self.suite} varies. Give its values in sweep.",
                )
        own = {"recipe": stored.recipe | given, "sweep": stored.sweep | self.sweep, "suite": None}
        return self.model_copy(update=own)


def _holds_a_number(annotation: Any) -> bool:
    if typing.get_origin(annotation) is list:
        return False
    return annotation in (int, float) or any(map(_holds_a_number, typing.get_args(annotation)))


def sweepable_fields(recipe: type[Recipe]) -> list[str]:
    """The fields that can be swept in steps. Any other but the seed takes a list of values."""
    fields = recipe.model_fields.items()
    return [name for name, field in fields if name != "seed" and _holds_a_number(field.annotation)]


class Combination(NamedTuple):
    """One value of each swept field, and the recipe that they make."""

    values: dict[str, Any]
    recipe: Recipe


class Entry(NamedTuple):
    """One dataset of a batch."""

    folder: str
    values: dict[str, Any]
    repeat: int
    recipe: Recipe


def _largest(values: list[Any]) -> Any:
    return max((each for each in values if isinstance(each, int | float)), default=values[-1])


class Batch:
    """A checked BatchRequest for one generator."""

    def __init__(
        self,
        generator: Generator,
        request: BatchRequest,
        admit: Callable[[int], None] = lambda size: None,
    ) -> None:
        """`admit` sees the number of datasets before any is listed, and may refuse it."""
        request = request.spelled_out(generator)
        self.generator, self.repeats = generator, request.repeats
        self._paths = read_paths(request.sweep, generator.recipe)
        counts = [len(s) if isinstance(s, list) else s.count() for s in request.sweep.values()]
        self.size = math.prod(counts) * request.repeats
        admit(self.size)
        if self.size > MOST_DATASETS:
            raise RecipeError.about(
                "sweep",
                f"and repeats make {Decimal(self.size):.3g} datasets, but a batch holds at most "
                f"{MOST_DATASETS}. Take larger steps or fewer repeats.",
            )
        self.values: dict[str, list[Any]] = {
            name: values if isinstance(values, list) else values.values()
            for name, values in request.sweep.items()
        }
        # Every folder has a manifest, which is what `bundle` asks for.
        bundle = {"bundle": True} if issubclass(generator.recipe, OneFileRecipe) else {}
        self.shared = request.recipe | bundle
        first = next(self.combinations()).recipe.seeded()
        assert first.seed is not None
        self.seed, self.compress = first.seed, first.compress
        self.file_name = f"{generator.name}-{self.seed}-batch.zip"

    def combination(self, chosen: Iterable[Any]) -> Combination:
        """Of one value for each swept field, in their order. Its recipe has no repeat's seed."""
        checkpoint()
        values = dict(zip(self.values, chosen, strict=True))
        by_path = {self._paths[name]: value for name, value in values.items()}
        with naming(values):
            return Combination(values, parse_with(self.generator.recipe, self.shared, by_path))

    def combinations(self) -> Iterator[Combination]:
        """Those of one repeat."""
        return map(self.combination, itertools.product(*self.values.values()))

    def largest(self) -> Combination:
        """The combination of every field's largest number, or else of its last value."""
        return self.combination(map(_largest, self.values.values()))

    def seed_of(self, repeat: int) -> int:
        """The batch's own seed first. The others are hashed, so that the batches of neighbouring
        seeds share no dataset."""
        digest = hashlib.blake2b(f"{self.seed}/repeat/{repeat}".encode(), digest_size=8).digest()
        return int.from_bytes(digest, "little") & MAX_SEED if repeat else self.seed

    def _each_repeat(self) -> Iterator[Iterable[Combination]]:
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
                folder = folder_name(number, values)
                yield Entry(folder, values, repeat, recipe.model_copy(update=seed))
