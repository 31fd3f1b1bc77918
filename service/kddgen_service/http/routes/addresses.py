"""The headers that let a client get a dataset again."""

import hashlib
import importlib.metadata
from urllib.parse import quote

from kddgen.engine.plan import Plan
from kddgen.output.manifest import FORMAT_VERSION
from kddgen.recipes.text import to_strings
from kddgen_service.http.settings import Settings

LONGEST_ADDRESS = 3200
"""With all other headers it stays under the 4 KB that nginx takes by default."""
_PACKERS = [
    (name, distribution.version)
    for name in ("isal", "kddgen", "pyarrow")
    for distribution in importlib.metadata.distributions(name=name)
]
"""ZIP and Parquet bytes may differ between versions of what writes them."""


def _entity_tag(plan: Plan, fields: dict[str, str]) -> str:
    recipe = plan.recipe
    packed = recipe.bundled or not plan.kind.format_of(recipe).is_byte_stable
    identity = f"{FORMAT_VERSION} {recipe.generator} {fields} {_PACKERS if packed else ''}"
    tag = f'"{hashlib.sha256(identity.encode()).hexdigest()[:32]}"'
    return f"W/{tag}" if recipe.compress else tag  # Deflate may also differ between processors.


def dataset_headers(plan: Plan, seed_was_given: bool, settings: Settings) -> dict[str, str]:
    """The address spells out every default, as the manifest does, so that none can change it."""
    fields = to_strings(plan.recipe.to_fields())
    headers = {"ETag": _entity_tag(plan, fields)}
    if settings.api_key:
        headers["Vary"] = "Authorization"
    if seed_was_given:
        audience = "private" if settings.api_key else "public"
        headers["Cache-Control"] = f"{audience}, max-age=31536000"
    # What is too long anyway is not worth quoting to its end.
    pairs = (f"{name}={quote(text[:LONGEST_ADDRESS], ',:')}" for name, text in fields.items())
    address = f"{settings.root_path}/v1/datasets/{plan.recipe.generator}?{'&'.join(pairs)}"
    if len(address) <= LONGEST_ADDRESS:
        headers["Content-Location"] = address
    return headers


def is_fresh(if_none_match: str, entity_tag: str) -> bool:
    """Whether the client already holds what has this tag."""
    held = {tag.strip().removeprefix("W/") for tag in if_none_match.split(",")}
    return entity_tag.removeprefix("W/") in held or "*" in held
