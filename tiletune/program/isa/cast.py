"""Cast, with each of its rounding modes."""

from typing import Any

import numpy as np

from tiletune.ground.dtypes import (
    Array,
    DType,
    bfloat16,
    float16,
    float32,
    int4,
    int8,
    int16,
    int32,
    int64,
    uint8,
)
from tiletune.ground.findings import Code
from tiletune.program.isa import nibbles
from tiletune.program.isa.lanes import Lanes, VectorInstruction
from tiletune.program.isa.operations import saturated
from tiletune.program.registers import DeqWord
from tiletune.program.steps import Data, Machine, any_undefined
from tiletune.program.tensors import LocalTensor

MODES = ("NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD")

_NONE, _FIVE = MODES[:1], MODES[1:6]
_ALLOWED = {
    (float32, float16): MODES,
    **{(float32, to): _FIVE for to in (bfloat16, int16, int32, int64, float32)},
    **{(float16, to): _FIVE for to in (int16, int32)},
    **{(float16, to): _NONE + _FIVE for to in (int4, int8, uint8)},
    **{(source, float32): _NONE for source in (float16, bfloat16, int16)},
    **{(source, float16): _NONE for source in (int4, int8, uint8)},
    (bfloat16, int32): _FIVE,
    (int16, float16): _NONE + _FIVE,
    (int32, float32): _NONE + _FIVE,
    (int32, float16): MODES,
    (int32, int16): _NONE,
    (int32, int64): _NONE,
    (int64, int32): _NONE,
    (int64, float32): _FIVE,
}


def modes_of(source: DType, to: DType) -> tuple[str, ...]:
    """The rounding modes of a Cast between two types. None means that the chip lacks it."""
    return _ALLOWED.get((source, to), ())


def _whole(values: Array, mode: str) -> Array:
    if mode == "ROUND":
        return np.asarray(np.trunc(values + np.copysign(0.5, values)))
    functions: dict[str, Any] = {"FLOOR": np.floor, "CEIL": np.ceil, "TRUNC": np.trunc}
    return np.asarray(functions.get(mode, np.rint)(values))


def _saturated(values: Array, to: DType) -> Array:
    limits = np.iinfo(to.numpy)
    if values.dtype.kind != "f":
        fits = values.itemsize < to.size
        clipped: Array = values if fits else np.clip(values, limits.min, limits.max)
        return clipped.astype(to.numpy)
    result: Array = np.clip(np.nan_to_num(values), limits.min, limits.max).astype(to.numpy)
    return np.where(values >= limits.max, to.numpy.type(limits.max), result)


def _wrapped(values: Array, to: DType, mode: str) -> Array:
    """The low bits of each whole number. What no int64 holds saturates to one first."""
    if values.dtype.kind not in "iu":
        values = _saturated(_whole(values.astype(np.float64), mode), int64)
    return values.astype(to.numpy)


def _directed(values: Array, to: DType, mode: str) -> Array:
    """Picks between the two neighbours of each value, which are one bit pattern apart."""
    exact: Array = values.astype(np.longdouble if values.itemsize == 8 else np.float64)
    nearest = values.astype(to.numpy)
    back = nearest.astype(np.float64)
    inner = nearest.view(to.bits) - (abs(back) > abs(exact))
    inexact = (back != exact) & ~np.isnan(exact)
    if mode == "ODD":
        return np.asarray((inner | inexact).view(to.numpy))
    if mode == "ROUND":
        low, high = (bits.view(to.numpy).astype(np.float64) for bits in (inner, inner + 1))
        outward = abs(exact - low) >= abs(high - exact)
    else:
        outward = {"FLOOR": exact < 0, "CEIL": exact > 0, "TRUNC": False}[mode]
    return np.asarray((inner + (inexact & outward)).view(to.numpy))


def convert(values: Array, source: DType, to: DType, mode: str) -> Array:
    """Integers saturate, with 0 for NaN. Floats overflow to infinity."""
    if source.is_float and (not to.is_float or to is source):
        whole = _whole(values.astype(np.float64), mode)
        return whole.astype(to.numpy) if to.is_float else _saturated(whole, to)
    if not to.is_float:
        return _saturated(values, to)
    if mode in ("NONE", "RINT") or to.size > source.size:
        return values.astype(to.numpy)
    if mode == "ROUND" and source is float32:
        # The lowest bit breaks every tie away from zero, and changes no other result.
        nudged = (values.view(np.uint32) | np.isfinite(values)).view(np.float32)
        return np.asarray(nudged.astype(to.numpy))
    return _directed(values, to, mode)


