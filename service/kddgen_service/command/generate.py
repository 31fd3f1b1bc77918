"""The commands that write data. They import the core only when they run."""

import sys
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from kddgen.errors import RecipeError
from kddgen.recipes.base import Recipe
from kddgen.recipes.messages import show
from kddgen.recipes.text import from_json, from_strings
from kddgen.registry import make_plan, recipe_class
from kddgen_service.command import options

_DEFAULT_NAMES = {"lucs": "testFile"}  # As in the original program.


def _read_object(source: str) -> dict[str, Any]:
    document = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
    fields = from_json(document, "stdin" if source == "-" else source)
    if not isinstance(fields, dict):
        raise RecipeError(f"{source} holds {show(fields)}, but it must be a JSON object.")
    return fields


def _sweep(texts: list[str]) -> dict[str, Any]:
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
    from kddgen_service.command.output import deliver

    plan = make_plan(recipe)
    file = dataset_file(plan)
    deliver(file, plan.seed, output or default or file.name, recipe.compress)


def _write_batch(kind: type[Recipe], fields: dict[str, Any], output: str | None) -> None:
    from kddgen.output.batch.archive import batch_file
    from kddgen.output.batch.request import Batch, BatchRequest
    from kddgen_service.command.output import deliver

    asked = Batch(kind, BatchRequest.parse(fields))
    deliver(batch_file(asked), asked.seed, output or asked.file_name, asked.compress)


def _write_preview(recipe: Recipe, target: str) -> None:
    from kddgen.files.file import of_bytes
    from kddgen.output.picture import draw
    from kddgen_service.command.output import deliver

    plan = make_plan(recipe)
    deliver(of_bytes("preview.png", draw(plan).png), plan.seed, target)


def _write_parts(recipe: Recipe, folder: str, scheduler: str | None) -> None:
    from kddgen.output.parts import write_parts
    from kddgen_service.command.output import progress

    with progress(recipe.parts, unit="part") as bar:
        manifest = write_parts(recipe, folder, scheduler, bar.update)
    print(f"seed: {manifest['recipe']['seed']}\nwrote {folder}", file=sys.stderr)


def generate(
    kind: type[Recipe],
    strings: dict[str, str],
    *,
    output: options.Target = None,
    recipe: options.RecipeFile = None,
    preview: options.Preview = None,
    sweep: options.Sweep = None,
    repeats: options.Repeats = None,
    folder: options.Folder = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Write a dataset, its preview, its parts or a batch."""
    fields = (_read_object(recipe) if recipe else {}) | from_strings(strings.items())
    if "format_version" in fields:
        raise RecipeError(f"{recipe} is a manifest. Use: kddgen regenerate {recipe}")
    is_batch = sweep is not None or repeats is not None
    modes = {"--preview": preview, "--folder": folder, "--output or a batch": output or is_batch}
    if len(chosen := [name for name, value in modes.items() if value]) > 1:
        raise RecipeError(f"{chosen[0]} cannot be combined with {chosen[1]}. Give one of them.")
    if scheduler and not folder:
        raise RecipeError("--scheduler needs --folder.")
    if is_batch:
        _write_batch(
            kind, {"recipe": fields, "sweep": _sweep(sweep or []), "repeats": repeats}, output
        )
    elif preview:
        _write_preview(kind.parse(fields), preview)
    elif folder:
        _write_parts(kind.parse(fields), folder, scheduler)
    else:
        _write_dataset(kind.parse(fields), output, _DEFAULT_NAMES.get(kind.generator))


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
    _write_batch(recipe_class(generator), _read_object(request), output)


def regenerate(source: Path, /, *, output: options.Target = None) -> None:
    """Write a dataset again.

    Parameters
    ----------
    source
        Its manifest.json, or a downloaded ZIP or a folder that holds it.
    """
    from kddgen.output.find_manifest import stored_recipe

    _write_dataset(stored_recipe(source), output)
