"""Compare and Select, which meet in a mask of one bit for each lane, lowest bit first."""

from typing import Any

import numpy as np

from tiletune.ground.arith import REPEAT_BYTES, UINT8, UINT32, ceil_div
from tiletune.ground.dtypes import Array, DType, int32, uint8
from tiletune.ground.findings import Code
from tiletune.program.index import depends_on_data, first_value
from tiletune.program.isa.elementwise import REAL
from tiletune.program.isa.lanes import BinaryRepeatParams, Lanes, VectorInstruction
from tiletune.program.isa.packing import Packing
from tiletune.program.isa.scalar import Scalar, scalar_data
from tiletune.program.isa.scratch import Scratch
from tiletune.program.memory import Buffer, Region, first_shared_byte
from tiletune.program.steps import Barrier, Data, Instruction, Machine, Pipe, any_undefined
from tiletune.program.tensors import LocalTensor

COMPARISONS = {
    "LT": np.less,
    "GT": np.greater,
    "EQ": np.equal,
    "LE": np.less_equal,
    "GE": np.greater_equal,
    "NE": np.not_equal,
}
RESERVED_ADDRESS = 184 * 1024  # of the UB's top 8 KiB, which InitBuffer does not keep free
_PARKED_ELEMENTS = 32
_BYTE = np.dtype(np.uint8)


class _Masked(VectorInstruction):
    """Its last source may be a scalar."""

    def __init__(self, name: str, dtype: DType, lanes: Lanes, scalar: Scalar | None) -> None:
        super().__init__(name, "add", dtype.size, lanes)
        self.dtype, self.scalar = dtype, scalar

    def _sources(self, machine: Machine) -> list[Data]:
        regions = self.reads[: 2 if self.scalar is None else 1]
        parts = [machine.read(region, self.dtype.numpy) for region in regions]
        if self.scalar is not None:
            parts.append(scalar_data(machine, self.scalar, self.dtype, regions[0]))
        return parts


class Comparison(_Masked):
    mode = "EQ"

    def execute(self, machine: Machine) -> None:
        first, second = self._sources(machine)
        holds = COMPARISONS[self.mode](first.values, second.values)
        axes = len(self.reads[0].dims) + bool(self.reads[0].table) + 1

        def packed(flags: Array, fill: bool) -> Array:
            flags = np.broadcast_to(flags, holds.shape).reshape(*holds.shape[:-axes], -1)
            widths = [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % 8)]
            return np.packbits(np.pad(flags, widths, constant_values=fill), -1, bitorder="little")

        undefined = any_undefined(first, second)
        undefined = packed(np.asarray(False) if undefined is None else undefined, True)
        machine.write(self.writes[0], Data(packed(holds, False), undefined))


class Selection(_Masked):
    bits_per_repeat = 0  # 0 where every repeat uses the same bits

    def read_bits(self, bits: LocalTensor, *, anew_each_repeat: bool) -> None:
        """Makes its last source as many of these bits as it needs."""
        lanes = self.lanes
        if lanes.active is None:
            count = lanes.regions[0].size_bytes // self.dtype.size
        else:
            last_lane = max(lanes.active, default=-1)
            count = max((lanes.repeats - 1) * lanes.per_repeat + last_lane + 1, 0)
        self.bits_per_repeat = lanes.per_repeat if anew_each_repeat else 0
        count = count if anew_each_repeat else min(count, lanes.per_repeat)
        self.reads += (bits.region(ceil_div(count, 8)),)

    def _selector(self, machine: Machine) -> Data:
        return machine.read(self.reads[-1], _BYTE)

    def _bits(self, mask: Array) -> Array:
        """The mask's bit for each lane, in the shape of the operands."""
        bits = np.unpackbits(mask, -1, bitorder="little").view(bool)
        dst, lanes = self.writes[0], self.lanes
        if lanes.active is None:
            count = dst.size_bytes // self.dtype.size
            bits = bits[..., :count] if self.bits_per_repeat else bits[..., _cycle(count, lanes)]
        else:
            repeats = np.arange(lanes.repeats)[:, None]
            bits = bits[..., repeats * self.bits_per_repeat + np.array(lanes.active)]
        return bits[..., None] if dst.table else bits

    def execute(self, machine: Machine) -> None:
        first, second = self._sources(machine)
        mask = self._selector(machine)
        picks = self._bits(mask.values)
        undefined = None
        if first.undefined is not None or second.undefined is not None:
            flags = [
                False if part.undefined is None else part.undefined != 0 for part in (first, second)
            ]
            undefined = np.where(picks, *flags)
        if mask.undefined is not None:
            bits = self.dtype.bits
            matters = first.values.view(bits) != second.values.view(bits)
            if (either := any_undefined(first, second)) is not None:
                matters = matters | either
            unknown = self._bits(mask.undefined) & matters
            undefined = unknown if undefined is None else unknown | undefined
        machine.write(self.writes[0], Data(np.where(picks, first.values, second.values), undefined))


