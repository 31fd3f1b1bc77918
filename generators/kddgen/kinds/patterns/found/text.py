"""A miner's output as text: lines of patterns, or a table with a header."""

import csv
import io
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from kddgen.errors import RecipeError
from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.patterns.found.claims import Claim, fields_of, names_a_pattern, of_record
from kddgen.kinds.patterns.found.notation import NUMBER, Notation, UnreadableError, read_number
from kddgen.recipes.messages import show

_DELIMITERS = ",;\t "
_LONGEST_HEADER = 2000
_RULES_HEADER = re.compile(r"#?\s*antecedent\s*->\s*consequent\b.*", re.IGNORECASE)  # PAMI's.


class _Layout(NamedTuple):
    """How a line ends, after its pattern."""

    ending: re.Pattern[str]
    example: str
    in_brackets: bool = False


def _layout(ending: str, example: str, in_brackets: bool = False) -> _Layout:
    """In the ending, `<field>` stands for a number."""
    expanded = re.sub(r"<(\w+)>", lambda field: f"(?P<{field[1]}>{NUMBER})", ending)
    return _Layout(re.compile(expanded + "$"), example, in_brackets)


_SPMF = _layout(
    r"#SUP: *+<support>(?: ++#CONF: *+<confidence>)?(?: ++#(?!SUP|CONF)[A-Z]++:.*)?", "#SUP: 4"
)
_BARE = _layout("", "no number")
_OF_RULES = (
    _SPMF,
    _layout(r"\(<antecedent_support>, ?<confidence>\)", "(75, 100)", in_brackets=True),
    _layout(r": ?<support> ?: ?<confidence>", ": 3 : 0.75"),
)
_OF_OTHERS = (_SPMF, _layout(r"\( ?<support> ?\)", "(4)", True), _layout(r": ?<support>", ":4"))


def decoded(content: bytes, source: str) -> str:
    """A miner's output, in UTF-8, or in UTF-16 as PowerShell saves it."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise RecipeError(f"Line {line} of {source} is not UTF-8 text.", "found") from None


def _unreadable(number: int, line: str, error: Exception) -> RecipeError:
    return RecipeError(f"Line {number} of found, {show(line)}, cannot be read: {error}.", "found")


def _layout_of(line: str, notation: Notation) -> _Layout:
    if notation.is_name(line) or notation.is_name(line.split()[-1]):
        return _BARE  # The name only looks like an ending, as `size:4` does.
    layouts = _OF_RULES if notation.form is Form.RULE else _OF_OTHERS
    return next((layout for layout in layouts if layout.ending.search(line)), _BARE)


def _of_lines(lines: list[tuple[int, str]], notation: Notation) -> Iterator[Claim]:
    """Every line must end as the first does, so that one that was cut short is noticed."""
    layout = _layout_of(lines[0][1], notation)
    for number, line in lines:
        try:
            if layout is _BARE:
                yield Claim(list(notation.parts(line)), {})
            elif ending := layout.ending.search(line):
                given = ending.groupdict().items()
                numbers = {field: read_number(text) for field, text in given if text}
                parts = notation.parts(line[: ending.start()])
                yield Claim(list(parts), numbers, layout.in_brackets)
            else:
                like = f"line {lines[0][0]} does, with something like '{layout.example}'"
                raise UnreadableError(f"it does not end as {like}")
        except UnreadableError as error:
            raise _unreadable(number, line, error) from None


def _of_table(text: str, delimiter: str, notation: Notation) -> Iterator[Claim]:
    """R starts each row with its name, for which the header has no field."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    rows = (row for row in reader if "".join(row).strip())
    try:
        header = next(rows)
        fields, width = fields_of(header), None
        for row in rows:
            width = width or len(header) + (len(row) > len(header))
            if len(row) != width:
                raise UnreadableError(f"it has {len(row)} fields, but the table has {width}")
            yield of_record(dict(zip(header, row[-len(header) :], strict=True)), fields, notation)
    except (UnreadableError, csv.Error) as error:
        raise _unreadable(reader.line_num, text.split("\n")[reader.line_num - 1], error) from None


def _delimiter_of(header: str, notation: Notation) -> str | None:
    """What parts the line's names of columns, if it is a header."""
    for delimiter in _DELIMITERS:
        names = [name.strip('"') for name in header[:_LONGEST_HEADER].split(delimiter)]
        if names_a_pattern(fields_of(names)) and not all(map(notation.is_name, names)):
            return delimiter
    return None


def of_text(text: str, notation: Notation) -> Iterator[Claim]:
    """The claims of a miner's output. Blank lines are passed over."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    stripped = enumerate(map(str.strip, text.split("\n")), 1)
    lines = [(number, line) for number, line in stripped if line]
    if lines and notation.form is Form.RULE and _RULES_HEADER.fullmatch(lines[0][1]):
        del lines[0]
    if not lines:
        return iter(())
    first = lines[0][1]
    if _layout_of(first, notation) is _BARE and (delimiter := _delimiter_of(first, notation)):
        return _of_table(text, delimiter, notation)
    return _of_lines(lines, notation)
