"""The Python API. Each `make_` function takes its recipe's fields as keywords."""

import inspect
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from kddgen.files.saving import save
from kddgen.kinds.matrices.dataset import Matrix
from kddgen.kinds.sequences.dataset import Sequences
from kddgen.kinds.transactions.dataset import Transactions
from kddgen.methods.basket_twin.recipe import BasketTwinRecipe
from kddgen.methods.lucs.recipe import LucsRecipe
from kddgen.methods.quest.recipe import QuestRecipe
from kddgen.methods.sequences.recipe import SequencesRecipe
from kddgen.methods.subspace.recipe import SubspaceRecipe
from kddgen.methods.table_twin.recipe import TableTwinRecipe
from kddgen.output.batch.archive import batch_file
from kddgen.output.batch.request import Batch, BatchRequest
from kddgen.output.dataset import Dataset
from kddgen.output.find_manifest import find_manifest
from kddgen.output.twin import Twin
from kddgen.recipes.base import Recipe
from kddgen.registry import generator_named, make_plan, recipe_from_manifest

if TYPE_CHECKING:
    from kddgen.kinds.matrices.scoring.truth import TrueClusters

Fields = ParamSpec("Fields")
D = TypeVar("D", bound=Dataset[Any])


def _open(recipe: Recipe) -> Dataset[Any]:
    plan = make_plan(recipe)
    return plan.kind.dataset(plan)


def _maker(constructor: Callable[Fields, Recipe], result: type[D]) -> Callable[Fields, D]:
    """A function with the recipe's own signature, for type checkers and for `help`."""
    recipe: Any = constructor
    known: dict[str, Any] = recipe.model_fields
    names: list[str] = recipe.ordered_fields()

    def make(*args: Fields.args, **fields: Fields.kwargs) -> D:
        if args:
            raise TypeError(
                f"{make.__name__} takes keywords only, such as {recipe.main_fields[0]}="
            )
        dataset = _open(recipe.parse(fields))
        assert isinstance(dataset, result)
        return dataset

    keyword, required = inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.empty
    parameters = [
        inspect.Parameter(
            name, keyword, default=required if known[name].is_required() else known[name].default
        )
        for name in names
    ]
    vars(make)["__signature__"] = inspect.Signature(parameters, return_annotation=result)
    make.__name__ = make.__qualname__ = f"make_{recipe.generator}"
    make.__doc__ = "\n".join([recipe.__doc__, "", *(f"{n}: {known[n].description}" for n in names)])
    return make


make_lucs = _maker(LucsRecipe, Transactions)
"""Transactions with independent columns, and optionally planted itemsets and rules."""
make_quest = _maker(QuestRecipe, Transactions)
"""Market baskets by the IBM Quest process."""
make_subspace = _maker(SubspaceRecipe, Matrix)
"""Points with subspace clusters."""
make_sequences = _maker(SequencesRecipe, Sequences)
"""Sequences of itemsets by IBM's process."""
make_basket_twin = _maker(BasketTwinRecipe, Transactions)
"""Baskets like those of a fitted file, and optionally planted itemsets and rules."""
make_table_twin = _maker(TableTwinRecipe, Matrix)
"""Rows like those of a fitted table, and optionally clusters planted in them."""


def _fit(name: str, source: Any, options: dict[str, Any]) -> Twin[Any]:
    generator = generator_named(name)
    assert generator.fitter
    return Twin(generator, source, generator.fitter.options.parse(options))


def fit_baskets(source: Any, **options: Any) -> Twin[Transactions]:
    """The twin of a file of baskets, of a frame, or of lists of items. See docs/twins.md."""
    return _fit(BasketTwinRecipe.generator, source, options)


def fit_table(source: Any, **options: Any) -> Twin[Matrix]:
    """The twin of a CSV, ARFF or Parquet file, or of a frame. See docs/table_twin.md."""
    return _fit(TableTwinRecipe.generator, source, options)


def read_clusters(path: str | os.PathLike[str]) -> "TrueClusters":
    """The clusters of an OpenSubspace `.true` file, as a truth with `.score(found)`."""
    from kddgen.kinds.matrices.scoring.truth import TrueClusters  # It loads scipy.

    return TrueClusters(path)


def regenerate(source: Mapping[str, Any] | str | os.PathLike[str]) -> Any:
    """The dataset of a manifest: its content, its file, or a ZIP or folder that holds it."""
    manifest = dict(source) if isinstance(source, Mapping) else find_manifest(source)
    return _open(recipe_from_manifest(manifest))


def write_batch(
    generator: str,
    path: str | os.PathLike[str],
    *,
    recipe: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Any] | None = None,
    suite: str | None = None,
    repeats: int = 1,
) -> Path:
    """Write the service's ZIP for a batch."""
    request = BatchRequest.parse(
        {"recipe": recipe, "sweep": sweep, "suite": suite, "repeats": repeats}
    )
    return save(batch_file(Batch(generator_named(generator), request)).chunks(), path)


def score_subspace(recipe: Mapping[str, Any], found: Any, **fields: Any) -> dict[str, Any]:
    """The scores of clusters found in a recipe's data, as `Matrix.score` gives them."""
    parsed = SubspaceRecipe.parse(recipe)
    parsed.require_seed("to regenerate the truth")
    dataset = _open(parsed)
    assert isinstance(dataset, Matrix)
    return dataset.score(found, **fields)
