"""The fields that every generator of sequences shares."""

from abc import abstractmethod
from typing import Annotated, Literal

from pydantic import Field

from kddgen.recipes.base import OneFileRecipe
from kddgen.recipes.values import ANY_CASE


class SequentialRecipe(OneFileRecipe):
    """A recipe whose rows are sequences of itemsets."""

    format: Annotated[Literal["txt", "spade", "lines", "parquet"], ANY_CASE] = Field(
        default="txt",
        description="txt: for SPMF, with -1 after each element and -2 after each sequence. "
        "spade: for cSPADE, a line for each element. lines: CSV, with sequence,event,item for each "
        "item. parquet: for Spark, a column named sequence of lists of lists.",
    )

    @property
    @abstractmethod
    def least_row_length(self) -> float:
        """A mean number of items that the sequences are sure to reach, roughly."""
