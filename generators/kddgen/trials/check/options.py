"""What a check is asked. Importing this starts no compiler."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from kddgen.errors import RecipeError
from kddgen.recipes.base import Model
from kddgen.recipes.values import ANY_CASE, MAX_SEED, WHOLE, Columns
from kddgen.trials.running.runner import Seconds


def _split(names: Any) -> Any:
    """Takes 'ties', 'ties, nested' and lists of either."""
    texts = [names] if isinstance(names, str) else names
    if not isinstance(texts, Iterable):
        return names
    words = (word for text in texts for word in str(text).replace(",", " ").split())
    return [word.lower().replace("-", "_") for word in words]


_Names = Annotated[list[str], BeforeValidator(_split)]


class CheckOptions(Model):
    """The keywords of `check_miner`, and the flags of `kddgen check`."""

    kind: Annotated[Literal["frequent", "closed", "maximal", "rules"], ANY_CASE] = Field(
        default="frequent", description="What the miner finds: frequent, closed, maximal or rules."
    )
    data: Annotated[Literal["transactions", "sequences", "events"], ANY_CASE] = Field(
        default="transactions",
        description="What it reads: transactions, sequences of itemsets, or events, which are "
        "sequences with one item in each element.",
    )
    max_length: Columns | None = Field(
        default=None, description="The miner gives no pattern with more items than this."
    )
    max_consequent: Columns | None = Field(
        default=None, description="The miner gives no rule with a longer consequent than this."
    )
    supports: Annotated[Literal["counts", "shares", "percent"], ANY_CASE] | None = Field(
        default=None,
        description="How to read its numbers, where they could be either: counts, shares or "
        "percent.",
    )
    separator: Annotated[Literal["space", "tab", "comma"], ANY_CASE] = Field(
        default="space", description="Between the items of the input file: space, tab or comma."
    )
    skip: _Names = Field(default=[], description="Families to leave out, as in rounding,many_rows.")
    only: _Names = Field(default=[], description="Run these families and no others.")
    include: _Names = Field(default=[], description="Families that run on request: blank_rows.")
    seed: Annotated[int, Field(ge=0, le=MAX_SEED), WHOLE] = Field(
        default=0, description="Decides the random families."
    )
    timeout: Seconds = Field(default=10, description="Seconds after which a run counts as a hang.")
    replay: str | None = Field(
        default=None, description="Run this one case, as a report spells it, in place of families."
    )

    @model_validator(mode="after")
    def _rules_are_of_transactions(self) -> Self:
        if self.kind == "rules" and self.data != "transactions":
            raise RecipeError.about(
                "kind", f"is rules, but {self.data} are only frequent, closed or maximal."
            )
        return self

    def given(self) -> dict[str, Any]:
        """Those that a replay must repeat."""
        choosing_cases = {"skip", "only", "include", "seed", "replay"}
        return self.model_dump(exclude_defaults=True, exclude=choosing_cases)
