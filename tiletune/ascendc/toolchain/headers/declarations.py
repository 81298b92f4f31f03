"""Finds the structs, enums, aliases and constants among any other code.

Nothing is understood here beyond its name, so only what a struct uses can get it refused.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from tiletune.ascendc.toolchain.headers.tokens import Token, Tokens, split, texts

Scope = tuple[str, ...]
Kind = Literal["macro", "plain", "enum", "alias", "constant"]

ATTRIBUTES = ("__attribute__", "alignas", "_Alignas")
_TAGS = ("struct", "class", "union", "enum")
_LONGEST_HEAD = 200  # tokens before a body; looking no further keeps the scan linear
_BEGIN, _END = "BEGIN_TILING_DATA_DEF", "END_TILING_DATA_DEF"


@dataclass(eq=False)
class Declaration:
    """`head` is a constant's or an enum's type, or what stands around a struct's body.

    `body` is a constant's value, an alias's type or a struct's members.
    """

    kind: Kind
    name: Token
    scope: Scope
    head: Tokens = ()
    body: Tokens = ()
    statements: list[list[Token]] = field(default_factory=list)

    @property
    def path(self) -> Scope:
        return (*self.scope, self.name.text)


def looks_like_macro(token: Token) -> bool:
    return token.text.isidentifier() and token.text.isupper() and len(token.text) > 2


def is_function(statement: Tokens) -> bool:
    """Whether a parameter list comes before any initial value."""
    words = texts(statement)
    head = list(takewhile(lambda word: word != "=", words))
    calls = (before for before, word in zip(["", *head], head, strict=False) if word == "(")
    return "operator" in words or any(name not in ATTRIBUTES for name in calls)


def statements_of(tokens: Tokens) -> Iterator[list[Token]]:
    statement: list[Token] = []
    for position, token in enumerate(tokens):
        words = texts(statement[-1:])
        if token.text == ":" and words in (["public"], ["private"], ["protected"]):
            yield from filter(None, [statement[:-1]])
            statement = []
            continue
        if token.text in (_BEGIN, "namespace") and statement and words != ["using"]:
            yield statement  # a macro call with no semicolon
            statement = []
        if token.text != ";" or (statement and statement[0].text == _BEGIN):
            statement.append(token)
        goes_on = texts(tokens[position + 1 : position + 2]) in ([","], ["{"])
        if statement and _ends(statement, token) and not (token.text == "{" and goes_on):
            yield statement
            statement = []
    if statement:
        yield statement


def _ends(statement: Tokens, last: Token) -> bool:
    if statement[0].text == _BEGIN:
        return last.text == _END
    if last.text == "{":
        opens_scope = statement[0].text in ("namespace", "extern")
        head = statement[:_LONGEST_HEAD]
        return opens_scope or (is_function(head) and _tag_of(head) is None)
    return last.text == ";"


def _tag_of(statement: Tokens) -> int | None:
    """Where `struct` or its like stands, if the statement defines a type."""
    words = texts(statement)
    end = words.index("{") if "{" in words else 0
    tags = [at for at in range(end) if words[at] in _TAGS and words[at - 1 : at] != ["enum"]]
    if not tags:
        return None
    between = statement[tags[-1] : end]
    return None if is_function(between) or "=" in texts(between) else tags[-1]


class Declarations:
    def __init__(self, tokens: Tokens) -> None:
        self.all: list[Declaration] = []
        self._by_name: dict[str, list[Declaration]] = {}
        self._scan(tokens, ())

    def matching(self, path: Scope) -> list[Declaration]:
        """Those whose full name ends so."""
        return [each for each in self._by_name.get(path[-1], []) if each.path[-len(path) :] == path]

    def find(self, name: Tokens, scope: Scope) -> Declaration | None:
        """The innermost of that name or, as after `using namespace`, the only one."""
        path = tuple(word for word in texts(name) if word != "::")
        matches = self.matching(path)
        for depth in range(0 if name[0].text == "::" else len(scope), -1, -1):
            if inner := [each for each in matches if each.path == scope[:depth] + path]:
                matches = inner
                break
        if len(matches) > 1:
            places = " and ".join(f"{each.name.file}:{each.name.line}" for each in matches[:2])
            raise name[-1].error(f"'{path[-1]}' is declared more than once: at {places}")
        return matches[0] if matches else None

    def _add(self, declaration: Declaration) -> Declaration:
        self.all.append(declaration)
        self._by_name.setdefault(declaration.name.text, []).append(declaration)
        return declaration

    def _scan(self, tokens: Tokens, scope: Scope) -> list[list[Token]]:
        """Returns the statements, with the name of each type in place of its definition."""
        others = []
        for statement in statements_of(tokens):
            first, last = statement[0], statement[-1]
            if first.text == _BEGIN:
                self._add_macro_struct(statement, scope)
            elif first.text in ("namespace", "extern") and last.text == "{":
                names = statement[1:-1] if first.text == "namespace" else []
                if not is_function(statement):
                    self._scan(last.inner, scope + tuple(filter(str.isidentifier, texts(names))))
            else:
                if (tag := _tag_of(statement)) is not None:
                    statement = self._add_type(statement, tag, scope)
                if statement and not self._add_name(statement, scope):
                    others.append(statement)
        return others

    def _add_macro_struct(self, statement: Tokens, scope: Scope) -> None:
        if len(statement) < 3 or len(statement[1].inner) != 1 or statement[-1].text != _END:
            raise statement[0].error(f"expected {_BEGIN}(Name), its fields, and {_END}")
        self._add(Declaration("macro", statement[1].inner[0], scope, body=statement[2:-1]))

    def _add_type(self, statement: Tokens, tag: int, scope: Scope) -> list[Token]:
        """Returns what else the statement declares."""
        brace = texts(statement).index("{")
        before, body, after = statement[:tag], statement[brace], list(statement[brace + 1 :])
        head = list(statement[tag:brace])
        while texts(after[:2]) == ["__attribute__", "("]:
            head, after = [head[0], *after[:2], *head[1:]], after[2:]
        reserved = (*_TAGS, *ATTRIBUTES, "final")
        names = [
            each
            for each in split(head, ":")[0]
            if each.text.isidentifier() and each.text not in reserved
        ]
        is_typedef = "typedef" in texts(before)
        if not names and is_typedef and len(after) == 1:
            names, after = after, []
        name = names[-1] if names else body._replace(text=f"unnamed_{len(self.all)}")
        if head[0].text == "enum":
            self._add_enum(Declaration("enum", name, scope, head, body.inner))
        else:
            head = [each for each in (*before, *head) if each.text == "template"] + head
            trailing = after[:-1] if is_typedef else after[:1]  # as in `} PACKED;`
            head[1:1] = filter(looks_like_macro, trailing)
            head = [each for each in head if each is not name] + [body]
            struct = self._add(Declaration("plain", name, scope, head, body.inner))
            struct.statements = self._scan(body.inner, struct.path)
            if not names and not after:
                return [head[0]]  # its members would be the outer struct's: refused there
        return [*before, name, *after] if after else []

    def _add_enum(self, enum: Declaration) -> None:
        self._add(enum)
        scope = enum.path if {"class", "struct"} & set(texts(enum.head)) else enum.scope
        value = [enum.name._replace(text="0")]
        for name, *rest in filter(None, split(enum.body, ",")):
            self._add(Declaration("constant", name, scope, body=rest[1:] if rest else value))
            value = [name, name._replace(text="+"), name._replace(text="1")]

    def _add_name(self, statement: Tokens, scope: Scope) -> bool:
        """Takes note of an alias or of constants. False if the statement is something else."""
        words = texts(statement)
        if words[0] == "using":
            if words[2:3] == ["="] and len(words) > 3:
                self._add(Declaration("alias", statement[1], scope, body=statement[3:]))
            return True
        if words[0] == "typedef":
            first = split(statement[1:], ",")[0]
            meant = [each for each in first[:-1] if each.text not in _TAGS]
            if meant and texts(meant) != texts(first[-1:]):
                self._add(Declaration("alias", first[-1], scope, body=meant))
            return True
        is_member = any(each.kind == "plain" for each in self.matching(scope)) if scope else False
        marks = {"static", "constexpr"} if is_member else {"const", "constexpr"}
        if marks & set(words) and not is_function(statement):
            self._add_constants(statement, scope)
            return True
        return False

    def _add_constants(self, statement: Tokens, scope: Scope) -> None:
        type_name: Tokens = ()
        for part in split(statement, ","):
            left, *values = split(part, "=")
            if not values and left and left[-1].text == "{":
                left, values = left[:-1], [list(left[-1].inner)]
            type_name = type_name or left[:-1]
            if left and len(values) == 1:
                self._add(Declaration("constant", left[-1], scope, type_name, values[0]))
