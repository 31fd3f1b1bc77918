"""Errors as RFC 9457 problem documents."""

import json
from collections.abc import Mapping, Sequence
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from kddgen.errors import Fault, RecipeError
from kddgen.files.file import TEXT

MEDIA_TYPE = "application/problem+json"


class FieldProblem(BaseModel):
    """One thing wrong with a request."""

    field: str = Field(description="Its path, such as subspaces[2].std; empty for the whole.")
    message: str = Field(description="What is wrong with it, and what would work.")


class Problem(BaseModel):
    """The body of every error."""

    type: str = Field(description="Always about:blank: the status tells problems apart.")
    title: str = Field(description="The status in words.")
    status: int = Field(description="The HTTP status.")
    detail: str = Field(description="The cause, and what would work.")
    errors: list[FieldProblem] = Field(description="For a bad recipe, the causes field by field.")


def _respond(
    status: int, detail: str, faults: Sequence[Fault] = (), headers: Mapping[str, str] | None = None
) -> Response:
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        "errors": [fault._asdict() for fault in faults],
    }
    headers = {"Cache-Control": "no-store", **(headers or {})}
    return Response(json.dumps(body) + "\n", status, headers, MEDIA_TYPE)


def _allowed_methods(request: Request) -> str:
    """Starlette names those of one route alone."""
    path = request.scope["route"].path if "route" in request.scope else None
    routes = (route for route in request.app.routes if getattr(route, "path", "") == path)
    return ", ".join(sorted({method for route in routes for method in route.methods} or {"GET"}))


def _problem(request: Request, error: Exception) -> Response:
    if isinstance(error, RecipeError):
        return _respond(422, str(error), error.faults)
    if not isinstance(error, HTTPException):
        detail = "The service failed. Its log has the cause."
        return _respond(500, detail, headers={"Connection": "close"})  # As uvicorn will.
    if error.status_code == 404:
        return _respond(404, "There is nothing at this address. /docs lists the routes.")
    if error.status_code == 405:
        allowed = _allowed_methods(request)
        detail = f"This address does not take {request.method}. Use {allowed}."
        return _respond(405, detail, headers={"Allow": allowed})
    return _respond(error.status_code, error.detail, headers=error.headers)


async def _handle(request: Request, error: Exception) -> Response:
    response = _problem(request, error)
    if getattr(request.state, "is_form", False):  # A browser would save it, not show it.
        response.headers["Content-Type"] = TEXT
    return response


def handle_errors(app: FastAPI) -> None:
    """Answer every error of the app with a problem document."""
    for error_class in (RecipeError, HTTPException, Exception):
        app.add_exception_handler(error_class, _handle)
