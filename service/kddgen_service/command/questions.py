"""`kddgen key` and `kddgen score`, which take the fields of every kind's questions as flags."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter
from pydantic.fields import FieldInfo

from kddgen.engine.kind import Kind, Question
from kddgen.errors import RecipeError
from kddgen.output.find_manifest import find_manifest, may_hold_manifest
from kddgen.registry import kinds, make_plan, recipe_from_manifest
from kddgen_service.command.flags import flag, with_flags
from kddgen_service.command.terminal import write

_Source = Annotated[
    str,
    Parameter(
        help="A dataset's manifest.json, a downloaded ZIP or a folder that holds it, or a file "
        "of your own data or truth."
    ),
]
_Found = Annotated[
    str, Parameter(help="What your algorithm wrote, or - for stdin.", allow_leading_hyphen=True)
]
_Target = Annotated[
    str,
    Parameter(
        ["--output", "-o"], help="File to write, or - for stdout.", allow_leading_hyphen=True
    ),
]


def _reader_fields() -> set[str]:
    return {name for kind in kinds() if kind.reader for name in kind.reader.options.model_fields}


def _open(source: str, fields: dict[str, Any]) -> tuple[Kind[Any], Any]:
    """The source's kind, and what its questions are asked of. This takes the reader's fields."""
    path = Path(source).expanduser()
    options = {name: fields.pop(name) for name in _reader_fields() if name in fields}
    if not may_hold_manifest(path):
        for kind in reversed(kinds()):
            if kind.reader and kind.reader.recognises(path):
                kind.reader.options.parse(options)
                return kind, kind.reader.read(path, **options)
    for name in options:
        raise RecipeError(f"--{name} says how to read your own file, but {source} is a dataset's.")
    plan = make_plan(recipe_from_manifest(find_manifest(path)))
    return plan.kind, plan.kind.dataset(plan)


def _key(fields: dict[str, Any], *, source: _Source, output: _Target = "-") -> None:
    kind, subject = _open(source, fields)
    if not kind.key:
        raise RecipeError(f"{source} holds {kind.name}, which have no answer key.")
    write(kind.key.answer(subject, kind.key.request.parse(fields)).file.chunks(), output)


def _score(fields: dict[str, Any], *, source: _Source, found: _Found) -> None:
    kind, subject = _open(source, fields)
    if not kind.scorer or not kind.scorer.read_found:
        raise RecipeError(f"{source} holds {kind.name}, which cannot be scored.")
    read = kind.scorer.read_found(
        subject, Path("/dev/stdin" if found == "-" else found).expanduser()
    )
    answer = kind.scorer.answer(subject, kind.scorer.request.parse(read | fields))
    write(answer.file.chunks(), "-")
    if not answer.is_right:
        sys.exit(1)


def _flags(question_of: Callable[[Kind[Any]], Question[Any] | None]) -> dict[str, Any]:
    """Each field stands under the kinds that take it."""
    fields: dict[str, FieldInfo] = {}
    takers: dict[str, list[str]] = {}
    for kind in kinds():
        if question := question_of(kind):
            reading = kind.reader.options.model_fields if kind.reader else {}
            for name, field in (question.request.model_fields | reading).items():
                fields.setdefault(name, field)
                takers.setdefault(name, []).append(kind.name)
    fields.pop("found", None)
    titles = {name: f"For {' and '.join(takers[name])}" for name in fields}
    groups = {title: Group(title) for title in titles.values()}
    return {name: flag(name, field, groups[titles[name]]) for name, field in fields.items()}


key = with_flags(
    _key,
    _flags(lambda kind: kind.key),
    "Write the exact answer that a miner must give.",
    ("source",),
)
score = with_flags(
    _score,
    _flags(lambda kind: kind.scorer),
    "Print the score of a result as JSON. The status is 1 if a miner's result is wrong.",
    ("source", "found"),
)
