"""Compile-time knobs: names in a kernel's `entry` or `defines` that stand for a tiling's values."""

import re
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from os import cpu_count
from typing import Any

from tiletune.ascendc.compiled_kernel import CompiledKernel
from tiletune.ground.findings import Refusal
from tiletune.operator.space import Tiling

_WORD = re.compile(r'"[^"]*"|(?<![\w.:])(?<!->)[A-Za-z_]\w*(?![\w.:])')


def _filled(text: str, values: Mapping[str, Any]) -> str:
    return _WORD.sub(lambda found: str(values.get(found[0], found[0])), text)


class Variants:
    """A kernel for each set of values. `names` are the fields that the build depends on."""

    def __init__(
        self,
        entry: str,
        defines: Mapping[str, str],
        fields: Collection[str],
        constants: Mapping[str, Any],
    ) -> None:
        """A var counts in `entry`, and as a macro's whole text: within one it may be C++'s own."""
        self._function, bracket, arguments = entry.partition("<")
        self._arguments = _filled(bracket + arguments, constants)
        self._defines = {
            macro: str(constants.get(text.strip(), text)) for macro, text in defines.items()
        }
        self._fields = fields
        self.names = self.named_in(self._arguments, *self._defines.values())
        self._kernels: dict[tuple[Any, ...], CompiledKernel] = {}

    def named_in(self, *texts: str) -> list[str]:
        words = (word for text in texts for word in _WORD.findall(text))
        return list(dict.fromkeys(word for word in words if word in self._fields))

    def build_keys(self, tiling: Tiling) -> dict[str, Any]:
        """The `entry` and the `defines` of one build."""
        values = {name: tiling[name] for name in self.names}
        return {
            "entry": self._function + _filled(self._arguments, values),
            "defines": {macro: _filled(text, values) for macro, text in self._defines.items()},
        }

    def kernel(self, like: CompiledKernel, tiling: Tiling) -> CompiledKernel:
        if (key := tuple(tiling[name] for name in self.names)) not in self._kernels:
            keys = self.build_keys(tiling)
            is_same = (keys["entry"], keys["defines"]) == (like.entry, like.defines)
            self._kernels[key] = like if is_same else replace(like, **keys)
        return self._kernels[key]

    def reaching(self, kernel: CompiledKernel) -> list[str]:
        """The `names`, less those that only set a macro which nothing uses."""
        used = [
            text
            for macro, text in self._defines.items()
            if kernel.may_use(macro) or any(macro in each for each in self._defines.values())
        ]
        return self.named_in(self._arguments, *used)


def build_all(builds: Sequence[tuple[CompiledKernel, int]]) -> None:
    """Builds each kernel for its tiling key, side by side. A failure shows when it is run."""

    def build(kernel: CompiledKernel, tiling_key: int) -> None:
        with suppress(Refusal):
            kernel.executable(tiling_key)

    with ThreadPoolExecutor(cpu_count()) as pool:
        list(pool.map(build, *zip(*builds, strict=True)))
