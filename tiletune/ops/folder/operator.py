"""One call of the operator in a folder."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod
from pathlib import Path
from typing import Any, ClassVar, Self

from tiletune.ascendc.compiled_kernel import CompiledKernel
from tiletune.ascendc.framework.calls import Answer
from tiletune.chips import Chip
from tiletune.emulator.paged import Pages
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Finding, Refusal, finding
from tiletune.operator.base import Parameter
from tiletune.operator.keys import Key
from tiletune.operator.space import Tiling
from tiletune.operator.structs import Struct
from tiletune.ops.compiled import CompiledOperator
from tiletune.ops.custom import keys, optional
from tiletune.ops.custom.reference import FunctionReference, NoReference
from tiletune.ops.custom.rule import SpecRule
from tiletune.ops.custom.values import constant, input_pages, input_values, pointers_of
from tiletune.ops.folder.keys import ATTRS
from tiletune.ops.folder.keys import Operands as OperandsKind
from tiletune.ops.folder.launch import remark_on
from tiletune.ops.folder.one_core import OneCoreReference, outputs_of
from tiletune.ops.folder.opened import Folder
from tiletune.ops.folder.operands import READ_SEED, Operands
from tiletune.ops.folder.rule import CORES, HostRule, raised
from tiletune.program.memory import Tensor
from tiletune.program.program import Program
from tiletune.text.kinds import Flag, Number, Text


class FolderOperator(CompiledOperator):
    """An operator's folder, with op_host and op_kernel. It needs g++, and runs your code.

    `host` is there unless the host does not build. `answer` is the host's, for the whole chip.
    """

    folder: ClassVar[Folder]
    remakes_fields = True

    chosen = optional(Text(), "which one, where a project holds several", "operator")
    variables = Key(keys.VARS, "numbers that expressions may name", {}, "vars")
    given_inputs = Key(OperandsKind(are_outputs=False), "by the OpDef's names", name="inputs")
    given_outputs = Key(OperandsKind(are_outputs=True), "shapes, over InferShape's", {}, "outputs")
    attrs = Key(ATTRS, "attributes, over the OpDef's defaults", {})
    function = optional(
        keys.FunctionSource(), "FILE.py:FUNCTION, from inputs to outputs", "reference"
    )
    allowed_error = optional(keys.Tolerances(), "rtol and atol, for every output", "tolerance")
    include = Key(keys.Folders(), "more folders to look for headers in", [])
    defines = Key(keys.DEFINES, "macros, for the host and the kernel", {})
    auto_sync = optional(Flag(), "over what the repository's build says", "auto_sync")
    choices = Key(keys.SPACE, "the values of each knob, and more knobs", {}, "space")
    formulas = Key(keys.DERIVE, "expressions for fields, over the host's", {}, "derive")
    deterministic = Key(Flag(), "whether the framework asks the host for that", False)
    padded = Key(Flag(), "whether tensors are allocated in whole 32 B blocks", True)
    time_limit = Key(Number(0.01), "seconds of CPU time for one run of the kernel", 20.0)

    def __init__(self, chip: Chip, values: Mapping[str, Any]) -> None:
        super().__init__(chip, values)
        self.pointers, self.knows_fields = [], False
        self.rule, self.expected = SpecRule(None, {}, {}, {}, None), NoReference()
        self._refusal: Refusal | None = None
        self._files: Sequence[Path] = ()
        self._fingerprint, self._name = "", self.name
        self._doubts: list[str] = []
        if not values:  # the loader has found fault with them already
            return
        self._constants: dict[str, Any] = {"vector_cores": chip.vector_cores}
        self._constants["ub_bytes"] = chip.ub_bytes
        for name, expression in self.variables.items():
            self._constants[name] = constant(expression, self._constants)
        try:
            self._ask_host()
            self._take_answer()
        except Refusal as refusal:
            self._refusal = refusal

    def _ask_host(self) -> None:
        include = [each.path for each in self.include]
        self.host, self._kernels = self.folder.open(self.chip, self.chosen, include, self.defines)
        self._files, self._fingerprint = self._kernels.files, self._kernels.fingerprint
        self._name, auto_sync = self.host.definition.name, self.auto_sync
        self._kernel_changes = {
            "auto_sync": self._kernels.settings.auto_sync if auto_sync is None else auto_sync,
            "time_limit_s": self.time_limit,
        }
        parts = self.given_inputs, self.given_outputs, self.attrs, self._constants
        self._operands = Operands(self.host.definition, *parts, self.folder.node)
        self._operands.check()
        self.call = self._operands.call()._replace(deterministic=self.deterministic)
        self.answer = self.host.call(self.call)

    def _take_answer(self) -> None:
        answer, operands = self.answer, self._operands
        sizes = [prod(shape) for each in answer.output_shapes for shape in each]
        if sizes and not any(sizes) and not (answer.refusal or answer.block_dim):
            message = "every output is empty, and the host gives no core any work"
            raise Refusal(Code.INVALID_CASE, message, fix="leave the case out: nothing is launched")
        arguments = operands.arguments(raised(answer))
        self._arguments, self.pads_tensors = operands.as_launched(arguments, answer), self.padded
        self.pointers = pointers_of(self._arguments, self._constants, self.padded)
        self.rule = self._rule = HostRule(
            self.host,
            self._kernels,
            self.call,
            answer,
            self._constants,
            self.choices,
            self.formulas,
        )
        self.struct, self.knows_fields = self._rule.struct_of(answer), True
        if answer.layout and self.struct.size_bytes and any(sizes) and not answer.data:
            message = "the host saves its tiling struct but not its size, so the kernel gets none"
            fix = "call GetRawTilingData()->SetDataSize(tiling.GetDataSize()) after SaveToBuffer"
            raise Refusal(Code.LAUNCH, message, fix=fix)
        tolerances = {
            x.name: given for x in arguments if (given := x.tolerance or self.allowed_error)
        }
        self.expected = OneCoreReference(self._obstacle, tolerances)
        if self.function:
            pointers = pointers_of(arguments, self._constants, self.padded)
            named = {**self._constants, **self.call.attributes}
            self.expected = FunctionReference(
                self.function, pointers, named, tolerances, passes_absent=True
            )

    def validate(self) -> None:
        if self._refusal:
            raise self._refusal.with_traceback(None)

    def spec_name(self, folder: Path | None) -> str:
        """With a slash, so that it is never taken for the name of a built-in operator."""
        path = self.folder.place.seen_from(folder)
        return path if "/" in path or path.startswith(".") else f"./{path}"

    def label(self) -> str:
        first = [each.argument for each in self.given_inputs.values() if each.argument.shapes][:1]
        words = [str(self._constants[name]) for name in self.variables] or [
            "x".join(size.text for size in shape)
            for each in first
            for shape in (each.shapes or ())[:3]
        ]
        return "-".join(
            [
                self.chosen or self.name,
                *(str(x.dtype) for x in first if x.dtype),
                *filter(None, words),
            ]
        )

    def implied_keys(self) -> Mapping[str, Any]:
        self.validate()
        read = {
            f"{each.name}_values": [
                x
                for tensor in each.tensors
                for x in self.input_values(tensor, READ_SEED).ravel().tolist()
            ]
            for each in self.pointers
            if each.name in self.host.read_inputs
        }
        variables = {name: self._constants[name] for name in self.variables}
        return {"vars": variables, "attrs": {**self.call.attributes, **read}}

    def _source_of(self, tensor: Tensor, seed: int) -> tuple[Any, ...]:
        n = next(n for n, each in enumerate(self.pointers) if tensor in each.tensors)
        # Each shape has values of its own, so that a sweep tries many in a scalar input too.
        sizes = (size for each in self._layout.data for size in each.shape)
        is_read = self.pointers[n].name in self.host.read_inputs
        seeds = (READ_SEED, n) if is_read else (seed, n, sum(sizes))
        return self._arguments[n], self.pointers[n], tensor, self._constants, seeds

    def input_values(self, tensor: Tensor, seed: int) -> Array:
        return input_values(*self._source_of(tensor, seed))

    def input_pages(self, tensor: Tensor, seed: int) -> Pages | None:
        return input_pages(*self._source_of(tensor, seed))

    def _answer_for(self, tiling: Tiling) -> Answer:
        answer = self._rule.answer(tiling)
        return answer._replace(key=tiling.get("tilingKey", answer.key))

    def kernel_for(self, tiling: Tiling) -> CompiledKernel:
        self.validate()
        return self._kernels.kernel(self._answer_for(tiling))

    def struct_for(self, tiling: Tiling) -> Struct:
        return self._rule.struct_of(self._rule.answer(tiling))

    def packed(self, tiling: Tiling) -> bytes:
        return self._rule.packed(tiling)

    def _with_cut_fields(self, program: Program, tiling: Tiling) -> Program:
        remark_on(program, self._rule.answer(tiling), tiling["blockDim"])
        return super()._with_cut_fields(program, tiling)

    def mentions(self, word: str) -> bool:
        return self.knows_fields and word in self._kernels.code

    @property
    def entry_name(self) -> str:
        return self._kernels.entry_name(self.answer) if self.knows_fields else self._name

    def entry_parameters(self, tiling: Tiling) -> list[Parameter]:
        tensors: list[Parameter] = ["tensor" for _ in self.pointers]
        return [*tensors, "workspace", "tiling"]

    def kernel_files(self) -> Sequence[Path]:
        return self._files

    def fingerprint(self) -> str:
        return self._fingerprint

    def masked_bytes(self, output: Tensor) -> int:
        return super().masked_bytes(output) if self.function else 0

    def _one_core(self) -> Tiling:
        """Raises Refusal."""
        return self._rule.made_by_host({CORES: 1})

    def _obstacle(self, tiling: Tiling) -> str:
        try:
            alone = self._one_core()
        except Refusal:
            return "the host has no tiling for one core"
        if all(alone[x] == tiling[x] for x in ("tilingKey", "blockDim")) and self.packed(
            alone
        ) == self.packed(tiling):
            return "the host gives one core this very tiling"
        return ""

    def for_tiling(self, tiling: Tiling) -> Self:
        """One whose `reference` is the run on one core, where that tells something."""
        other = self.for_seed(self._seed)
        other._latest, other._compares_alone = (
            self._latest,
            not (self.function or self._obstacle(tiling)),
        )
        return other

    _compares_alone = False

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        if not self._compares_alone:
            return super().reference(inputs)
        alone = self.for_seed(self._seed)
        alone._inputs = {(name, self._seed): values for name, values in inputs.items()}
        try:
            return outputs_of(alone.program(self._one_core()), inputs, self.chip)
        except Refusal as refusal:
            self._doubts.append(f"{refusal.finding.code}: {refusal.finding.message}")
            return {}

    def causes(self, tiling: Tiling, *, failed: bool) -> list[Finding]:
        doubts, self._doubts[:] = self._doubts[:1] * (not failed), []
        fix = "give a reference"
        weak = (
            finding(
                Code.WEAK_CHECK,
                f"no value was compared, since the run on one core fails ({x})",
                fix=fix,
            )
            for x in doubts
        )
        return [*super().causes(tiling, failed=failed), *weak]

    def notes(self, tiling: Tiling) -> Iterator[str]:
        yield from super().notes(tiling)
        guessed = [
            x.name
            for x in self.host.definition.outputs
            if x.name not in self.given_outputs and not x.in_place
        ]
        if guessed and not self.host.definition.infers_shapes:
            names = ", ".join(guessed)
            yield f"there is no InferShape, so {names} is shaped like an input; see 'outputs'"
        if not self._kernel_changes["auto_sync"] and self.auto_sync is None:
            yield "auto_sync is off, as in the repository's build"
