"""Conversions."""

from enum import IntEnum
from typing import Annotated, Any

from tiletune.ascendc.calls.declaring.parameters import (
    Dst,
    SrcOfU,
    constant,
)
from tiletune.ascendc.calls.declaring.registry import call, cpp_enum
from tiletune.ascendc.calls.lanes import UnaryExtent
from tiletune.program.builder import Core


@cpp_enum()
class RoundMode(IntEnum):
    CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD = range(7)


@call("Cast")
def cast(core: Core, dst: Dst, src: SrcOfU, roundMode: RoundMode, extent: UnaryExtent) -> None:
    core.Cast(dst, src, roundMode.name, *extent)


@call("SetDeqScale")
def set_deq_scale(core: Core, scale: Annotated[Any, constant("half")]) -> None:
    core.SetDeqScale(float(scale))
