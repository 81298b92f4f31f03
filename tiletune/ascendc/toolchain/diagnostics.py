"""From the compiler's output to a finding that names the causes and the user's lines."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tiletune.ascendc.toolchain.source_lines import NOWHERE, Source, is_users, line_text, quoted
from tiletune.ascendc.toolchain.stand_ins import ASCEND_950, REFUSAL_MARK
from tiletune.ground.findings import Code, Refusal

MAX_ERRORS_SHOWN = 5

# Compiled when first used, which a build that succeeds never does.
_MESSAGE = (
    r"(?m)^(?:In file included from | +from )(.+?):(\d+)()()[:,]"
    r"|^(.+?):(\d+):(?:\d+:)? +(?:fatal )?(error|note|required from)\b:? *(.*)"
)
_NOT_IN_ASCENDC = (
    r"'(?:AscendC::)?(\w+)' (?:is not a member of|in namespace) '(?:AscendC|matmul)[:']"
    r"|'AscendC::(\w+)' has not been declared"
    r"|AscendC::[^']*'(?: \{aka [^}]*\})? has no member named '(\w+)'"
    r"|no \w+ named '(\w+)' in (?:namespace )?'AscendC"
)
_UNDECLARED = (
    r"'(\w+)' (?:was not declared|has not been declared|does not name a|is not a namespace)"
    r"|no arguments to '(\w+)' that depend"
    r"|(?:undeclared identifier|template named|type name) '(\w+)'"
)
_NO_OVERLOAD = (
    r"no matching (?:member )?function for call to '(?:[\w:]+::)?(\w+)"
    r"|too (?:few|many) arguments to function '[^(']*AscendC::(\w+)\("
)
_OF_ASCEND_950 = (
    r"\b(MicroAPI|Reg|Simt)::|\b(__sim[dt]_\w+|__VEC_SCOPE__|threadIdx|\w+_apt\.cpp)\b|/(arch35)/"
)
_OF_THE_HOST = r"^'?(acl[A-Za-z/_][\w/.]*|ACL_\w+|torch[\w/.]*\.h)"
_MISSING_FILE = "No such file|file not found"
_UNSUPPORTED_FIX = "docs/calls.md lists the calls that are modelled"


class _Error(NamedTuple):
    """`source` is the user's line that leads to it."""

    file: str
    text: str
    source: Source
    candidates: list[str]  # the files of the overloads that were tried


class CompileRefusal(Refusal):
    """`missed` are the names that the compiler lacks, or for which it finds no overload."""

    missed: frozenset[str] = frozenset()
    may_be_dialect = False  # whether another compiler might accept the source
    needs_plain_fields = False  # whether a member of a struct of parameters has to be an integer


def unsupported(what: str, *where: str) -> Refusal:
    is_chip = what.startswith(ASCEND_950.partition("{")[0])
    fix = "only kernels for Atlas A2 and A3 can be checked" if is_chip else _UNSUPPORTED_FIX
    return Refusal(Code.UNSUPPORTED_CALL, f"{what} is not modelled", *where, fix=fix)


