"""What each route does with a request's fields. All of this runs off the event loop."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from fastapi import Request

from kddgen.engine.plan import Plan
from kddgen.files.file import File, of_bytes
from kddgen.files.json import json_chunks
from kddgen.kinds.matrices.scoring.measures import score
from kddgen.kinds.matrices.scoring.request import ScoreRequest
from kddgen.output.batch.archive import batch_file
from kddgen.output.batch.request import Batch, BatchRequest, naming
from kddgen.output.download import dataset_file
from kddgen.output.estimate import estimated_bytes
from kddgen.output.manifest import build_manifest
from kddgen.recipes.base import Cost, Recipe
from kddgen.registry import make_plan
from kddgen_service.http import limits
from kddgen_service.http.addresses import dataset_headers, is_fresh
from kddgen_service.http.settings import Settings

_PREVIEW_WORK = 10_000_000
_WORK_PER_PLAN_NUMBER = 10


class Context(NamedTuple):
    """What a job may know of its request."""

    request: Request
    settings: Settings
    abandoned: threading.Event


class Job(NamedTuple):
    """A request that is understood, but not yet planned."""

    cost: Cost
    seed: int | None
    build: Callable[[], File] | None
    """Plans the answer, and raises any refusal. None if the client has the answer already."""
    headers: dict[str, str]
    attachment: bool = False


def dataset(kind: type[Recipe], context: Context, fields: Any) -> Job:
    """The dataset of a recipe."""
    request, settings, _ = context
    asked = kind.parse(fields)
    recipe, cost = asked.seeded(), asked.cost()
    limits.check_cost(settings, cost)
    path = f"{settings.root_path}/v1/datasets/{kind.generator}"
    headers = dataset_headers(recipe, path, asked.seed is not None, settings.api_key is not None)
    held = request.headers.get("if-none-match", "")
    if request.method != "POST" and asked.seed is not None and is_fresh(held, headers["ETag"]):
        return Job(Cost(0, 0, 0), recipe.seed, None, headers)

    def build() -> File:
        plan = make_plan(recipe)
        file = dataset_file(plan)
        limits.check(settings, max_output_bytes=file.size, max_work=plan.work())
        return file

    return Job(cost, recipe.seed, build, headers, attachment=True)


def plan(kind: type[Recipe], context: Context, fields: Any) -> Job:
    """The manifest as far as it is known beforehand, and the size."""
    recipe = kind.parse(fields).seeded()

    def build() -> File:
        planned = make_plan(recipe)
        document = {"estimated_bytes": estimated_bytes(planned)} | build_manifest(planned, None)
        return File("plan.json", lambda: json_chunks(document), 0)

    return Job(Cost(recipe.cost().plan_size, 0, 0), recipe.seed, build, {})


def preview(kind: type[Recipe], context: Context, fields: Any) -> Job:
    """A picture of a sample."""
    recipe = kind.parse(fields).seeded()

    def build() -> File:
        from kddgen.output.picture import draw

        return of_bytes("preview.png", draw(make_plan(recipe)).png)

    return Job(Cost(recipe.cost().plan_size, _PREVIEW_WORK, 0), recipe.seed, build, {})


def _batch_cost(settings: Settings, batch: Batch) -> Cost:
    values, recipe = batch.largest()  # The likeliest to be refused, which is then quick.
    with naming(values):
        limits.check_cost(settings, recipe.cost())
    total = Cost(0, 0, 0)
    for values, recipe in batch.combinations():
        cost = recipe.cost()
        total = Cost(
            max(total.plan_size, cost.plan_size),
            total.work
            + batch.repeats * (cost.work + _WORK_PER_PLAN_NUMBER * (1000 + cost.plan_size)),
            total.least_bytes + batch.repeats * cost.least_bytes,
        )
        with naming(values):
            limits.check_cost(settings, total)
    return total


def batch(kind: type[Recipe], context: Context, fields: Any) -> Job:
    """A ZIP of datasets. The limits apply to their sum."""
    _, settings, abandoned = context
    request = BatchRequest.parse(fields)
    asked = Batch(kind, request, lambda size: limits.check(settings, max_batch_datasets=size))
    total_size = total_work = 0

    def admit(planned: Plan, size: int) -> None:
        nonlocal total_size, total_work
        if abandoned.is_set():
            raise ConnectionAbortedError
        total_size, total_work = total_size + size, total_work + planned.work()
        limits.check(settings, max_output_bytes=total_size, max_work=total_work)

    cost = _batch_cost(settings, asked)
    return Job(cost, asked.seed, lambda: batch_file(asked, admit), {}, attachment=True)


def scores(context: Context, fields: Any) -> Job:
    """The scores of found clusters."""
    request = ScoreRequest.parse(fields)

    def build() -> File:
        return of_bytes("scores.json", score(request).model_dump_json().encode() + b"\n")

    return Job(request.cost(), request.recipe.seed, build, {})
