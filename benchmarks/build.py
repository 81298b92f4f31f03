"""A small kernel's cold build, against a warm run of it, once the toolchain's cache is filled."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.support import ROOT, command_cost

MAX_RATIO = 3
ROUNDS = 5


def cold_and_warm_s(folder):
    """The least CPU time of `verify`, after an edit to the kernel and its struct, and with none."""
    shutil.copytree(ROOT / "specs" / "custom_add", folder / "custom_add")
    spec = shutil.copy(ROOT / "specs" / "custom_add.yaml", folder)
    command = "-m", "tiletune", "verify", spec, "--case", "ragged"
    command_cost(*command)
    cold, warm = [], []
    for number in range(ROUNDS):
        for name in "add_custom.cpp", "add_tiling.h":
            with (folder / "custom_add" / name).open("a") as file:
                file.write(f"static_assert({number} >= 0);\n")
        cold.append(command_cost(*command).cpu_s)
        warm.append(command_cost(*command).cpu_s)
    return min(cold), min(warm)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        cold_s, warm_s = cold_and_warm_s(Path(folder))
    ratio = cold_s / warm_s
    print(f"cold {cold_s:.2f} s, warm {warm_s:.2f} s: {ratio:.2f} (target {MAX_RATIO})")
    return ratio <= MAX_RATIO


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
