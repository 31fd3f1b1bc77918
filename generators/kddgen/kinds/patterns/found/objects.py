"""A miner's result in whatever form Python or JSON gives it."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

from kddgen.errors import RecipeError
from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.patterns.found.claims import (
    Claim,
    claim,
    fields_of,
    is_many,
    items_of,
    of_record,
    parts_of_value,
)
from kddgen.kinds.patterns.found.notation import Notation, UnreadableError
from kddgen.kinds.patterns.found.text import decoded, of_text
from kddgen.recipes.messages import show

_JSON = re.compile(r'\s*+(?:\{\s*+"[^"]*+"\s*+:|\[\s*+[\[{\]]|\{\s*+\}\s*+$)')
_FRAME_METHODS = ("to_dicts", "to_pylist", "collect")  # Of polars, Arrow and Spark.


def _record(entry: Any) -> Mapping[Any, Any] | None:
    """A dict, or the named fields of a named tuple, a row of Spark's, or a plain object."""
    if type(entry) in (tuple, list, frozenset, set, str):
        return None
    if isinstance(entry, Mapping):
        return entry
    for method in ("_asdict", "asDict"):
        if hasattr(entry, method):
            return dict(getattr(entry, method)())
    return None if is_many(entry) else getattr(entry, "__dict__", None)


def _are_numbers(values: Iterable[Any]) -> bool:
    return all(isinstance(value, Real) for value in values)


def _of_rule(entry: Any, notation: Notation) -> Claim:
    """Two sides and then a support, a confidence, or both. pyfim puts its lone consequent first."""
    if not isinstance(entry, tuple | list) or len(entry) < 2:
        return Claim(parts_of_value(entry, notation), {})
    first, second, *numbers = entry
    if isinstance(second, Real) and not numbers:
        return claim(parts_of_value(first, notation), [("support", second)])
    sides = [second, first] if is_many(second) and not is_many(first) else [first, second]
    is_confidence = len(numbers) == 1 and isinstance(numbers[0], float)
    fields = ["confidence"] if is_confidence else ["support", "confidence"]
    return claim([items_of(side, notation) for side in sides], zip(fields, numbers, strict=False))


def _of_pattern(entry: Any, notation: Notation) -> Claim:
    """A pattern alone, or paired with its support on either side. More measures may follow."""
    if isinstance(entry, tuple | list) and len(entry) >= 2 and _are_numbers(entry[2:]):
        for pattern, support in (entry[:2], entry[1::-1]):
            if (is_many(pattern) or isinstance(pattern, str)) and isinstance(support, Real):
                return claim(parts_of_value(pattern, notation), [("support", support)])
    if not is_many(entry) and not isinstance(entry, str):
        raise UnreadableError("a pattern is a list of items, a pair with its count, or a dict")
    return Claim(parts_of_value(entry, notation), {})


def _of_entries(entries: Iterable[Any], notation: Notation) -> Iterator[Claim]:
    read = _of_rule if notation.form is Form.RULE else _of_pattern
    known: dict[tuple[Any, ...], dict[str, Any]] = {}
    for index, entry in enumerate(entries):
        try:
            if (record := _record(entry)) is None:
                yield read(entry, notation)
                continue
            if (names := tuple(record)) not in known:
                known[names] = fields_of(names)
            yield of_record(record, known[names], notation)
        except UnreadableError as error:
            field = f"found[{index}]"
            raise RecipeError(f"{field}, {show(entry)}, cannot be read: {error}.", field) from None


def _entries_of_dict(found: Mapping[Any, Any], form: Form) -> Iterator[Any]:
    """Supports by pattern, such dicts by length, or a consequent and confidence by antecedent."""
    for pattern, value in found.items():
        if isinstance(value, Mapping):
            yield from ({"pattern": items, "support": count} for items, count in value.items())
        elif form is Form.RULE and isinstance(value, tuple | list):
            yield (pattern, *value)
        else:
            yield {"pattern": pattern, "support": value}


def _of_json(text: str) -> Any:
    """A document, or one on each line."""
    decoder, documents, rest = json.JSONDecoder(), [], re.compile(r"\s*")
    at = len(text) - len(text.lstrip())
    try:
        while at < len(text):
            document, end = decoder.raw_decode(text, at)
            documents.append(document)
            at = end + len(rest.match(text, end)[0])  # type: ignore[index]
    except json.JSONDecodeError as error:
        message = f"Line {error.lineno} of found cannot be read as JSON: {error.msg}."
        raise RecipeError(message, "found") from None
    except (RecursionError, ValueError):
        raise RecipeError.about("found", "is nested too deeply, or has a huge number.") from None
    return documents[0] if len(documents) == 1 else documents


def _entries(found: Any, form: Form) -> Iterable[Any]:
    if isinstance(found, Mapping):
        if isinstance(listed := found.get("patterns", found.get("found")), list):
            return listed
        fields = fields_of(found)
        is_one = any(is_many(found[fields[f]]) for f in ("pattern", "antecedent") if f in fields)
        return [found] if is_one else _entries_of_dict(found, form)
    for method in _FRAME_METHODS:
        if hasattr(type(found), method):
            return list(getattr(found, method)())
    if hasattr(found, "itertuples"):
        return list(found.to_dict("records"))
    if not isinstance(found, Iterable):
        raise RecipeError.about(
            "found", f"is {show(found)}, but it must be patterns, or a miner's output as text."
        )
    return found


def read_claims(found: Any, notation: Notation) -> Iterator[Claim]:
    """What the result says of each pattern, in its own order."""
    if isinstance(found, os.PathLike):
        found = decoded(Path(found).expanduser().read_bytes(), str(found))
    elif isinstance(found, bytes):
        found = decoded(found, "found")
    if isinstance(found, str):
        text = found.removeprefix("\ufeff")
        if not _JSON.match(text):
            return of_text(text, notation)
        found = _of_json(text)
    return _of_entries(_entries(found, notation.form), notation)
