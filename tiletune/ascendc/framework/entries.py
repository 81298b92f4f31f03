"""What a kernel's source says about its entry: the template arguments and the struct of each key.

It is read from the preprocessor's output, as the vendor's build does.
"""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tiletune.ascendc.framework.enums import dtype_numbered, type_name
from tiletune.ascendc.toolchain.cache import build_digest, cache_folder, keep, read_kept
from tiletune.ascendc.toolchain.diagnostics import unsupported
from tiletune.ascendc.toolchain.prelude import c_type
from tiletune.ascendc.toolchain.recipe import Recipe
from tiletune.ascendc.toolchain.unit import preprocessed
from tiletune.ground.findings import Code, Refusal

CONSTANTS = '#include "tiletune/template_constants.h"\n'

_MARKED = (
    *("REGISTER_TILING_DEFAULT", "REGISTER_TILING_FOR_TILINGKEY"),
    *("ASCENDC_TPL_ARGS_DECL", "ASCENDC_TPL_SEL", "__global__"),
)
# Makes the preprocessor leave these as they are.
MARKS = CONSTANTS + "".join(f"#undef {each}\n" for each in _MARKED)

_BITS = {"BOOL": 1}
_RANGE, _LIST = 0, 1
_FIRST_INPUT, _FIRST_OUTPUT = 100_000_000, 900_000_000
_VECTOR_KERNELS = {0, 4, 9}
_NAMED_NUMBERS = {"true": 1, "false": 0} | {
    f"{prefix}DT_{type_name(n)}": n for n in range(43) if n != 5 for prefix in ("", "C_")
}


class Part(NamedTuple):
    """One use of a macro, such as ASCENDC_TPL_UINT_DECL(mode, 1, ...), without its prefix."""

    kind: str
    words: list[str]


class Source(NamedTuple):
    """`entries` have each name, and whether it is a template. `keyed` has structs by condition.

    `defined` are the structs that the kernel's own files define.
    """

    entries: list[tuple[str, bool]]
    default_struct: str
    keyed: list[tuple[str, str]]
    declared: list[Part]
    selections: list[list[Part]]
    defined: list[str]


class Instance(NamedTuple):
    """The template arguments for one key, and its struct if the selection names one."""

    arguments: list[str]
    struct: str


def _inside(text: str, macro: str) -> Iterator[tuple[str, str]]:
    """For each call of a macro, what the pattern's group matches, and what its brackets hold."""
    for found in re.finditer(rf"\b{macro}\s*\(", text):
        depth = 1
        for bracket in re.compile(r"[()]").finditer(text, found.end()):
            depth += 1 if bracket[0] == "(" else -1
            if not depth:
                yield "".join(found.groups()), text[found.end() : bracket.start()].strip()
                break


def _parts(text: str, ending: str) -> list[Part]:
    found = _inside(text, rf"ASCENDC_TPL_(\w+)_{ending}")
    return [Part(kind, [x.strip() for x in words.split(",") if x.strip()]) for kind, words in found]


def _read(text: str) -> Source:
    text = re.sub(r"(?m)^#.*", "", text)
    entries = []
    for found in re.finditer(
        r"\b__global__\b[^(;{]*?(?:__attribute__\s*\(\(.*?\)\)[^(;{]*?)*(\w+)\s*\((?!\()", text
    ):
        before = re.split(r"[;}]", text[max(found.start() - 4000, 0) : found.start()])[-1]
        entries.append((found[1], bool(re.search(r"\btemplate\s*<", before))))
    defaults = [words for _, words in _inside(text, "REGISTER_TILING_DEFAULT")]
    keyed = [words.split('"') for _, words in _inside(text, "REGISTER_TILING_FOR_TILINGKEY")]
    declarations = [words for _, words in _inside(text, "ASCENDC_TPL_ARGS_DECL")]
    return Source(
        entries,
        "".join(defaults[:1]),
        [("".join(each[1:-1]), each[-1].strip(", \n")) for each in keyed],
        _parts("".join(declarations[-1:]), "DECL"),
        [_parts(words, "SEL") for _, words in _inside(text, "ASCENDC_TPL_ARGS_SEL")],
        re.findall(r"\b(?:struct|class)\s+(?:alignas\(\d+\)\s*)?(\w+)\s*[{:]", text),
    )