def _cycle(count: int, lanes: Lanes) -> Array:
    return np.arange(count) % lanes.per_repeat


def _holds_reserved(region: Region) -> bool:
    """Whether it surely covers the first reserved byte. In other cases the values tell."""
    home = region.memory.home
    if not isinstance(home, Buffer) or home.slots > 1 or depends_on_data(region.start):
        return False
    start = home.address + first_value(region.start)
    return first_shared_byte(region, start, Region(home, 0, 1), RESERVED_ADDRESS) is not None


class LoadSelector(Instruction):
    """Mode 0 first reads its bits into the compare register, with no barrier before that."""

    name, kind, pipe, dtype = "Select", "scratch", Pipe.V, uint8

    def __init__(self, selector: Region) -> None:
        self.reads = (selector,)

    def execute(self, machine: Machine) -> None:
        """Nothing can change the bits before the selection reads them again."""


class Selections(Packing, Scratch):
    _next_address: int

    def Compare(
        self,
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor | Scalar,
        mode: str,
        *extent: Any,
    ) -> None:
        """Compare, or with a scalar CompareScalar. `mode` is a key of COMPARISONS."""
        allowed = (*REAL, int32) if mode == "EQ" else REAL
        self._require_dtype(f"Compare with CMPMODE::{mode}", src0.dtype, allowed)
        sources, scalar = ((src0, src1), None) if isinstance(src1, LocalTensor) else ((src0,), src1)
        per_repeat = REPEAT_BYTES // src0.dtype.size
        if len(extent) > 1:  # it has no use for the mask, and leaves the register as it is
            _, repeat_time, *params = extent
            strides = self._strides(params[0] if params else BinaryRepeatParams(), 1 + len(sources))
            repeats = self._param("repeatTime", repeat_time, UINT8)
            lanes = self._repeated(sources, range(per_repeat), repeats, strides[1:], per_repeat)
        else:
            self._expect_normal_mode("Compare")
            count = self._param("count", extent[0], UINT32)
            if rest := count % per_repeat:
                message = (
                    f"Compare takes whole repeats of {per_repeat}, so it drops {rest} elements"
                )
                fix = "round the count up to 256 B"
                self._flaw(Code.PARAM_RANGE, message, warning=True, fix=fix)
            lanes = self._counted(sources, count - rest, per_repeat)
        lanes = lanes.with_destination(dst.region(lanes.repeats * per_repeat // 8))
        comparison = Comparison("Compare", src0.dtype, lanes, scalar)
        comparison.mode = mode
        self._emit_vector(comparison)

    def Select(
        self,
        dst: LocalTensor,
        mask: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor | Scalar,
        mode: int,
        *extent: Any,
    ) -> None:
        """A set bit picks `src0`. Mode 0 uses the first repeat's bits in every repeat."""
        self._require_dtype("Select", dst.dtype, REAL)
        sources, scalar = ((src0, src1), None) if isinstance(src1, LocalTensor) else ((src0,), src1)
        lanes = self._lanes((dst, *sources), extent)
        selection = Selection("Select", dst.dtype, lanes, scalar)
        selection.read_bits(mask, anew_each_repeat=bool(mode))
        self._spoil_compare_register()
        if (mode == 1) != (scalar is not None):
            given = "a tensor" if scalar is None else "a scalar"
            fix = "use VSEL_TENSOR_SCALAR_MODE with a scalar, and another mode with a tensor"
            self._flaw(Code.PARAM_RANGE, f"Select's mode {mode} does not take {given}", fix=fix)
        if mode:  # the scalar, or the selector's address, reaches the register through the UB
            self._use_reserved(selection, _PARKED_ELEMENTS * (dst.dtype.size if mode == 1 else 4))
        else:
            self._emit(LoadSelector(selection.reads[-1]))
        self._emit(Barrier(Pipe.V))
        self._emit_vector(selection)
        if len(extent) == 1 and mode != 1:
            self._emit(Barrier(Pipe.V))

    def _use_reserved(self, call: Instruction, size_bytes: int) -> None:
        """A call's first step: it writes so many bytes at the start of the UB's top 8 KiB."""
        damage = f"{call.name} overwrites {size_bytes} B at {RESERVED_ADDRESS}"
        fix = f"keep the buffers within {RESERVED_ADDRESS} B"
        if own := next((each for each in call.reads if _holds_reserved(each)), None):
            message = f"{damage}, where its own operand in {own.memory.home.name} lies"
            self._flaw(Code.UB_OVERFLOW, message, fix=fix)
        elif self._next_address > RESERVED_ADDRESS:
            message = f"{damage}, and needs 8 KiB free there, but the buffers end at "
            self._flaw(Code.UB_OVERFLOW, f"{message}{self._next_address}", warning=True, fix=fix)
        self._use_scratch_at(call.name, RESERVED_ADDRESS, size_bytes)
        self._emit(Barrier(Pipe.V))
