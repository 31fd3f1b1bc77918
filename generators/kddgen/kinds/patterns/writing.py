"""The patterns of a key as lines of JSON, of SPMF's output, or of CSV."""

import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kddgen.compiled.arrays import Bytes, Ids, Ints, starts_of, u64
from kddgen.compiled.jit import inline, kernel
from kddgen.engine.pool import map_blocks
from kddgen.files.file import Chunks
from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.patterns.names import Label, Names
from kddgen.kinds.patterns.table import BLOCK_PATTERNS, BREAK, Patterns

_OPENING, _SEPARATOR, _FIRST_ITEM = 1, 2, 3
"""Texts by number. That of a BREAK is number 0."""


class Style(NamedTuple):
    """A line is the opening, the items with what stands between them, and the numbers."""

    opening: str
    separator: str
    at_break: str
    numbers: dict[str, str]
    """Each field's text, with `%r` for its value. The first closes the items."""
    item: Callable[[Label], str] = str


def _as_json(label: Label) -> str:
    return json.dumps(label, ensure_ascii=False)


def _in_quotes(label: Label) -> str:
    return _as_json(label).replace('"', '""')


def _as_word(label: Label) -> str:
    """SPMF has no way to write a name with a space, so that is quoted as in JSON."""
    text = str(label)
    return text if text.split() == [text] and '"' not in text else _as_json(text)


def _numbers(form: Form, closing: str, text: str, end: str) -> dict[str, str]:
    texts = [text.format(field) for field in form.count_fields]
    texts[0] = closing + texts[0]
    texts[-1] += end
    return dict(zip(form.count_fields, texts, strict=True))


def json_style(form: Form) -> Style:
    """Each line starts with the comma that ends the one before."""
    depth = 2 if form is Form.SEQUENCE else 1
    at_break = '], "consequent": [' if form is Form.RULE else "], ["
    numbers = _numbers(form, "]" * depth, ', "{}": %r', "}")
    return Style(f',\n{{"{form.value[0]}": {"[" * depth}', ", ", at_break, numbers, _as_json)


def spmf_style(form: Form) -> Style:
    """As SPMF writes its results."""
    if form is Form.RULE:
        numbers = {"count": " #SUP: %r", "confidence": " #CONF: %r\n"}
        return Style("", " ", " ==> ", numbers, _as_word)
    closing = " -1" if form is Form.SEQUENCE else ""
    return Style("", " ", " -1 ", {"count": closing + " #SUP: %r\n"}, _as_word)


def csv_style(form: Form, names: Names) -> Style:
    """Numbers stand as in SPMF's lines. Names stand in a JSON list, which no spreadsheet takes
    for a formula or a date."""
    if names.are_text:
        depth = 2 if form is Form.SEQUENCE else 1
        at_break = ']","[' if form is Form.RULE else "], ["
        numbers = _numbers(form, "]" * depth + '"', ",%r", "\n")
        return Style('"' + "[" * depth, ", ", at_break, numbers, _in_quotes)
    numbers = _numbers(form, " -1" if form is Form.SEQUENCE else "", ",%r", "\n")
    return Style("", " ", "," if form is Form.RULE else " -1 ", numbers)


class _Texts(NamedTuple):
    starts: Ints
    content: Bytes


def _texts(texts: Iterable[str]) -> _Texts:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    return _Texts(starts_of([*map(len, encoded)]), np.frombuffer(b"".join(encoded), np.uint8))


@inline
def _put(texts: _Texts, text: int, out: Bytes, at: int) -> int:
    start, end = texts.starts[u64(text)], texts.starts[u64(text + 1)]
    if len(out):
        for index in range(start, end):
            out[u64(at + index - start)] = texts.content[u64(index)]
    return int(at + end - start)


@kernel
def _write(
    offsets: Ints, codes: Ids, slots: Ids, words: _Texts, picks: Ints, tails: _Texts, out: Bytes
) -> int:
    """Returns the length of the lines. With an empty `out`, it only measures."""
    at = 0
    for pattern in range(len(offsets) - 1):
        at, previous = _put(words, _OPENING, out, at), BREAK
        for code in codes[offsets[pattern] : offsets[pattern + 1]]:
            if code != BREAK and previous != BREAK:
                at = _put(words, _SEPARATOR, out, at)
            at, previous = _put(words, slots[u64(code)], out, at), code
        for field in range(len(picks)):
            at = _put(tails, picks[field, pattern], out, at)
    return at


class Writer:
    """Writes patterns in a style."""

    def __init__(self, patterns: Patterns, names: Names, style: Style) -> None:
        self._patterns, self._style = patterns, style
        self._slots = np.zeros(int(patterns.codes.max(initial=0)) + 1, np.int32)
        self._slots[patterns.codes] = 1
        self._slots[BREAK] = 0
        used = np.flatnonzero(self._slots)
        self._slots[used] = np.arange(_FIRST_ITEM, _FIRST_ITEM + len(used))
        items = map(style.item, names.labels(used.tolist()))
        self._words = _texts([style.at_break, style.opening, style.separator, *items])

    def _values(self, field: str, block: range) -> NDArray[Any]:
        if field == "confidence":
            return np.asarray(
                self._values("count", block) / self._values("antecedent_count", block)
            )
        return self._patterns.field(field)[block.start : block.stop]

    def _lines(self, block: range) -> memoryview:
        tails: list[str] = []
        picks = np.empty((len(self._style.numbers), len(block)), np.int64)
        for index, (field, text) in enumerate(self._style.numbers.items()):
            distinct, picks[index] = np.unique(self._values(field, block), return_inverse=True)
            picks[index] += len(tails)
            tails += [text % value for value in distinct.tolist()]
        offsets = self._patterns.offsets[block.start : block.stop + 1]
        given = offsets, self._patterns.codes, self._slots, self._words, picks, _texts(tails)
        out = np.empty(_write(*given, np.empty(0, np.uint8)), np.uint8)
        _write(*given, out)
        return out.data

    def chunks(self) -> Chunks:
        """All the lines."""
        return map_blocks(self._lines, range(self._patterns.size), BLOCK_PATTERNS)

    def size(self) -> int:
        """About how many bytes they take, by the middle one."""
        middle = self._patterns.size // 2
        return self._patterns.size and self._patterns.size * len(
            self._lines(range(middle, middle + 1))
        )
