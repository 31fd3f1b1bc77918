"""The ASGI application. Running this module prints its OpenAPI document."""

import importlib.metadata
import json
from typing import Any

from fastapi import FastAPI, HTTPException, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from kddgen.registry import GENERATORS
from kddgen_service.http.routes.page import add_page
from kddgen_service.http.routes.schemas import components
from kddgen_service.http.routes.table import add_routes
from kddgen_service.http.settings import Settings
from kddgen_service.http.transport.capacity import Capacity
from kddgen_service.http.transport.problems import handle_errors

_DESCRIPTION = (
    "Test data for data mining, with its ground truth. Every answer names its seed in `X-Seed`; "
    "the same recipe and seed give the same data on every machine and in every release."
)


def _complete_openapi(app: FastAPI, needs_key: bool) -> None:
    derive = app.openapi

    def openapi() -> dict[str, Any]:
        document = derive()
        key = {"type": "http", "scheme": "bearer", "description": "If KDDGEN_API_KEY is set."}
        document["components"] = {"schemas": components(), "securitySchemes": {"apiKey": key}}
        for path, methods in document["paths"].items():
            for operation in methods.values() if path.startswith("/v1") else ():
                operation["security"] = [{"apiKey": []}, *([] if needs_key else [{}])]
        return document

    app.openapi = openapi  # type: ignore[method-assign]


def create_app(capacity: Capacity) -> FastAPI:
    """The whole service."""
    settings = capacity.settings
    app = FastAPIOffline(
        title="kddgen",
        version=importlib.metadata.version("kddgen"),
        description=_DESCRIPTION,
        openapi_tags=[
            {"name": name, "description": each.recipe.__doc__} for name, each in GENERATORS.items()
        ],
        redoc_url=None,
        swagger_ui_parameters={"tryItOutEnabled": True, "displayRequestDuration": True},
    )

    @app.get("/healthz", tags=["service"], summary="Readiness", operation_id="get_health")
    async def health() -> dict[str, str]:
        """503 if work that should have stopped is holding the service, which needs a restart."""
        if any(lane.is_stuck for lane in capacity.lanes):
            raise HTTPException(503, "Work that was told to stop has not. Restart the service.")
        return {"status": "ok", "kernels": capacity.kernels}

    @app.get(
        "/metrics",
        tags=["service"],
        operation_id="get_metrics",
        response_class=Response,
        responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}},
    )
    async def metrics() -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(capacity.monitor.registry), media_type=CONTENT_TYPE_LATEST)

    add_routes(app, capacity)
    add_page(app)
    handle_errors(app)
    _complete_openapi(app, settings.api_key is not None)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "HEAD", "POST"],
            allow_headers=["Authorization", "Content-Type", "If-None-Match"],
            expose_headers=[
                "X-Seed",
                "Content-Disposition",
                "Content-Location",
                "ETag",
                "Retry-After",
            ],
        )
    return app


if __name__ == "__main__":
    print(json.dumps(create_app(Capacity(Settings(api_key=None))).openapi(), indent=1))
