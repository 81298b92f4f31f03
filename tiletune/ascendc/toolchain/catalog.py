"""The vendor's names that our headers lack, declared for the sources that use them.

The files in include/catalog list them. A call among them ends the run if it is reached, so a name
that is never run never breaks a build. Declaring only what a source names keeps the build short,
and keeps the thousands of other names from clashing with the source's own.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from tiletune.ascendc.toolchain.includes import INCLUDE
from tiletune.fingerprints import cpp_code

CATALOG = INCLUDE / "catalog"

_OPEN_SCOPES = ("", "AscendC")  # those whose names a kernel's own may clash with
_SCOPES = {"AscendC": "AscendC", "Simt": "AscendC::Simt"}
_SCOPES |= dict.fromkeys(("MicroAPI", "Reg"), "AscendC::Reg")
_WORD = re.compile(r"\b[A-Za-z_]\w*")
_QUALIFIED = re.compile(r"\bAscendC ?:: ?(\w+)")
_QUALIFIED_CALL = re.compile(r"\b(AscendC|MicroAPI|Reg|Simt)::(\w+) ?(?:<[^;{}]*?> ?)?[(;]")
_BARE_TEMPLATE = re.compile(r"(?<![\w:.>])(\w+) ?<")
_TYPE_OR_VARIABLE = re.compile(
    r"\b(?:struct|class|union|define|(?<!using )namespace|enum(?! class| struct)) (\w+)"
    r"|\busing (\w+) ?="
    r"|(?<!return)(?<!else)(?<!namespace)(?<=[\w>,*&])[ \n]?\b(\w+) ?(?:=[^=]|\[[^\]]*\] ?[=;{])"
)
_ENUMERATORS = re.compile(r"(enum class [^{;]*)\{[^}]*\}")
_MACRO = re.compile(r"\bdefine (\w+)")
_ASSIGNED = re.compile(r"\b([A-Z]\w+) ?=[^=]")
_C_MACRO = re.compile(r"[A-Z\d]+_(MAX|MIN|EPSILON|BIT|WIDTH)|INFINITY|NAN|BUFSIZ|EOF")
_FUNCTION = re.compile(r"(?<!return)(?<!else)(?<=[\w>*&])[ \n](\w+) ?\(")
_TEMPLATE_PARAMETERS = {"T": "typename", "V": "auto", "R": "const auto&"}


class Entry(NamedTuple):
    """`refusal` is what a call of it is said to be, with {} for its name."""

    scope: str
    name: str
    text: str
    refusal: str

    @property
    def innermost(self) -> str:
        return self.scope.rpartition(":")[2]

    @property
    def is_call(self) -> bool:
        return self.text.startswith("call ")


def _enumerators(text: str) -> list[str]:
    """Those that stand in the enum's own scope."""
    return re.findall(r"[{,] (\w+)", text) if text.startswith("enum $") else []


@cache
def entries() -> dict[str, list[Entry]]:
    """By each name that they declare. catalog/README.md describes the files."""
    found: dict[str, list[Entry]] = {}
    for path in sorted(CATALOG.glob("*.txt")):
        scope, refusal = "", "{}"
        for line in re.sub(r"\n +", " ", path.read_text()).split("\n"):
            if line.startswith("["):
                scope, _, said = line[1:].partition("]")
                refusal = said.strip() or "{}"
            elif line and not line.startswith("#"):
                names, _, text = line.partition(": ")
                for name in names.split():
                    for key in name, *_enumerators(text):
                        found.setdefault(key, []).append(Entry(scope, name, text, refusal))
    return found


def _stubs(name: str, text: str, what: str) -> str:
    """`text` is as in "call void <TTR>": the result, and any unusual template parameters."""
    result, *heads = re.split(r" <(?=[TVR]+>)", text.removeprefix("call "))
    result = "tiletune::AnyResult" if result == "any" else result
    lines = [f'TILETUNE_REFUSED({result}, {name}, "{what}")']
    prefixes = {head[:end] for head in heads for end in range(len(head))}
    for head in sorted(each for each in prefixes if not re.fullmatch("T{0,3}V*", each)):
        parameters = ", ".join(_TEMPLATE_PARAMETERS[each] for each in head)
        lines.append(f'TILETUNE_REFUSED_AS({result}, {name}, "{what}", {parameters})')
    return " ".join(lines)


def _constructors(entry: Entry, members: list[str], kind: str) -> list[str]:
    if kind == "refused":
        failure = f'tiletune::fail("unsupported-call", "{entry.refusal.format(entry.name)}");'
        taking = f"$(tiletune::AnyArgument, TILETUNE_ANY_ARGUMENTS) {{ {failure} }}"
        return ["constexpr $() {}", taking]
    names = [each.partition(" = ")[0].split()[-1] for each in members]
    parameters = ", ".join(members)
    return [f"constexpr $({parameters}) : {', '.join(f'{n}({n})' for n in names)} {{}}"]


def _with_members(entry: Entry) -> str:
    """Spells out the methods and constructors of a class."""
    head, _, body = entry.text.removesuffix("}").partition("{")
    members: list[str] = []
    for member in filter(None, map(str.strip, re.split(r";(?![^{]*\})", body))):
        names, is_call, text = member.partition(": call ")
        if is_call:
            members += [
                _stubs(name, text, entry.refusal.format(f"{entry.name}::{name}"))
                for name in names.split()
            ]
        elif member.startswith("constructor "):
            members += _constructors(entry, members, member.partition(" ")[2])
        else:
            members.append(member if "=" in member or "{" in member else f"{member} = {{}}")
    return f"{head}{{ {'; '.join(members)}; }}"


