"""Paths into a recipe, such as `subspaces.0.std` or `subspaces[0].std`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from kddgen.errors import RecipeError
from kddgen.recipes.base import Recipe
from kddgen.recipes.messages import show, suggest

Path = tuple[str, ...]

_PATH = re.compile(r"\w+(?:\.\w+|\[\d+\]){0,9}", re.ASCII)
_INDEX = re.compile(r"0|[1-9]\d{0,8}")


class _DeadEndError(Exception):
    """The path leads on from something that has no such part."""


def read_paths(names: Iterable[str], recipe: type[Recipe]) -> dict[str, Path]:
    """The steps of each swept name."""
    known = [name for name in recipe.model_fields if name != "seed"]
    names_of: dict[Path, str] = {}
    for name in names:
        path = tuple(re.findall(r"\w+", name)) if _PATH.fullmatch(name) else (name,)
        if path[0] not in known:
            hint = "Use repeats to vary it." if name == "seed" else suggest(path[0], known)
            raise RecipeError.about("sweep", f"has {show(name)}, which cannot be swept. {hint}")
        if names_of.setdefault(path, name) != name:
            raise RecipeError.about("sweep", f"has both {names_of[path]} and {name}. Give one.")
    return {name: path for path, name in names_of.items()}


def _replaced(whole: Any, path: Path, value: Any, depth: int = 0) -> Any:
    """A copy that shares all that lies off the path."""
    if depth == len(path):
        return value
    step, place = path[depth], ".".join(path[:depth])
    if isinstance(whole, Mapping):
        return {**whole, step: _replaced(whole.get(step), path, value, depth + 1)}
    if not isinstance(whole, list | tuple):
        found = "is not set" if whole is None else f"is {show(whole)}"
        raise _DeadEndError(f"{place} {found}. Spell it out in the recipe.")
    if not _INDEX.fullmatch(step) or int(step) >= len(whole):
        raise _DeadEndError(f"{place} is a list of {len(whole)}, which are numbered from 0.")
    index = int(step)
    return [*whole[:index], _replaced(whole[index], path, value, depth + 1), *whole[index + 1 :]]


def parse_with(recipe: type[Recipe], shared: dict[str, Any], values: dict[Path, Any]) -> Recipe:
    """The recipe of the shared fields, with a value at each path.

    A path may lead into a preset, a default or a short form. Parsing spells those out.
    """
    fields = shared
    for path in sorted(values, key=len):
        try:
            fields = _replaced(fields, path, values[path])
        except _DeadEndError:
            try:
                fields = _replaced(recipe.parse(fields).to_fields(), path, values[path])
            except _DeadEndError as error:
                raise RecipeError.about("sweep", f"has {'.'.join(path)}, but {error}") from None
    return recipe.parse(fields)
