"""What the datasets of the Python API share. Rows are generated when they are first asked for."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from kddgen.engine.counters import Tally
from kddgen.engine.kind import P
from kddgen.engine.plan import Plan
from kddgen.files.saving import save
from kddgen.output.download import dataset_file, manifest_file
from kddgen.recipes.base import Model, Recipe
from kddgen.recipes.values import Rows

if TYPE_CHECKING:
    from kddgen.output.picture import Picture


class _Blocks(Model):
    rows: Rows | None = None


def _open(plan_class: type[Plan], recipe: Recipe) -> "Dataset[Any]":
    return plan_class.kind.dataset(plan_class(recipe))


class Dataset(Generic[P]):
    """A planned dataset."""

    def __init__(self, plan: P) -> None:
        self.plan = plan

    @property
    def seed(self) -> int:
        """As it was given or drawn."""
        return self.plan.seed

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return len(self.plan.rows), self.plan.columns

    def __repr__(self) -> str:
        return f"<{self.plan.recipe.generator} dataset, shape {self.shape}, seed {self.seed}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _open, (type(self.plan), self.plan.recipe)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """The content of manifest.json: `generator`, `format_version`, `recipe` and `truth`."""
        file = manifest_file(self.plan, Tally(self.plan))
        manifest: dict[str, Any] = json.loads(b"".join(file.chunks()))
        return manifest

    def write(self, path: str | os.PathLike[str], *, format: str | None = None) -> Path:
        """Stream the service's bytes for this recipe to a file, which appears whole or not at all.

        `format` replaces the recipe's.
        """
        plan = self.plan
        if format is not None:
            plan = type(plan)(plan.recipe.changed(format=format))
        return save(dataset_file(plan).chunks(), path)

    def write_parts(
        self, folder: str | os.PathLike[str], parts: int | None = None, *, scheduler: Any = None
    ) -> dict[str, Any]:
        """Write `parts` files and a manifest with Dask, and return the manifest.

        `folder` may be an fsspec URL. `scheduler` is an address or a Client; without one, a local
        cluster is used. A rerun skips finished parts. If this dataset was given no seed, it takes
        that of the folder's earlier run, and is that dataset from then on.
        """
        from kddgen.output.parts import write_parts

        plan = self.plan
        recipe = plan.asked if parts is None else plan.asked.changed(parts=parts)
        manifest = write_parts(type(plan), recipe, os.fspath(folder), scheduler, seed=plan.seed)
        if (seed := manifest["recipe"]["seed"]) != plan.seed:
            vars(self).clear()  # All that was computed from the drawn seed.
            self.plan = type(plan)(plan.asked.changed(seed=seed))
        return manifest

    def plot(self) -> "Picture":
        """The service's preview, with `.png`, `.figure` and `.save(path)`."""
        from kddgen.output.picture import preview

        return preview(self.plan)

    def _block_rows(self, rows: int | None, default: int) -> int:
        return _Blocks.parse({"rows": rows}).rows or default
