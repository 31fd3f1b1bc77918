"""How OpenAPI describes each route. The routes read their requests themselves, to be lenient
about content types and exact about errors, so FastAPI cannot derive this."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from kddgen.engine.generator import Generator
from kddgen.engine.kind import Question
from kddgen.files.file import BINARY, JSON, PNG, ZIP
from kddgen.recipes.text import to_strings
from kddgen_service.http.routes.addresses import LONGEST_ADDRESS
from kddgen_service.http.routes.fitting import FitSwitches
from kddgen_service.http.routes.schemas import components, own_name, reference
from kddgen_service.http.transport import problems

_ERRORS = {
    401: "The API key is missing or wrong.",
    404: "There is nothing at the address.",
    405: "The address does not take the method.",
    408: "The body did not arrive in time.",
    413: "The body is too large.",
    422: "The request is malformed, impossible or above a limit.",
    500: "The service failed.",
    503: "The service is at capacity. Retry-After says when to try again.",
}
_HEADERS = {
    "X-Seed": "The seed that was used.",
    "Content-Disposition": "An attachment, with the seed in its name.",
    "Content-Location": f"The GET address of this dataset, up to {LONGEST_ADDRESS:,} characters.",
    "ETag": "For If-None-Match on GET.",
}
_BYTES = {"schema": {"type": "string", "format": "binary"}}


def _operation(
    summary: str, description: str, content: dict[str, Any], headers: list[str]
) -> dict[str, Any]:
    problem = {problems.MEDIA_TYPE: {"schema": reference("Problem")}}
    described = {
        name: {"description": _HEADERS[name], "schema": {"type": "string"}} for name in headers
    }
    responses = {
        "200": {"description": summary + ".", "content": content, "headers": described},
        **{str(code): {"description": text, "content": problem} for code, text in _ERRORS.items()},
    }
    return {"summary": summary, "description": description, "responses": responses}


def _body(schema: str, examples: dict[str, Any]) -> dict[str, Any]:
    named = {title: {"value": value} for title, value in examples.items()}
    content = {JSON: {"schema": reference(schema), "examples": named}}
    return {"requestBody": {"required": True, "content": content}}


def _as_bytes(media_types: Iterable[str]) -> dict[str, Any]:
    return {media_type.partition(";")[0]: _BYTES for media_type in media_types}


def _as_json(schema: str) -> dict[str, Any]:
    return {JSON: {"schema": reference(schema)}}


def _recipe_body(generator: Generator) -> dict[str, Any]:
    return _body(generator.recipe.__name__, generator.recipe.examples)


def _dataset(generator: Generator, summary: str, description: str) -> dict[str, Any]:
    media_types = [*(each.media_type for each in generator.kind.formats.values()), ZIP]
    return _operation(summary, description, _as_bytes(media_types), list(_HEADERS))


def post_dataset(generator: Generator) -> dict[str, Any]:
    """A dataset from a JSON recipe."""
    operation = _dataset(generator, "The dataset", generator.recipe.__doc__ or "")
    return operation | _recipe_body(generator)


def _parameter(name: str, field: dict[str, Any]) -> dict[str, Any]:
    """A field as a query parameter. Lists and objects are JSON text there.

    Swagger UI sends a schema's default or example as if the user had typed it, which would
    override a preset. So the default is told in words.
    """
    forms = [form for form in field.get("anyOf", [field]) if form.get("type") != "null"]
    schema = {k: v for k, v in forms[0].items() if k not in ("description", "default", "examples")}
    description = field["description"]
    if "default" in field:
        description += f" Default: {json.dumps(field['default'])}."
    if schema.get("type") in (None, "array", "object"):
        schema, description = {"type": "string"}, description + " Write a list or object as JSON."
    return {"name": name, "in": "query", "description": description, "schema": schema}


def _parameters(schema: str) -> list[dict[str, Any]]:
    return [_parameter(name, field) for name, field in components()[schema]["properties"].items()]


def get_dataset(generator: Generator) -> dict[str, Any]:
    """A dataset from a query, with the first example filled in."""
    description = "The same as POST, with the recipe as a query."
    operation = _dataset(generator, "The dataset, by address", description)
    operation["responses"]["304"] = {"description": "If-None-Match names this dataset."}
    title, example = next(iter(generator.recipe.examples.items()))
    parameters, texts = _parameters(generator.recipe.__name__), to_strings(example)
    for parameter in parameters:
        if (name := parameter["name"]) in example:
            value = texts[name] if parameter["schema"]["type"] == "string" else example[name]
            parameter["examples"] = {title: {"value": value}}
    return operation | {"parameters": parameters}


def plan(generator: Generator) -> dict[str, Any]:
    """The plan of a recipe."""
    description = "The filled-in recipe, the truth known beforehand and the estimated size."
    content = _as_json(own_name(generator, "Plan"))
    return _operation("The plan", description, content, ["X-Seed"]) | _recipe_body(generator)


def preview(generator: Generator) -> dict[str, Any]:
    """The picture of a recipe."""
    description = "A picture of the dataset, from a sample if it is large."
    operation = _operation("A preview", description, _as_bytes([PNG]), ["X-Seed"])
    return operation | _recipe_body(generator)


def _batch_examples(generator: Generator) -> dict[str, Any]:
    examples, size = list(generator.recipe.examples.values()), generator.recipe.main_fields[0]
    sized = [example for example in examples if isinstance(example.get(size), int)]
    if not sized:
        return {"Three seeds": {"recipe": examples[0], "repeats": 3}}
    first = sized[0][size]
    sweep = {size: {"start": first, "end": 3 * first, "step": first}}
    return {"Three sizes, twice": {"recipe": sized[0] | {"seed": 1}, "sweep": sweep, "repeats": 2}}


def batch(generator: Generator) -> dict[str, Any]:
    """A batch of datasets."""
    description = "A ZIP of index.csv and a folder for each combination of the swept values."
    headers = ["X-Seed", "Content-Disposition"]
    operation = _operation("A batch", description, _as_bytes([ZIP]), headers)
    return operation | _body(own_name(generator, "Batch"), _batch_examples(generator))


def _question(
    generator: Generator, question: Question[Any] | None, summary: str, schema: str
) -> dict[str, Any]:
    assert question
    recipe = next(iter(generator.recipe.examples.values())) | {"seed": 1}
    examples = {title: {"recipe": recipe, **fields} for title, fields in question.examples.items()}
    content = _as_json(question.document.__name__) | _as_bytes(question.other_media_types)
    operation = _operation(summary, question.description, content, ["X-Seed"])
    return operation | _body(own_name(generator, schema), examples)


def key(generator: Generator) -> dict[str, Any]:
    """The answer key of a recipe."""
    return _question(generator, generator.kind.key, "The answer key", "KeyRequest")


def scores(generator: Generator) -> dict[str, Any]:
    """The score of a result."""
    return _question(generator, generator.kind.scorer, "The scores", "ScoreRequest")


def fit(generator: Generator) -> dict[str, Any]:
    """A recipe from a file."""
    assert generator.fitter
    options = generator.fitter.options
    content = _as_json(own_name(generator, "Fit"))
    return _operation("Fit a file", options.__doc__ or "", content, []) | {
        "parameters": _parameters(options.__name__) + _parameters(FitSwitches.__name__),
        "requestBody": {"required": True, "content": _as_bytes([BINARY])},
        "x-generator": generator.name,
        "x-options": reference(options.__name__),
    }


def with_dry_run(operation: Mapping[str, Any]) -> dict[str, Any]:
    """An operation that can also be asked whether it would work."""
    description = "Make every check, and answer with the file's name and size in place of it."
    parameter = _parameter("dry_run", {"type": "boolean", "description": description})
    content = operation["responses"]["200"]["content"]
    others = [content[JSON]["schema"]] if JSON in content else []
    content[JSON] = {"schema": {"anyOf": [*others, reference("DryRun")]}}
    return {**operation, "parameters": [parameter]}
