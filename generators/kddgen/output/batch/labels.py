"""Swept values as text: in messages, in tables and in folder names."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from kddgen.errors import RecipeError
from kddgen.files.quoting import csv_cell
from kddgen.recipes.messages import show

_UNSAFE = re.compile(r"[^A-Za-z0-9_.+-]+")
_LONGEST_LABEL, _LONGEST_FOLDER = 40, 200


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def label(value: Any) -> str:
    """A name as it is, and all else as JSON."""
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    return json.dumps(value, separators=(",", ":"), default=_plain)


def _cell(value: Any) -> str:
    text = label(value)
    return text if isinstance(value, int | float) or not text else csv_cell(text)


def csv_line(values: Iterable[Any]) -> str:
    """A line in which numbers stay numbers, and a spreadsheet runs no text as a formula."""
    return ",".join(map(_cell, values)) + "\n"


def _safe(text: str) -> str:
    return _UNSAFE.sub("_", text[:_LONGEST_LABEL]).strip("_")


def folder_name(number: str, values: Mapping[str, Any]) -> str:
    """One name that every file system takes. The number keeps it distinct, whatever is cut."""
    parts = (f"{_safe(name)}_{_safe(label(value))}" for name, value in values.items())
    return "-".join([number, *parts])[:_LONGEST_FOLDER].rstrip(".")


@contextmanager
def naming(values: Mapping[str, Any]) -> Iterator[None]:
    """Add the combination to any refusal."""
    try:
        yield
    except RecipeError as error:
        combination = ", ".join(f"{name}={show(value)}" for name, value in values.items())
        raise RecipeError(
            f"With {combination}: {error}" if values else str(error), faults=error.faults
        ) from None
