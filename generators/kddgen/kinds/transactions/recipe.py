"""The fields that every transaction generator shares."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from kddgen.errors import RecipeError
from kddgen.recipes.base import OneFileRecipe
from kddgen.recipes.values import ANY_CASE


class TransactionsRecipe(OneFileRecipe):
    """A recipe whose rows are sets of items."""

    zipped_formats: ClassVar[tuple[str, ...]] = ("npz",)

    format: Annotated[Literal["txt", "csv", "arff", "lines", "npz", "parquet"], ANY_CASE] = Field(
        default="txt",
        description="txt: a row's items on a line. csv: a 0/1 table. arff: for Weka. lines: CSV "
        "with a line row,item for each item. npz: a scipy sparse matrix. parquet: a list column "
        "named items.",
    )
    separator: Annotated[Literal["space", "tab", "comma"], ANY_CASE] = Field(
        default="space", description="The character between items in txt."
    )

    @model_validator(mode="after")
    def _separator_applies(self) -> Self:
        comma_table = self.separator == "comma" and self.format in ("csv", "arff", "lines")
        if self.separator != "space" and self.format != "txt" and not comma_table:
            raise RecipeError.about(
                "separator",
                f"is {self.separator}, but format {self.format} has no choice of separator. "
                "Leave it out, or use format txt.",
            )
        return self

    @property
    @abstractmethod
    def least_row_length(self) -> float:
        """A mean number of items that the rows are sure to reach, roughly."""
