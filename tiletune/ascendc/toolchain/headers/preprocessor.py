"""Includes, macros, conditions and #pragma pack. An include that is not found is left out."""

import os
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tiletune.ascendc.toolchain.headers.expressions import evaluate
from tiletune.ascendc.toolchain.headers.tokens import Token, Tokens, grouped, lines_of, split, texts
from tiletune.text.files import display_name, read_text

MAX_HEADER_BYTES = 4 << 20
MAX_TOKENS = 1_000_000
MAX_INCLUDE_DEPTH = 50

# These are read as they stand, even where the vendor's definitions are on the include path.
_VENDOR_MACROS = ("BEGIN_TILING_DATA_DEF", "END_TILING_DATA_DEF", "TILING_DATA_FIELD_DEF")
_PREDEFINED = {"__cplusplus": "201703L", "__GNUC__": "9"}

_Pending = tuple[Token, frozenset[str]]  # a token, and the macros that it came out of


class _Macro(NamedTuple):
    parameters: list[str] | None
    body: Tokens


@dataclass
class _Condition:
    start: Token
    active: bool
    decided: bool


class _Undefined:
    """In an #if, every name that is left counts as 0."""

    def value(self, name: Tokens) -> int:
        return 0

    def is_type(self, name: Tokens) -> bool:
        return False

    def size_bytes(self, type_name: Tokens) -> int:
        raise type_name[0].error("an #if cannot use types")

    def cast(self, type_name: Tokens, value: int) -> int:
        return self.size_bytes(type_name)


def preprocess(path: Path, include: Sequence[Path], defines: Mapping[str, str]) -> list[Token]:
    preprocessor = _Preprocessor(include)
    for name, value in {**_PREDEFINED, **defines}.items():
        for line in lines_of(f"{name} {value}", "defines"):
            preprocessor.define(line)
    preprocessor.read(path, depth=0)
    return grouped(preprocessor.output)


