"""Says why a pattern should be in a result, or should not."""

from collections.abc import Callable
from typing import NamedTuple

from kddgen.kinds.patterns.database import Database
from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.patterns.key import Key
from kddgen.kinds.patterns.table import BREAK, Codes, parts_of


class Example(NamedTuple):
    """One thing wrong with a result."""

    fault: str
    """Its sort, in a word or three."""
    sentence: str


def length_of(pattern: Codes) -> int:
    """The number of its items."""
    return len(pattern) - pattern.count(BREAK)


def why_missing(key: Key, index: int) -> Example:
    """For a pattern of the key that was not found."""
    pattern = key.patterns.at(index)
    count = int(key.patterns.counts[index])
    sentence = f"{key.form.show(key.labels(pattern))} is missing: it has {count}"
    edge = "exactly the threshold" if count == key.min_count else ""
    if key.form is Form.RULE:
        body = int(key.patterns.field("antecedent_count")[index])
        sentence += f" of {body}"
        if count / body == key.search.min_confidence:
            edge = "exactly min_confidence"
    if edge:
        return Example("missing at the threshold", f"{sentence}, {edge}")
    return Example("missing", sentence)


def _flaw(pattern: Codes, form: Form) -> str | None:
    """What keeps it from being a pattern of its form."""
    parts = parts_of(pattern)
    if not all(parts):
        return "has no consequent" if form is Form.RULE else "has an empty element"
    if any(len(set(part)) < len(part) for part in parts):
        return "repeats an item"
    if form is Form.RULE and set(parts[0]) & set(parts[1]):
        return "has an item on both sides"
    return None


def _why_not_in_key(
    pattern: Codes, key: Key, database: Database, show: Callable[[Codes], str]
) -> tuple[str, str]:
    """For a well-formed pattern of known items: the fault, and what is said of the pattern."""
    search, parts = key.search, parts_of(pattern)
    is_rule = key.form is Form.RULE
    counted = [tuple(sorted(parts[0] + parts[1])), parts[0]] if is_rule else [pattern]
    count, *body = database.count(counted)
    if count < search.min_count:
        return "infrequent", f"is not frequent: it has {count}, and min_count is {search.min_count}"
    if (length := length_of(pattern)) > search.max_length:
        return "too long", f"has {length} items, and max_length is {search.max_length}"
    if is_rule and (length := len(parts[1])) > search.max_consequent:
        return (
            "too long",
            f"concludes {length} items, and max_consequent is {search.max_consequent}",
        )
    if is_rule:
        bound = f"min_confidence is {search.min_confidence:g}"
        return "not confident", f"is not confident: it has {count} of {body[0]}, and {bound}"
    extension = database.extension(pattern)
    assert extension is not None, "The key has every frequent pattern that cannot be extended."
    larger, its_count = extension
    if key.kind == "closed":
        return "not closed", f"is not closed: {show(larger)} also has {its_count}"
    return "not maximal", f"is not maximal: {show(larger)} is frequent, with {its_count}"


def why_extra(
    pattern: Codes, key: Key, database: Database, show: Callable[[Codes], str]
) -> Example:
    """For a found pattern that is not in the key. Items that the data lacks have negative codes."""
    if min(pattern) < 0:
        stranger = show((min(pattern),)).strip("<>")[1:-1]
        return Example("unknown item", f"{show(pattern)} has {stranger}, which is not in the data")
    if flaw := _flaw(pattern, key.form):
        return Example("malformed", f"{show(pattern)} {flaw}")
    fault, said = _why_not_in_key(pattern, key, database, show)
    return Example(fault, f"{show(pattern)} {said}")
