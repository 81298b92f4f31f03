"""The library's element-wise functions. To add one, give it rows in functions.csv and a formula."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, UINT8, UINT32
from tiletune.ground.dtypes import Array, DType, float16, float32
from tiletune.ground.findings import Code
from tiletune.program.index import Int
from tiletune.program.isa.elementwise import Elementwise
from tiletune.program.isa.lanes import Extent, Lanes, VectorInstruction
from tiletune.program.isa.scalar import Scalar, scalar_data
from tiletune.program.isa.undefined import are_same
from tiletune.program.library.accuracy import Accuracy, Deviation, accuracy_of, are_functions_exact
from tiletune.program.library.call import Calls, GivenScratch, LibraryCall, Workspace, overlap_shift
from tiletune.program.library.figures import (
    Figures,
    dtypes_of,
    figures_of,
    work_of,
    written_scratch,
)
from tiletune.program.library.values import FORMULAS, Formula, taylor_exp
from tiletune.program.steps import Data, Instruction, Machine, Setup, any_undefined
from tiletune.program.tensors import LocalTensor

# Rows for one of the forms of a call, and the name that a kernel knows it by.
_CALL_NAMES = {
    "PowerToScalar": "Power",
    "PowerOfScalar": "Power",
    "TaylorExp": "Exp",
    "WideAxpy": "Axpy",
}
_OPTIONS = "isReuseSource", "highPrecision", "highPerformance"
_TERMS_IN_FIGURES, _STEPS_PER_TERM = 10, 3  # of the series of TaylorExp


class Function(VectorInstruction):
    """Applies a formula to its sources, and to a scalar if there is one."""

    def __init__(self, name: str, formula: Formula, dtypes: Sequence[DType], lanes: Lanes) -> None:
        super().__init__(name, "add", dtypes[0].size, lanes)
        self.formula, self.dtype, self.source_dtypes = formula, dtypes[0], dtypes[1:]
        self.scalar: tuple[Scalar, DType] | None = None
        self.largest = 0  # of a source with a valid result, if there is such a limit
        self.accuracy = Accuracy()

    @property
    def deviation(self) -> Deviation | None:
        invalid = f"is invalid beyond {self.largest}" if self.largest else ""
        limits = " and ".join(filter(None, (self.accuracy.limit, invalid)))
        return Deviation(f"{self.name} of {self.dtype} {limits}") if limits else None

    def execute(self, machine: Machine) -> None:
        typed = zip(self.reads, self.source_dtypes, strict=True)
        parts = [machine.read(region, dtype.numpy) for region, dtype in typed]
        if self.scalar is not None:
            parts.append(scalar_data(machine, *self.scalar, self.writes[0]))
        exact = np.float64 if self.dtype.is_float else self.dtype.numpy
        arguments = [part.values.astype(exact) for part in parts]
        undefined = any_undefined(*parts)
        if self.name == "Xor" and undefined is not None:  # bit by bit
            masks = [part.undefined for part in parts if part.undefined is not None]
            undefined = None if are_same(*self.reads) else masks[0] | masks[-1]
        is_limited = self.largest and not are_functions_exact()
        if is_limited and (invalid := np.abs(arguments[0]) > self.largest).any():
            undefined = invalid if undefined is None else undefined | invalid
        values = self.accuracy.apply(self.formula, arguments).astype(self.dtype.numpy)
        if self.accuracy.documented_to:
            self._check_domain(machine, arguments[0], Data(values, undefined))
        machine.write(self.writes[0], Data(values, undefined))

    def _check_domain(self, machine: Machine, source: Array, result: Data) -> None:
        largest = self.accuracy.documented_to
        beyond = (abs(source) > self.dtype.numpy.type(largest)) & np.isfinite(result.values)
        if (beyond if result.undefined is None else beyond & ~result.undefined).any():
            message = f"the manual calls {self.name} invalid beyond {largest:g}, and it gets more"
            machine.fault(Code.PARAM_RANGE, message, fix="clamp the source first", warning=True)


def function_of(instruction: Instruction) -> Function | None:
    """The element-wise library function that an instruction applies, if it does."""
    effect = instruction.effect if isinstance(instruction, LibraryCall) else None
    return effect if isinstance(effect, Function) else None


class Functions(Elementwise, Calls):
    def Elementwise(
        self,
        name: str,
        operands: Sequence[LocalTensor],
        extent: Extent,
        scalar: Scalar | None = None,
        *,
        scratch: GivenScratch | LocalTensor | None = None,
        isReuseSource: bool = False,
        highPrecision: bool = False,
        highPerformance: bool = False,
        taylorExpandLevel: int = 0,
    ) -> None:
        """Any instruction or library function by name, such as "Ln" or "Tanh".

        The first operand is the result. A library function takes its sharedTmpBuffer as `scratch`,
        and its template parameters by their names.
        """
        terms = 0
        if name == "Exp" and taylorExpandLevel:
            terms = self._param("taylorExpandLevel", taylorExpandLevel, UINT8) or 1
            name = "TaylorExp"
        elif name == "Axpy" and scratch is not None and operands[1].dtype == float16:
            name, operands = "WideAxpy", (*operands, operands[0])
        elif name == "Power" and scalar is not None:
            name = "PowerToScalar"
        elif name not in FORMULAS:
            super().Elementwise(name, operands, extent, scalar)
            return
        dtypes = [view.dtype for view in operands]
        if not self._takes_types(name, dtypes):
            self._emit(Setup(_CALL_NAMES.get(name, name)))
            return
        options = frozenset(compress(_OPTIONS, (isReuseSource, highPrecision, highPerformance)))
        figures = figures_of(name, dtypes[0], options)
        if terms:
            figures = figures.with_more_steps(_STEPS_PER_TERM * (terms - _TERMS_IN_FIGURES))
        formula = taylor_exp(terms) if terms else FORMULAS[name]
        count, lanes = self._function_lanes(operands, extent)
        function = Function(_CALL_NAMES.get(name, name), formula, dtypes, lanes)
        function.largest, function.accuracy = figures.largest, accuracy_of(name, dtypes[0], options)
        if scalar is not None:
            function.scalar = scalar, float32 if name == "SwiGLU" else dtypes[1]
        self._check_in_place(function, figures)
        self._emit_function(function, figures, count, self._workspace(scratch), operands[1])

    def _takes_types(self, name: str, dtypes: Sequence[DType]) -> bool:
        shown = _CALL_NAMES.get(name, name)
        self._require_dtype(shown, dtypes[0], dtypes_of(name))
        if len(set(dtypes)) > 1 and name != "WideAxpy":
            self._flaw(
                Code.PARAM_RANGE, f"the operands of {shown} differ in type", fix="cast first"
            )
        return dtypes[0] in dtypes_of(name)

    def _function_lanes(self, operands: Sequence[LocalTensor], extent: Extent) -> tuple[int, Lanes]:
        """The elements, and where they are. Only a Python kernel can give a mask for a count."""
        checked: tuple[Int, ...] = extent
        if len(extent) == 1:
            checked = (self._param("count", extent[0], UINT32),)
        lanes = self._lanes(operands, checked)
        return lanes.regions[0].size_bytes // operands[0].dtype.size, lanes

    def _check_in_place(self, function: Function, figures: Figures) -> None:
        sources = function.reads[:1] if function.name == "Axpy" else function.reads
        for number, source in enumerate(sources):
            shift = overlap_shift(function.writes[0], source)
            if shift is None or (not shift and "in_place" in figures.traits):
                continue
            harm = ""
            if number in figures.rereads or shift > 0:
                harm = "it reads the source after it has written there, so the result is wrong"
                function.may_overlap = True  # which is reported here
            self._flaw_overlap(function.name, "source and destination", harm=harm)

    def _emit_function(
        self, function: Function, figures: Figures, count: int, room: Workspace, src: LocalTensor
    ) -> None:
        pass_elements, fits = count, True
        # A stack of negative size wraps to a vast one, which does no harm if it is never written.
        if figures.scratch_bytes_per_element and (figures.slices or room.size_bytes >= 0):
            fits = self._has_room(function.name, room, figures.least_scratch_bytes)
            pass_elements = figures.pass_elements(room.size_bytes) if fits else count
        if pass_elements < count and pass_elements * function.dtype.size % BLOCK_BYTES:
            message = f"{function.name} works in passes of {pass_elements} elements, which are"
            fix = "give the sharedTmpBuffer a multiple of 32 B"
            self._flaw(Code.MISALIGNED, f"{message} not whole 32 B blocks", fix=fix)
        source_elements = src.GetSize() if figures.spacing == "source" else 0
        spans = written_scratch(figures, count, pass_elements, source_elements) if fits else ()
        call = LibraryCall(function, work_of(figures, count, pass_elements))
        if "overwrites_source" in figures.traits:
            call.writes += function.reads
        self._emit_call(call, room, spans, spares_source="scratch_on_source" in figures.traits)
