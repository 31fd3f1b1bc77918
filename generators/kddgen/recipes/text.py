"""Reads a request's fields from JSON, or from the strings of a query or a command line."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from kddgen.errors import RecipeError
from kddgen.recipes.messages import show

_compact = json.JSONEncoder(separators=(",", ":")).encode


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        name = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise RecipeError(f"{show(name)} is given more than once. Give each field once.", name)
    return fields


def from_json(document: bytes | str, source: str = "The request") -> Any:
    """The value of a JSON document. `source` names it in errors."""
    if not document.strip():
        raise RecipeError(f"{source} is empty, but it must be a JSON object.")
    try:
        return json.loads(document, object_pairs_hook=_without_repeats)
    except RecipeError:
        raise
    except RecursionError:
        raise RecipeError(f"{source} is JSON that is nested too deeply.") from None
    except ValueError as error:
        raise RecipeError(f"{source} is not valid JSON: {error}.") from None


def from_strings(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Fields from named strings. Lists and objects are JSON.

    An empty string is refused: it is most often a variable that was never set.
    """

    def value(name: str, text: str) -> Any:
        if not text.strip():
            message = f"{show(name)} is empty. Give it a value, or leave it out."
            raise RecipeError(message, show(name).strip("'"))
        if text.lstrip().startswith(("[", "{")):
            return from_json(text, f"The value of {show(name)}")
        return text

    return _without_repeats([(name, value(name, text)) for name, text in pairs])


def to_strings(fields: dict[str, Any]) -> dict[str, str]:
    """The inverse of `from_strings`."""
    return {
        name: str(value) if type(value) in (str, int, float) else _compact(value)
        for name, value in fields.items()
    }
