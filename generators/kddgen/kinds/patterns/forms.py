"""The three forms of pattern, as users see them."""

from collections.abc import Sequence
from enum import Enum

from kddgen.kinds.patterns.names import Label


class Form(Enum):
    """Its value is the fields of such a pattern in a key."""

    ITEMSET = ("items", "count")
    RULE = ("antecedent", "consequent", "count", "antecedent_count", "consequent_count")
    SEQUENCE = ("elements", "count")

    @classmethod
    def of(cls, kind: str, sequential: bool) -> "Form":
        """The form of a key's patterns."""
        if sequential:
            return cls.SEQUENCE
        return cls.RULE if kind == "rules" else cls.ITEMSET

    @property
    def count_fields(self) -> list[str]:
        """The fields that are numbers of rows."""
        return [field for field in self.value if field.endswith("count")]

    def show(self, parts: Sequence[Sequence[Label]]) -> str:
        """A pattern as a message quotes it: `{4,5}`, `{1} -> {2}` or `<{1} {4,5}>`."""
        sets = ["{" + ",".join(map(str, part)) + "}" for part in parts]
        return f"<{' '.join(sets)}>" if self is Form.SEQUENCE else " -> ".join(sets)
