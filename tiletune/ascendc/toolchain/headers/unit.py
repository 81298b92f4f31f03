"""A header as libclang parses it, and which of its errors bear on a declaration.

Most headers have errors here, for want of the system's and the vendor's headers. libclang goes on
after one with a guess, such as `int` for an unknown type, so a layout is trusted only where no
error touches what it is made of.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from clang.cindex import (
    Cursor,
    Diagnostic,
    Index,
    SourceLocation,
    SourceRange,
    Token,
    TranslationUnit,
    conf,
)
from clang.cindex import CursorKind as Kind

from tiletune.ascendc.toolchain.headers.statements import looks_like_macro, statements_of
from tiletune.ground.errors import InputError, Problem

RECORDS = (Kind.STRUCT_DECL, Kind.CLASS_DECL, Kind.UNION_DECL, Kind.CLASS_TEMPLATE)
METHODS = (Kind.CXX_METHOD, Kind.CONSTRUCTOR, Kind.DESTRUCTOR, Kind.CONVERSION_FUNCTION)
ALIASES = (Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL)

_SCOPES = (Kind.NAMESPACE, Kind.LINKAGE_SPEC, Kind.UNEXPOSED_DECL, *RECORDS)
_REFERENCES = (Kind.TYPE_REF, Kind.TEMPLATE_REF, Kind.DECL_REF_EXPR)
_OPTIONS = (
    *("-xc++", "-std=c++17", "--target=x86_64-linux-gnu", "-nostdinc"),
    *("-fgnuc-version=9", "-U__clang__", "-ferror-limit=0", "-fno-spell-checking"),
    *("-Wno-everything", "-Werror=ignored-pragmas"),
)
_KEEP_GOING = 0x200  # after an include that is not found
_BROKEN_DIRECTIVE = re.compile(
    r"unterminated|nested too deeply|preprocessor (sub)?expression|function-like macro .* not def"
    r"|unreadable include|#pragma pack|#(endif|else|elif) (without|after)"
)
_UNKNOWN = re.compile(r"(?:(?:unknown|no) (type) named?|undeclared identifier) '(\w+)'")
_ADVICE = "declare it, or add the folder of its header to the includes"


class _Error(NamedTuple):
    offset: int
    problem: Problem


def refusal(place: Cursor, message: str) -> InputError:
    location = place.location
    return InputError(Problem(message, file_of(location), location.line))


def file_of(location: Any) -> str:
    return os.path.normpath(location.file.name) if location.file else ""


def _reworded(message: str) -> str:
    if unknown := _UNKNOWN.search(message):
        return f"unknown {unknown[1] or 'name'} '{unknown[2]}'; {_ADVICE}"
    if macro := re.search(r"unknown macro '\w+'", message):
        return f"{macro[0]}; {_ADVICE}"
    return message[:300]


def declarations_in(scope: Cursor) -> Iterator[Cursor]:
    """Each struct and each alias, at any depth."""
    for each in scope.get_children():
        if each.kind in ALIASES or (each.kind in RECORDS and each.is_definition()):
            yield each
        if each.kind in _SCOPES:
            yield from declarations_in(each)


def _needs(cursor: Cursor) -> Iterator[Cursor]:
    """The declarations on which the type or the value of `cursor` rests."""
    for child in cursor.get_children():
        if cursor.kind in RECORDS and child.kind.is_declaration():
            yield from [child] if child.kind == Kind.FIELD_DECL else []
        else:
            uses = (each for each in child.walk_preorder() if each.kind in _REFERENCES)
            yield from filter(None, (each.referenced for each in uses))


class Unit:
    """`texts` has the text of each file by its name. The first is the one that is parsed."""

    def __init__(self, texts: Mapping[str, str], options: Sequence[str]) -> None:
        self._contents = {name: bytearray(text.encode()) for name, text in texts.items()}
        self._options = [os.fsencode(each) for each in (*_OPTIONS, *options)]
        self._parse()
        while self._blank_spare_words():
            self._parse()

    def _parse(self) -> None:
        files = [(os.fsencode(name), bytes(each)) for name, each in self._contents.items()]
        flags = TranslationUnit.PARSE_SKIP_FUNCTION_BODIES | _KEEP_GOING
        self._parsed = Index.create().parse(files[0][0], self._options, files, flags)
        self.cursor: Cursor = self._parsed.cursor
        self._errors: dict[str, list[_Error]] = {}
        for each in self._parsed.diagnostics:
            if each.severity >= Diagnostic.Error and "file not found" not in each.spelling:
                file, location = file_of(each.location), each.location
                problem = Problem(_reworded(each.spelling), file, location.line)
                self._errors.setdefault(file, []).append(_Error(location.offset, problem))

    def _blank_spare_words(self) -> bool:
        """Takes methods and initial values out of each struct that has errors. False if none has.

        An error in one of them can make libclang skip the member that follows it.
        """
        contents = {os.path.realpath(name): each for name, each in self._contents.items()}
        has_changed = False
        for record in declarations_in(self.cursor):
            errors = self._errors_in(record) if record.kind in RECORDS else []
            content = contents.get(os.path.realpath(file_of(record.location))) if errors else None
            if not content:
                continue
            for statement in statements_of(record):
                is_sound = not any(statement.holds(each.offset) for each in errors)
                for _, start, end, _ in [] if is_sound else statement.spare_words():
                    content[start:end] = re.sub(rb"[^\n]", b" ", content[start:end])
                    has_changed = True
        return has_changed

    def check_directives(self) -> None:
        """Refuses a header in which the preprocessor has lost its way."""
        for errors in self._errors.values():
            for _, problem in errors:
                if _BROKEN_DIRECTIVE.search(problem.message):
                    raise InputError(problem)

    def _errors_in(self, cursor: Cursor, end: int | None = None) -> list[_Error]:
        start, end = cursor.extent.start, end or cursor.extent.end.offset
        errors = self._errors.get(file_of(start), [])
        return [each for each in errors if start.offset <= each.offset <= end]

    def _tail(self, record: Cursor) -> list[Token]:
        """The tokens between a struct's closing brace and its semicolon."""
        end = record.extent.end
        if not end.file or next(statements_of(record), None) is None:
            return []
        limit = SourceLocation.from_position(self._parsed, end.file, end.line + 2, 1)
        tokens = self._parsed.get_tokens(extent=SourceRange.from_locations(end, limit))
        return list(takewhile(lambda each: each.spelling != ";", tokens))

    def _record_errors(self, record: Cursor) -> list[_Error]:
        tail = self._tail(record)
        siblings = record.lexical_parent.get_children() if tail and record.lexical_parent else []
        for each in siblings:  # in `struct A {} PACKED;`, an unknown macro parses as a variable
            is_variable = each.kind == Kind.VAR_DECL and each.spelling == tail[0].spelling
            if is_variable and looks_like_macro(each.spelling):
                raise refusal(each, f"unknown macro '{each.spelling}'; {_ADVICE}")
        errors = self._errors_in(record, tail[-1].extent.end.offset if tail else None)
        others = [each for each in statements_of(record) if each.is_not_data] if errors else []
        return [error for error in errors if not any(each.holds(error.offset) for each in others)]

    def _own_errors(self, cursor: Cursor) -> list[_Error]:
        if cursor.kind in RECORDS:
            return self._record_errors(cursor)
        if cursor.kind == Kind.ENUM_CONSTANT_DECL:  # its value follows from those before it
            starts = (each.location.offset for each in cursor.semantic_parent.get_children())
            following = next((at for at in starts if at > cursor.location.offset), None)
            return self._errors_in(cursor.semantic_parent, following)
        return self._errors_in(cursor)

    def check(self, declaration: Cursor) -> None:
        """Raises InputError if an error touches a declaration, or any on which it rests."""
        waiting, seen = [declaration], {declaration.hash}
        for cursor in waiting:
            if errors := self._own_errors(cursor):
                raise InputError(errors[0].problem)
            new = {each.hash: each for each in _needs(cursor) if each.hash not in seen}
            waiting += new.values()
            seen |= new.keys()
        for cursor in reversed(waiting):
            if conf.lib.clang_isInvalidDeclaration(cursor):
                message = f"'{cursor.spelling}' rests on a type or a constant that cannot be read"
                raise refusal(cursor, f"{message}; {_ADVICE}")
