"""What a miner says of one pattern, and the fields in which it may say it."""

import math
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.patterns.found.notation import Notation, UnreadableError, read_number
from kddgen.recipes.messages import show

Parts: TypeAlias = list[Collection[Any]]

_SPELLINGS = {
    "pattern": "items itemset itemsets pattern patterns elements sequence rule rules",
    "antecedent": "antecedent antecedents lhs items_base",
    "consequent": "consequent consequents rhs items_add",
    "count": "count freq frequency count_full",
    "support": "support supp sup",
    "antecedent_count": "antecedent_count count_lhs",
    "antecedent_support": "antecedent_support coverage",
    "consequent_count": "consequent_count count_rhs",
    "consequent_support": "consequent_support",
    "confidence": "confidence conf",
}
_FIELDS = {name: field for field, names in _SPELLINGS.items() for name in names.split()}
_OF_ITEMS = ("pattern", "antecedent", "consequent")


class Claim(NamedTuple):
    """A pattern's items as the miner wrote them, and its numbers by field."""

    parts: Parts
    numbers: dict[str, float]
    in_brackets: bool = False
    """As Borgelt's programs write numbers, whose fractions are percentages."""


def is_many(value: Any) -> bool:
    """Whether a value is a collection of items or of parts."""
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)


def _number(value: Any) -> float | None:
    """An int or a float, or None for a cell that is left empty."""
    if isinstance(value, str):
        return read_number(value) if value.strip() not in ("", "NA") else None
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value) if abs(int(value)) < 2**63 else math.inf
    if isinstance(value, Real) and not isinstance(value, bool):
        return None if math.isnan(value) else float(value)
    if value is not None:
        raise UnreadableError(f"{show(value)} stands where a number belongs")
    return None


def claim(parts: Parts, numbers: Iterable[tuple[str, Any]], in_brackets: bool = False) -> Claim:
    """A claim of those of the numbers that are there."""
    read = {field: n for field, value in numbers if (n := _number(value)) is not None}
    return Claim(parts, read, in_brackets)


def fields_of(names: Iterable[Any]) -> dict[str, Any]:
    """The names, of columns or attributes, that have a known meaning, by field."""
    spelled = ((str(name).strip(" _").lower().replace(" ", "_"), name) for name in names)
    return {_FIELDS[spelling]: name for spelling, name in spelled if spelling in _FIELDS}


def names_a_pattern(fields: Mapping[str, Any]) -> bool:
    """Whether these fields hold items."""
    return any(field in fields for field in _OF_ITEMS)


def items_of(value: Any, notation: Notation) -> Collection[Any]:
    """A collection of items, a text of some, or a single one."""
    if isinstance(value, str):
        return notation.items(value)
    items: Collection[Any] = value if is_many(value) else [value]
    return items


def parts_of_value(value: Any, notation: Notation) -> Parts:
    """A whole pattern that is given as one value."""
    if isinstance(value, str):
        return list(notation.parts(value))
    if notation.form is Form.ITEMSET:
        return [items_of(value, notation)]
    if not is_many(value) or (notation.form is Form.RULE and len(value) != 2):
        raise UnreadableError(f"{show(value)} is no {notation.form.name.lower()}")
    return [part if is_many(part) else [part] for part in value]


def of_record(record: Mapping[Any, Any], fields: Mapping[str, Any], notation: Notation) -> Claim:
    """The claim of a dict or of a table's row, whose names `fields_of` has read."""
    if notation.form is Form.RULE and "antecedent" in fields and "consequent" in fields:
        parts = [items_of(record[fields[side]], notation) for side in ("antecedent", "consequent")]
    elif "pattern" in fields:
        parts = parts_of_value(record[fields["pattern"]], notation)
    else:
        wanted = " and ".join(name for name in notation.form.value if not name.endswith("count"))
        cure = ". For rules, set kind to rules" if "antecedent" in fields else ""
        raise UnreadableError(f"it has the fields {show(list(record))}, but needs {wanted}{cure}")
    numbers = ((field, record[name]) for field, name in fields.items() if field not in _OF_ITEMS)
    return claim(parts, numbers)