def _declaration(entry: Entry, is_modelled: bool) -> str:
    if entry.is_call:
        name = "::".join([*entry.scope.split("::")[1:], entry.name])
        what = f"{name} with these arguments" if is_modelled else entry.refusal.format(name)
        text = _stubs(entry.name, entry.text, what)
    else:
        text = _with_members(entry) if "struct $ " in entry.text else entry.text
        text = text.replace("$", entry.name)
    if text.startswith("#"):
        return text
    return f"namespace {entry.scope} {{ {text}; }}" if entry.scope else f"{text};"


def _declared(code: str) -> set[str]:
    """The types, variables and macros that code seems to declare."""
    return {"".join(groups) for groups in _TYPE_OR_VARIABLE.findall(_ENUMERATORS.sub(r"\1", code))}


@cache
def _words_and_declared(code: str) -> tuple[set[str], set[str]]:
    return set(_WORD.findall(code)), _declared(code)


class _Declarations:
    """What `code` needs of the catalog, beside `ours`, which is the code of our headers.

    Which names a source declares itself is a guess from its text. `missed` are those that the
    compiler then found lacking, and the modelled calls for whose arguments it found no overload.
    """

    def __init__(self, code: str, ours: str, missed: Collection[str] = ()) -> None:
        self._our_words, self._our_names = _words_and_declared(ours)
        self._code, self._missed = code, missed
        self._words = set(_WORD.findall(code))
        self._words |= {"Reg"} if "MicroAPI" in self._words else set()
        certain = {*_QUALIFIED.findall(code), *missed}
        self._own_names = _declared(code) - certain
        self._own_macros = set(_MACRO.findall(code))
        self._own_functions = set(_FUNCTION.findall(code)) - certain
        self._lines: dict[str, None] = {}
        self._seen: set[Entry] = set()

    def _is_ours(self, entry: Entry) -> bool:
        known = self._our_words if entry.is_call else self._our_names
        return entry.scope in _OPEN_SCOPES and entry.name in known

    def _is_wanted(self, entry: Entry) -> bool:
        if entry.scope not in _OPEN_SCOPES:
            return entry.innermost in self._words
        if entry.is_call:
            is_lacking = not self._is_ours(entry) or entry.name in self._missed
            return is_lacking and entry.name not in self._own_names
        if entry.text.startswith("#define"):  # the source's own is most often under an #ifndef
            is_own = entry.name in self._own_names - self._own_macros
        else:
            is_own = entry.name in self._own_names or entry.name in self._own_functions
        return not is_own and not self._is_ours(entry)

    def _add(self, entry: Entry) -> None:
        """After the types and constants that it names."""
        if entry in self._seen:
            return
        self._seen.add(entry)
        text = entry.text
        if header := re.fullmatch(r'#include "(.+)"', text):
            text = cpp_code((INCLUDE / header[1]).read_text())
        words = dict.fromkeys(_WORD.findall(text))
        for each in (each for word in words for each in entries().get(word, ())):
            in_sight = each.scope in (*_OPEN_SCOPES, entry.scope) or each.innermost in words
            is_twin = each.text == entry.text  # the same header, under another of its names
            if in_sight and not (each.is_call or is_twin or self._is_ours(each)):
                self._add(each)
        is_modelled = self._is_ours(entry) and entry.name in self._missed
        self._lines[_declaration(entry, is_modelled)] = None

    def _unlisted_calls(self) -> Iterator[Entry]:
        """Those of another release of the toolkit, which the source says are the vendor's."""
        for scope, name in sorted(set(_QUALIFIED_CALL.findall(self._code))):
            if name in self._missed and name not in entries():
                yield Entry(_SCOPES[scope], name, "call any", "{}")

    def _lookups(self) -> Iterator[str]:
        """g++ finds `Muls<float>(...)` by its arguments only if a template `Muls` is in sight."""
        yield "namespace tiletune::lookup { struct NoArgument {};"
        for name in sorted(set(_BARE_TEMPLATE.findall(self._code)) - self._own_names):
            if any(each.is_call and each.scope == "AscendC" for each in entries().get(name, ())):
                yield f"template <NoArgument*> void {name}(NoArgument);"
        yield "} using namespace tiletune::lookup;"

    def _undefined_macros(self) -> Iterator[str]:
        """The C library's, such as INT_MAX, where the source has a constant of that name."""
        for name in sorted(self._own_names.intersection(_ASSIGNED.findall(self._code))):
            if _C_MACRO.fullmatch(name):
                yield f"#undef {name}"

    def header(self) -> str:
        for word in sorted(self._words & entries().keys()):
            for entry in filter(self._is_wanted, entries()[word]):
                if word == entry.name or word in self._missed:  # an enumerator is a common word
                    self._add(entry)
        for entry in self._unlisted_calls():
            self._add(entry)
        return "\n".join([*self._lines, *self._lookups(), *self._undefined_macros(), ""])


@cache
def _our_headers() -> str:
    """Those that every kernel gets."""
    optional = {CATALOG, INCLUDE / "pto"}
    headers = (each for each in sorted(INCLUDE.rglob("*.h")) if optional.isdisjoint(each.parents))
    return "\n".join(cpp_code(each.read_text()) for each in headers)


def declarations(texts: Iterable[str], generated: Iterable[str], missed: Collection[str]) -> str:
    """The C++ that goes between our header and a source, which is made of `texts`."""
    code = "\n".join(map(cpp_code, texts))
    return _Declarations(code, "\n".join([_our_headers(), *generated]), missed).header()
