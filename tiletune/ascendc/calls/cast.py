"""Conversions."""

from enum import IntEnum
from typing import Annotated, Any

from tiletune.ascendc.calls.declaring.parameters import (
    CallName,
    Dst,
    SrcOfU,
    Use,
    constant,
    tensor,
)
from tiletune.ascendc.calls.declaring.registry import call, cpp_enum, note, written_in_cpp
from tiletune.ascendc.calls.lanes import BinaryExtent, UnaryExtent
from tiletune.ground.arith import UINT64
from tiletune.ground.findings import Code, Refusal
from tiletune.program.builder import Core
from tiletune.program.registers import DeqWord
from tiletune.program.tensors import LocalTensor

written_in_cpp(__name__, "VdeqInfo", "SetSaturationFlag", "GetSaturationFlag")
written_in_cpp(__name__, "SetCtrlSpr", "GetCtrlSpr")


@cpp_enum()
class RoundMode(IntEnum):
    CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD = range(7)
    UNKNOWN = -1


@call("Cast")
def cast(core: Core, dst: Dst, src: SrcOfU, roundMode: RoundMode, extent: UnaryExtent) -> None:
    if roundMode is RoundMode.UNKNOWN:
        raise Refusal(
            Code.PARAM_RANGE, "Cast is given no rounding mode", fix="pass CAST_NONE or another"
        )
    core.Cast(dst, src, roundMode.name, *extent)


@cpp_enum()
class SaturationMode(IntEnum):
    FLOAT, FLOAT8, INT, CAST = range(4)


@note("SetSaturation")
def set_saturation(core: Core, mode: SaturationMode, saturates: bool) -> None:
    core.SetSaturationFlag(mode.name, saturates)


@call("SetDeqScale")
def set_deq_scale(core: Core, scale: Annotated[Any, constant("half")]) -> None:
    core.SetDeqScale(float(scale))


@note("SetDeqWord")
def set_deq_word(core: Core, word: int) -> None:
    core.SetDeqScale(DeqWord(UINT64.wrap(word)))


@note("SetDeqWords")
def set_deq_words(core: Core, words: Annotated[LocalTensor, tensor("LocalTensor<T>")]) -> None:
    core.SetDeqScale(words)


@call("CastDequant", "CastDeq")
def cast_dequant(
    core: Core,
    dst: Dst,
    src: SrcOfU,
    extent: UnaryExtent,
    *,
    isVecDeq: bool = True,
    halfBlock: bool = True,
) -> None:
    core.CastDequant(dst, src, *extent, isVecDeq=isVecDeq, halfBlock=halfBlock)


@call("MulCast", "AddReluCast", "SubReluCast")
def fused_cast(
    core: Core, name: CallName, dst: Dst, src0: SrcOfU, src1: SrcOfU, extent: BinaryExtent
) -> None:
    core.FusedCast(name, dst, src0, src1, *extent)


Overwritten = Annotated[LocalTensor, tensor("LocalTensor<U>", Use.WRITTEN)]


@call("AddDeqRelu")
def add_deq_relu(
    core: Core, dst: Dst, src0: Overwritten, src1: Overwritten, extent: BinaryExtent
) -> None:
    core.AddDeqRelu(dst, src0, src1, *extent)
