"""What the floats in one column of a table stand for."""

from typing import NamedTuple


class NamedColumn(NamedTuple):
    """A cell is a number, the index of a category, or NaN where it is missing."""

    name: str
    categories: list[str] | None = None
    decimals: int | None = None
    """Those of its numbers, but for a few that text then spells out in full."""
    is_whole: bool = False
    may_be_missing: bool = False

    @property
    def truths(self) -> list[bool] | None:
        """Its categories as booleans, if that is what they are."""
        if self.categories and set(self.categories) <= {"false", "true"}:
            return [category == "true" for category in self.categories]
        return None
