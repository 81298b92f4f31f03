"""What is built around a kernel's entry, so that it runs in a child process."""

import re
from functools import cache
from pathlib import Path

from tiletune.ascendc.calls.declaring.cpp import generated_headers
from tiletune.ascendc.device.protocol import protocol_header
from tiletune.ascendc.toolchain.build import Target
from tiletune.ascendc.toolchain.cache import kept_texts

# Unoptimised, so that the kernel does just what its source says. The sanitizers only supply hooks.
_OPTIONS = ("-O0", "-g1", "-gdwarf-4", "-fsanitize=thread,integer-divide-by-zero", "-fno-builtin")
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


def signature(executable: Path) -> str:
    """The entry's parameters: p for each pointer, and v for each that is passed by value."""
    return str(re.findall(rb"\0@entry\(([pv]*)\)\0", executable.read_bytes())[0], "ascii")
