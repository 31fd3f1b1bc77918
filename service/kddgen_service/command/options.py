"""The options of the generating commands that are not recipe fields."""

from typing import Annotated, Any

from cyclopts import Group, Parameter

_GROUP = Group("Input and output", sort_key=3)


def _option(text: str, **settings: Any) -> Parameter:
    return Parameter(help=text, group=_GROUP, negative=(), **settings)


Target = Annotated[
    str | None,
    _option(
        "File to write, or - for stdout. Default: testFile for lucs, else the service's name.",
        name=["--output", "-o"],
        allow_leading_hyphen=True,
    ),
]
RecipeFile = Annotated[
    str | None,
    _option(
        "JSON file of recipe fields, or - for stdin. Flags override it.", allow_leading_hyphen=True
    ),
]
Preview = Annotated[str | None, _option("Write a PNG to this file, in place of the data.")]
Sweep = Annotated[
    list[str] | None,
    _option(
        "Make a batch: rows=100:900:200 (start, end, step), rows=10,50, distribution=ring,gamma "
        "or subspaces.0.std=1,5. Once for each field.",
        json_list=False,
    ),
]
Suite = Annotated[str | None, _option("Make the stored batch of this name.")]
Repeats = Annotated[str | None, _option("Make a batch with so many seeds for each combination.")]
Folder = Annotated[
    str | None,
    _option("Write all --parts files and a manifest to this folder or fsspec URL, with Dask."),
]
Scheduler = Annotated[
    str | None, _option("Address of the Dask scheduler for --folder. Default: a local cluster.")
]
