"""Validation errors in words that name the field, the value and what would work."""

import difflib
import reprlib
from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from kddgen.errors import Fault, RecipeError

_MOST_FAULTS = 10
_OBJECT = "it must be an object of named fields"
_RULES = {
    "greater_than_equal": "it must be at least {ge}",
    "greater_than": "it must be more than {gt}",
    "less_than_equal": "it must be at most {le}",
    "less_than": "it must be less than {lt}",
    "literal_error": "it must be {expected}",
    "finite_number": "it must be a finite number",
    "float_parsing": "it must be a number, such as 12.5",
    "float_type": "it must be a number",
    "bool_parsing": "it must be true or false",
    "bool_type": "it must be true or false",
    "list_type": "it must be a list, such as [1, 2]",
    "tuple_type": "it must be a list, such as [1, 2]",
    "too_short": "its length must be at least {min_length}",
    "too_long": "its length must be at most {max_length}",
    "dict_type": _OBJECT,
    "model_type": _OBJECT,
    "value_error": "{error}",
}


def show(value: Any) -> str:
    """A value as a message quotes it: short, on one line, and in JSON's words."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return reprlib.repr(value).encode(errors="backslashreplace").decode()


def suggest(name: Any, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name)[:50].strip().lower(), names, n=1, cutoff=0.55)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."


def _path(location: tuple[int | str, ...]) -> str:
    steps = [step for step in location if not str(step).startswith("<")]
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return path.removeprefix(".")


def _fault(details: ErrorDetails, at: str) -> Fault:
    path, context = _path((at, *details["loc"]) if at else details["loc"]), details.get("ctx", {})
    if isinstance(cause := context.get("error"), RecipeError):
        field, message = cause.faults[0]
        if not path:
            return Fault(field, message)
        joint = "." if field and message.startswith(field) else ": "
        return Fault(f"{path}.{field}".removesuffix("."), f"{path}{joint}{message}")
    if details["type"] == "missing":
        return Fault(path, f"{path} is required.")
    bounds = {k: f"{v:g}" if isinstance(v, float) else v for k, v in context.items()}
    rule = _RULES[details["type"]].format(**bounds) if details["type"] in _RULES else details["msg"]
    return Fault(path, f"{path or 'The request'} is {show(details['input'])}, but {rule}.")


def explain(error: ValidationError, at: str = "") -> RecipeError:
    """Pydantic's report as a RecipeError."""
    faults = tuple(_fault(each, at) for each in error.errors(include_url=False)[:_MOST_FAULTS])
    return RecipeError(" ".join(fault.message for fault in faults), faults=faults)
