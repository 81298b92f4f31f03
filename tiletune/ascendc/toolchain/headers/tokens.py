"""C++ text as tokens that know their line, and as groups in matching brackets."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tiletune.ground.errors import InputError, Problem

MAX_NESTING = 100
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(
    r"""(?P<end>\n)
    |(?P<blank>[^\S\n]+|\ufeff|\\[ \t]*\n|//(?:\\\n|[^\n])*|/\*.*?\*/)
    |(?P<unclosed>/\*)
    |R"(?P<fence>\w{0,16})\(.*?(?:\)(?P=fence)"|\Z)
    |"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){1,12}'
    |\d(?:[\w.]|'\w)*|\w+
    |::|\#\#|\.\.\.|&&|\|\||<<|>>|[<>=!]=|.""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """A word or a sign. A group is its opening bracket, with the rest as `inner`."""

    text: str
    file: str
    line: int
    after_blank: bool = True
    pack_bytes: int | None = None  # the #pragma pack in force
    inner: tuple["Token", ...] = ()

    def error(self, message: str) -> InputError:
        return InputError(Problem(message, self.file, self.line))


Tokens = Sequence[Token]


def lines_of(text: str, file: str) -> Iterator[list[Token]]:
    """The tokens of each logical line that has any."""
    tokens: list[Token] = []
    line, after_blank = 1, True
    for match in _TOKEN.finditer(text + "\n\n"):
        if match["unclosed"]:
            raise InputError(Problem("this comment is never closed", file, line))
        if match["end"] and tokens:
            yield tokens
            tokens = []
        blank = bool(match["end"] or match["blank"])
        if not blank:
            tokens.append(Token(match[0], file, line, after_blank))
        line, after_blank = line + match[0].count("\n"), blank


def grouped(tokens: Tokens) -> list[Token]:
    levels: list[list[Token]] = [[]]
    for token in tokens:
        if token.text not in _CLOSERS.values():
            levels[-1].append(token)
            if token.text in _CLOSERS:
                levels.append([])
            if len(levels) > MAX_NESTING:
                raise token.error(f"brackets are nested more than {MAX_NESTING} deep")
        elif len(levels) > 1 and _CLOSERS[levels[-2][-1].text] == token.text:
            inner = levels.pop()
            levels[-1][-1] = levels[-1][-1]._replace(inner=tuple(inner))
        else:
            raise token.error(f"this '{token.text}' closes nothing")
    if len(levels) > 1:
        raise levels[-2][-1].error(f"this '{levels[-2][-1].text}' is never closed")
    return levels[0]


def flattened(tokens: Tokens) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from flattened(token.inner)


def texts(tokens: Tokens) -> list[str]:
    return [token.text for token in tokens]


def split(tokens: Tokens, separator: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def name_length(tokens: Tokens) -> int:
    """How many of the first tokens make one name, such as `a::b::c`."""
    end = int(texts(tokens[:1]) == ["::"])
    while end < len(tokens) and tokens[end].text.isidentifier():
        if texts(tokens[end + 1 : end + 2]) != ["::"]:
            return end + 1
        end += 2
    return 0
