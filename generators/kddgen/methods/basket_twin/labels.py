"""A user's own numbers or names for items, as a recipe holds them."""

from typing import Annotated, Any

from pydantic import Field, Strict, Tag

from kddgen.recipes.values import DISTINCT, by_form

MOST_NUMBER = 2**53 - 1
"""Larger numbers do not survive a browser's JSON."""
MOST_NAME_LENGTH = 500
MOST_LABELS = 1_000_000

Number = Annotated[int, Strict(), Field(ge=0, le=MOST_NUMBER)]
NAME = rf"[^\r\n\x00]{{1,{MOST_NAME_LENGTH}}}"
"""A line break would cut a row of `txt` in two."""
Name = Annotated[
    str, Strict(), Field(min_length=1, max_length=MOST_NAME_LENGTH, pattern=r"^[^\r\n\x00]*$")
]
_SIZE = Field(min_length=1, max_length=MOST_LABELS, fail_fast=True)


def _are_names(labels: Any) -> bool:
    return isinstance(labels, list | tuple) and bool(labels) and isinstance(labels[0], str)


Labels = Annotated[
    Annotated[list[Number], _SIZE, Tag("<one>")] | Annotated[list[Name], _SIZE, Tag("<many>")],
    by_form(_are_names),
    DISTINCT,
]
