"""The record that describes a kind of data. Output and front ends know a kind by it alone."""

import importlib.util
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel

from kddgen.errors import RecipeError
from kddgen.recipes.base import Cost, Model, Recipe

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kddgen.engine.counters import Tally
    from kddgen.engine.plan import Plan
    from kddgen.files.file import File
    from kddgen.output.dataset import Dataset

P = TypeVar("P", bound="Plan")
R = TypeVar("R", bound=Model)


@dataclass(frozen=True)
class Format(Generic[P]):
    """One value of a recipe's `format`."""

    encode: Callable[[P, "Tally | None"], list["File"]]
    """The data files. With a tally, reading them may fill it."""
    cost: Callable[[Any], Cost]
    """What the format adds to the cost of a recipe."""
    extension: str
    media_type: str
    """This and the extension are those of a file that is returned alone."""
    bundle_extension: str = "zip"
    is_byte_stable: bool = True
    """False if a library's version may change its bytes, though never its content."""
    is_sized_by_sample: bool = False
    """Whether its files shrink by an amount that no formula tells."""
    parts_are_one_table: bool = False
    """Whether tools open a folder of its parts as one table, and so read all that is in it."""
    library: str | None = None
    """The optional package that it needs."""

    @property
    def is_available(self) -> bool:
        """Whether its library is installed."""
        return self.library is None or importlib.util.find_spec(self.library) is not None


class Answer(NamedTuple):
    """What a Question gives."""

    file: "File"
    is_right: bool = True
    """False if it judges the user's result, and that is wrong."""


@dataclass(frozen=True)
class Question(Generic[R]):
    """Something that users ask about a dataset: its answer key, or the score of their result."""

    description: str
    request: type[R]
    """Its fields. Over HTTP they stand beside `recipe`, and in the command they are flags."""
    examples: Mapping[str, Mapping[str, Any]]
    """Requests, by title, that work with the first example of any generator of the kind."""
    cost: Callable[[Any, R], Cost]
    """For a recipe and a request, with the cost of generating what it reads."""
    answer: Callable[[Any, R], Answer]
    """For a Dataset, or for what the kind's Reader gives. It raises every refusal."""
    document: type[BaseModel]
    """Describes the answer as JSON."""
    other_media_types: tuple[str, ...] = ()
    read_found: Callable[[Any, Path], dict[str, Any]] | None = None
    """For a scorer: the request's fields that a file of results gives, for that dataset."""


class Reader(NamedTuple):
    """Opens a user's own file, so that the kind's questions can be asked of it."""

    recognises: Callable[[Path], bool]
    """Kinds are asked in the reverse order of the registry."""
    read: Callable[..., Any]
    """Takes the path, and the options that were given as keywords."""
    options: type[Model] = Model


@dataclass(frozen=True, eq=False)
class Kind(Generic[P]):
    """A kind of data."""

    name: str
    formats: Mapping[str, Format[P]]
    dataset: Callable[[P], "Dataset[P]"]
    draw: Callable[[P], "Figure"]
    """The preview. It imports matplotlib only when it is called."""
    key: Question[Any] | None = None
    scorer: Question[Any] | None = None
    reader: Reader | None = None

    def format_of(self, recipe: Recipe) -> Format[P]:
        """The recipe's format, or a refusal if its library is missing."""
        chosen = self.formats[recipe.format]
        if not chosen.is_available:
            cure = f"Install it with: pip install {chosen.library}"
            raise RecipeError.about(
                "format", f"is {recipe.format}, which needs {chosen.library}. {cure}"
            )
        return chosen

    def cost(self, recipe: Recipe) -> Cost:
        """What the recipe's part costs in its format."""
        return recipe.cost().plus(self.formats[recipe.format].cost(recipe))
