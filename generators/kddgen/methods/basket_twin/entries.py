"""Planted entries whose items are the user's own numbers or names."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, Strict, Tag

from kddgen.errors import RecipeError
from kddgen.kinds.transactions.planting.entries import Itemset, Rule, entry_list
from kddgen.recipes.messages import show, suggest
from kddgen.recipes.values import by_form

_MOST_SUGGESTED = 2000
_Label = Annotated[
    Annotated[int, Strict(), Tag("<one>")] | Annotated[str, Strict(), Tag("<many>")],
    by_form(lambda label: isinstance(label, str)),
]
if TYPE_CHECKING:  # As in the base classes, which is what `Numbering` makes of them.
    _Items = list[int]
else:
    _Items = Annotated[list[_Label], Field(min_length=1, fail_fast=True)]


class NamedItemset(Itemset):
    """Items that occur together in an exact number of rows."""

    items: _Items = Field(description="Items of the real file, by their numbers or names there.")


class NamedRule(Rule):
    """An association rule with an exact support and confidence."""

    antecedent: _Items = Field(description="The left side's items, as the real file has them.")
    consequent: _Items = Field(description="The right side's items, as the real file has them.")


if TYPE_CHECKING:
    NamedEntries = Sequence[Itemset | Rule | Mapping[str, Any]]
else:
    NamedEntries = entry_list(NamedItemset, NamedRule)


class _Item(int):
    """An item's number in the rows, which a message shows as the user knows it."""

    label: int | str

    @classmethod
    def of(cls, number: int, label: int | str) -> Self:
        item = cls(number)
        item.label = label
        return item

    def __str__(self) -> str:
        return show(self.label)


class Numbering:
    """Item i is the i-th of the labels in ascending order. 7 and "7" are one label."""

    def __init__(self, labels: Sequence[int] | Sequence[str]) -> None:
        self._labels = labels

    @cached_property
    def names(self) -> list[Any]:
        """The labels in ascending order."""
        return sorted(self._labels)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {str(name): number for number, name in enumerate(self.names, 1)}

    def _item(self, label: int | str, path: str) -> _Item:
        if number := self._numbers.get(str(label)):
            return _Item.of(number, self.names[number - 1])
        advice = suggest(label, map(str, self._labels[:_MOST_SUGGESTED]))
        advice = advice if advice.startswith("Did") else "Use one of model.items."
        raise RecipeError.about(path, f"has {show(label)}, which is no item of the model. {advice}")

    def entry(self, entry: Itemset | Rule, path: str) -> Itemset | Rule:
        """The entry with its items' numbers."""
        sides, seen = {}, set[int]()
        for side, labels in entry.sides.items():
            sides[side] = [self._item(label, f"{path}.{side}") for label in labels]
            for item in sides[side]:
                if item in seen:
                    raise RecipeError.about(f"{path}.{side}", f"repeats the item {item}.")
                seen.add(item)
        return entry.model_copy(update=sides)
