"""A user's own kernel in Ascend C, compiled as it is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from tiletune.ascendc.device.child import Launch
from tiletune.ascendc.device.record import Recording
from tiletune.ascendc.device.target import kernel_target
from tiletune.ascendc.toolchain import prelude
from tiletune.ascendc.toolchain.build import Recipe, build
from tiletune.ascendc.toolchain.headers import read_struct
from tiletune.chips import Chip
from tiletune.emulator.compare import Tolerance
from tiletune.ground.dtypes import Array, uint8
from tiletune.ground.errors import some_of
from tiletune.ground.findings import Code, Refusal
from tiletune.operator.base import Key, Operator
from tiletune.operator.space import Chooser, Tiling
from tiletune.ops.custom import keys
from tiletune.ops.custom.expressions import Undefined
from tiletune.ops.custom.fields import Fields
from tiletune.ops.custom.values import (
    MAX_TENSOR_BYTES,
    constant,
    expected_outputs,
    input_values,
    tensor_of,
)
from tiletune.program.builder import Core, check_block_dim
from tiletune.program.memory import Tensor
from tiletune.program.program import Program
from tiletune.text.kinds import Flag, Kind, Number

T = TypeVar("T")

# Relative and absolute, where the spec sets none: a few units in the last place.
_TOLERANCES = {"bfloat16": 2**-6, "float16": 2**-9, "float32": 2**-14}
_MAX_TIME_LIMIT_S = 86400

_EXAMPLE = """\
source: add_custom.cpp
entry: add_custom
struct: {file: add_tiling.h, name: AddTilingData}
vars: {n: 100000}
args: [{name: x, dtype: float16, shape: [n]}, {name: z, dtype: float16, shape: [n], output: true}]
space: {blockDim: {range: [1, vector_cores]}, tileLength: {range: [256, 16384, 256]}}
derive: {totalLength: n, perCore: "align_up(ceil_div(n, blockDim), 16)"}"""


def _optional(kind: Kind[T], help: str, name: str) -> Key[T | None]:
    return Key(cast(Kind[T | None], kind), help, None, name)


class Custom(Operator):
    """Your own kernel in Ascend C, compiled as it is. It needs g++, and runs your code."""

    name = "custom"
    checked_code = "source"
    example = _EXAMPLE
    seed = 0

    source = Key(keys.File(), "the kernel's C++ file")
    entry = Key(keys.Entry(), "its __global__ function, with any template arguments")
    header = _optional(keys.StructSource(), "the file and the name of the tiling struct", "struct")
    include = Key(keys.Folders(), "more folders to look for headers in", [])
    defines = Key(keys.DEFINES, "macros; DTYPE_X and ORIG_DTYPE_X follow from args", {})
    syncs = Key(Flag(), "whether the vendor's compiler adds its own sync", True, "auto_sync")
    variables = Key(keys.VARS, "numbers that expressions may name", {}, "vars")
    args = Key(keys.Arguments(), "in the entry's order; workspace and tiling follow them")
    expected = _optional(
        keys.ReferenceFunction(), "FILE.py:FUNCTION, from inputs to outputs", "reference"
    )
    choices = Key(keys.SPACE, "the values of each knob", {}, "space")
    formulas = Key(keys.DERIVE, "an expression for each other field", {}, "derive")
    own_workspace = _optional(
        keys.Arithmetic(), "an expression for the kernel's own part", "workspace_bytes"
    )
    allowed_error = _optional(
        keys.Tolerances(), "rtol and atol, for outputs in floating point", "tolerance"
    )
    time_limit = Key(Number(0.01), "seconds of CPU time for one run of the kernel", 20.0)

    def __init__(self, chip: Chip, values: Mapping[str, Any]) -> None:
        super().__init__(chip, values)
        if not values:  # the loader has found fault with them already
            return
        self.auto_sync = self.syncs
        self._folders = [each.path for each in self.include]
        self._constants: dict[str, Any] = {"vector_cores": chip.vector_cores}
        self._constants["ub_bytes"] = chip.ub_bytes
        for name, expression in self.variables.items():
            self._constants[name] = constant(expression, self._constants)
        self._macros = {**prelude.dtype_defines(self.arguments, self._sources), **self.defines}
        if header := self.header:
            self.struct = read_struct(header.file.path, header.name, self._folders, self._macros)
        self._fields = Fields(self.struct, self._constants, self.choices, self.formulas)
        kinds = self._fields.kinds
        if self.own_workspace:
            self.own_workspace.require_names({**self._constants, **kinds})
        self._executables: dict[int | None, Path] = {}
        self._inputs: dict[tuple[str, int], Array] = {}
        self._only_moves: dict[str, bool] = {}

    @cached_property
    def fields(self) -> dict[str, Kind[Any]]:
        return dict(self._fields.kinds)

    @cached_property
    def knobs(self) -> Mapping[str, Kind[Any]]:  # type: ignore[override]
        return {name: self.fields[name] for name in self.choices}

    @cached_property
    def derived(self) -> Mapping[str, Kind[Any]]:  # type: ignore[override]
        return {name: kind for name, kind in self.fields.items() if name not in self.knobs}

    def label(self) -> str:
        values = (self._constants[name] for name in self.variables)
        return "-".join([re.sub(r"\W+", "_", self.entry).strip("_"), *map(str, values)])

    def implied_keys(self) -> Mapping[str, Any]:
        return {"vars": {name: self._constants[name] for name in self.variables}}

    def tensors(self) -> list[Tensor]:
        return [tensor_of(each, self._constants) for each in self.args]

    def space(self, choose: Chooser) -> None:
        self._fields.choose(choose)

    def derive(self, knobs: Tiling) -> Tiling:
        try:
            return self._fields.derive(knobs)
        except Undefined as undefined:
            check_block_dim(knobs.get("blockDim", 1))  # the likelier cause
            code = Code.DIV_BY_ZERO if "by zero" in str(undefined) else Code.INVALID_CASE
            raise Refusal(code, f"derive has no value for {undefined}") from None

    def workspace(self, tiling: Tiling) -> Tensor:
        lookup, expression = {**tiling, **self._constants}.__getitem__, self.own_workspace
        try:
            size_bytes = expression.whole(lookup) if expression else 0
        except Undefined as undefined:
            raise Refusal(Code.INVALID_CASE, f"workspace_bytes: {undefined}") from None
        self.require(0 <= size_bytes <= MAX_TENSOR_BYTES, f"workspace_bytes is {size_bytes}")
        return Tensor("workspace", uint8, (size_bytes,), "workspace")

    @cached_property
    def _sources(self) -> prelude.Sources:
        return prelude.find_sources(self.source.path, self._folders)

    @cached_property
    def _recipe(self) -> Recipe:
        files, declarations = list(self._sources.files), ""
        if self.struct and self.header:
            header = self.header.file.path
            files += [header] * (header not in files)
            declarations = prelude.struct_prelude(
                self.struct, header, self._sources.files, self._folders, self._macros
            )
        source, stand_ins = self.source.path, self._sources.stand_ins
        return Recipe(
            kernel_target(),
            source,
            self.entry,
            self._folders,
            self._macros,
            declarations,
            files,
            stand_ins,
        )

    @cached_property
    def _key_is_constant(self) -> bool:
        return "tilingKey" in self.entry or prelude.needs_constant_key(self._sources.files)

    def _executable(self, tiling_key: int) -> Path:
        key, recipe = tiling_key if self._key_is_constant else None, self._recipe
        if key not in self._executables:
            if key is not None:
                entry = re.sub(r"\btilingKey\b", str(key), recipe.entry)
                defines = {**recipe.defines, "TILING_KEY_VAR": str(key)}
                recipe = recipe._replace(entry=entry, defines=defines)
            self._executables[key] = build(recipe)
        return self._executables[key]

    def kernel(self, core: Core, tiling: Tiling) -> None:
        raise TypeError("a compiled kernel is recorded as a whole, by `program`")

    def program(self, tiling: Tiling, *, unroll: bool = False) -> Program:
        key = tiling["tilingKey"]
        check_block_dim(tiling["blockDim"])
        if not 0 <= key < 1 << 64:
            raise Refusal(Code.LAUNCH, f"tilingKey = {key} does not fit its uint64")
        tensors = [*self.arguments, self.workspace(tiling)]
        launch = Launch(
            block_dim=tiling["blockDim"],
            tiling_key=key,
            ub_bytes=self.chip.ub_bytes,
            auto_sync=self.auto_sync,
            poison_byte=0,
            time_limit_s=min(self.time_limit, _MAX_TIME_LIMIT_S),
            tensor_bytes=[each.size_bytes for each in tensors],
            tiling=self.struct.pack(tiling) if self.struct else b"",
        )
        recording = Recording(self._executable(key), launch, tensors, self._values_of)
        program = recording.program(unroll=unroll)
        program.flaws[:0] = self.struct.narrow(tiling)[1] if self.struct else []
        self._only_moves[repr(tiling)] = all(each.only_moves for each, _ in program.instructions)
        return program

    def for_seed(self, seed: int) -> Self:
        other = copy(self)
        other.seed = seed
        return other

    def _input(self, tensor: Tensor, seed: int) -> Array:
        position = self.arguments.index(tensor)
        return input_values(self.args[position], tensor, self._constants, (seed, position))

    def _values_of(self, tensor: Tensor) -> Array:
        """Kept, as every candidate of a search reads them again."""
        if (tensor.name, self.seed) not in self._inputs:
            self._inputs[tensor.name, self.seed] = self._input(tensor, self.seed)
        return self._inputs[tensor.name, self.seed]

    def inputs(self, seed: int) -> dict[str, Array]:
        self._inputs.clear()
        given = (each for each in self.arguments if each.role != "output")
        return {each.name: self._input(each, seed) for each in given}

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        if self.expected is None:
            return {}
        return expected_outputs(self.expected, self.arguments, inputs, self._constants)

    def tolerance(self, tiling: Tiling) -> Tolerance | None:
        if self.expected is None or self.allowed_error is not None:
            return self.expected and self.allowed_error
        outputs = [each for each in self.arguments if each.is_result and each.dtype.is_float]
        if not outputs or self._only_moves.get(repr(tiling)):
            return None
        errors = {each.name: _TOLERANCES.get(each.dtype.name, 0) for each in outputs}
        loosest = max(errors.values())
        return Tolerance(loosest, loosest, {name: Tolerance(e, e) for name, e in errors.items()})

    def notes(self, tiling: Tiling) -> Iterator[str]:
        if zeroed := [name for name in self._fields.unset if not tiling[name]]:
            yield f"not in space or derive, and 0: {some_of(zeroed)}"
        if self.expected is None:
            yield "there is no reference, so the outputs are not compared with anything"

    def kernel_files(self) -> Sequence[Path]:
        return self._recipe.files
