"""The options of fitting baskets."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from kddgen.errors import RecipeError
from kddgen.recipes.reading import ReadingOptions
from kddgen.recipes.values import ANY_CASE

Layout = Literal["baskets", "lines", "table"]
_LAYOUTS_OF_OPTION = {
    "order": ("lines",),
    "item": ("lines", "baskets"),
    "drop": ("table",),
    "separator": ("baskets",),
    "empty_rows": ("baskets",),
}


def _name(value: Any) -> Any:
    """A frame's columns may be named by numbers."""
    return str(value) if type(value) is int else value


_Column = Annotated[str, BeforeValidator(_name)]
_Columns = Annotated[
    list[_Column],
    BeforeValidator(lambda names: names if isinstance(names, list | tuple) else [names]),
]


class BasketFitOptions(ReadingOptions):
    """Fit baskets, for the generator basket_twin: a line for each basket, order lines, or a 0/1
    table, as text, ARFF or Parquet, gzipped or not.

    A twin is not anonymisation: its model names every item, and its rows can equal real ones.
    """

    header: bool | None = Field(
        default=None,
        description="Whether a text file starts with a row of column names. Default: order lines "
        "and a table do, and baskets do not; a file that leaves doubt is refused.",
    )
    order: _Column | None = Field(
        default=None, description="For order lines: the column that says which basket a line is of."
    )
    item: _Column | None = Field(
        default=None,
        description="For order lines: the column of items. Without order: the column of lists.",
    )
    drop: _Columns | None = Field(
        default=None, description="For a 0/1 table: columns that are no items, such as an id."
    )
    layout: Annotated[Layout, ANY_CASE] | None = Field(
        default=None,
        description="baskets: a line or list of items for each. lines: order lines. table: 0 or 1 "
        "for each item. Default: what the other options or the file show.",
    )
    separator: Annotated[Literal["space", "tab", "comma", "semicolon"], ANY_CASE] | None = Field(
        default=None, description="For a line for each basket: what is between items, if in doubt."
    )
    empty_rows: Annotated[Literal["keep", "skip"], ANY_CASE] | None = Field(
        default=None,
        description="For a line for each basket: whether a blank line is an empty basket, or is "
        "to be skipped. Default: one between baskets is refused.",
    )

    @property
    def stated_layout(self) -> Layout | None:
        """The layout that these options are for, if they say."""
        if self.layout or self.order is not None:
            return self.layout or "lines"
        if self.drop:
            return "table"
        return "baskets" if self.separator else None

    def check_layout(self, layout: Layout) -> None:
        """Refuse the options that this layout has no use for."""
        for name, layouts in _LAYOUTS_OF_OPTION.items():
            if getattr(self, name) is not None and layout not in layouts:
                raise RecipeError.about(name, f"has no meaning for layout {layout}. Leave it out.")

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        if layout := self.stated_layout:
            self.check_layout(layout)
        for name in ("order", "item"):
            if layout == "lines" and getattr(self, name) is None:
                raise RecipeError.about(name, "is required for order lines. Name its column.")
        if self.order is not None and self.order == self.item:
            raise RecipeError.about("item", "names the same column as order. Name two columns.")
        return self