def read_source(recipe: Recipe) -> Source:
    """The recipe's prelude has the MARKS. Raises Refusal."""
    facts = recipe._replace(target=recipe.target._replace(generated={}))
    path = cache_folder() / f"entry-{build_digest([*recipe.files, Path(__file__)], facts)}"
    if (content := read_kept(path)) is None:
        keep(path, content := json.dumps(_read(preprocessed(recipe))).encode())
    entries, default, keyed, declared, selections, defined = json.loads(content)
    parts = [[Part(*each) for each in listed] for listed in (declared, *selections)]
    return Source(entries, default, keyed, parts[0], parts[1:], defined)


def _number(word: str) -> int:
    def value(tree: ast.expr) -> int:
        match tree:
            case ast.Constant(int() as number):
                return number
            case ast.Name(name) if name in _NAMED_NUMBERS:
                return _NAMED_NUMBERS[name]
            case ast.BinOp(left, ast.Add(), right):
                return value(left) + value(right)
        raise SyntaxError

    try:
        bare = re.sub(r"\w+::|(?<=\d)[uUlL]+\b", "", " ".join(word.split()))
        return value(ast.parse(bare, mode="eval").body)
    except SyntaxError:
        raise unsupported(f"a tiling key's value that is no plain number, {word[:60]},") from None


def _values(part: Part, words: Sequence[str]) -> list[int]:
    """An unsigned argument's list starts with its form: ranges, values, or both."""
    numbers = list(map(_number, words))
    if part.kind != "UINT" or numbers[:1] in ([], [_LIST]):
        return numbers[part.kind == "UINT" :]
    end = 2 + 2 * numbers[1]
    ranges = zip(numbers[2:end:2], numbers[3:end:2], strict=False)
    values = [each for first, last in ranges for each in range(first, min(last, first + 65536) + 1)]
    return values if numbers[0] == _RANGE else values + numbers[end:]


def _decoded(declared: Sequence[Part], key: int) -> dict[str, int]:
    """Arguments are packed from bit 0 up. An unsigned one is stored as its position in its list.

    The host does not cut one to its width, so the last may have more bits than it declares.
    """
    values, rest = {}, key
    for part in declared:
        bits = _number(part.words[1]) if part.kind == "UINT" else _BITS.get(part.kind, 8)
        rest, value = divmod(rest, 1 << (64 if part is declared[-1] else bits))
        if part.kind == "UINT":
            listed = _values(part, part.words[2:])
            if value >= len(listed):
                raise _no_instance(key, f"its {part.words[0]} is none of the declared values")
            value = listed[value]
        values[part.words[0]] = value
    return values


def _no_instance(key: int, why: str) -> Refusal:
    fix = "have the host set a key that ASCENDC_TPL_SEL selects"
    return Refusal(Code.LAUNCH, f"the kernel has no tilingKey {key}: {why}", fix=fix)


def _spelled(part: Part, value: int) -> str:
    if part.kind != "DATATYPE":
        return str(bool(value)).lower() if part.kind == "BOOL" else str(value)
    if not (dtype := dtype_numbered(value)):
        raise unsupported(f"the type {type_name(value)}")
    return c_type(dtype)


def instance_for(
    source: Source, key: int, inputs: Sequence[int], outputs: Sequence[int]
) -> Instance:
    """`inputs` and `outputs` are the numbers of their types. Raises Refusal."""
    values = _decoded(source.declared, key)
    types = dict(enumerate(inputs, _FIRST_INPUT)) | dict(enumerate(outputs, _FIRST_OUTPUT))

    def selects(part: Part) -> bool:
        name, *words = part.words or [""]
        return name not in values or values[name] in (types.get(x, x) for x in _values(part, words))

    selected = next((each for each in source.selections if all(map(selects, each))), None)
    if selected is None and source.selections:
        chosen = ", ".join(f"{name} = {value}" for name, value in values.items())
        raise _no_instance(key, f"no ASCENDC_TPL_ARGS_SEL has {chosen}")
    settings = {each.kind: each.words for each in selected or ()}
    kinds = [values[x.words[0]] for x in source.declared if x.kind == "KERNEL_TYPE"]
    if {*kinds, *map(_number, settings.get("KERNEL_TYPE", []))} - _VECTOR_KERNELS:
        raise unsupported("a kernel that runs on the cube cores")
    arguments = [_spelled(each, values[each.words[0]]) for each in source.declared]
    return Instance(arguments, ", ".join(settings.get("TILING_STRUCT", [])))
