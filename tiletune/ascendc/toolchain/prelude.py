"""What the vendor's build would generate around a kernel: its tiling struct and its macros."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from tiletune.ascendc.toolchain.headers import macro_structs
from tiletune.ascendc.toolchain.includes import Sources
from tiletune.ascendc.toolchain.recipe import MISSED
from tiletune.ground.dtypes import DType
from tiletune.operator.pointers import Pointer
from tiletune.operator.structs import Struct

_C_TYPES = {"float16": "half", "float32": "float", "float64": "double", "bool": "bool"}
_C_TYPES |= {"int4": "int4b_t"}
_VENDOR_TYPES = {"float32": "FLOAT", "float64": "DOUBLE", "bfloat16": "BF16"}
_LIBRARY_SCOPE = ("AscendC", "tiling")  # its structs are declared already

_NEEDS_CONSTANT_KEY = re.compile(
    r"(?:constexpr\s*\(|#\s*(?:el)?if)[^\n]*TILING_KEY_IS|TILING_KEY_VAR"
)
_MACRO_STRUCT = re.compile(r"BEGIN_TILING_DATA_DEF\s*\(\s*(\w+)")
_DECLARED = re.compile(r"(?:\bstruct |\bclass |BEGIN_TILING_DATA_DEF ?\( ?)(\w+)(?=\s*[{:)])")
_DEFAULT_STRUCT = re.compile(r"REGISTER_TILING_DEFAULT\s*\(\s*([\w:]+)\s*\)")

# Where the kernel's own default struct is another than the spec's, and is compiled, it holds.
_FOLLOW_REGISTRATION = """\
#undef REGISTER_TILING_DEFAULT
#define REGISTER_TILING_DEFAULT(...) using tiletune_registered = __VA_ARGS__
using tiletune_registered = void;"""

CONSTANT_KEY = "#undef TILING_KEY_IS\n#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))\n"


def needs_constant_key(files: Mapping[Path, str]) -> bool:
    return any(map(_NEEDS_CONSTANT_KEY.search, files.values()))


def c_type(dtype: DType) -> str:
    return _C_TYPES.get(dtype.name, f"{dtype.name}_t")


def dtype_defines(pointers: Iterable[Pointer], sources: Sources) -> dict[str, str]:
    """None for a kernel that has no use for them, so that one build serves every dtype."""
    defines = {}
    for pointer in pointers:
        name = pointer.name.upper()
        if pointer.dtype and name.isascii() and name.isidentifier():
            dtype = pointer.dtype.name
            defines[f"DTYPE_{name}"] = c_type(pointer.dtype)
            defines[f"ORIG_DTYPE_{name}"] = f"DT_{_VENDOR_TYPES.get(dtype, dtype.upper())}"
            defines[f"FORMAT_{name}"] = "FORMAT_ND"
    is_used = any("DTYPE_" in code or "FORMAT_" in code for code in sources.files.values())
    return defines if is_used else {}


def _declarations(struct: Struct) -> Iterator[str]:
    members = []
    for member in struct.members:
        if not isinstance(member.type, Struct):
            name = c_type(member.type)
        elif member.type.scope == _LIBRARY_SCOPE:
            name = f"alignas(8) {member.type.name}"
        else:
            yield from _declarations(member.type)
            name = member.type.name
        members.append(f"{name} {member.name}{f'[{member.length}]' if member.length else ''};")
    yield f"struct alignas({struct.align_bytes}) {struct.name} {{ {' '.join(members)} }};"


def _neighbours_needed(header: Path, code: str) -> Iterator[Path]:
    """The host's other headers with a macro-style struct that the kernel names and lacks."""
    lacking = set(re.findall(r"\w+", code)) - set(_DECLARED.findall(code))
    host = next((each for each in header.resolve().parents if each.name == "op_host"), None)
    others = host.rglob("*.h") if host else ()
    for each in [header, *sorted(others, key=lambda path: (len(path.parts), path))]:
        with suppress(OSError):
            names = set(_MACRO_STRUCT.findall(each.read_text("latin-1")))
            if names & lacking and not each.samefile(header):
                yield each
            lacking -= names


def struct_prelude(
    struct: Struct,
    header: Path,
    files: Mapping[Path, str],
    include: Sequence[Path],
    defines: Mapping[str, str],
) -> str:
    """Declares the struct where the kernel does not, and names it for GET_TILING_DATA.

    A header in the macro style belongs to the host, so each of its structs is declared afresh,
    with those of the operator's other host headers that the kernel needs.
    """
    lines: list[str] = []
    name = "::".join([*struct.scope, struct.name])
    is_included = header.resolve() in {each.resolve() for each in files}
    code = "\n".join(files.values())
    registered = {each.rpartition(":")[2]: each for each in _DEFAULT_STRUCT.findall(code)}
    twins = registered.keys() & _DECLARED.findall(code)  # of the host's, in the kernel's own files
    if not is_included and struct.macro:
        headers = header, *_neighbours_needed(header, code)
        structs = [each for file in headers for each in macro_structs(file, include, defines)]
        first = {each.name: each for each in reversed([struct, *structs]) if each.name not in twins}
        lines += dict.fromkeys(line for each in first.values() for line in _declarations(each))
        name = struct.name
        if name in twins:  # which may lie in a branch that is not compiled
            own = [line for line in dict.fromkeys(_declarations(struct)) if line not in lines]
            lines += f"#ifdef {MISSED}{name}", *own, f"#define TILETUNE_TWIN {name}", "#else"
            lines += f"#define TILETUNE_TWIN {registered[name]}", "#endif"
            name = "TILETUNE_TWIN"
    elif not is_included:
        lines.append(f'#include "{header}"')
    others = registered.keys() - {struct.name}
    if others and not re.search(rf"REGISTER_TILING_FOR_TILINGKEY\b[^;]*\b{struct.name}\b", code):
        lines.append(_FOLLOW_REGISTRATION)
        name = f"tiletune::RegisteredOr<tiletune_registered, {name}>"
    return "\n".join([*lines, f"#define TILETUNE_STRUCT {name}"])
