"""Tensors and their elements."""

from typing import Annotated

from tiletune.ascendc.calls.buffers import NumberedBuffers
from tiletune.ascendc.calls.declaring.forms import Form
from tiletune.ascendc.calls.declaring.parameters import (
    LEFT_OUT,
    AnyView,
    ReadPosition,
    Use,
    dtype_of,
    operand,
)
from tiletune.ascendc.calls.declaring.registry import note, written_in_cpp
from tiletune.program.builder import Core
from tiletune.program.isa.scalar import Scalar
from tiletune.program.tensors import GlobalTensor, View

written_in_cpp(
    __name__,
    *("LocalTensor", "GlobalTensor", "SetGlobalBuffer", "GetValue", "SetValue", "GetPhyAddr"),
    *("ReinterpretCast", "GetSize", "SetSize", "SetL2CacheHint", "DataCacheCleanAndInvalid"),
    *("ReadGmByPassDCache", "WriteGmByPassDCache", "DataSyncBarrier", "DataCachePreload"),
    *("ICachePreLoad", "GetICachePreloadStatus", "GetSystemCycle", "ScalarCast", "int4b_t"),
    *("CountLeadingZero", "GetBitCount", "GetSFFValue", "CountBitsCntSameAsSignBit"),
    *("SetShapeInfo", "GetShapeInfo", "GetShapeSize"),
)

Element = Annotated[View, operand("tiletune::View $", "$", Use.ONE_ELEMENT)]
ElementBits = Annotated[
    Scalar,
    Form(
        lambda arguments: arguments.scalar(dtype_of(arguments.number())),
        ("uint64_t $",),
        numbers=("int64_t{element.type}",),
        scalars=("$",),
    ),
]


@note("GetValue")
def get_value(core: NumberedBuffers, element: Element, position: ReadPosition) -> None:
    core.has_read(core.GetValue(element), position)


@note("SetValue")
def set_value(core: Core, element: Element, bits: ElementBits) -> None:
    core.SetValue(element, 0, bits)


@note("BypassDataCache")
def bypass_data_cache(core: Core, bypasses: bool) -> None:
    core._bypasses_cache = bypasses


@note("FlushCache")
def flush_cache(
    core: Core, line: Annotated[View | None, LEFT_OUT, operand("tiletune::View $", "$", Use.READ)]
) -> None:
    core.DataCacheCleanAndInvalid(line)


@note("SetL2CacheHint")
def set_l2_cache_hint(core: Core, tensor: AnyView, bypass: bool) -> None:
    core.SetL2CacheHint(GlobalTensor(tensor.memory, tensor.dtype), bypass=bypass)
