"""Reads found clusters from JSON or from an OpenSubspace `.true` file."""

import json
import re
from pathlib import Path
from typing import Any

from kddgen.errors import RecipeError
from kddgen.recipes.messages import show
from kddgen.recipes.text import from_json

_HEAD = re.compile(r"\s*DIM\s*=\s*(\d{1,9})", re.IGNORECASE)


def _cluster(line: str, dimensions: int) -> dict[str, list[int]]:
    words = line.split()
    if odd := next((word for word in words if not word.isdecimal()), None):
        raise ValueError(f"has {show(odd)} where a whole number belongs")
    flags, rest = [*map(int, words[:dimensions])], [*map(int, words[dimensions:])]
    if not rest or max(flags) > 1:
        raise ValueError(f"must start with {dimensions} flags, 0 or 1, and a count of rows")
    if rest[0] != len(rest) - 1:
        raise ValueError(f"announces {rest[0]} rows, but lists {len(rest) - 1}")
    return {"points": rest[1:], "dimensions": [index for index, on in enumerate(flags) if on]}


def read_found(path: Path, dimensions: int) -> Any:
    """The value for a ScoreRequest's `found`. JSON may be that list, or an object that has it."""
    content = path.read_bytes()
    text = content.decode(json.detect_encoding(content), errors="replace")
    head = _HEAD.match(text)
    if not head and path.suffix.lower() != ".true":
        document = from_json(content, str(path))
        return document.get("found", document) if isinstance(document, dict) else document
    if not head or int(head[1]) != dimensions:
        raise RecipeError(f"{path} must start with DIM={dimensions}, the dataset's dimensions.")
    clusters = []
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    for number, line in lines[1:]:
        try:
            clusters.append(_cluster(line, dimensions))
        except ValueError as error:
            raise RecipeError(f"Line {number} of {path} {error}.") from None
    return [cluster for cluster in clusters if cluster["points"]]