def _named(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return next(filter(None, found.groups())) if found else ""


def _errors(output: str) -> Iterator[_Error]:
    """g++ tells what leads to an error before it, and clang after it."""
    lines = [each[:4] if each[0] else each[4:] for each in re.findall(_MESSAGE, output)]
    starts = [n for n, each in enumerate(lines) if each[2] == "error"]
    for earlier, start, end in zip([-1, *starts], starts, [*starts[1:], None], strict=False):
        before, notes = lines[earlier + 1 : start], lines[start + 1 : end]
        is_include = lines[start][3].startswith(("#error", f'"{REFUSAL_MARK}'))
        leading = [each for each in before if each[2] == "required from"]
        including = [each for each in before if not each[2] and is_include]
        places = lines[start], *leading, *(each for each in notes if each[2] == "note"), *including
        source = next(((each[0], int(each[1])) for each in places if is_users(each[0])), NOWHERE)
        candidates = [each[0] for each in notes if re.match("candidate(:| [ft])", each[3])]
        yield _Error(lines[start][0], lines[start][3], source, candidates)


def _lacking_overload(error: _Error) -> str:
    """The name of a call of ours that takes no such arguments."""
    is_ours = not all(map(is_users, error.candidates)) or "AscendC::" in error.text.split("(")[0]
    return _named(_NO_OVERLOAD, error.text) if is_ours else ""


def _explained(error: _Error) -> Refusal:
    """One that is only our headers' lack is named as that."""
    text, where = error.text, [quoted(error.source)] * (error.source != NOWHERE)
    if error.file == "<entry>":
        fix = "entry must name a __global__ function of the source, with any template arguments"
        return Refusal(Code.BUILD_FAILED, f"the entry cannot be called: {text[:300]}", fix=fix)
    if what := _named(f'{REFUSAL_MARK}([^"]*)', text):
        return unsupported(what, *where)
    undeclared = _named(_UNDECLARED, text)
    if undeclared == "TILETUNE_STRUCT":
        message = "the kernel reads its tiling, but the spec names no struct"
        return Refusal(Code.BUILD_FAILED, message, *where, fix="add struct: {file: ..., name: ...}")
    is_missing_file = re.search(_MISSING_FILE, text)
    context = f"{text} {line_text(error.source)} {error.source[0]}"
    if not is_missing_file and re.search(_OF_ASCEND_950, context):
        return unsupported(ASCEND_950.format("this source"), *where, text[:400])
    if name := _named(_NOT_IN_ASCENDC, text):
        return unsupported(name, *where)
    if (name := _lacking_overload(error)) and not any(map(is_users, error.candidates)):
        return unsupported(f"{name} with these arguments", *where, text[:400])
    if name := _named(_OF_THE_HOST, text if is_missing_file else undeclared):
        fix = "docs/programs.md lists the host's calls that are modelled"
        return Refusal(Code.UNSUPPORTED_CALL, f"{name} is not modelled", *where, fix=fix)
    fix = "add its folder to include" if is_missing_file else ""
    if undeclared:
        fix = "declare it, or set it under defines; if it is Ascend C, " + _UNSUPPORTED_FIX
    return Refusal(Code.BUILD_FAILED, f"the kernel does not compile: {text[:400]}", *where, fix=fix)


def _further(errors: Sequence[_Error]) -> Iterator[str]:
    """A line for each later error, unless it repeats an earlier one or shares its line."""
    distinct: list[_Error] = []
    for error in errors:
        if not any(error.text == each.text or error.source == each.source for each in distinct):
            distinct.append(error)
    for error in distinct[1:MAX_ERRORS_SHOWN]:
        place = f", at {quoted(error.source)}" if error.source != NOWHERE else ""
        yield f"also: {error.text[:200]}{place}"
    if more := len(distinct[MAX_ERRORS_SHOWN:]):
        yield f"and {more} more"


def build_refusal(output: str) -> CompileRefusal:
    """The compiler's first error, with the next few among its places."""
    errors = list(_errors(output))
    if not errors:
        lines = [each for each in output.splitlines() if "undefined" in each] or output.splitlines()
        reason = re.sub(r"^.*\): ", "", lines[0]) if lines else "it gives no reason"
        if re.search(r"undefined (reference to .|symbol: )(__real_)?main\b", output):
            return CompileRefusal(
                Code.BUILD_FAILED, "the program has no main", fix="name its file too"
            )
        return CompileRefusal(Code.BUILD_FAILED, f"the compiler fails: {reason[:300]}")
    first = _explained(errors[0]).finding
    refusal = CompileRefusal(
        first.code, first.message, *first.where, *_further(errors), fix=first.fix
    )
    refusal.missed = frozenset(
        _named(f"{_NOT_IN_ASCENDC}|{_UNDECLARED}", each.text) or _lacking_overload(each)
        for each in errors
    )
    refusal.may_be_dialect = not re.search(f"{_MISSING_FILE}|{REFUSAL_MARK}", errors[0].text)
    refusal.needs_plain_fields = any("Field<" in each.text for each in errors) or bool(
        re.search(r"deduced conflicting types.*Field<", output)
    )
    return refusal
