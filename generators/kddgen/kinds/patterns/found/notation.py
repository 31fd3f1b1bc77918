"""The ways in which miners write a pattern's items as text."""

import ast
import re

from kddgen.kinds.patterns.forms import Form
from kddgen.kinds.patterns.names import Names
from kddgen.recipes.messages import show

NUMBER = r"-?(?:\d{1,30}(?:[.,]\d{0,400})?|\.\d{1,400})(?:[eE][-+]?\d{1,3})?"
_NUMBER = re.compile(NUMBER)
_ITEM_NUMBER = re.compile(r"-?\d{1,30}")
_PLAIN = re.compile(r"[0-9 \t]*")
_WRAPPED = re.compile(r"(?:frozenset|set)?(?:\(\{(.*)\}\)|\{(.*)\}|\[(.*)\]|\((.*)\))", re.DOTALL)
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_QUOTED_LIST = re.compile(rf"(?:(?:np\.str_\()?(?:{_QUOTED.pattern})\)?[,\s]*+)++")
_WORD = re.compile(r'"(?:[^"\\]|\\.)*+"|[^\s"]++')
_SPACED = re.compile(rf"(?:(?:{_WORD.pattern})\s*+)++")
_NUMPY_NUMBER = re.compile(r"np\.u?int\d\d?\((-?\d+)\)")
_ELEMENT = re.compile(r"[\[{(][^\[\]{}()]*+[\]})]")
_ARROW = re.compile(r"(?:^|\s)(==>|=>|->|<-)(?:\s|$)")
_END_OF_ELEMENT = re.compile(r"(?:^|\s)-1(?=\s|$)")


class UnreadableError(Exception):
    """Says why a line or an entry cannot be read. Whoever catches it knows which one it was."""


def read_number(text: str) -> float:
    """An int if it is written as one. A decimal comma is as good as a point."""
    text = text.strip()
    if not _NUMBER.fullmatch(text):
        raise UnreadableError(f"{show(text)} stands where a number belongs")
    return int(text) if text.isdecimal() else float(text.replace(",", "."))


def _unquoted(text: str) -> str:
    try:
        return str(ast.literal_eval(text)) if "\\" in text else text[1:-1]
    except (SyntaxError, ValueError):
        raise UnreadableError(f"{show(text)} is not quoted properly") from None


class Notation:
    """Reads patterns of one form, over the items of one dataset."""

    def __init__(self, form: Form, names: Names) -> None:
        self.form, self._names = form, names

    def is_name(self, text: str) -> bool:
        """Whether the text, whole, is the name of an item."""
        return self._names.are_text and self._names.code(text) is not None

    def _words(self, text: str) -> list[str]:
        if self.is_name(text):
            return [text]
        if not self._names.are_text:
            return _NUMPY_NUMBER.sub(r"\1", text).replace(",", " ").split()
        splits = [[word.strip() for word in text.split(by)] for by in ("\t", ",", None)]
        if '"' in text and _SPACED.fullmatch(text):
            words = _WORD.findall(text)
            splits.append([_unquoted(word) if word[0] == '"' else word for word in words])
        whole = (words for words in splits if all(map(self.is_name, filter(None, words))))
        return list(filter(None, next(whole, max(splits, key=self._merit))))

    def _merit(self, words: list[str]) -> tuple[int, int]:
        return sum(map(self.is_name, words)), len(words)

    def items(self, text: str) -> list[str]:
        """`1 2`, `{1,2}`, `[1, 2]` or `frozenset({'1', '2'})`. Other words are no items."""
        if not self._names.are_text and _PLAIN.fullmatch(text):
            return text.split()
        words = self._words(text := text.strip())
        if not all(map(self.is_name, words)) and (wrapped := _WRAPPED.fullmatch(text)):
            inner = wrapped[wrapped.lastindex or 0].strip()
            if _QUOTED_LIST.fullmatch(inner):
                return list(map(_unquoted, _QUOTED.findall(inner)))
            words = self._words(inner)
        for word in words:
            if not self.is_name(word) and not _ITEM_NUMBER.fullmatch(word):
                is_rule = self.form is not Form.RULE and _ARROW.search(text)
                raise UnreadableError(
                    "it is a rule, so set kind to rules"
                    if is_rule
                    else f"{show(word)} is not an item of the data"
                )
        return words

    def _sides(self, text: str) -> list[list[str]]:
        pieces = _ARROW.split(text)
        if len(pieces) != 3:
            raise UnreadableError("a rule needs one arrow: ==>, =>, -> or <-")
        left, arrow, right = pieces
        return list(map(self.items, [right, left] if arrow == "<-" else [left, right]))

    def _elements(self, text: str) -> list[list[str]]:
        """`1 -1 4 5 -1`, `[[1], [4, 5]]` or `<{1},{4,5}>`. In `1 4 5`, each item is an element."""
        text = text.strip()
        if _END_OF_ELEMENT.search(text):
            *elements, last = _END_OF_ELEMENT.split(text.removesuffix(" -2"))
            return list(map(self.items, [*elements, last] if last.strip() else elements))
        inner = text[1:-1] if text[:1] + text[-1:] in ("[]", "()", "<>") else text
        if (elements := _ELEMENT.findall(inner)) and not _ELEMENT.sub("", inner).strip(", "):
            return list(map(self.items, elements))
        return [[item] for item in self.items(text)]

    def parts(self, text: str) -> list[list[str]]:
        """An itemset alone, a rule's two sides, or a sequence's elements."""
        if self.form is Form.ITEMSET:
            return [self.items(text)]
        return self._sides(text) if self.form is Form.RULE else self._elements(text)
