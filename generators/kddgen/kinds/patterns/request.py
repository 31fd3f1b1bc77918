"""The fields that say which key is meant, and how a miner's result is to be read."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from kddgen.errors import RecipeError
from kddgen.recipes.base import Model
from kddgen.recipes.values import ANY_CASE, Columns, Rows, Share

_THRESHOLDS = ("min_count", "min_support", "top")
_KIND = (
    "frequent: every pattern that reaches the threshold. closed: those with no larger pattern of "
    "the same count. maximal: those with no larger frequent pattern."
)
_PERCENT = re.compile(r"(\d{0,3}\.?\d{1,20}) ?%")


def _of_percent(value: Any) -> Any:
    """Moving the point in the text, unlike dividing, gives the very float that 0.07 does."""
    written = _PERCENT.fullmatch(value.strip()) if isinstance(value, str) else None
    return float(f"{written[1]}e-2") if written else value


_Share = Annotated[Share, BeforeValidator(_of_percent)]


class KeyOptions(Model):
    """Which patterns are the answer."""

    kind: Annotated[Literal["frequent", "closed", "maximal"], ANY_CASE] = Field(
        default="frequent", description=_KIND
    )
    min_count: Rows | None = Field(
        default=None,
        description="The threshold, as a number of rows. Give this, min_support or top.",
    )
    min_support: _Share | None = Field(
        default=None, description="The threshold, as a share of the rows from 0 to 1."
    )
    top: Rows | None = Field(
        default=None,
        description="Use the highest min_count that gives at least so many patterns.",
    )
    max_length: Columns | None = Field(
        default=None,
        description="Leave out patterns of more items. Closed and maximal are judged before that.",
    )

    @model_validator(mode="after")
    def _has_one_threshold(self) -> Self:
        given = [name for name in _THRESHOLDS if getattr(self, name) is not None]
        if not given:
            raise RecipeError(
                "A threshold is required: min_count, min_support, or top to have one found.",
                "min_count",
            )
        if len(given) > 1:
            raise RecipeError.about(given[1], f"and {given[0]} both set the threshold. Give one.")
        return self

    @property
    def threshold(self) -> str:
        """The name of the field that sets the threshold."""
        return next(name for name in _THRESHOLDS if getattr(self, name) is not None)

    def rule_fields(self) -> dict[str, Any]:
        """Those of the given fields that only rules have."""
        return self.model_dump(include={"min_confidence", "max_consequent"}, exclude_none=True)


class ItemsetOptions(KeyOptions):
    """Which itemsets or rules are the answer."""

    kind: Annotated[Literal["frequent", "closed", "maximal", "rules"], ANY_CASE] = Field(  # type: ignore[assignment]
        default="frequent",
        description=f"{_KIND} rules: the splits of frequent itemsets that reach min_confidence.",
    )
    min_confidence: _Share | None = Field(
        default=None,
        description="For rules: the least share, from 0 to 1, of the antecedent's rows that also "
        "hold the consequent.",
    )
    max_consequent: Columns | None = Field(
        default=None,
        description="For rules: the most items in a consequent. Many miners give only 1.",
    )

    @model_validator(mode="after")
    def _rule_fields_apply(self) -> Self:
        if self.kind == "rules" and self.min_confidence is None:
            raise RecipeError.about("min_confidence", "is required for rules. 0 admits every rule.")
        if self.kind != "rules" and (names := list(self.rule_fields())):
            raise RecipeError.about(
                names[0], f"is for rules, but kind is {self.kind}. Leave it out, or use kind rules."
            )
        return self


class Written(Model):
    """How a key is written."""

    format: Annotated[Literal["json", "spmf", "csv"], ANY_CASE] = Field(
        default="json",
        description="json: the recipe, the threshold and the patterns. spmf: the lines that SPMF "
        "writes. csv: a row for each pattern.",
    )


class Supports(Model):
    """How a miner's numbers are read."""

    supports: Annotated[Literal["counts", "shares", "percent"], ANY_CASE] | None = Field(
        default=None,
        description="What the found supports are. If left out, whole numbers are counts, as FIMI "
        "programs write them. Borgelt's programs write percent unless their threshold was a count.",
    )


_FORMS = [{"type": "array", "items": {}}, {"type": "string"}, {"type": "object"}]


class Found(Supports):
    """A miner's result."""

    found: Annotated[Any, WithJsonSchema({"anyOf": _FORMS})] = Field(
        description="Patterns as in a key, with or without counts; or a miner's output as one "
        "string, as SPMF, FIMI programs, Borgelt's, PAMI, mlxtend or arules write it."
    )
