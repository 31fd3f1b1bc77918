"""The JSON of keys and scores, as the service's description gives it."""

from typing import Any

from pydantic import Field

from kddgen.recipes.base import Model


class KeyItemset(Model):
    """Items, and the rows that hold them all."""

    items: list[int | str] = Field(description="In ascending order.")
    count: int = Field(description="The rows that hold it.")


class KeyRule(Model):
    """Its confidence is count / antecedent_count."""

    antecedent: list[int | str] = Field(description="The items of the left side.")
    consequent: list[int | str] = Field(description="The items of the right side.")
    count: int = Field(description="The rows that hold both sides.")
    antecedent_count: int = Field(description="The rows that hold the left side.")
    consequent_count: int = Field(description="The rows that hold the right side.")


class KeySequence(Model):
    """Elements, and the rows that hold them in this order."""

    elements: list[list[int]] = Field(description="Each with its items in ascending order.")
    count: int = Field(description="The rows that hold it.")


class _Key(Model):
    recipe: dict[str, Any] | None = Field(description="With its seed. Null for a user's own file.")
    kind: str = Field(description="Which patterns it holds, as asked.")
    rows: int = Field(description="The rows of the data.")
    min_count: int = Field(description="The threshold in rows, however it was given.")
    max_length: int | None = Field(default=None, description="As asked.")


class ItemsetKey(_Key):
    """Every itemset or rule that a right miner finds."""

    min_confidence: float | None = Field(default=None, description="As asked.")
    max_consequent: int | None = Field(default=None, description="As asked.")
    patterns: list[KeyItemset | KeyRule] = Field(description="By length, and then by items.")


class SequenceKey(_Key):
    """Every sequence that a right miner finds."""

    patterns: list[KeySequence] = Field(description="By length, and then by items.")


class PatternScore(Model):
    """How a miner's result differs from the key."""

    correct: bool = Field(description="Whether the next four are all 0.")
    missing: int = Field(description="Patterns of the key that were not found.")
    extra: int = Field(description="Found patterns that are not in the key.")
    wrong_counts: int = Field(description="Patterns of the key with a wrong support or confidence.")
    repeated: int = Field(description="Entries that give a pattern again.")
    precision: float = Field(description="The share of the found patterns that are in the key.")
    recall: float = Field(description="The share of the key's patterns that were found.")
    examples: list[str] = Field(description="A few of each fault, with the reason.")
