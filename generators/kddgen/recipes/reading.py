"""The options that say how a user's file is to be read."""

from pydantic import Field

from kddgen.recipes.base import Model


class ReadingOptions(Model):
    """What a file cannot say about itself."""

    header: bool | None = Field(
        default=None,
        description="Whether a CSV file starts with a row of column names. Default: it does, but "
        "a name that is a number is refused as ambiguous.",
    )
    encoding: str | None = Field(
        default=None,
        max_length=40,
        description="The encoding of a text file, such as cp1252 or utf-16. Default: UTF-8.",
    )