class Conversion(VectorInstruction):
    can_saturate, wraps = True, False

    def __init__(self, source: DType, to: DType, mode: str, lanes: Lanes, scale: float) -> None:
        super().__init__("Cast", "cast", max(source.size, to.size), lanes)
        self.source_dtype, self.dtype, self.mode, self.scale = source, to, mode, scale
        self.compacts_in_place = to.size < source.size

    def execute(self, machine: Machine) -> None:
        data = machine.read(self.reads[0], self.source_dtype.numpy)
        if (self.source_dtype, self.dtype) == (int32, float16):
            values = (data.values * self.scale).astype(np.float16)
        elif self.wraps:
            values = _wrapped(data.values, self.dtype, self.mode)
        else:
            values = convert(data.values, self.source_dtype, self.dtype, self.mode)
        values = saturated(values) if self.saturates else values
        machine.write(self.writes[0], Data(values, any_undefined(data)))


class NibbleConversion(Conversion):
    """Between half and int4. Each of its lanes is two numbers."""

    def execute(self, machine: Machine) -> None:
        data = machine.read(self.reads[0], self.source_dtype.numpy)
        if self.dtype is int4:
            if self.wraps:
                whole = _wrapped(data.values, int8, self.mode)
            else:
                whole = np.clip(convert(data.values, float16, int8, self.mode), -8, 7)
            undefined = any_undefined(data)
            spoilt = None if undefined is None else nibbles.packed(-undefined.view(np.int8))
            result = Data(nibbles.packed(whole), spoilt)
        else:
            spoilt = None if data.undefined is None else nibbles.unpacked(data.undefined) != 0
            result = Data(nibbles.unpacked(data.values).astype(np.float16), spoilt)
        machine.write(self.writes[0], result)


class Casts(nibbles.NibbleLanes):
    def SetDeqScale(self, scale: float | DeqWord | LocalTensor) -> None:
        """The factor of later casts from int32 to float16, or the setting of CastDequant."""
        setting = scale if isinstance(scale, DeqWord | LocalTensor) else float(scale)
        self._registers = self._registers._replace(deq_scale=setting)

    def Cast(self, dst: LocalTensor, src: LocalTensor, mode: str, *extent: Any) -> None:
        """`mode` is "NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC" or "ODD"."""
        mode = mode.removeprefix("CAST_")
        if mode not in MODES:
            raise ValueError(f"unknown rounding mode {mode!r}; expected one of {', '.join(MODES)}")
        allowed = modes_of(src.dtype, dst.dtype)
        if mode not in allowed:
            fix = f"use CAST_{' or CAST_'.join(allowed)}" if allowed else "cast in two steps"
            message = f"this chip has no Cast from {src.dtype} to {dst.dtype} with CAST_{mode}"
            self._flaw(Code.PARAM_RANGE, message, fix=fix)
        if {dst.dtype, src.dtype} == {int4, float16}:
            kind: type[Conversion] = NibbleConversion
            lanes = self._paired_lanes((dst, src), extent)
        else:
            kind, lanes = Conversion, self._lanes((dst, src), extent)
        scale = self._deq_scale() if (src.dtype, dst.dtype) == (int32, float16) else 1.0
        conversion = kind(src.dtype, dst.dtype, mode, lanes, scale)
        conversion.wraps = self._registers.casts_wrap and not dst.dtype.is_float
        self._emit_vector(conversion)

    def SetSaturationFlag(self, mode: str, saturates: bool) -> None:
        """`mode` is "FLOAT", for half and bfloat16 results, or "CAST", for casts to integers."""
        if mode == "FLOAT":
            self._registers = self._registers._replace(floats_saturate=saturates)
        else:
            self._registers = self._registers._replace(casts_wrap=not saturates)

    def _deq_scale(self) -> float:
        scale = self._read_registers().deq_scale
        if scale is None:
            message = "a Cast from int32 to half multiplies by a scale that this kernel has not set"
            fix = "call SetDeqScale(half(1)) first, or cast through float"
            self._flaw(Code.UNINITIALIZED, message + "; 1 is assumed", warning=True, fix=fix)
        elif not isinstance(scale, float):
            message = "the last SetDeqScale was for int16, so the scale for int32 is not defined"
            self._flaw(Code.UNINITIALIZED, message, fix="call SetDeqScale with one half first")
        return scale if isinstance(scale, float) else 1.0
