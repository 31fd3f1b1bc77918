"""The JSON schemas of all bodies, derived from the models."""

import functools
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from kddgen.kinds.matrices.scoring.request import ScoreRequest, Scores
from kddgen.output.batch.request import BatchRequest, sweepable_fields
from kddgen.recipes.base import Recipe
from kddgen.registry import RECIPES
from kddgen_service.http.problems import Problem

_PREFIX = "#/components/schemas/"


def reference(name: str) -> dict[str, str]:
    """A pointer to one of the `components`."""
    return {"$ref": _PREFIX + name}


def _simplified(node: Any) -> Any:
    """Without generated titles and null defaults, which only clutter Swagger UI."""
    if isinstance(node, list):
        return [_simplified(member) for member in node]
    if not isinstance(node, dict):
        return node
    return {
        name: _simplified(value)
        for name, value in node.items()
        if not (name == "title" and isinstance(value, str)) and value is not None
    }


def _recipe(kind: type[Recipe], schema: dict[str, Any]) -> dict[str, Any]:
    """Main fields first. Those that other fields can imply are not required."""
    properties = {name: schema["properties"][name] for name in kind.ordered_fields()}
    required = [name for name in schema["required"] if name not in kind.implied_fields]
    extensions = {"x-main-fields": kind.main_fields, "x-sweepable": sweepable_fields(kind)}
    return schema | {"properties": properties, "required": required} | extensions


def _batch(kind: type[Recipe], generic: dict[str, Any], recipe: dict[str, Any]) -> dict[str, Any]:
    fields = generic["properties"]
    shared = {"properties": recipe["properties"], "additionalProperties": False}
    swept = dict.fromkeys(sweepable_fields(kind), fields["sweep"]["additionalProperties"])
    sweep = {"properties": swept, "additionalProperties": False}
    properties = fields | {"recipe": fields["recipe"] | shared, "sweep": fields["sweep"] | sweep}
    return generic | {"properties": properties}


def _plan(kind: type[Recipe]) -> dict[str, Any]:
    properties = {
        "estimated_bytes": {"type": "integer", "description": "The download's size, within 10%."},
        "generator": {"type": "string", "description": "The generator's name."},
        "format_version": {"type": "integer", "description": "Names the values recipes give."},
        "recipe": reference(kind.__name__) | {"description": "With defaults and seed filled in."},
        "truth": {"type": "object", "description": "The truth, less what is counted from rows."},
    }
    return {"type": "object", "properties": properties, "required": list(properties)}


@functools.cache
def components() -> dict[str, Any]:
    """Every schema, by name."""
    models: list[type[BaseModel]] = [*RECIPES.values(), BatchRequest, ScoreRequest, Scores, Problem]
    pairs: list[Any] = [(model, "validation") for model in models]
    schemas: dict[str, Any] = _simplified(
        models_json_schema(pairs, ref_template=_PREFIX + "{model}")[1]["$defs"]
    )
    generic_batch = schemas.pop(BatchRequest.__name__)
    for name, kind in RECIPES.items():
        recipe = schemas[kind.__name__] = _recipe(kind, schemas[kind.__name__])
        schemas[f"{name.title()}Batch"] = _batch(kind, generic_batch, recipe)
        schemas[f"{name.title()}Plan"] = _plan(kind)
    return schemas
