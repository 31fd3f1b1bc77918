"""The commands that write data. They import the core only when they run."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from kddgen.engine.generator import Generator
from kddgen.errors import RecipeError
from kddgen.recipes.base import Recipe
from kddgen.recipes.messages import show
from kddgen.recipes.text import from_json, from_strings
from kddgen.registry import generator_named, make_plan, recipe_from_manifest
from kddgen_service.command import options
from kddgen_service.command.flags import flag, with_flags

# As in the original LUCS-KDD program.
_DEFAULT_NAMES = {"lucs": "testFile"}
_POSITIONAL = {"lucs": ("columns", "rows", "density", "output")}

_MAIN, _OTHER = Group("Recipe", sort_key=1), Group("More recipe fields", sort_key=2)


def read_object(source: str) -> dict[str, Any]:
    """The JSON object in a file, or on stdin for `-`."""
    document = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
    fields = from_json(document, "stdin" if source == "-" else source)
    if not isinstance(fields, dict):
        raise RecipeError(f"{source} holds {show(fields)}, but it must be a JSON object.")
    return fields


def read_sweep(texts: list[str]) -> dict[str, Any]:
    """The values of `--sweep`, as a batch takes them."""

    def values(text: str) -> Any:
        if text.count(":") == 2:
            return dict(zip(("start", "end", "step"), text.split(":"), strict=True))
        return text.split(",")

    if malformed := [text for text in texts if "=" not in text]:
        raise RecipeError(f"--sweep is {show(malformed[0])}; write rows=100:500:100 or rows=1,2,5.")
    pairs = (text.split("=", 1) for text in texts)
    sweep = from_strings((name.strip().replace("-", "_"), text) for name, text in pairs)
    return {name: values(text) if isinstance(text, str) else text for name, text in sweep.items()}


def _write_dataset(recipe: Recipe, output: str | None, default: str | None = None) -> None:
    from kddgen.output.download import dataset_file
    from kddgen_service.command.terminal import deliver

    plan = make_plan(recipe)
    file = dataset_file(plan)
    deliver(file, plan.seed, output or default or file.name, recipe.compress)


def _write_batch(generator: Generator, fields: dict[str, Any], output: str | None) -> None:
    from kddgen.output.batch.archive import batch_file
    from kddgen.output.batch.request import Batch, BatchRequest
    from kddgen_service.command.terminal import deliver

    asked = Batch(generator, BatchRequest.parse(fields))
    deliver(batch_file(asked), asked.seed, output or asked.file_name, asked.compress)


def _write_preview(recipe: Recipe, target: str) -> None:
    from kddgen.files.file import of_bytes
    from kddgen.output.picture import preview
    from kddgen_service.command.terminal import deliver

    plan = make_plan(recipe)
    deliver(of_bytes("preview.png", preview(plan).png), plan.seed, target)


def _write_parts(generator: Generator, recipe: Recipe, folder: str, scheduler: str | None) -> None:
    from kddgen.output.parts import write_parts
    from kddgen_service.command.terminal import progress

    with progress(recipe.parts, unit="part") as bar:
        manifest = write_parts(generator.plan, recipe, folder, scheduler, bar.update)
    print(f"seed: {manifest['recipe']['seed']}\nwrote {folder}", file=sys.stderr)


def _generate(
    generator: Generator,
    flags: dict[str, Any],
    *,
    output: options.Target = None,
    recipe: options.RecipeFile = None,
    preview: options.Preview = None,
    sweep: options.Sweep = None,
    suite: options.Suite = None,
    repeats: options.Repeats = None,
    folder: options.Folder = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Write a dataset, its preview, its parts or a batch."""
    stored = read_object(recipe) if recipe else {}
    fields = (stored.get("recipe", {}) if "report" in stored else stored) | flags  # A fit's answer.
    if "format_version" in fields:
        raise RecipeError(f"{recipe} is a manifest. Use: kddgen regenerate {recipe}")
    is_batch = any(option is not None for option in (sweep, suite, repeats))
    modes = {"--preview": preview, "--folder": folder, "--output or a batch": output or is_batch}
    if len(chosen := [name for name, value in modes.items() if value]) > 1:
        raise RecipeError(f"{chosen[0]} cannot be combined with {chosen[1]}. Give one of them.")
    if scheduler and not folder:
        raise RecipeError("--scheduler needs --folder.")
    if is_batch:
        request = {"sweep": read_sweep(sweep or []), "suite": suite, "repeats": repeats}
        _write_batch(generator, {"recipe": fields, **request}, output)
    elif preview:
        _write_preview(generator.recipe.parse(fields), preview)
    elif folder:
        _write_parts(generator, generator.recipe.parse(fields), folder, scheduler)
    else:
        _write_dataset(generator.recipe.parse(fields), output, _DEFAULT_NAMES.get(generator.name))


def generator_command(generator: Generator) -> Callable[..., None]:
    """The command that has a generator's name, and its recipe's fields as flags."""
    recipe = generator.recipe
    main = (*recipe.main_fields, "preset", "seed")
    flags = {
        name: flag(name, recipe.model_fields[name], _MAIN if name in main else _OTHER)
        for name in recipe.ordered_fields()
    }
    description = f"{recipe.__doc__}\n\nWrite lists and objects as JSON."
    positional = _POSITIONAL.get(generator.name, ())
    return with_flags(partial(_generate, generator), flags, description, positional)


def batch(
    generator: str,
    request: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    output: options.Target = None,
) -> None:
    """Write a batch from a JSON file.

    Parameters
    ----------
    generator
        The generator's name.
    request
        File of recipe, sweep and repeats, as the service takes them, or - for stdin.
    """
    _write_batch(generator_named(generator), read_object(request), output)


def regenerate(source: Path, /, *, output: options.Target = None) -> None:
    """Write a dataset again.

    Parameters
    ----------
    source
        Its manifest.json, or a downloaded ZIP or a folder that holds it.
    """
    from kddgen.output.find_manifest import find_manifest

    _write_dataset(recipe_from_manifest(find_manifest(source)), output)
