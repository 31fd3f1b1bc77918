"""Finds the manifest in what users keep: a manifest file, a downloaded ZIP, or a folder."""

import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

from kddgen.errors import RecipeError
from kddgen.output.manifest import MANIFEST_NAME, MANIFEST_NAMES
from kddgen.recipes.text import from_json


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() in (".zip", ".npz") or (path.is_file() and zipfile.is_zipfile(path))


def _from_zip(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.read(MANIFEST_NAME)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise RecipeError(f"{path} is a damaged or incomplete ZIP: {error}.") from None
    except RuntimeError:  # Which includes NotImplementedError.
        raise RecipeError(
            f"{path} is encrypted, or packed by a method such as Deflate64 that Python cannot "
            f"read. Unpack it, and name the folder or its {MANIFEST_NAME}."
        ) from None
    except KeyError:
        raise RecipeError(
            f"{path} has no {MANIFEST_NAME} at its top. For a batch, unpack it and name a folder."
        ) from None


def may_hold_manifest(path: Path) -> bool:
    """Whether this is a folder, a ZIP or a JSON file, and so no file of data."""
    return path.is_dir() or path.suffix.lower() == ".json" or _is_zip(path)


def find_manifest(source: str | os.PathLike[str]) -> Any:
    """The content of a stored dataset's manifest."""
    path = Path(source).expanduser()
    if path.is_dir():
        path /= next((name for name in MANIFEST_NAMES if (path / name).exists()), MANIFEST_NAME)
    return from_json(_from_zip(path) if _is_zip(path) else path.read_bytes(), str(path))
