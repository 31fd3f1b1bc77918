"""The generators. Each front end offers whatever is listed here when it starts."""

from typing import TYPE_CHECKING, Any

from kddgen.engine.generator import Generator
from kddgen.errors import RecipeError
from kddgen.methods.basket_twin.generator import BASKET_TWIN
from kddgen.methods.lucs.generator import LUCS
from kddgen.methods.quest.generator import QUEST
from kddgen.methods.sequences.generator import SEQUENCES
from kddgen.methods.subspace.generator import SUBSPACE
from kddgen.methods.table_twin.generator import TABLE_TWIN
from kddgen.output.manifest import Head
from kddgen.recipes.base import Recipe
from kddgen.recipes.messages import show, suggest

if TYPE_CHECKING:
    from kddgen.engine.kind import Kind
    from kddgen.engine.plan import Plan

GENERATORS: dict[str, Generator] = {}


def register(generator: Generator) -> None:
    """Offer a generator, and with it its kind of data."""
    GENERATORS[generator.name] = generator


register(LUCS)
register(QUEST)
register(SUBSPACE)
register(SEQUENCES)
register(BASKET_TWIN)
register(TABLE_TWIN)


def generator_named(name: object) -> Generator:
    """The generator with this name, or a refusal."""
    if not isinstance(name, str) or name not in GENERATORS:
        raise RecipeError.about(
            "generator", f"is {show(name)}, which is unknown. {suggest(name, GENERATORS)}"
        )
    return GENERATORS[name]


def kinds() -> list["Kind[Any]"]:
    """The kinds of all generators. This imports their kernels."""
    return list(dict.fromkeys(generator.kind for generator in GENERATORS.values()))


def make_plan(recipe: Recipe) -> "Plan":
    """The recipe's plan, with a seed drawn if it has none."""
    return GENERATORS[recipe.generator].plan(recipe)


def recipe_from_manifest(manifest: Any) -> Recipe:
    """The recipe that gives a manifest's dataset again."""
    head = Head.read(manifest)
    recipe = generator_named(head.generator).recipe.parse(head.recipe)
    recipe.require_seed("to regenerate the dataset")
    return recipe
