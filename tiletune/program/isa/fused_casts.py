"""Arithmetic that ends in a narrower type: MulCast, AddReluCast, SubReluCast and CastDequant."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES
from tiletune.ground.dtypes import Array, DType, float16, float32, int8, int16, int32, uint8
from tiletune.ground.findings import Code, Refusal
from tiletune.program.isa.cast import Casts, convert
from tiletune.program.isa.elementwise import Map
from tiletune.program.isa.lanes import Lanes, VectorInstruction
from tiletune.program.isa.operations import Operation
from tiletune.program.memory import Region
from tiletune.program.registers import DeqWord
from tiletune.program.steps import Data, Machine, Setup, any_undefined
from tiletune.program.tensors import LocalTensor

_AFTER_RELU = ((float32, float16), (float16, int8), (int16, int8))
# What each computes, and its pairs of a source and a destination type.
_FUSED: dict[str, tuple[Callable[[Array, Array], Array], tuple[tuple[DType, DType], ...]]] = {
    "MulCast": (np.multiply, ((float16, int8), (float16, uint8))),
    "AddReluCast": (lambda a, b: np.maximum(a + b, 0), _AFTER_RELU),
    "SubReluCast": (lambda a, b: np.maximum(a - b, 0), _AFTER_RELU),
}
_DEQUANT_TYPES = ((int16, int8), (int16, uint8), (int32, float16))
_WORDS = BLOCK_BYTES // int16.size  # one for each lane of a block


def _requantised(values: Array, words: Array) -> Array:
    """A word has a scale, of which 19 bits count, an offset of 9 bits, and whether it is signed."""
    scale = (words & 0xFFFF_E000).astype(np.uint32).view(np.float32)
    offset = ((words >> 37 & 0x1FF).astype(np.int16) ^ 0x100) - 0x100
    lowest = np.where(words >> 46 & 1, -128, 0)
    whole = np.rint(np.nan_to_num(values * scale)) + offset
    return np.asarray(np.clip(whole, lowest, lowest + 255).astype(np.int16).astype(np.uint8))


class Requantisation(VectorInstruction):
    """From int16 to 8 bits, by one `word`, or by the 16 in its second source."""

    compacts_in_place = True

    def __init__(self, dtype: DType, lanes: Lanes, word: int) -> None:
        super().__init__("CastDequant", "cast", int16.size, lanes)
        self.dtype, self.word = dtype, word

    def execute(self, machine: Machine) -> None:
        data, words = machine.read(self.reads[0], int16.numpy), Data(np.array(self.word, np.uint64))
        if self.reads[1:]:
            lanes = self.reads[0].run_offsets()[..., None] // int16.size % _WORDS
            table = machine.read(self.reads[1], np.dtype(np.uint64))
            spoilt = None if table.undefined is None else table.undefined[..., lanes]
            words = Data(table.values[..., lanes], spoilt)
        result = Data(_requantised(data.values, words.values), any_undefined(data, words))
        machine.write(self.writes[0], result)


def _lane_offsets(region: Region) -> Array:
    offsets = region.run_offsets()[..., None] + np.arange(0, region.run_bytes, int16.size)
    return np.asarray(offsets.ravel())


def _listed(region: Region, run_bytes: int, offsets: Array) -> Region:
    run_bytes = run_bytes if offsets.size else 0
    return Region(region.memory, region.start, run_bytes, (), tuple(offsets.tolist()))


class FusedCasts(Casts):
    """Each call ends in `count`, or in `mask, repeatTime` and its repeat parameters."""

    def FusedCast(
        self, name: str, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *extent: Any
    ) -> None:
        """MulCast, AddReluCast or SubReluCast. Each rounds to the nearest, and saturates."""
        (function, allowed), source, target = _FUSED[name], src0.dtype, dst.dtype
        if not self._converts(name, source, target, allowed):
            return
        wide = source if source.is_float else int32

        def fused(*operands: Array) -> Array:
            result = function(*[each.astype(wide.numpy, copy=False) for each in operands])
            return convert(result, wide, target, "RINT")

        lanes = self._lanes((dst, src0, src1), extent)
        instruction = Map(name, Operation(fused, (target,), "add"), target, lanes, None)
        instruction.source_dtypes, instruction.compacts_in_place = [source, source], True
        self._emit_vector(instruction)

    def CastDequant(
        self, dst: LocalTensor, src: LocalTensor, *extent: Any, isVecDeq: bool, halfBlock: bool
    ) -> None:
        """From int16, each block of the source fills half of one: with `halfBlock`, the second."""
        if not self._converts("CastDequant", src.dtype, dst.dtype, _DEQUANT_TYPES):
            return
        if src.dtype is int32:
            self.Cast(dst, src, "RINT", *extent)
            return
        lanes = self._lanes((dst.ReinterpretCast(int16), src), extent)
        blocks, within = np.divmod(_lane_offsets(lanes.regions[0]), BLOCK_BYTES)
        offsets = blocks * BLOCK_BYTES + within // int16.size + _WORDS * halfBlock
        source = _listed(lanes.regions[1], int16.size, _lane_offsets(lanes.regions[1]))
        lanes = lanes._replace(regions=(_listed(lanes.regions[0], 1, offsets), source))
        setting = self._read_registers().deq_scale
        word = setting.bits if isinstance(setting, DeqWord) else 0
        instruction = Requantisation(dst.dtype, lanes, word)
        if isVecDeq and isinstance(setting, LocalTensor):
            instruction.reads += (setting.region(8 * _WORDS),)
        elif isVecDeq or not isinstance(setting, DeqWord):
            needed = "a tensor and a VdeqInfo" if isVecDeq else "a scale, an offset and a signMode"
            message = (
                f"CastDequant with isVecDeq = {str(isVecDeq).lower()} has no scale of its kind"
            )
            self._flaw(Code.UNINITIALIZED, message, fix=f"first call SetDeqScale with {needed}")
        self._emit_vector(instruction)

    def _converts(
        self, name: str, source: DType, target: DType, allowed: tuple[tuple[DType, DType], ...]
    ) -> bool:
        """Whether the call has this pair of types. It is a fault if not."""
        if self._registers.casts_wrap and not target.is_float:
            raise Refusal(Code.UNSUPPORTED_CALL, f"{name} with saturation off")
        if (source, target) not in allowed:
            pairs = ", ".join(f"{one} to {other}" for one, other in allowed)
            message = f"{name} does not go from {source} to {target}, only {pairs}"
            self._flaw(Code.PARAM_RANGE, message, fix="compute first, and then Cast")
            self._emit(Setup(name))
        return (source, target) in allowed
