"""Writes a user's text into CSV and ARFF so that it stays text."""

import re

GUARDED = r"^'('*[=+\-@\t\r])"
"""A cell to which `csv_cell` gave an apostrophe. The group is the start of the text itself."""
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_HARMLESS = re.compile(r"[+-](\d+\.?\d*)?")
_NEEDS_QUOTES = re.compile(r'[,;|"\t\r\n]|^\s|\s\Z|^\Z')
_PLAIN_WORD = re.compile(r"[A-Za-z0-9_.+-]+")
_ARFF_ESCAPES = str.maketrans(
    {"\\": r"\\", "'": r"\'", '"': r"\"", "%": r"\%", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
)


def csv_cell(text: str) -> str:
    """A CSV field. Quotes do not keep a spreadsheet from running a formula; an apostrophe does."""
    if _FORMULA.match(text) and not _HARMLESS.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def arff_word(text: str) -> str:
    """An attribute's name or a nominal value."""
    return text if _PLAIN_WORD.fullmatch(text) else f"'{text.translate(_ARFF_ESCAPES)}'"
