"""`kddgen check`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from kddgen.errors import RecipeError
from kddgen.trials.check.options import CheckOptions

_COMMAND = (
    "After --, the miner and its arguments, as in: -- ./miner {input} {output} {min_count}. "
    "Also filled in are {min_support}, {min_percent}, {min_confidence}, {min_confidence_percent} "
    "and {max_length}. Without {input} it gets stdin, and without {output} its stdout is read."
)


def _help(name: str, **settings: Any) -> Parameter:
    field = CheckOptions.model_fields[name]
    default = "" if field.default in (None, []) else f" Default: {field.default}."
    return Parameter(help=f"{field.description}{default}", negative=(), **settings)


def check(
    *command: Annotated[str, Parameter(help=_COMMAND)],
    kind: Annotated[str | None, _help("kind")] = None,
    data: Annotated[str | None, _help("data")] = None,
    max_length: Annotated[str | None, _help("max_length")] = None,
    max_consequent: Annotated[str | None, _help("max_consequent")] = None,
    supports: Annotated[str | None, _help("supports")] = None,
    separator: Annotated[str | None, _help("separator")] = None,
    skip: Annotated[list[str] | None, _help("skip")] = None,
    only: Annotated[list[str] | None, _help("only")] = None,
    include: Annotated[list[str] | None, _help("include")] = None,
    seed: Annotated[str | None, _help("seed")] = None,
    timeout: Annotated[str | None, _help("timeout")] = None,
    replay: Annotated[str | None, _help("replay", allow_leading_hyphen=True)] = None,
    junit: Annotated[Path | None, Parameter(help="Write JUnit XML to this file.")] = None,
) -> None:
    """Test a miner on cases built to break it. The status is 1 if it is wrong."""
    given = {name: value for name, value in locals().items() if name in CheckOptions.model_fields}
    options = CheckOptions.parse(given)
    if not command:
        raise RecipeError("Give the miner after --, as in: kddgen check -- ./miner {min_count}")
    from kddgen.trials.check.checking import run_check

    report = run_check(command, options, junit)
    print(report)
    if not report:
        sys.exit(1)
