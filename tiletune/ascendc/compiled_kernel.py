"""A kernel in Ascend C, from its source to the Program of one launch."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tiletune.ascendc.device.child import Launch
from tiletune.ascendc.device.record import Recording
from tiletune.ascendc.device.target import signature
from tiletune.ascendc.device.unset import Unset, filling_options
from tiletune.ascendc.host.target import kernel_target_for
from tiletune.ascendc.toolchain import prelude
from tiletune.ascendc.toolchain.build import Recipe, build
from tiletune.ascendc.toolchain.compiler import find_compiler
from tiletune.ascendc.toolchain.headers import read_struct
from tiletune.ascendc.toolchain.includes import find_sources
from tiletune.chips import Chip
from tiletune.fingerprints import code_fingerprint
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Refusal
from tiletune.operator.base import Parameter
from tiletune.operator.structs import Struct
from tiletune.program.builder import check_block_dim
from tiletune.program.memory import Tensor

_MAX_TIME_LIMIT_S = 86400


@dataclass(kw_only=True)
class CompiledKernel:
    """A kernel that is built on first use: once, or once for each tiling key that it compiles in.

    It knows no operator. `arguments` only give the DTYPE_X macros. `struct_file` has the tiling
    struct, if there is one; `struct_name` picks it among several.
    """

    source: Path
    entry: str
    chip: Chip
    time_limit_s: float
    auto_sync: bool = True
    include: Sequence[Path] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    arguments: Sequence[Tensor] = ()
    struct_file: Path | None = None
    struct_name: str | None = None

    def __post_init__(self) -> None:
        """Reads the sources and the struct, which needs no compiler. Raises InputError."""
        self._sources = find_sources(self.source, self.include, self.defines)
        self._macros = {**prelude.dtype_defines(self.arguments, self._sources), **self.defines}
        self._executables: dict[tuple[int | None, Unset], Path] = {}
        self.struct: Struct | None = None
        files = list(self._sources.files)
        if self.struct_file:
            files += find_sources(self.struct_file, self.include, self._macros).all_files
            self.struct = read_struct(
                self.struct_file, self.struct_name, self.include, self._macros
            )
        self.files = list(dict.fromkeys([*files, *self._sources.possible]))
        # Taken now, so that an edit during a long search leaves its table stale.
        self.fingerprint = code_fingerprint(self.files)

    @cached_property
    def recipe(self) -> Recipe:
        declarations = ""
        if self.struct and (header := self.struct_file):
            declarations = prelude.struct_prelude(
                self.struct, header, self._sources.files, self.include, self._macros
            )
        return Recipe(
            kernel_target_for(self._sources),
            self.source,
            self.entry,
            self.include,
            self._macros,
            declarations,
            self.files,
            self._sources.stand_ins,
        )

    @cached_property
    def _key_is_constant(self) -> bool:
        return "tilingKey" in self.entry or prelude.needs_constant_key(self._sources.files)

    def executable(self, tiling_key: int, unset: Unset = "pattern") -> Path:
        """`unset` is what the kernel's variables hold before they are set. Raises Refusal."""
        key = tiling_key if self._key_is_constant else None
        if (key, unset) not in self._executables:
            target = self.recipe.target
            options = (*target.options, *filling_options(find_compiler(), unset))
            recipe = self.recipe._replace(target=target._replace(options=options))
            if key is not None:
                entry = re.sub(r"\btilingKey\b", str(key), recipe.entry)
                defines = {**recipe.defines, "TILING_KEY_VAR": str(key)}
                text = prelude.CONSTANT_KEY + recipe.prelude
                recipe = recipe._replace(entry=entry, defines=defines, prelude=text)
            self._executables[key, unset] = build(recipe)
        return self._executables[key, unset]

    def parameters(self, tiling_key: int) -> list[Parameter]:
        """What each of the entry's parameters is, as `launch_entry` fills them."""
        kinds = signature(self.executable(tiling_key))
        further: list[Parameter] = ["workspace", "tiling"]
        further = further[: max(kinds.count("p") - len(self.arguments), 0)]
        if further == ["workspace"] and self.struct and "v" not in kinds:
            further = ["tiling"]
        pointers: list[Parameter] = ["tensor" for _ in self.arguments]
        pointers += further
        return [pointers.pop(0) if each == "p" else "value" for each in kinds]

    def recording(
        self,
        tensors: Sequence[Tensor],
        values_of: Callable[[Tensor], Array],
        *,
        block_dim: int,
        tiling_key: int,
        tiling: bytes,
    ) -> Recording:
        """One launch. The last of `tensors` is the workspace; `values_of` gives an input."""
        check_block_dim(block_dim)
        if not 0 <= tiling_key < 1 << 64:
            raise Refusal(Code.LAUNCH, f"tilingKey = {tiling_key} does not fit its uint64")
        launch = Launch(
            block_dim=block_dim,
            tiling_key=tiling_key,
            ub_bytes=self.chip.ub_bytes,
            auto_sync=self.auto_sync,
            poison_byte=0,
            time_limit_s=min(self.time_limit_s, _MAX_TIME_LIMIT_S),
            tensor_bytes=[each.size_bytes for each in tensors],
            tiling=tiling,
        )
        return Recording(self.executable(tiling_key), launch, tensors, values_of)
