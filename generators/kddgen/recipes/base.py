"""The fields and behaviour of every recipe."""

import inspect
import secrets
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from kddgen.errors import RecipeError
from kddgen.recipes.messages import explain, show, suggest
from kddgen.recipes.text import from_strings
from kddgen.recipes.values import MAX_SEED, WHOLE, RowCount, Rows

REQUIRED: Any = ...
"""The default of a field that is required unless other fields imply it."""


def _plain(value: Any) -> Any:
    """Python's and numpy's collections of numbers as lists."""
    if isinstance(value, dict):
        return {name: _plain(v) if not isinstance(v, dict) else v for name, v in value.items()}
    if isinstance(value, range | set | frozenset):
        return list(value) if isinstance(value, range) else sorted(value)
    return value.tolist() if hasattr(value, "tolist") else value


class Model(BaseModel):
    """A frozen set of fields. Null stands for a field's default; an unknown field is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, fields: Any, at: str = "") -> Self:
        """Validate the fields, or raise a RecipeError that says what is wrong with them.

        `at` is their path in a larger request.
        """
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise explain(error, at) from None

    @classmethod
    def _complete(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Add the fields that the given ones imply."""
        return fields

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, fields: Any) -> Any:
        if not isinstance(fields, Mapping):
            return fields
        known = cls.model_fields
        for name in fields:
            if name not in known:
                message = f"{show(name)} is not a field. {suggest(name, known)}"
                raise RecipeError(message, show(name).strip("'"))
        return cls._complete({k: _plain(v) for k, v in fields.items() if v is not None})


class Cost(NamedTuple):
    """What a recipe asks of the machine, known without planning."""

    plan_size: int = 0
    """Numbers that the plan holds or computes."""
    work: int = 0
    """Rows and values to generate."""
    least_bytes: int = 0
    """A size that the uncompressed output is sure to reach, roughly."""

    def plus(self, other: "Cost") -> "Cost":
        """Both costs together."""
        return Cost(*(own + more for own, more in zip(self, other, strict=True)))


class Recipe(Model):
    """All that decides one dataset."""

    generator: ClassVar[str]
    examples: ClassVar[dict[str, dict[str, Any]]]
    """Requests that work, by title."""
    main_fields: ClassVar[tuple[str, ...]]
    """Those that a form or a help page shows first."""
    implied_fields: ClassVar[tuple[str, ...]] = ()
    """Those whose default is REQUIRED."""
    preset_descriptions: ClassVar[Mapping[str, str]] = {}
    """A sentence for each preset that a form offers."""

    seed: Annotated[int, Field(ge=0, le=MAX_SEED), WHOLE] | None = Field(
        default=None,
        description="Decides every value: a whole number from 0 to 2^53-1. Drawn if left out.",
    )
    format: str
    header: bool = Field(default=True, description="Start CSV files with a line of column names.")
    compress: bool = Field(default=False, description="Deflate the members of a ZIP.")
    parts: Rows = Field(default=1, description="Number of equal slices to cut the rows into.")
    part: RowCount = Field(default=0, description="The slice to return, counted from 0.")

    @model_validator(mode="after")
    def _part_exists(self) -> Self:
        if self.part >= self.parts:
            raise RecipeError.about(
                "part",
                f"is {self.part}, but parts is {self.parts} and parts count from 0. "
                f"Use a part up to {self.parts - 1}, or raise parts.",
            )
        return self

    @classmethod
    def ordered_fields(cls) -> list[str]:
        """The main fields, then the generator's own, then those that it shares with others."""
        declared = (name for base in cls.__mro__ for name in inspect.get_annotations(base))
        names = dict.fromkeys([*cls.main_fields, "preset", "seed", *declared])
        return [name for name in names if name in cls.model_fields]

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """Rows and columns of the whole dataset."""

    @abstractmethod
    def cost(self) -> Cost:
        """What this recipe's part costs before a format encodes it."""

    @property
    def bundled(self) -> bool:
        """Whether the answer is a ZIP with a manifest."""
        return True

    @property
    def only_file(self) -> str | None:
        """The one of several files that is asked for, by its name without extension."""
        return None

    @property
    def row_range(self) -> range:
        """The rows of the whole dataset that this recipe's part holds."""
        rows = self.shape[0]
        return range(rows * self.part // self.parts, rows * (self.part + 1) // self.parts)

    def seeded(self) -> Self:
        """This recipe, with a seed drawn if it has none."""
        if self.seed is not None:
            return self
        return self.model_copy(update={"seed": secrets.randbelow(MAX_SEED + 1)})

    def require_seed(self, purpose: str) -> None:
        """Refuse a recipe that was to name an existing dataset, but has no seed."""
        if self.seed is None:
            raise RecipeError.about(
                "recipe.seed", f"is required, {purpose}. It is in the manifest and in X-Seed."
            )

    @classmethod
    def from_address(cls, pairs: Sequence[tuple[str, str]]) -> Self:
        """The recipe of an address's query."""
        return cls.parse(from_strings(pairs))

    def changed(self, **fields: Any) -> Self:
        """This recipe with other values for some fields, which are validated."""
        return self.parse(self.to_fields() | fields)

    def to_fields(self) -> dict[str, Any]:
        """The request that gives this recipe. Fields without a value are left out, so that an
        option added later changes no manifest."""
        return dict(sorted(self.model_dump(mode="json", exclude_none=True).items()))


class OneFileRecipe(Recipe):
    """A recipe whose data is one file, which `bundle` puts in a ZIP with its manifest."""

    zipped_formats: ClassVar[tuple[str, ...]] = ()
    """The formats whose file is a ZIP itself."""

    bundle: bool = Field(
        default=False,
        description="Return a ZIP of the data and manifest.json, which holds the truth.",
    )

    @model_validator(mode="after")
    def _compress_applies(self) -> Self:
        if self.compress and not self.bundle and self.format not in self.zipped_formats:
            raise RecipeError.about(
                "compress",
                f"deflates a ZIP, but format {self.format} is a plain file. Set bundle to true.",
            )
        return self

    @property
    def bundled(self) -> bool:
        return self.bundle
