"""What the recipes of Agrawal and Srikant's two generators share: their datasets' names, such as
T10I4D100K, and the cost of their patterns."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from kddgen.errors import RecipeError
from kddgen.recipes.base import Model
from kddgen.recipes.messages import show
from kddgen.recipes.values import NUMBER, WHOLE

PatternCount = Annotated[int, Field(ge=1, le=10_000_000), WHOLE]

_NUMBER = r"(\d{1,16}(?:\.\d{1,9})?)"
_MULTIPLES = {"": 1, "K": 1000, "M": 1_000_000}
_NUMBERS_PER_CANDIDATE, _NUMBERS_PER_MEMBER = 3, 8
_MOST_MEAN_TRIES = 30
"""For each member of a set that takes every candidate."""
_WORK_PER_LISTED_PATTERN, _WORK_PER_LISTED_ITEM = 1000, 40


def is_number(value: Any, number: float) -> bool:
    """Whether a field that is not validated yet has this value."""
    try:
        return TypeAdapter(Annotated[float, NUMBER]).validate_python(value) == number
    except ValidationError:
        return False


def _read_name(name: Any, letters: Mapping[str, str], example: str) -> dict[str, float]:
    shape = "[.-]?".join(letter + _NUMBER for letter in [*letters, "D"]) + "([KM]?)"
    match = isinstance(name, str) and re.fullmatch(shape, name.strip(), re.IGNORECASE | re.ASCII)
    if not match:
        form = "".join(f"{letter}<{letter.lower()}>" for letter in letters)
        raise RecipeError.about(
            "preset", f"is {show(name)}, but it must be {form}D<n>[K|M], such as {example}."
        )
    *means, rows, multiple = match.groups()
    implied = dict(zip(letters.values(), map(float, means), strict=True))
    return implied | {"rows": float(Fraction(rows) * _MULTIPLES[multiple.upper()])}


def expand_preset(
    fields: dict[str, Any], letters: Mapping[str, str], example: str
) -> dict[str, Any]:
    """The fields with any `preset` spelled out. `letters` names the field of each letter before D,
    which stands for `rows`."""
    if "preset" not in fields:
        return fields
    preset = fields.pop("preset")
    implied = _read_name(preset, letters, example)
    for name, value in implied.items():
        if name in fields and not is_number(fields[name], value):
            raise RecipeError.about(
                name,
                f"is {show(fields[name])}, but preset {show(preset)} sets it to {value:.16g}. "
                "Change the preset's name, or give its fields in its place.",
            )
    return fields | implied


def require_enough(recipe: Model, candidates: str, *means: str) -> None:
    """Refuse sets that are larger on average than what they are drawn from. All are fields."""
    available = getattr(recipe, candidates)
    for name in means:
        if (size := getattr(recipe, name)) > available:
            raise RecipeError.about(
                name,
                f"is {size:g}, but there are only {available} {candidates}. "
                f"Lower it or raise {candidates}.",
            )


def subsets_plan_size(count: int, mean_size: float, candidates: int) -> float:
    """What `overlapping_subsets` holds and computes.

    Weights are exponential, so a set that has the share f of the candidates leaves (1 - f)^2 of
    the weight, and has drawn 1 / (1 - f) times for each member.
    """
    tries = 1 / max(1 - mean_size / candidates, 1 / _MOST_MEAN_TRIES)
    members = count * mean_size
    return _NUMBERS_PER_CANDIDATE * candidates + members * (_NUMBERS_PER_MEMBER + tries - 1)


def listing_work(patterns: int, mean_length: float) -> float:
    """Of writing the patterns into a manifest."""
    return patterns * (_WORK_PER_LISTED_PATTERN + _WORK_PER_LISTED_ITEM * mean_length)
