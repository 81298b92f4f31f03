"""Makes C++ of `kernel<<<blocks, ub, stream>>>(arguments)`.

It works on the preprocessor's output, and so also sees the launches of headers and macros.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Line markers and literals, whose brackets mean nothing.
_TEXT = re.compile(
    r"""^\#.*|R"(\w*)\((?s:.*?)\)\1"|"(?:\\.|[^"\\\n])*"|(?<![0-9A-Fa-f])'(?:\\.|[^'\\\n])+'""",
    re.M,
)
_OPENING = re.compile(r"(?<!operator)(?<!operator )<<<")
_CLOSING = re.compile(r"[^;]*?(>>>)\s*\(")
_KEYWORDS = ("return", "else", "do")
_LONGEST_NAME = 4000


class _Launch(NamedTuple):
    """Where its kernel, its `<<<`, its `>>>` and its end are."""

    start: int
    opening: int
    closing: int
    end: int


def _past_brackets(code: str, at: int, pair: str) -> int:
    """The position after the bracket that closes the one at `at`."""
    depth = 0
    for position in range(at, len(code)):
        depth += (code[position] == pair[0]) - (code[position] == pair[1])
        if not depth:
            return position + 1
    return len(code)


def _past_template_arguments(backwards: str, at: int) -> int:
    depth = 0
    while at < len(backwards):
        depth += (backwards[at] == ">") - (backwards[at] == "<")
        at = _past_brackets(backwards, at, ")(") if backwards[at] == ")" else at + 1
        if not depth:
            break
    return at


def _kernel_length(backwards: str) -> int:
    """The length of the expression that a text ends with, such as `ns::add<T>` or `table[n]`."""
    at = end = 0
    while True:
        at = len(backwards) - len(backwards[at:].lstrip())
        if backwards.startswith("]", at):
            at = _past_brackets(backwards, at, "][")
        elif backwards.startswith(">", at):
            at = _past_template_arguments(backwards, at)
        elif backwards.startswith(")", at):
            return end or _past_brackets(backwards, at, ")(")
        elif (word := re.match(r"\w+", backwards[at:])) and word[0][::-1] not in _KEYWORDS:
            at = end = at + word.end()
            if not (link := re.match(r"\s*(::|\.|>-)", backwards[at:])):
                return end
            at = end = at + link.end()
        else:
            return end


def _launches(text: str) -> Iterator[_Launch]:
    code = _TEXT.sub(lambda found: " " * len(found[0]), text)
    for opening in _OPENING.finditer(code):
        at = opening.start()
        length = _kernel_length(code[max(at - _LONGEST_NAME, 0) : at][::-1])
        if length and (rest := _CLOSING.match(code, at)):
            yield _Launch(
                at - length, at, rest.start(1), _past_brackets(code, rest.end() - 1, "()")
            )


def _as_call(text: str, launch: _Launch) -> str:
    kernel = text[launch.start : launch.opening]
    name = " ".join(_TEXT.sub("", kernel).split())
    call = f"[=](auto&... tiletune_arguments) {{ {kernel}(tiletune_arguments...); }}"
    settings = text[launch.opening + 3 : launch.closing]
    # Once it has been passed on, NULL is a mere integer.
    arguments = re.sub(r"\b__null\b", "nullptr", text[launch.closing + 3 : launch.end])
    return f'::tiletune::host::launch("{name}", {call}, {settings}){arguments}'


def _as_nothing(text: str, launch: _Launch) -> str:
    lines = text[launch.start : launch.end].split("\n")[1:]
    return "\n".join(["void()", *(each if each.startswith("#") else "" for each in lines)])


def without_chevrons(text: str, *, launches: bool) -> str:
    """The text with each launch as a call, or else left out. Every line keeps its number."""
    parts, done = [], 0
    for each in _launches(text):
        if each.start >= done:
            parts += [text[done : each.start], (_as_call if launches else _as_nothing)(text, each)]
            done = each.end
    return "".join([*parts, text[done:]])
