"""`kddgen evaluate`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from kddgen.errors import RecipeError
from kddgen.recipes.messages import show
from kddgen.recipes.text import from_strings
from kddgen_service.command.generate import read_object, read_sweep

_COMMAND = (
    "After --, the program and its arguments, as in: -- ./cluster {input} {output}. Also filled in "
    "are {clusters}, {cluster_dimensions}, {points}, {dimensions} and {seed}, or for a miner those "
    "of kddgen check. Without {input} it gets stdin, and without {output} its stdout is read."
)
_Pairs = Annotated[list[str] | None, Parameter(negative=(), json_list=False)]


def _fields(flag: str, texts: list[str] | None) -> dict[str, Any]:
    pairs = [text.partition("=") for text in texts or ()]
    for name, equals, _ in pairs:
        if not equals:
            raise RecipeError(f"{flag} is {show(name)}, but it must be NAME=VALUE.")
    return from_strings((name.strip().replace("-", "_"), value) for name, _, value in pairs)


def evaluate(
    *command: Annotated[str, Parameter(help=_COMMAND)],
    suite: str | None = None,
    output: Annotated[Path, Parameter(name=["--output", "-o"])] = Path("results"),
    name: str | None = None,
    repeats: str | None = None,
    timeout: str | None = None,
    generator: str | None = None,
    recipe: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    fields: Annotated[_Pairs, Parameter(name="--set")] = None,
    sweep: _Pairs = None,
    scoring: _Pairs = None,
) -> None:
    """Score and time a program on a suite or a batch. The status is 1 if a run failed.

    Parameters
    ----------
    suite
        A stored batch, such as size, dimensions, noise or difficulty.
    output
        Folder for results.csv and results.png. A rerun skips finished runs.
    name
        The algorithm's name among the folder's results. Default: the program's.
    repeats
        Number of seeds for each step. Default: 1.
    timeout
        Seconds that a run may take. Default: 600.
    generator
        The batch's generator. Default: subspace.
    recipe
        JSON file of the recipe fields that the datasets share, or - for stdin.
    fields
        One such field, as in format=arff or seed=2. It overrides the file and the suite.
    sweep
        A field to vary: points=1000:5000:1000 (start, end, step) or points=1000,5000.
    scoring
        An option of kddgen score, as in noise=0 or min_support=0.01.
    """
    if not command:
        raise RecipeError("Give the program after --, as in: kddgen evaluate -- ./cluster {input}")
    from kddgen.trials.evaluation.evaluating import evaluate
    from kddgen.trials.evaluation.journal import PLOT_NAME, RESULTS_NAME

    name = name or Path(command[0]).name
    given: dict[str, Any] = {"generator": generator, "repeats": repeats, "timeout": timeout}
    results = evaluate(
        {name: command},
        suite=suite,
        recipe=(read_object(recipe) if recipe else {}) | _fields("--set", fields),
        sweep=read_sweep(sweep or []),
        scoring=_fields("--scoring", scoring),
        output=output,
        **{keyword: value for keyword, value in given.items() if value is not None},
    )
    print(results)
    print(f"wrote {output / RESULTS_NAME} and {output / PLOT_NAME}", file=sys.stderr)
    if failures := [record for record in results.failures if record["algorithm"] == name]:
        sys.exit(f"kddgen: {len(failures)} of the runs failed. The first: {failures[0]['error']}")
