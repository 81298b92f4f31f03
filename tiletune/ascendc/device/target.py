"""What is built around a kernel's entry, so that it runs in a child process."""

import re
from functools import cache
from pathlib import Path

from tiletune.ascendc.calls.declaring.cpp import generated_headers
from tiletune.ascendc.calls.declaring.parameters import dtype_of
from tiletune.ascendc.device.protocol import protocol_header
from tiletune.ascendc.toolchain.cache import kept_texts
from tiletune.ascendc.toolchain.recipe import Target
from tiletune.ground.dtypes import DType

# Unoptimised, so that the kernel does just what its source says. The sanitizers only supply hooks.
_OPTIONS = (
    *("-O0", "-g1", "-gdwarf-4", "-fno-builtin"),
    *("-fsanitize=thread,integer-divide-by-zero", "-fsanitize-coverage=trace-cmp"),
)
_CALLER = """\
#include "tiletune/launch.h"
#include "tiletune/signature.h"
#line 1 "<entry>"
void tiletune::run_kernel() {
    auto entry = &::$entry;
    tiletune::signature_of(entry);
    tiletune::launch_entry(entry);
}
"""


def _generated() -> dict[str, str]:
    return generated_headers() | {"generated/protocol.h": protocol_header()}


@cache
def kernel_target() -> Target:
    return Target(
        header="kernel_operator.h",
        caller=_CALLER,
        runtime=Path(__file__).with_name("runtime") / "main.cpp",
        options=_OPTIONS,
        gcc_options=("--param=tsan-instrument-func-entry-exit=0",),
        generated=kept_texts(_generated),
    )


def signature(executable: Path) -> tuple[str, list[DType | None]]:
    """For each of the entry's parameters p, for a pointer, or v; and each value's type, if any."""
    text = re.findall(rb"\0@in \(((?:.\d)*)\)\0", executable.read_bytes())[0].decode()
    types = [(kind, int(size)) for kind, size in zip(text[::2], text[1::2], strict=True)]
    codes = [ord(kind) << 8 | size for kind, size in types if kind != "p"]
    kinds = "".join("p" if kind == "p" else "v" for kind, _ in types)
    return kinds, [None if chr(each >> 8) == "?" else dtype_of(each) for each in codes]
