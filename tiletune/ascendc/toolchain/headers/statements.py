"""The statements in a struct's body, told apart by their tokens.

libclang's own tree will not do for this: it drops a member that it cannot parse.
"""

from collections.abc import Iterator
from typing import NamedTuple

from clang.cindex import Cursor, TokenKind

_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_ATTRIBUTES = ("__attribute__", "alignas", "_Alignas", "decltype")
_NOT_DATA = ("static", "constexpr", "using", "typedef", "friend", "static_assert", "template")
_TYPES = ("struct", "class", "union", "enum")


class Word(NamedTuple):
    """A token, its bytes in the file, and how many brackets are open around it."""

    text: str
    start: int
    end: int
    depth: int


def looks_like_macro(name: str) -> bool:
    return name.isupper() and len(name) > 2


def _body(record: Cursor) -> Iterator[Word]:
    """Without comments and directives. A struct in the macro style has none."""
    depth, directive_line, is_inside = 0, 0, False
    for token in record.get_tokens():
        text, extent = token.spelling, token.extent
        directive_line = extent.start.line if text == "#" else directive_line
        if token.kind == TokenKind.COMMENT or extent.start.line == directive_line:
            continue
        depth -= is_inside and text in _CLOSING
        if is_inside and depth >= 0:
            yield Word(text, extent.start.offset, extent.end.offset, depth)
        depth += is_inside and text in _OPENING
        is_inside = is_inside or text == "{"


class Statement(NamedTuple):
    words: list[Word]
    owner: str

    def holds(self, offset: int) -> bool:
        return self.words[0].start <= offset <= self.words[-1].start

    @property
    def _outer(self) -> list[str]:
        return [each.text for each in self.words if each.depth == 0]

    @property
    def _may_be_macro(self) -> bool:
        """A macro that nothing defines may declare members."""
        return looks_like_macro(self.words[0].text) and self.words[0].text != self.owner

    @property
    def is_method(self) -> bool:
        outer = self._outer
        if "operator" in outer:
            return True
        head = outer[: outer.index("=")] if "=" in outer else outer
        names = [at - 1 for at, each in enumerate(head) if each == "("]
        names = [at for at in names if head[at] not in _ATTRIBUTES]
        if not names or (names[0] < 1 and head[0] != self.owner):
            return False
        return head[names[0] + 3 : names[0] + 4] not in (["("], ["["])  # as after (*pointer)

    @property
    def is_not_data(self) -> bool:
        return self.words[0].text in _NOT_DATA or (
            self.words[0].text in _TYPES and self._outer[-2:] == ["}", ";"] and self._has_name
        )

    @property
    def _has_name(self) -> bool:
        return self._outer[1] != "{" or self.words[0].text == "enum"

    def spare_words(self) -> list[Word]:
        """Those that have no bearing on the layout: a method, or a member's initial values."""
        if self.is_method:
            return [] if self._may_be_macro or "virtual" in self._outer else self.words
        if self.words[0].text in (*_NOT_DATA, *_TYPES):
            return []
        spare, is_value = [], False
        for word in self.words:
            if word.depth == 0 and word.text in ("=", "{", ",", ";"):
                is_value = word.text in ("=", "{")
            spare += [word] * is_value
        return spare


def statements_of(record: Cursor) -> Iterator[Statement]:
    words, statement = list(_body(record)), Statement([], record.spelling)
    for word, following in zip(words, [*words[1:], None], strict=False):
        statement.words.append(word)
        if word.depth:
            continue
        is_label = word.text == ":" and statement.words[0].text in (
            "public",
            "private",
            "protected",
        )
        goes_on = following is not None and following.text in (",", "{")
        if (
            is_label
            or word.text == ";"
            or (word.text == "}" and not goes_on and statement.is_method)
        ):
            yield statement
            statement = Statement([], record.spelling)
