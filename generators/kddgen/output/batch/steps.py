"""The values of one swept field: a list, or steps."""

import math
from contextlib import suppress
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, Tag, model_validator

from kddgen.errors import RecipeError
from kddgen.recipes.base import Model
from kddgen.recipes.values import MAX_SEED, NUMBER, by_form

_Number = Annotated[float, NUMBER]


def tidy(value: Any) -> Any:
    """A number has one spelling in names, whether it came as 5, 5.0, "5" or from numpy."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str):
        with suppress(ValueError):
            value = float(value) if math.isfinite(float(value)) else value
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) <= MAX_SEED
    return int(value) if is_whole else value


class Steps(Model):
    """Values from start to end, as in the LUCS-KDD generator's batch dialog."""

    start: _Number = Field(description="The first value.")
    end: _Number = Field(description="The last value, included if a step lands on it.")
    step: _Number = Field(description="The difference between neighbouring values.")

    @model_validator(mode="after")
    def _reaches_the_end(self) -> Self:
        if self.step == 0 or (
            self.end != self.start and (self.end > self.start) != (self.step > 0)
        ):
            raise RecipeError.about(
                "step", f"is {self.step:g}, which never leads from {self.start:g} to {self.end:g}."
            )
        return self

    def _exactly(self) -> tuple[Fraction, ...]:
        return tuple(Fraction(repr(value)) for value in (self.start, self.end, self.step))

    def count(self) -> int:
        """The number of values."""
        start, end, step = self._exactly()
        return int((end - start) / step) + 1

    def values(self) -> list[float]:
        """In exact arithmetic, so that three steps of 0.1 give 0.3."""
        start, _, step = self._exactly()
        return [tidy(float(start + index * step)) for index in range(self.count())]


_Values = Annotated[list[Annotated[Any, AfterValidator(tidy)]], Field(min_length=1)]
Sweep = Annotated[
    Annotated[Steps, Tag("<one>")] | Annotated[_Values, Tag("<many>")],
    by_form(),
]
