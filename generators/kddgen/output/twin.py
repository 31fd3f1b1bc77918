"""A recipe that was fitted to a user's data."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from kddgen.engine.generator import Generator
from kddgen.files.json import json_chunks
from kddgen.files.saving import save

if TYPE_CHECKING:
    from kddgen.output.picture import Picture

D = TypeVar("D")


class Twin(Generic[D]):
    """Makes any amount of data like the user's. It is not anonymised: see docs/twins.md."""

    def __init__(self, generator: Generator, source: Any, options: Any) -> None:
        """Fit a file or data in memory, with the options of the generator's fitter."""
        assert generator.fitter
        if isinstance(source, str | os.PathLike):
            source = Path(source).expanduser()
        self._generator = generator
        self._fit = generator.fitter.fit(source, options)
        self.generator = generator.name
        self.recipe = self._fit.recipe
        """The fields `model` and `rows`, for that generator."""
        self.report = self._fit.report
        """How like the real data the twin is, on rows held out from a trial fit."""

    def __repr__(self) -> str:
        return f"<{self.generator} fitted to {self.recipe['rows']:,} rows>"

    def make(self, **fields: Any) -> D:
        """A dataset of the twin. It takes the generator's fields, such as `rows` and `seed`."""
        generator = self._generator
        plan = generator.plan(generator.recipe.parse(self.recipe | fields))
        return cast(D, generator.kind.dataset(plan))

    def write(self, path: str | os.PathLike[str]) -> Path:
        """Write the recipe as JSON, for the command's `--recipe` or a POST."""
        return save(json_chunks(self.recipe), path)

    def plot(self) -> "Picture":
        """The report as a picture, with `.png`, `.figure` and `.save(path)`."""
        from kddgen.output.picture import render

        return render(self._fit.draw)
