"""The routes under /v1, which come from the generators' records."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from fastapi import FastAPI, Request, Response

from kddgen.engine.generator import Generator
from kddgen.registry import GENERATORS
from kddgen_service.http.routes import fitting, jobs, operations
from kddgen_service.http.transport.capacity import Capacity
from kddgen_service.http.transport.delivery import Delivery
from kddgen_service.http.transport.job import Context, Job, Route


class _Line(NamedTuple):
    method: str
    path: str
    job: Callable[[Generator, Context, Any], Job]
    describe: Callable[[Generator], dict[str, Any]] | None
    takes_dry_run: bool = False
    takes_upload: bool = False


def _lines(generator: Generator) -> Iterator[_Line]:
    path = f"/v1/datasets/{generator.name}"
    yield _Line("POST", path, jobs.dataset, operations.post_dataset, takes_dry_run=True)
    yield _Line("GET", path, jobs.dataset, operations.get_dataset)
    yield _Line("HEAD", path, jobs.dataset, None)
    yield _Line("POST", f"{path}/plan", jobs.plan, operations.plan)
    yield _Line("POST", f"{path}/preview", jobs.preview, operations.preview)
    yield _Line("POST", f"{path}/batch", jobs.batch, operations.batch, takes_dry_run=True)
    if generator.kind.key:
        yield _Line("POST", f"{path}/key", jobs.key, operations.key, takes_dry_run=True)
    if generator.kind.scorer:
        yield _Line("POST", f"/v1/scores/{generator.name}", jobs.scores, operations.scores)
    if generator.fitter:
        fit_path = f"/v1/fit/{generator.fitter.subject}"
        yield _Line("POST", fit_path, fitting.fit, operations.fit, takes_upload=True)


def _add(app: FastAPI, capacity: Capacity, generator: Generator, line: _Line) -> None:
    name, understand = line.job.__name__, partial(line.job, generator)
    route = Route(name, generator.name, understand, line.takes_dry_run, line.takes_upload)
    operation = line.describe(generator) if line.describe else None
    if operation and line.takes_dry_run:
        operation = operations.with_dry_run(operation)

    async def answer(request: Request) -> Response:
        return Delivery(capacity, request, route)

    app.add_api_route(
        line.path,
        answer,
        methods=[line.method],
        operation_id=f"{line.method.lower()}_{generator.name}_{name}",
        tags=[generator.name],
        response_class=Response,
        include_in_schema=operation is not None,
        openapi_extra=operation,
    )


def add_routes(app: FastAPI, capacity: Capacity) -> None:
    """Give each generator its own typed routes."""
    for generator in GENERATORS.values():
        for line in _lines(generator):
            _add(app, capacity, generator, line)
