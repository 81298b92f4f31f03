"""What the vendor's build would generate around a kernel: its tiling struct and its macros."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tiletune.ascendc.toolchain.headers import read_struct
from tiletune.ground.dtypes import DType
from tiletune.ground.errors import InputError
from tiletune.operator.structs import Struct
from tiletune.program.memory import Tensor

_C_TYPES = {"float16": "half", "float32": "float", "float64": "double", "bool": "bool"}
_VENDOR_TYPES = {"float32": "FLOAT", "float64": "DOUBLE", "bfloat16": "BF16"}

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.S)
_INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">\n]+)', re.M)
_VENDOR_HEADER = re.compile(
    r"(adv_api|ascendc|basic_api|graph|kernel_tiling|lib|register|tiling|utils/std)/[\w/]+\.h"
    r"|kernel_(common|event|log|macros|operator_\w+|struct\w+|tensor|tpipe\w*|type|utils\w*)\.h"
)
_SIBLING = re.compile(r"(?:\.\./){1,2}(\w+)/(\w[\w/]*\.h)")
_CONSTANT_KEY = re.compile(r"(?:constexpr\s*\(|#\s*(?:el)?if)[^\n]*TILING_KEY_IS|TILING_KEY_VAR")
_DEFAULT_STRUCT = re.compile(r"REGISTER_TILING_DEFAULT\s*\(\s*([\w:]+)\s*\)")
_MACRO_STRUCT = re.compile(r"BEGIN_TILING_DATA_DEF\s*\(\s*(\w+)")


def _code(path: Path) -> str:
    try:
        return _COMMENT.sub(" ", path.read_text(errors="replace"))
    except OSError:
        return ""


class Sources(NamedTuple):
    """The code of each of the user's files, and a file's text for each include that has none."""

    files: dict[Path, str]
    stand_ins: dict[str, str]


def _first_file(places: Iterable[Path]) -> Path | None:
    return next((each.resolve() for each in places if os.path.isfile(each)), None)  # noqa: PTH113


def find_sources(source: Path, include: Sequence[Path]) -> Sources:
    found, waiting = Sources({}, {}), [source]
    while waiting:
        if (path := waiting.pop(0)) in found.files:
            continue
        found.files[path] = _code(path)
        for name in _INCLUDE.findall(found.files[path]):
            folders = path.parent, source.parent, *include
            if file := _first_file(each / name for each in folders):
                waiting.append(file)
            elif _VENDOR_HEADER.fullmatch(name):
                found.stand_ins[name] = '#include "kernel_operator.h"'
            elif sibling := _SIBLING.fullmatch(name):
                # The vendor's build lays each operator's op_kernel folder beside the others.
                places = (
                    each / "../.." / sibling[1] / "op_kernel" / sibling[2] for each in folders
                )
                if file := _first_file(places):
                    found.stand_ins[name] = f'#include "{file}"'
                    waiting.append(file)
    return found


def needs_constant_key(files: Mapping[Path, str]) -> bool:
    return any(map(_CONSTANT_KEY.search, files.values()))


def _c_type(dtype: DType) -> str:
    return _C_TYPES.get(dtype.name, f"{dtype.name}_t")


def dtype_defines(tensors: Iterable[Tensor], sources: Sources) -> dict[str, str]:
    """None for a kernel that has no use for them, so that one build serves every dtype."""
    defines = {}
    for tensor in tensors:
        name, dtype = tensor.name.upper(), tensor.dtype.name
        if name.isascii() and name.isidentifier():
            defines[f"DTYPE_{name}"] = _c_type(tensor.dtype)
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
        structs, name = [struct], struct.name
        for other in _MACRO_STRUCT.findall(_code(header)):
            with suppress(InputError):
                structs.append(read_struct(header, other, include, defines))
        lines += dict.fromkeys(line for each in structs for line in _declarations(each))
    elif not is_included:
        lines.append(f'#include "{header}"')
    registered = {each for code in files.values() for each in _DEFAULT_STRUCT.findall(code)}
    name = registered.pop() if len(registered) == 1 else name
    return "\n".join([*lines, f"#define TILETUNE_STRUCT {name}"])
