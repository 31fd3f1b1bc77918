"""`kddgen fit`, with a command for each generator that can be fitted."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Group, Parameter

from kddgen.engine.generator import Generator
from kddgen.errors import RecipeError
from kddgen.registry import GENERATORS
from kddgen_service.command.flags import flag, with_flags

_GROUP = Group("How to read the file")
_Source = Annotated[str, Parameter(help="Your file.")]
_Target = Annotated[
    str,
    Parameter(
        ["--output", "-o"], help="File for the recipe, or - for stdout.", allow_leading_hyphen=True
    ),
]
_Picture = Annotated[str | None, Parameter(help="Also draw the report, as this PNG.")]


def _fit(
    generator: Generator,
    fields: dict[str, Any],
    *,
    source: _Source,
    output: _Target = "recipe.json",
    picture: _Picture = None,
) -> None:
    from kddgen.files.json import json_chunks
    from kddgen.output.twin import Twin
    from kddgen_service.command.terminal import write

    assert generator.fitter
    for target in filter(None, (output, picture)):
        if Path(target).exists() and Path(target).samefile(source):
            raise RecipeError(f"{target} is the file to be fitted. Write to another.")
    twin: Twin[object] = Twin(generator, source, generator.fitter.options.parse(fields))
    write(json_chunks(twin.recipe), output)
    if picture:
        write([twin.plot().png], picture)
    print(
        json.dumps(twin.report, indent=2),
        file=sys.stderr if "-" in (output, picture) else sys.stdout,
    )


def fit_commands() -> App:
    """The commands under `kddgen fit`."""
    app = App(name="fit", help="Fit a file of yours: write its twin's recipe, and print a report.")
    for generator in GENERATORS.values():
        if fitter := generator.fitter:
            flags = {n: flag(n, field, _GROUP) for n, field in fitter.options.model_fields.items()}
            run, description = partial(_fit, generator), fitter.options.__doc__ or ""
            app.command(with_flags(run, flags, description, ("source",)), name=fitter.subject)
    return app
