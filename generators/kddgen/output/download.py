"""From a plan to the file that a user gets."""

from pathlib import Path

from kddgen.engine.counters import Tally
from kddgen.engine.plan import Plan
from kddgen.errors import RecipeError
from kddgen.files.archive import archive
from kddgen.files.file import Chunks, File, of_bytes
from kddgen.files.json import json_chunks
from kddgen.output.manifest import MANIFEST_NAME, build_manifest

_MANIFEST_BYTES, _MANIFEST_BYTES_PER_PLAN_NUMBER = 500, 5


def extension(plan: Plan) -> str:
    """Of the answer's file name."""
    recipe, chosen = plan.recipe, plan.kind.format_of(plan.recipe)
    if recipe.bundled:
        return chosen.bundle_extension
    return f"{recipe.only_file}.{chosen.extension}" if recipe.only_file else chosen.extension


def file_name(plan: Plan) -> str:
    """The answer's name. It holds none of the request's text."""
    recipe = plan.recipe
    part = f"-part{recipe.part}of{recipe.parts}" if recipe.parts > 1 else ""
    return f"{recipe.generator}-{recipe.seed}{part}.{extension(plan)}"


def data_files(plan: Plan, tally: Tally | None) -> list[File]:
    """The rows in the recipe's format."""
    files = plan.kind.format_of(plan.recipe).encode(plan, tally)
    if not (only := plan.recipe.only_file):
        return files
    for file in files:
        if Path(file.name).stem == only:
            return [file]
    names = ", ".join(file.name for file in files)
    raise RecipeError.about("only", f"is {only}, but this recipe gives just {names}.")


def manifest_file(plan: Plan, tally: Tally) -> File:
    """The manifest. Read after the data files, it has their counts without a pass of its own."""

    def chunks() -> Chunks:
        yield from json_chunks(build_manifest(plan, tally.total()))

    size = _MANIFEST_BYTES + _MANIFEST_BYTES_PER_PLAN_NUMBER * plan.cost.plan_size
    return File(MANIFEST_NAME, chunks, size)


def bundle_files(plan: Plan, tally: Tally | None = None) -> list[File]:
    """The data files, then the manifest."""
    tally = tally or Tally(plan)
    return [*data_files(plan, tally), manifest_file(plan, tally)]


def dataset_file(plan: Plan, tally: Tally | None = None) -> File:
    """The answer to a recipe: one data file, or a ZIP."""
    recipe = plan.recipe
    if not recipe.bundled:
        media_type = plan.kind.format_of(recipe).media_type
        return data_files(plan, tally)[0]._replace(name=file_name(plan), media_type=media_type)
    *files, manifest = bundle_files(plan, tally)
    if not plan.counters and not recipe.compress and all(file.exact for file in files):
        manifest = of_bytes(manifest.name, b"".join(manifest.chunks()))
    return archive(file_name(plan), [*files, manifest], recipe.compress)