class _Preprocessor:
    def __init__(self, include: Sequence[Path]) -> None:
        self.include = include
        self.output: list[Token] = []
        self.macros: dict[str, _Macro] = {}
        self.read_once: set[Path] = set()
        self.packs: list[int | None] = [None]
        self.tokens_left = MAX_TOKENS

    def spend(self, count: int, place: Token) -> None:
        self.tokens_left -= count
        if self.tokens_left < 0:
            raise place.error(f"the source expands past the limit of {MAX_TOKENS:,} tokens")

    def read(self, path: Path, depth: int) -> None:
        conditions: list[_Condition] = []
        code: list[Token] = []
        for line in lines_of(read_text(path, MAX_HEADER_BYTES), display_name(path)):
            self.spend(len(line), line[0])
            active = not conditions or conditions[-1].active
            if line[0].text != "#":
                code += line if active else []
            elif len(line) > 1:
                self.emit(code)
                code = []
                if line[1].text.startswith(("if", "el", "endif")):
                    self.branch(line[1], line[2:], conditions, active)
                elif active and len(line) > 2:
                    self.obey(line[1], line[2:], path, depth)
        if conditions:
            raise conditions[-1].start.error("this #if has no #endif")
        self.emit(code)

    def emit(self, code: Tokens) -> None:
        tokens = deque(self.expanded(code))
        while tokens:
            token = tokens.popleft()
            if token.text == "_Pragma" and len(tokens) >= 3:
                _, quoted, _ = (tokens.popleft() for _ in range(3))
                for line in lines_of(quoted.text.strip('"'), token.file):
                    self.pack(token, texts(line))
            else:
                self.output.append(token._replace(pack_bytes=self.packs[-1]))

    def branch(self, word: Token, rest: Tokens, open_: list[_Condition], active: bool) -> None:
        if word.text.startswith("if"):
            open_.append(_Condition(word, False, decided=not active))
        elif not open_:
            raise word.error(f"this #{word.text} has no #if")
        if word.text == "endif":
            open_.pop()
        else:
            open_[-1].active = not open_[-1].decided and self.holds(word, rest)
            open_[-1].decided |= open_[-1].active

    def holds(self, word: Token, rest: Tokens) -> bool:
        if word.text == "else":
            return True
        if word.text.endswith("def"):
            return any(each.text in self.macros for each in rest[:1]) != word.text.endswith("ndef")
        tokens, known = deque(rest), []
        while tokens:
            token = tokens.popleft()
            if token.text in ("defined", "__has_include") and tokens:
                subject = [tokens.popleft()]
                while subject[0].text == "(" and subject[-1].text != ")" and tokens:
                    subject.append(tokens.popleft())
                name = "".join(texts(subject)).strip("()")
                is_file = token.text != "defined" and self.find(name, Path(word.file).parent)
                token = token._replace(text="1" if is_file or name in self.macros else "0")
            known.append(token)
        return bool(evaluate(grouped(self.expanded(known)), _Undefined(), word))

    def find(self, quoted: str, beside: Path) -> Path | None:
        folders = [beside, *self.include] if quoted.startswith('"') else self.include
        candidates = (folder / quoted[1:-1] for folder in folders)
        return next(filter(os.path.isfile, candidates), None)

    def obey(self, word: Token, rest: Tokens, path: Path, depth: int) -> None:
        if word.text == "define":
            self.define(rest)
        elif word.text == "undef":
            self.macros.pop(rest[0].text, None)
        elif word.text == "pragma" and rest[0].text == "once":
            self.read_once.add(path.resolve())
        elif word.text == "pragma":
            self.pack(word, texts(rest))
        elif word.text == "include":
            name = rest if rest[0].text == "<" else self.expanded(rest)
            found = self.find("".join(texts(name)), path.parent)
            if depth >= MAX_INCLUDE_DEPTH:
                raise word.error(f"includes are nested more than {MAX_INCLUDE_DEPTH} deep")
            if found and found.resolve() not in self.read_once:
                self.spend(100, word)
                self.read(found, depth + 1)

    def define(self, line: Tokens) -> None:
        name, body, parameters = line[0], line[1:], None
        if body and body[0].text == "(" and not body[0].after_blank:
            if ")" not in texts(body):
                raise name.error(f"the parameters of {name.text} are never closed")
            end = texts(body).index(")")
            parameters = ["".join(texts(each)) for each in split(body[1:end], ",")]
            body = body[end + 1 :]
        if not name.text.startswith(_VENDOR_MACROS):
            self.macros[name.text] = _Macro(parameters, body)

    def pack(self, place: Token, words: list[str]) -> None:
        if words[:1] != ["pack"]:
            return
        arguments = [word for word in words[1:] if word not in ("(", ",", ")")]
        if arguments[:1] == ["push"]:
            self.packs.append(self.packs[-1])
        match arguments:
            case ["push"]:
                pass
            case ["pop"]:
                self.packs = self.packs[:-1] or self.packs
            case []:
                self.packs[-1] = None
            case [size] | ["push", size] if size in ("1", "2", "4", "8", "16"):
                self.packs[-1] = int(size)
            case _:
                raise place.error("#pragma pack takes push, pop, and a size of 1, 2, 4, 8 or 16")

    def expanded(self, tokens: Tokens) -> list[Token]:
        return [token for token, _ in self.expand([(each, frozenset()) for each in tokens])]

    def expand(self, tokens: Sequence[_Pending]) -> list[_Pending]:
        rest, done = deque(tokens), []
        while rest:
            token, within = rest.popleft()
            macro = None if token.text in within else self.macros.get(token.text)
            is_called = bool(rest) and rest[0][0].text == "("
            if macro is None or (macro.parameters is not None and not is_called):
                done.append((token, within))
                continue
            arguments = _take_arguments(token, macro.parameters, rest) if macro.parameters else {}
            rest.extendleft(reversed(self.substitute(token, macro.body, arguments, within)))
        return done

    def substitute(
        self, call: Token, body: Tokens, given: dict[str, list[_Pending]], within: frozenset[str]
    ) -> list[_Pending]:
        result: list[_Pending] = []
        within |= {call.text}
        words, piece_length = ["", *texts(body), ""], 0
        for before, word, after in zip(words, words[1:], words[2:], strict=False):
            if word == "##" or (word == "#" and after in given):
                continue
            piece = given.get(word, [(call._replace(text=word), within)])
            if before == "#" and word in given:
                quoted = '"' + "".join(each.text for each, _ in piece) + '"'
                piece = [(call._replace(text=quoted), within)]
            elif word in given and "##" not in (before, after):
                piece = self.expand(piece)
            self.spend(len(within) + sum(1 + len(each.text) // 16 for each, _ in piece), call)
            if before == "##" and piece and piece_length and result[-1][0].text != ",":
                pasted = call._replace(text=result.pop()[0].text + piece[0][0].text)
                piece = [(pasted, within), *piece[1:]]
            result += [(each, hidden | within) for each, hidden in piece]
            piece_length = len(piece)
        return result


def _take_arguments(
    call: Token, parameters: list[str], rest: deque[_Pending]
) -> dict[str, list[_Pending]]:
    names = [each.removesuffix("...") or "__VA_ARGS__" for each in parameters]
    arguments: list[list[_Pending]] = [[] for _ in names]
    rest.popleft()
    position, depth = 0, 1
    while rest:
        pending = rest.popleft()
        depth += (pending[0].text == "(") - (pending[0].text == ")")
        if depth == 0:
            return dict(zip(names, arguments, strict=True))
        if depth == 1 and pending[0].text == "," and position + 1 < len(names):
            position += 1
        else:
            arguments[position].append(pending)
    raise call.error(f"the arguments of {call.text} are never closed")
