"""Tells what form a result has, as a file or a folder holds it."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from kddgen.errors import RecipeError
from kddgen.kinds.matrices.scoring.elki import is_elki, read_elki
from kddgen.kinds.matrices.scoring.forms import from_value
from kddgen.kinds.matrices.scoring.found import Found
from kddgen.kinds.matrices.scoring.label_file import read_labels
from kddgen.kinds.matrices.scoring.true_file import is_true_file, read_true_file
from kddgen.recipes.text import from_json


def text_of(path: Path) -> str:
    """A file's text, unpacked if its name ends in `.gz`."""
    content = path.read_bytes()
    try:
        content = gzip.decompress(content) if path.suffix.lower() == ".gz" else content
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise RecipeError(f"{path} is a damaged gzip file: {error}.") from None
    return content.decode(json.detect_encoding(content), errors="replace")


def from_document(document: Any) -> dict[str, Any]:
    """JSON is a result, or a request that has one. Its other entries are the user's notes."""
    if not isinstance(document, dict) or "found" not in document:
        return {"found": from_value(document)}
    fields = {name: document.get(name) for name in ("recipe", "noise", "matches", "points")}
    found = document["found"]
    given = {name: value for name, value in fields.items() if value is not None}
    return (from_text(found) if isinstance(found, str) else {"found": from_value(found)}) | given


def from_text(text: str, source: str = "found") -> dict[str, Any]:
    """The fields of a request that a file's text gives. `source` names it in errors."""
    if "\0" in text:
        raise RecipeError(
            f"{source} is not text. Give labels, JSON, a .true file or ELKI's output."
        )
    if text.lstrip().startswith(("[", "{")) or source.lower().endswith(".json"):
        return from_document(from_json(text, source))
    if is_elki(text):
        return {"found": read_elki([(source, text)])}
    if is_true_file(text) or source.lower().endswith(".true"):
        return {"found": read_true_file(text, source).clusters}
    return {"found": read_labels(text, source)}


def _from_folder(folder: Path) -> Found:
    files = sorted(file for pattern in ("*.txt", "*.txt.gz") for file in folder.glob(pattern))
    texts = [(str(file), text) for file in files if is_elki(text := text_of(file))]
    if not texts and not any(file.name.startswith("settings.txt") for file in files):
        raise RecipeError(f"{folder} is a folder, but not one that ELKI's ResultWriter wrote.")
    return read_elki(texts)


def _from_npy(path: Path) -> Found:
    try:
        array = np.load(path)
    except (ValueError, EOFError) as error:
        raise RecipeError(f"{path} is not an array that numpy can read safely: {error}") from None
    return from_value(array, str(path))


def from_path(path: Path) -> dict[str, Any]:
    """The fields of a request that a file or a folder gives, and its `recipe` if it has one."""
    try:
        if path.is_dir():
            return {"found": _from_folder(path)}
        if path.suffix.lower() == ".npy":
            return {"found": _from_npy(path)}
        return from_text(text_of(path), str(path))
    except OSError as error:
        raise RecipeError(f"{path} cannot be read: {error.strerror}.") from None
