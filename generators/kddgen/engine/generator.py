"""The record that describes a generator. It imports no numpy, so that `kddgen --help` is quick."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from kddgen.recipes.base import Model, Recipe

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kddgen.engine.kind import Kind
    from kddgen.engine.plan import Plan

Options = TypeVar("Options", bound=Model)


class Fit(NamedTuple):
    """What fitting a user's data gives."""

    recipe: dict[str, Any]
    """The fields `model` and `rows`, as plain JSON values."""
    report: dict[str, Any]
    draw: Callable[[], "Figure"]
    """The report as a picture."""


@dataclass(frozen=True)
class Fitter(Generic[Options]):
    """Turns a user's data into a recipe of its generator."""

    subject: str
    """What it fits, in one word: the last of `/v1/fit/baskets` and of `kddgen fit baskets`."""
    options: type[Options]
    """Its docstring describes the route and the command."""
    fit: Callable[[Any, Options], Fit]
    """Takes a Path or, from Python, data in memory."""
    warm_up: Callable[[], Any] | None = None
    """Gives tiny data whose fit reaches all the kernels of fitting."""


@dataclass(frozen=True, eq=False)
class Generator:
    """A method of making one kind of data."""

    recipe: type[Recipe]
    load_plan: Callable[[], type["Plan"]]
    """Imports the plan's class, and with it the kernels."""
    warm_ups: Sequence[Mapping[str, Any]] = ()
    """Tiny recipes that between them reach all its kernels."""
    suites: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Stored batches, by name."""
    fitter: Fitter[Any] | None = None

    @property
    def name(self) -> str:
        """As in routes, commands and manifests."""
        return self.recipe.generator

    @cached_property
    def plan(self) -> type["Plan"]:
        """Makes the plan of a recipe."""
        return self.load_plan()

    @property
    def kind(self) -> "Kind[Any]":
        """The kind of data that it makes."""
        return self.plan.kind
