"""A user's own kernel in Ascend C, compiled as it is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar, cast

from tiletune.ascendc.compiled_kernel import CompiledKernel
from tiletune.chips import Chip
from tiletune.emulator.paged import Pages
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Finding, Refusal, finding
from tiletune.operator.expressions import Expression, Undefined
from tiletune.operator.keys import Key
from tiletune.operator.space import LAUNCH_FIELDS, Tiling
from tiletune.operator.structs import Struct
from tiletune.ops.compiled import CompiledOperator
from tiletune.ops.custom import keys
from tiletune.ops.custom.arguments import ArgumentList
from tiletune.ops.custom.reference import FunctionReference, NoReference
from tiletune.ops.custom.rule import SpecRule
from tiletune.ops.custom.values import constant, input_pages, input_values, pointers_of
from tiletune.ops.custom.variants import Variants, build_all
from tiletune.program.memory import Tensor
from tiletune.text.kinds import Flag, Kind, Number

T = TypeVar("T")

_DEEPEST = 8  # of fields that name one another

_EXAMPLE = """\
source: add_custom.cpp
entry: add_custom
struct: {file: add_tiling.h, name: AddTilingData}
vars: {n: 100000}
args: [{name: x, dtype: float16, shape: [n]}, {name: z, dtype: float16, shape: [n], output: true}]
space: {blockDim: {range: [1, vector_cores]}, tileLength: {range: [256, 16384, 256]}}
derive: {totalLength: n, perCore: "align_up(ceil_div(n, blockDim), 16)"}"""


def optional(kind: Kind[T], help: str, name: str) -> Key[T | None]:
    return Key(cast(Kind[T | None], kind), help, None, name)


class Custom(CompiledOperator):
    """Your own kernel in Ascend C, compiled as it is. It needs g++, and runs your code."""

    name = "custom"
    example = _EXAMPLE
    rule: SpecRule

    source = Key(keys.File(), "the kernel's C++ file")
    entry = Key(keys.Entry(), "its __global__ function, with any template arguments")
    header = optional(keys.StructSource(), "the file and the name of the tiling struct", "struct")
    include = Key(keys.Folders(), "more folders to look for headers in", [])
    defines = Key(keys.DEFINES, "macros; DTYPE_X and ORIG_DTYPE_X follow from args", {})
    auto_sync = optional(
        Flag(), "whether the compiler adds its own sync: true, but not for PTO", "auto_sync"
    )
    variables = Key(keys.VARS, "numbers that expressions may name", {}, "vars")
    args = Key(ArgumentList(), "in the entry's order; workspace and tiling follow them")
    function = optional(
        keys.FunctionSource(), "FILE.py:FUNCTION, from inputs to outputs", "reference"
    )
    choices = Key(keys.SPACE, "the values of each knob", {}, "space")
    stock_formulas = optional(keys.STOCK, "the host's own rule for each knob", "stock")
    formulas = Key(keys.DERIVE, "an expression for each other field", {}, "derive")
    own_workspace = optional(
        keys.Arithmetic(), "an expression for the kernel's own part", "workspace_bytes"
    )
    allowed_error = optional(keys.Tolerances(), "rtol and atol, for every output", "tolerance")
    padded = optional(Flag(), "whether the host allocates tensors in whole 32 B blocks", "padded")
    time_limit = Key(Number(0.01), "seconds of CPU time for one run of the kernel", 20.0)

    def __init__(self, chip: Chip, values: Mapping[str, Any]) -> None:
        super().__init__(chip, values)
        if not values:  # the loader has found fault with them already
            return
        self.constants: dict[str, Any] = {"vector_cores": chip.vector_cores}
        self.constants["ub_bytes"] = chip.ub_bytes
        for name, expression in self.variables.items():
            self.constants[name] = constant(expression, self.constants)
        self.pads_tensors = bool(self.padded)
        self.pointers = pointers_of(self.args, self.constants, self.pads_tensors)
        fields = {"blockDim", *self.choices, *self.formulas}
        self._variants = Variants(self.entry, self.defines, fields, self.constants)
        self.built_with = self._variants.names
        self.kernel = CompiledKernel(
            source=self.source.path,
            **self._variants.build_keys({name: self._some(name) for name in self.built_with}),
            chip=chip,
            time_limit_s=self.time_limit,
            auto_sync=self.auto_sync,
            include=[each.path for each in self.include],
            pointers=self.pointers,
            struct_file=self.header.file.path if self.header else None,
            struct_name=self.header.name if self.header else None,
        )
        self.struct = self.kernel.struct
        self._refusal: Refusal | None = None
        try:
            self.by_value = self.kernel.by_value(int(self.constants.get("tilingKey", 0)))
        except Refusal as refusal:
            self._refusal, self.knows_fields = refusal, False
        self.rule = self._rule() if self.knows_fields else SpecRule(None, {}, {}, {}, None)
        tolerances = {
            each.name: given
            for each in self.args
            if (given := each.tolerance or self.allowed_error)
        }
        self.expected = (
            FunctionReference(self.function, self.pointers, self.constants, tolerances)
            if self.function
            else NoReference()
        )

    def _some(self, name: str, depth: int = 0) -> Any:
        """A value of a field, before there is a rule: that needs the struct, and so the macros."""
        stock, firsts = self.stock_formulas or {}, {k: v.items[0] for k, v in self.choices.items()}
        expression = {**self.formulas, **firsts, **stock}.get(name)
        if name in self.constants or not isinstance(expression, Expression) or depth > _DEEPEST:
            return self.constants.get(name, 1)
        try:
            return expression.value(lambda each: self._some(each, depth + 1))
        except Undefined:
            return 1

    def _rule(self) -> SpecRule:
        struct, constants = self.struct or self.by_value, self.constants
        for field in self.by_value.fields if self.by_value else ():
            if field.name in {**self.choices, **self.formulas}:
                continue
            if field.name not in constants:
                self.needed_fields = [*self.needed_fields, field.name]
            elif not field.dtype.is_float and constants[field.name] % 1:
                message = f"is {constants[field.name]}, but the kernel takes it as {field.dtype}"
                raise self.variables[field.name].node.error(message)
        parts = self.choices, self.formulas, self.own_workspace
        rule = SpecRule(struct, constants, *parts, stock=self.stock_formulas)
        members = [each.name for each in struct.fields] if struct else []
        rule.note_reached([*LAUNCH_FIELDS, *members, *self._variants.reaching(self.kernel)])
        return rule

    @property
    def entry_name(self) -> str:
        return self.entry

    def kernel_for(self, tiling: Tiling) -> CompiledKernel:
        return self._variants.kernel(self.kernel, tiling) if self.built_with else self.kernel

    def struct_for(self, tiling: Tiling) -> Struct | None:
        return self.kernel_for(tiling).struct

    def build(self, tilings: Sequence[Tiling]) -> None:
        kernels = ((self.kernel_for(each), each["tilingKey"]) for each in tilings)
        distinct = {repr(kernel.recipe_for(key)): (kernel, key) for kernel, key in kernels}
        if len(distinct) > 1:
            build_all(list(distinct.values()))

    def idle_knobs(self, tiling: Tiling, others: Mapping[str, Sequence[Tiling]]) -> list[Finding]:
        ours = self._latest_recording(tiling)
        return [
            finding(
                Code.IDLE_KNOB,
                f"the kernel makes the same calls whether {name} is "
                + " or ".join(str(each[name]) for each in (tiling, *changed)),
                fix=f"see that the kernel reads {name}, or remove it from space",
            )
            for name, changed in others.items()
            if changed
            and all(x["blockDim"] == tiling["blockDim"] for x in changed)
            and all(ours.same_as(self._recording(each)) for each in changed)
        ]

    def warnings(self) -> Iterator[Finding]:
        yield from super().warnings()
        for name in self.rule.idle:
            message = f"the knob {name} reaches no field, template argument or macro of the kernel"
            yield finding(Code.IDLE_KNOB, f"{message}, so it is not searched")

    def validate(self) -> None:
        if self._refusal:
            raise self._refusal

    def label(self) -> str:
        values = (self.constants[name] for name in self.variables)
        return "-".join([re.sub(r"\W+", "_", self.entry).strip("_"), *map(str, values)])

    def implied_keys(self) -> Mapping[str, Any]:
        return {"vars": {name: self.constants[name] for name in self.variables}}

    def input_values(self, tensor: Tensor, seed: int) -> Array:
        n = self._position(tensor)
        return input_values(self.args[n], self.pointers[n], tensor, self.constants, (seed, n))

    def input_pages(self, tensor: Tensor, seed: int) -> Pages | None:
        n = self._position(tensor)
        return input_pages(self.args[n], self.pointers[n], tensor, self.constants, (seed, n))

    def _position(self, tensor: Tensor) -> int:
        return next(n for n, each in enumerate(self.pointers) if tensor in each.tensors)
