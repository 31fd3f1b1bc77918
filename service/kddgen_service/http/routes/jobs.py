"""What each route does with a request's content. All of this runs off the event loop."""

from collections.abc import Callable, Mapping
from typing import Any

from kddgen.compiled.stopping import checkpoint
from kddgen.engine.generator import Generator
from kddgen.engine.kind import Question
from kddgen.engine.plan import Plan
from kddgen.errors import RecipeError
from kddgen.files.file import PNG, File, of_bytes
from kddgen.files.json import json_file
from kddgen.output.batch.archive import batch_file
from kddgen.output.batch.labels import naming
from kddgen.output.batch.request import Batch, BatchRequest
from kddgen.output.download import dataset_file
from kddgen.output.estimate import estimated_bytes
from kddgen.output.manifest import build_manifest
from kddgen.recipes.base import Cost, Recipe
from kddgen.recipes.messages import show
from kddgen_service.http.routes import limits
from kddgen_service.http.routes.addresses import dataset_headers, is_fresh
from kddgen_service.http.settings import Settings
from kddgen_service.http.transport.job import Context, Job, Reply

_PREVIEW_WORK = 10_000_000
_WORK_PER_PLAN_NUMBER, _NUMBERS_PER_DATASET = 10, 1000
"""In a batch, each dataset is planned and gets a manifest, however few its rows."""


def _job(context: Context, cost: Cost, seed: int | None, build: Callable[[], Reply]) -> Job:
    limits.check_cost(context.settings, cost)
    return Job(cost, seed, build)


def _dry_run(file: File, size: int, datasets: int = 1, **more: Any) -> Reply:
    document = {"file_name": file.name, "estimated_bytes": size, "datasets": datasets}
    return Reply(json_file("dry-run.json", document | more))


def dataset(generator: Generator, context: Context, content: Any) -> Job:
    """The dataset of a recipe."""
    request, settings = context.request, context.settings
    is_post = request.method == "POST"
    asked = generator.recipe.parse(content) if is_post else generator.recipe.from_address(content)
    recipe, has_seed = asked.seeded(), asked.seed is not None

    def build() -> Reply:
        plan = generator.plan(recipe)
        file = dataset_file(plan)
        limits.check(settings, max_output_bytes=file.size, max_work=plan.work())
        if context.is_dry_run:
            return _dry_run(file, estimated_bytes(plan))
        headers = dataset_headers(plan, has_seed, settings)
        held = request.headers.get("if-none-match", "")
        if not is_post and has_seed and is_fresh(held, headers["ETag"]):
            return Reply(None, headers)
        return Reply(file, headers, is_attachment=True)

    return _job(context, generator.kind.cost(recipe), recipe.seed, build)


def plan(generator: Generator, context: Context, fields: Any) -> Job:
    """The manifest as far as it is known beforehand, and the size."""
    recipe = generator.recipe.parse(fields).seeded()
    one_row = recipe.model_copy(update={"parts": recipe.shape[0], "part": 0})  # Sizes are sampled.

    def build() -> Reply:
        planned = generator.plan(recipe)
        document = {"estimated_bytes": estimated_bytes(planned)} | build_manifest(planned, None)
        return Reply(json_file("plan.json", document))

    return _job(context, Cost(generator.kind.cost(one_row).plan_size), recipe.seed, build)


def preview(generator: Generator, context: Context, fields: Any) -> Job:
    """A picture of a sample."""
    recipe = generator.recipe.parse(fields).seeded()

    def build() -> Reply:
        from kddgen.output import picture

        return Reply(of_bytes("preview.png", picture.preview(generator.plan(recipe)).png, PNG))

    return _job(context, Cost(recipe.cost().plan_size, _PREVIEW_WORK), recipe.seed, build)


def _batch_cost(settings: Settings, batch: Batch) -> Cost:
    values, recipe = batch.largest()  # The likeliest to be refused, which is then quick.
    with naming(values):
        limits.check_cost(settings, batch.generator.kind.cost(recipe))
    total = Cost(0, 0, 0)
    for values, recipe in batch.combinations():
        checkpoint()
        cost = batch.generator.kind.cost(recipe)
        total = Cost(
            max(total.plan_size, cost.plan_size),
            total.work
            + batch.repeats
            * (cost.work + _WORK_PER_PLAN_NUMBER * (_NUMBERS_PER_DATASET + cost.plan_size)),
            total.least_bytes + batch.repeats * cost.least_bytes,
        )
        with naming(values):
            limits.check_cost(settings, total)
    return total


def batch(generator: Generator, context: Context, fields: Any) -> Job:
    """A ZIP of datasets. The limits apply to their sum."""
    settings, request = context.settings, BatchRequest.parse(fields)
    asked = Batch(generator, request, lambda size: limits.check(settings, max_batch_datasets=size))

    def build() -> Reply:
        total_size = total_work = 0

        def admit(planned: Plan, size: int) -> None:
            nonlocal total_size, total_work
            checkpoint()
            total_size, total_work = total_size + size, total_work + planned.work()
            limits.check(settings, max_output_bytes=total_size, max_work=total_work)

        file = batch_file(asked, admit)
        if not context.is_dry_run:
            return Reply(file, is_attachment=True)
        entry = next(asked.entries())
        first = generator.plan(entry.recipe)
        # The first dataset tells how far packing shrinks the others.
        size = file.size * estimated_bytes(first) // max(1, dataset_file(first).size)
        recipe = first.recipe.to_fields()
        return _dry_run(file, size, asked.size, recipe=recipe, swept=list(entry.values))

    return Job(_batch_cost(settings, asked), asked.seed, build)


def _recipe_and_request(
    generator: Generator, question: Question[Any], fields: Any
) -> tuple[Recipe, Any]:
    if not isinstance(fields, Mapping):
        raise RecipeError(f"The request is {show(fields)}, but it must be an object.")
    own = dict(fields)
    if (recipe := own.pop("recipe", None)) is None:
        raise RecipeError.about("recipe", "is required: the dataset's, as in its manifest.")
    return generator.recipe.parse(recipe, at="recipe"), question.request.parse(own)


def _ask(
    generator: Generator, question: Question[Any], recipe: Recipe, request: Any, settings: Settings
) -> File:
    data = generator.kind.dataset(generator.plan(recipe))
    file = question.answer(data, request).file
    limits.check(settings, max_output_bytes=file.size)
    return file


def key(generator: Generator, context: Context, fields: Any) -> Job:
    """The answer key of a recipe's data."""
    question = generator.kind.key
    assert question
    asked, request = _recipe_and_request(generator, question, fields)
    recipe = asked.seeded()

    def build() -> Reply:
        file = _ask(generator, question, recipe, request, context.settings)
        return _dry_run(file, file.size) if context.is_dry_run else Reply(file, is_attachment=True)

    return _job(context, question.cost(recipe, request), recipe.seed, build)._replace(
        is_analysis=True
    )


def scores(generator: Generator, context: Context, fields: Any) -> Job:
    """The score of a user's result."""
    question = generator.kind.scorer
    assert question
    recipe, request = _recipe_and_request(generator, question, fields)
    recipe.require_seed("to regenerate the truth")

    def build() -> Reply:
        return Reply(_ask(generator, question, recipe, request, context.settings))

    return _job(context, question.cost(recipe, request), recipe.seed, build)._replace(
        is_analysis=True
    )
