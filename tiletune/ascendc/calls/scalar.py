"""Tensors and their elements."""

from typing import Annotated

from tiletune.ascendc.calls.buffers import NumberedBuffers
from tiletune.ascendc.calls.declaring.forms import Form
from tiletune.ascendc.calls.declaring.parameters import (
    BY_POINTER,
    LEFT_OUT,
    MISALIGNED,
    AnyView,
    ReadPosition,
    Use,
    dtype_of,
    operand,
)
from tiletune.ascendc.calls.declaring.registry import note, written_in_cpp
from tiletune.ground.findings import Code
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

TypeLetter = Annotated[
    str,
    Form(lambda arguments: chr(arguments.number() >> 8), (), numbers=("int64_t{element.type}",)),
]


def _is_by_pointer(core: Core, letter: str) -> bool:
    if letter == MISALIGNED:
        message = "a pointer is not at a multiple of its element's size"
        fix = "put each element at a multiple of its size"
        core._flaw(Code.MISALIGNED, message, fix=fix, warning=True)
    return letter in (BY_POINTER, MISALIGNED)


@note("GetValue")
def get_value(
    core: NumberedBuffers, element: Element, position: ReadPosition, letter: TypeLetter
) -> None:
    core.has_read(core.GetValue(element, by_pointer=_is_by_pointer(core, letter)), position)


@note("SetValue")
def set_value(core: Core, element: Element, bits: ElementBits, letter: TypeLetter) -> None:
    core.SetValue(element, 0, bits, by_pointer=_is_by_pointer(core, letter))


@note("BypassDataCache")
def bypass_data_cache(core: Core, bypasses: bool) -> None:
    core._bypasses_cache = bypasses


@note("FlushCache")
def flush_cache(
    core: Core, line: Annotated[View | None, LEFT_OUT, operand("tiletune::View $", "$", Use.READ)]
) -> None:
    core.DataCacheCleanAndInvalid(line)


@note("FlushForAtomics")
def flush_for_atomics(core: Core) -> None:
    message = "the manual says that this chip lacks CACHELINE_ATOMIC, so it may flush nothing"
    core._flaw(Code.PARAM_RANGE, message, warning=True, fix="use DcciDst::CACHELINE_OUT")


@note("SetL2CacheHint")
def set_l2_cache_hint(core: Core, tensor: AnyView, bypass: bool) -> None:
    core.SetL2CacheHint(GlobalTensor(tensor.memory, tensor.dtype), bypass=bypass)
