"""Turns the fields of a recipe, or of any other request, into the parameters of a command."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from cyclopts import Group, Parameter
from pydantic.fields import FieldInfo

from kddgen.errors import RecipeError
from kddgen.recipes.text import from_strings


def flag(name: str, field: FieldInfo, group: Group) -> inspect.Parameter:
    """Values stay text, which the request reads just as it reads a query."""
    is_switch = field.annotation in (bool, bool | None)
    default = "" if field.is_required() or field.default is None else f" Default: {field.default}."
    settings = Parameter(
        help=f"{field.description}{default}", group=group, allow_leading_hyphen=False
    )
    annotation = Annotated[bool | None, settings] if is_switch else Annotated[str | None, settings]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def with_flags(
    run: Callable[..., Any],
    flags: Mapping[str, inspect.Parameter],
    description: str,
    positional: tuple[str, ...] = (),
) -> Callable[..., Any]:
    """A command that takes the flags and the keywords of `run(fields, *, ...)`, and calls it.

    Those named in `positional` may also be given by position, in that order.
    """
    _, *own = inspect.signature(run).parameters.values()
    by_name = {**flags, **{parameter.name: parameter for parameter in own}}
    first = [
        by_name.pop(name).replace(kind=inspect.Parameter.POSITIONAL_OR_KEYWORD)
        for name in positional
    ]
    signature = inspect.Signature([*first, *by_name.values()])

    def command(*args: Any, **kwargs: Any) -> Any:
        given = signature.bind(*args, **kwargs).arguments
        for name, value in given.items():
            if value == "":
                raise RecipeError(
                    f"--{name.replace('_', '-')} is empty. Give it a value, or leave it out."
                )
        strings = {name: given.pop(name) for name in flags if name in given}
        fields = from_strings(
            (name, str(text)) for name, text in strings.items() if text is not None
        )
        return run(fields, **given)

    vars(command)["__signature__"] = signature
    command.__annotations__ = {name: each.annotation for name, each in signature.parameters.items()}
    command.__doc__ = description
    return command
