"""The JSON schemas of all bodies, derived from the models."""

import functools
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from kddgen.engine.generator import Generator
from kddgen.output.batch.request import BatchRequest, sweepable_fields
from kddgen.recipes.base import Recipe
from kddgen.registry import GENERATORS
from kddgen_service.http.routes.fitting import FitSwitches
from kddgen_service.http.transport.problems import Problem

_PREFIX = "#/components/schemas/"


def reference(name: str) -> dict[str, str]:
    """A pointer to one of the `components`."""
    return {"$ref": _PREFIX + name}


def own_name(generator: Generator, schema: str) -> str:
    """The name of a schema that each generator has for itself."""
    return generator.name.title().replace("_", "") + schema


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


def _recipe(recipe: type[Recipe], schema: dict[str, Any]) -> dict[str, Any]:
    """Main fields first. Those that other fields can imply are not required."""
    properties = {name: schema["properties"][name] for name in recipe.ordered_fields()}
    required = [name for name in schema.get("required", []) if name not in recipe.implied_fields]
    extensions = {
        "x-main-fields": recipe.main_fields,
        "x-sweepable": sweepable_fields(recipe),
        "x-presets": dict(recipe.preset_descriptions),
    }
    return schema | {"properties": properties, "required": required} | extensions


def _batch(generator: Generator, generic: dict[str, Any], recipe: dict[str, Any]) -> dict[str, Any]:
    fields = dict(generic["properties"])
    fields["recipe"] = fields["recipe"] | {
        "properties": recipe["properties"],
        "additionalProperties": False,
    }
    suite = fields.pop("suite", None)
    if not suite or not generator.suites:
        return generic | {"properties": fields}
    fields["suite"] = {
        "type": "string",
        "enum": [*generator.suites],
        "description": suite["description"],
    }
    sentences = {name: stored.get("description", "") for name, stored in generator.suites.items()}
    return generic | {"properties": fields, "x-suites": sentences}


def _object(properties: dict[str, Any], optional: tuple[str, ...] = ()) -> dict[str, Any]:
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required}


def _field(json_type: str, description: str) -> dict[str, Any]:
    return {"type": json_type, "description": description}


def _recipe_field(generator: Generator, description: str) -> dict[str, Any]:
    return {"recipe": reference(generator.recipe.__name__) | {"description": description}}


def _plan(generator: Generator) -> dict[str, Any]:
    return _object(
        {
            "estimated_bytes": _field("integer", "The download's size, within 10%."),
            "generator": _field("string", "The generator's name."),
            "format_version": _field("integer", "Names the values recipes give."),
            **_recipe_field(generator, "With defaults and seed filled in."),
            "truth": _field("object", "The truth, less what is counted from rows."),
        }
    )


def _fit(generator: Generator) -> dict[str, Any]:
    properties = {
        "generator": _field("string", "The generator that takes the recipe."),
        **_recipe_field(generator, "The model, and as many rows as the file has."),
        "report": _field("object", "How like the file the twin is, on held-out rows."),
        "picture": _field("string", "The report as a PNG in base64, if it was asked for."),
    }
    return _object(properties, optional=("picture",))


def _dry_run() -> dict[str, Any]:
    properties = {
        "file_name": _field("string", "The name that the answer would have."),
        "estimated_bytes": _field("integer", "Its size, roughly."),
        "datasets": _field("integer", "The number of datasets in it."),
        "recipe": _field("object", "For a batch: its first dataset's, filled in."),
        "swept": _field("array", "For a batch: the fields that vary.")
        | {"items": {"type": "string"}},
    }
    return _object(properties, optional=("recipe", "swept"))


def _with_recipe(generator: Generator, request: dict[str, Any], description: str) -> dict[str, Any]:
    properties = _recipe_field(generator, description) | request["properties"]
    return request | {
        "properties": properties,
        "required": ["recipe", *request.get("required", [])],
    }


def _models(generator: Generator) -> Iterator[type[BaseModel]]:
    yield generator.recipe
    for question in filter(None, (generator.kind.key, generator.kind.scorer)):
        yield from (question.request, question.document)
    if generator.fitter:
        yield generator.fitter.options


@functools.cache
def components() -> dict[str, Any]:
    """Every schema, by name."""
    own = (model for generator in GENERATORS.values() for model in _models(generator))
    models = dict.fromkeys([*own, BatchRequest, FitSwitches, Problem])
    pairs: list[Any] = [(model, "validation") for model in models]
    schemas: dict[str, Any] = _simplified(
        models_json_schema(pairs, ref_template=_PREFIX + "{model}")[1]["$defs"]
    )
    derived = {"DryRun": _dry_run()}
    generic_batch = schemas.pop(BatchRequest.__name__)
    for generator in GENERATORS.values():
        name, kind = generator.recipe.__name__, generator.kind
        derived[name] = _recipe(generator.recipe, schemas[name])
        derived[own_name(generator, "Batch")] = _batch(generator, generic_batch, derived[name])
        derived[own_name(generator, "Plan")] = _plan(generator)
        for question, suffix, description in (
            (kind.key, "KeyRequest", "The dataset's recipe. Its seed is drawn if left out."),
            (kind.scorer, "ScoreRequest", "The dataset's recipe, with its seed."),
        ):
            if question:
                request = schemas[question.request.__name__]
                derived[own_name(generator, suffix)] = _with_recipe(generator, request, description)
        if generator.fitter:
            derived[own_name(generator, "Fit")] = _fit(generator)
    return schemas | derived
