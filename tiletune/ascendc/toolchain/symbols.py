"""From code addresses in an executable to the user's lines."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from tiletune.ascendc.toolchain.source_lines import NOWHERE, Source, is_users


class Symbols:
    """Finds the line of each return address in an executable."""

    def __init__(self, executable: Path) -> None:
        self._executable = executable
        self._sources: dict[int, Source] = {}

    def learn(self, addresses: Iterable[int]) -> None:
        """Asking for many at once is faster."""
        new = [each for each in set(addresses) if each not in self._sources]
        self._sources |= dict.fromkeys(new, NOWHERE)
        tool = new and (shutil.which("addr2line") or shutil.which("llvm-addr2line"))
        if not tool:
            return
        asked = "\n".join(hex(max(each - 1, 0)) for each in new).encode()
        command = [tool, "-a", "-i", "-e", str(self._executable)]
        output = subprocess.run(command, input=asked, capture_output=True).stdout
        answers = re.split(r"^0x\w+$", os.fsdecode(output), flags=re.M)[1:]
        for address, answer in zip(new, answers, strict=False):
            frames = re.findall(r"^(.+):(\d+)(?: \(.*)?$", answer, re.M)
            own = [(file, int(line)) for file, line in frames if is_users(file)]
            self._sources[address] = own[0] if own else NOWHERE

    def source(self, *stack: int) -> Source:
        """The innermost line that is the kernel's own."""
        if any(each not in self._sources for each in stack):
            self.learn(stack)
        return next((self._sources[each] for each in stack if self._sources[each][0]), NOWHERE)


@cache
def symbols_of(executable: Path) -> Symbols:
    return Symbols(executable)
