"""The headers that let a client get a dataset again."""

import hashlib
import importlib.metadata
from urllib.parse import quote

from kddgen.output.manifest import FORMAT_VERSION
from kddgen.recipes.base import Recipe
from kddgen.recipes.text import to_strings

_LONGEST_ADDRESS = 4000
_PACKERS = [
    (name, distribution.version)
    for name in ("isal", "kddgen", "pyarrow")
    for distribution in importlib.metadata.distributions(name=name)
]
"""ZIP and Parquet bytes may differ between versions of what writes them."""


def _entity_tag(recipe: Recipe, fields: dict[str, str]) -> str:
    packed = recipe.bundled or recipe.format in ("npz", "parquet")
    identity = f"{FORMAT_VERSION} {recipe.generator} {fields} {_PACKERS if packed else ''}"
    tag = f'"{hashlib.sha256(identity.encode()).hexdigest()[:32]}"'
    return f"W/{tag}" if recipe.compress else tag  # Deflate may also differ between processors.


def dataset_headers(
    recipe: Recipe, path: str, seed_was_given: bool, private: bool
) -> dict[str, str]:
    """For a recipe with its seed, whose route is at `path`."""
    fields = to_strings(recipe.model_dump(mode="json", exclude_none=True, exclude_defaults=True))
    headers = {"Cache-Control": "no-store", "ETag": _entity_tag(recipe, fields)}
    if seed_was_given:
        headers["Cache-Control"] = f"{'private' if private else 'public'}, max-age=31536000"
    # What is too long anyway is not worth quoting to its end.
    pairs = (f"{name}={quote(text[:_LONGEST_ADDRESS], ',:')}" for name, text in fields.items())
    if len(address := f"{path}?{'&'.join(pairs)}") <= _LONGEST_ADDRESS:
        headers["Content-Location"] = address
    return headers


def is_fresh(if_none_match: str, entity_tag: str) -> bool:
    """Whether the client already holds what has this tag."""
    held = {tag.strip().removeprefix("W/") for tag in if_none_match.split(",")}
    return entity_tag.removeprefix("W/") in held or "*" in held
