"""A kernel in Ascend C, from its source to the Program of one launch."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tiletune.ascendc.by_value import takes_only_pointers, value_parameters
from tiletune.ascendc.device.child import Launch
from tiletune.ascendc.device.protocol import argument_address, window_bits
from tiletune.ascendc.device.readback import Inputs
from tiletune.ascendc.device.record import Recording
from tiletune.ascendc.device.runs import Runner
from tiletune.ascendc.device.target import signature
from tiletune.ascendc.host.target import kernel_prelude_for, kernel_target_for
from tiletune.ascendc.toolchain import prelude
from tiletune.ascendc.toolchain.build import build, build_log
from tiletune.ascendc.toolchain.headers import read_struct
from tiletune.ascendc.toolchain.includes import Elsewhere, find_sources
from tiletune.ascendc.toolchain.recipe import Recipe, Unset
from tiletune.ascendc.toolchain.refill import refilled
from tiletune.ascendc.toolchain.stand_ins import toolkit_stand_in
from tiletune.chips import Chip
from tiletune.fingerprints import code_fingerprint, cpp_code
from tiletune.ground.findings import Code, Refusal
from tiletune.operator.base import Parameter
from tiletune.operator.pointers import Pointer
from tiletune.operator.structs import Struct
from tiletune.program.builder import check_block_dim
from tiletune.program.memory import Tensor
from tiletune.text.files import read_text

_MAX_TIME_LIMIT_S = 86400


@dataclass(kw_only=True)
class CompiledKernel:
    """A kernel that is built on first use: once, or once for each tiling key that it compiles in.

    It knows no operator. `pointers` give the DTYPE_X macros. `struct_file` has the tiling struct,
    if there is one; `struct_name` picks it among several. Or else `declarations` go before the
    source, and may give it its struct.
    """

    source: Path
    entry: str
    chip: Chip
    time_limit_s: float
    auto_sync: bool | None = None  # then on, unless the kernel is written in PTO
    include: Sequence[Path] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    pointers: Sequence[Pointer] = ()
    struct_file: Path | None = None
    struct_name: str | None = None
    declarations: str = ""
    elsewhere: Elsewhere = toolkit_stand_in
    unset: Unset = "pattern"
    fill: int | None = None  # a byte that takes the place of the compiler's pattern

    def __post_init__(self) -> None:
        """Reads the sources and the struct, which needs no compiler. Raises InputError."""
        self._sources = find_sources(
            self.source, self.include, self.defines, elsewhere=self.elsewhere
        )
        self._macros = {**prelude.dtype_defines(self.pointers, self._sources), **self.defines}
        self._executables: dict[tuple[int | None, Unset], Path] = {}
        self.struct: Struct | None = None
        files = list(self._sources.files)
        if self.struct_file:
            of_struct = find_sources(self.struct_file, self.include, self._macros)
            files += of_struct.all_files
            self._sources.stand_ins.update(of_struct.stand_ins)
            self.struct = read_struct(
                self.struct_file, self.struct_name, self.include, self._macros
            )
        self.files = list(dict.fromkeys([*files, *self._sources.possible]))
        # Taken now, so that an edit during a long search leaves its table stale.
        self.fingerprint = code_fingerprint(self.files)

    def with_entry(self, entry: str, declarations: str) -> "CompiledKernel":
        """Another kernel of the same sources, which are not read again."""
        other = copy(self)
        vars(other).update(may_print=self.may_print, _key_is_constant=self._key_is_constant)
        other.entry, other.declarations, other._executables = entry, declarations, {}
        vars(other).pop("recipe", None)
        return other

    @cached_property
    def recipe(self) -> Recipe:
        declarations = self.declarations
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
            kernel_prelude_for(self._sources) + declarations,
            self.files,
            self._sources.stand_ins,
        )

    @cached_property
    def _key_is_constant(self) -> bool:
        return "tilingKey" in self.entry or prelude.needs_constant_key(self._sources.files)

    def recipe_for(self, tiling_key: int) -> Recipe:
        recipe = self.recipe
        if not self._key_is_constant:
            return recipe
        return recipe._replace(
            entry=re.sub(r"\btilingKey\b", str(tiling_key), recipe.entry),
            defines={**recipe.defines, "TILING_KEY_VAR": str(tiling_key)},
            prelude=prelude.CONSTANT_KEY + recipe.prelude,
        )

    def executable(self, tiling_key: int, unset: Unset | None = None) -> Path:
        """`unset` is what the kernel's variables hold before they are set. Raises Refusal."""
        key, unset = tiling_key if self._key_is_constant else None, unset or self.unset
        if (key, unset) not in self._executables:
            recipe = self.recipe_for(tiling_key)
            target = recipe.target._replace(unset=unset)
            self._executables[key, unset] = build(recipe._replace(target=target))
        built = self._executables[key, unset]
        return built if self.fill is None else refilled(built, self.fill)

    def mentions(self, word: str) -> bool:
        return any(word in code for code in self._sources.files.values())

    def may_use(self, macro: str) -> bool:
        """Whether the code names a macro, or could by pasting words together."""
        texts = (cpp_code(read_text(each)) for each in self.files if each.is_file())
        return any(re.search(rf"\b{macro}\b|##", each) for each in texts)

    @cached_property
    def may_print(self) -> bool:
        return any(map(self.mentions, ("printf", "PRINTF", "Dump", "asc_dump")))

    def compiler_log(self, tiling_key: int) -> str:
        try:
            return build_log(self.recipe_for(tiling_key))
        except Refusal as refusal:
            return f"{refusal.finding.message}\n"

    def by_value(self, tiling_key: int) -> Struct | None:
        """With no struct, the parameters that are passed by value. It may build: raises Refusal."""
        if self.struct or takes_only_pointers(self.entry, self._sources.files.values()):
            return None
        return value_parameters(self.recipe_for(tiling_key), self.executable(tiling_key))

    def parameters(self, tiling_key: int) -> list[Parameter]:
        """What each of the entry's parameters is, as `launch_entry` fills them."""
        kinds, _ = signature(self.executable(tiling_key))
        further: list[Parameter] = ["workspace", "tiling"]
        further = further[: max(kinds.count("p") - len(self.pointers), 0)]
        if further == ["workspace"] and self.struct and "v" not in kinds:
            further = ["tiling"]
        taken: list[Parameter] = ["tensor" for _ in self.pointers]
        taken += further
        return [taken.pop(0) if each == "p" else "value" for each in kinds]

    def recording(
        self,
        tensors: Sequence[Tensor],
        inputs: Inputs,
        *,
        block_dim: int,
        tiling_key: int,
        tiling: bytes,
        pointers: Sequence[int] | None = None,
    ) -> Recording:
        """One launch. The last of `tensors` is the workspace.

        `pointers` are the addresses that the entry is given, if not those of the tensors in order.
        """
        bits = window_bits(len(tensors))
        if pointers is None:
            pointers = [argument_address(n, bits) for n in range(len(tensors) - 1)]
        check_block_dim(block_dim)
        if not 0 <= tiling_key < 1 << 64:
            raise Refusal(Code.LAUNCH, f"tilingKey = {tiling_key} does not fit its uint64")
        launch = Launch(
            block_dim=block_dim,
            tiling_key=tiling_key,
            chip=self.chip,
            auto_sync=not self._sources.use_pto if self.auto_sync is None else self.auto_sync,
            time_limit_s=min(self.time_limit_s, _MAX_TIME_LIMIT_S),
            tiling=tiling,
            gm_window_bits=bits,
            pointers=pointers,
        )
        return Recording(Runner(self.executable(tiling_key), launch, tensors, inputs))
