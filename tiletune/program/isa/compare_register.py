"""The compare register: 128 bits that a Compare or a load sets, and that steer a Select."""

from typing import Any

import numpy as np

from tiletune.ground.arith import REPEAT_BYTES
from tiletune.ground.dtypes import Array, DType, uint8
from tiletune.ground.findings import Code
from tiletune.program.index import Int
from tiletune.program.isa.lanes import BinaryRepeatParams, Lanes, VectorInstruction
from tiletune.program.isa.masks import Mask
from tiletune.program.isa.operations import REAL
from tiletune.program.isa.results import ResultRegister
from tiletune.program.isa.select import COMPARISONS, Selection, Selections
from tiletune.program.memory import Region
from tiletune.program.steps import Data, Instruction, Machine, Pipe, Setup, any_undefined
from tiletune.program.tensors import LocalTensor

_REGISTER_BYTES = 16
_WORD = np.dtype(np.uint64)


class Setter(VectorInstruction):
    """Loads the register. Whatever uses those bits names the instruction that set them."""

    align_bytes = _REGISTER_BYTES

    def __init__(self, name: str, dtype: DType, lanes: Lanes) -> None:
        super().__init__(name, "add", dtype.size, lanes)
        self.dtype, self.writes, self.reads = dtype, (), lanes.regions

    def _words(self, machine: Machine) -> Data:
        return machine.read(self.reads[0], _WORD)

    def execute(self, machine: Machine) -> None:
        words, undefined = self._words(machine)
        for n in (0, 1):
            spoilt = None if undefined is None else undefined[..., n].copy()
            machine.registers[self, n] = Data(words[..., n].copy(), spoilt)
        machine.registers[ResultRegister.COMPARE] = machine.registers[self, 0]

    def held(self, machine: Machine, dtype: DType) -> Data:
        """The register's bits, as elements along a last axis."""

        def joined(*words: Array | None) -> Array:
            given = [np.zeros((), _WORD) if each is None else each for each in words]
            return np.stack(np.broadcast_arrays(*given), -1)

        unset = Data(np.zeros((), _WORD), ~np.zeros((), _WORD))  # after a Compare of no lanes
        is_set = all(each.reach_bytes for each in self.reads)
        low, high = (machine.registers[self, n] if is_set else unset for n in (0, 1))
        undefined = joined(low.undefined, high.undefined).view(dtype.bits)
        values = joined(low.values, high.values).view(dtype.numpy)
        return Data(values, undefined if undefined.any() else None)


class RegisterComparison(Setter):
    """The bits of lanes that are not active are undefined."""

    align_bytes, mode = 32, "EQ"

    def _words(self, machine: Machine) -> Data:
        first, second = (machine.read(each, self.dtype.numpy) for each in self.reads)
        holds, undefined = COMPARISONS[self.mode](first[0], second[0]), any_undefined(first, second)
        axes = len(self.reads[0].dims) + bool(self.reads[0].table) + 1

        def packed(flags: Array | bool, fill: bool) -> Array:
            flags = np.broadcast_to(flags, holds.shape).reshape(*holds.shape[:-axes], -1)
            bits = np.full((*flags.shape[:-1], 8 * _REGISTER_BYTES), fill)
            bits[..., self.lanes.active] = flags
            return np.packbits(bits, -1, bitorder="little").view(_WORD)

        return Data(packed(holds, False), packed(False if undefined is None else undefined, True))


class RegisterStore(Instruction):
    name, kind, pipe, dtype = "GetCmpMask", "scratch", Pipe.V, uint8
    align_bytes = _REGISTER_BYTES

    def __init__(self, setter: Setter, dst: Region) -> None:
        self.setter, self.writes = setter, (dst,)

    def execute(self, machine: Machine) -> None:
        machine.write(self.writes[0], self.setter.held(machine, uint8))


class SelectionByRegister(Selection):
    """Every repeat takes its bits from the register."""

    setter: Setter

    def _selector(self, machine: Machine) -> Data:
        return self.setter.held(machine, uint8)


class SelectionOfRegister(Selection):
    """Its second source is the register's first element."""

    setter: Setter

    def _sources(self, machine: Machine) -> list[Data]:
        source = self.reads[0]
        first = (..., *[None] * (len(source.dims) + bool(source.table)), slice(1))
        values, undefined = self.setter.held(machine, self.dtype)
        scalar = Data(values[first], None if undefined is None else undefined[first])
        return [machine.read(source, self.dtype.numpy), scalar]


class CompareRegister(Selections):
    def SetCmpMask(self, src: LocalTensor) -> None:
        self._set_compare(Setter("SetCmpMask", uint8, Lanes((src.region(_REGISTER_BYTES),), 1, ())))

    def CompareIntoRegister(
        self, src0: LocalTensor, src1: LocalTensor, mode: str, mask: Mask, params: Any
    ) -> None:
        """One repeat. Unlike a Compare into a tensor, it obeys the mask."""
        self._require_dtype("Compare", src0.dtype, REAL)
        per_repeat, strides = REPEAT_BYTES // src0.dtype.size, self._strides(params, 3)[1:]
        if self._registers.counter_mode:
            active: Any = range(min(self._mask_count(mask), per_repeat))
        else:
            active = self._active_lanes(mask, per_repeat)
        lanes = self._repeated((src0, src1), active, 1, strides, per_repeat)
        comparison = RegisterComparison("Compare", src0.dtype, lanes)
        comparison.mode = mode
        self._set_compare(comparison)

    def GetCmpMask(self, dst: LocalTensor) -> None:
        if setter := self._setter("GetCmpMask"):
            self._emit(RegisterStore(setter, dst.region(_REGISTER_BYTES)))

    def SelectWithRegister(
        self,
        dst: LocalTensor,
        bits: LocalTensor | None,
        src0: LocalTensor,
        src1: LocalTensor | None,
        repeatTime: Int,
        params: BinaryRepeatParams,
    ) -> None:
        """Under the caller's mask. The register stands for whichever of `bits` and `src1` is None.

        With both given, it has to hold the address of `bits`.
        """
        self._require_dtype("Select", dst.dtype, REAL)
        if not (setter := self._setter("Select")):
            return
        lanes = self._lanes((dst, src0, src1) if src1 else (dst, src0), (None, repeatTime, params))
        selection = Selection("Select", dst.dtype, lanes, None)
        if bits is None or src1 is None:
            kind = SelectionByRegister if bits is None else SelectionOfRegister
            selection = steered = kind("Select", dst.dtype, lanes, None)
            steered.setter = setter
        if bits:
            selection.read_bits(bits, anew_each_repeat=True)
        self._emit_vector(selection)

    def _set_compare(self, setter: Setter) -> None:
        self._registers = self._registers._replace(compare=setter)
        self._emit(setter)

    def _setter(self, name: str) -> Setter | None:
        setter = self._read_registers().compare
        if isinstance(setter, Setter):
            return setter
        self._flaw(
            Code.UNINITIALIZED,
            f"{name} reads the compare register, which is not set, or was overwritten by a Select "
            "with a selMask or by a library call",
            fix="call SetCmpMask, or Compare with no destination, right before it",
        )
        self._emit(Setup(name))
        return None
