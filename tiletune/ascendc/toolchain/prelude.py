"""What the vendor's build would generate around a kernel: its tiling struct and its macros."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from tiletune.ascendc.toolchain.headers import macro_structs
from tiletune.ascendc.toolchain.includes import Sources
from tiletune.ground.dtypes import DType
from tiletune.operator.pointers import Pointer
from tiletune.operator.structs import Struct

_C_TYPES = {"float16": "half", "float32": "float", "float64": "double", "bool": "bool"}
_C_TYPES |= {"int4": "int4b_t"}
_VENDOR_TYPES = {"float32": "FLOAT", "float64": "DOUBLE", "bfloat16": "BF16"}

_NEEDS_CONSTANT_KEY = re.compile(
    r"(?:constexpr\s*\(|#\s*(?:el)?if)[^\n]*TILING_KEY_IS|TILING_KEY_VAR"
)
_DEFAULT_STRUCT = re.compile(r"REGISTER_TILING_DEFAULT\s*\(\s*([\w:]+)\s*\)")

# Where the kernel's own default struct is another than the spec's, and is compiled, it holds.
_FOLLOW_REGISTRATION = """\
#undef REGISTER_TILING_DEFAULT
#define REGISTER_TILING_DEFAULT(...) using tiletune_registered = __VA_ARGS__
using tiletune_registered = void;"""

CONSTANT_KEY = "#undef TILING_KEY_IS\n#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))\n"


def needs_constant_key(files: Mapping[Path, str]) -> bool:
    return any(map(_NEEDS_CONSTANT_KEY.search, files.values()))


def _c_type(dtype: DType) -> str:
    return _C_TYPES.get(dtype.name, f"{dtype.name}_t")


def dtype_defines(pointers: Iterable[Pointer], sources: Sources) -> dict[str, str]:
    """None for a kernel that has no use for them, so that one build serves every dtype."""
    defines = {}
    for pointer in pointers:
        name = pointer.name.upper()
        if pointer.dtype and name.isascii() and name.isidentifier():
            dtype = pointer.dtype.name
            defines[f"DTYPE_{name}"] = _c_type(pointer.dtype)
            defines[f"ORIG_DTYPE_{name}"] = f"DT_{_VENDOR_TYPES.get(dtype, dtype.upper())}"
            defines[f"FORMAT_{name}"] = "FORMAT_ND"
    is_used = any("DTYPE_" in code or "FORMAT_" in code for code in sources.files.values())
    return defines if is_used else {}


def _declarations(struct: Struct) -> Iterator[str]:
    members = []
    for member in struct.members:
        if isinstance(member.type, Struct):
            yield from _declarations(member.type)
        name = member.type.name if isinstance(member.type, Struct) else _c_type(member.type)
        members.append(f"{name} {member.name}{f'[{member.length}]' if member.length else ''};")
    yield f"struct alignas({struct.align_bytes}) {struct.name} {{ {' '.join(members)} }};"


def struct_prelude(
    struct: Struct,
    header: Path,
    files: Mapping[Path, str],
    include: Sequence[Path],
    defines: Mapping[str, str],
) -> str:
    """Declares the struct where the kernel does not, and names it for GET_TILING_DATA.

    A header in the macro style belongs to the host, so each of its structs is declared afresh.
    """
    lines: list[str] = []
    name = "::".join([*struct.scope, struct.name])
    is_included = header.resolve() in {each.resolve() for each in files}
    if not is_included and struct.macro:
        structs, name = [struct, *macro_structs(header, include, defines)], struct.name
        lines += dict.fromkeys(line for each in structs for line in _declarations(each))
    elif not is_included:
        lines.append(f'#include "{header}"')
    code = "\n".join(files.values())
    others = {each.rpartition(":")[2] for each in _DEFAULT_STRUCT.findall(code)} - {struct.name}
    if others and not re.search(rf"REGISTER_TILING_FOR_TILINGKEY\b[^;]*\b{struct.name}\b", code):
        lines.append(_FOLLOW_REGISTRATION)
        name = f"tiletune::RegisteredOr<tiletune_registered, {name}>"
    return "\n".join([*lines, f"#define TILETUNE_STRUCT {name}"])
