"""Copies and atomic stores."""

from typing import Annotated, Any

from tiletune.ascendc.calls.buffers import TPosition
from tiletune.ascendc.calls.declaring.parameters import (
    CallName,
    Dst,
    ElementType,
    GlobalDst,
    GlobalSrc,
    Src,
    constant,
    from_bits,
    tensor,
)
from tiletune.ascendc.calls.declaring.registry import call
from tiletune.ascendc.calls.declaring.structs import struct
from tiletune.ground.arith import UINT8, UINT16, UINT32
from tiletune.program.builder import Core
from tiletune.program.isa.copies import DataCopyExtParams, DataCopyPadParams, DataCopyParams
from tiletune.program.tensors import View

_BURSTS = struct(
    DataCopyParams,
    dict.fromkeys(DataCopyParams._fields, UINT16),
    aliases={"srcStride": "srcGap", "dstStride": "dstGap"},
)
_WIDE_BURSTS = struct(
    DataCopyExtParams,
    {"blockCount": UINT16, **dict.fromkeys(("blockLen", "srcStride", "dstStride", "rsv"), UINT32)},
)
_SIDES: dict[str, Any] = {"isPad": bool, "leftPadding": UINT8, "rightPadding": UINT8}
_PADDING_BITS = struct(DataCopyPadParams, {**_SIDES, "paddingValue": constant("uint64_t")})
_PADDING = struct(
    DataCopyPadParams, {**_SIDES, "paddingValue": constant("T")}, name="DataCopyPadExtParams<T>"
)


def _count(count: int) -> int:
    return count


Amount = Annotated[int | DataCopyParams, _count, _BURSTS]
Source = Annotated[View, tensor("GlobalTensor<T>"), tensor("LocalTensor<T>")]


@call("DataCopy")
def copy_to_ub(core: Core, dst: Dst, src: Source, params: Amount) -> None:
    core.DataCopy(dst, src, params)


@call("DataCopy")
def copy_to_gm(core: Core, dst: GlobalDst, src: Src, params: Amount) -> None:
    core.DataCopy(dst, src, params)


@call("DataCopyPad")
def load_padded(
    core: Core,
    dst: Dst,
    src: GlobalSrc,
    params: Annotated[DataCopyExtParams, _WIDE_BURSTS],
    padParams: Annotated[DataCopyPadParams, _PADDING],
) -> None:
    core.DataCopyPad(dst, src, params, padParams)


@call("DataCopyPad")
def load_padded_with_bits(
    core: Core,
    dst: Dst,
    src: GlobalSrc,
    params: Annotated[DataCopyParams, _BURSTS],
    padParams: Annotated[DataCopyPadParams, _PADDING_BITS],
) -> None:
    value = from_bits(int(padParams.paddingValue), src.dtype)
    core.DataCopyPad(dst, src, params, padParams._replace(paddingValue=value))


@call("DataCopyPad")
def store_exactly(
    core: Core,
    dst: GlobalDst,
    src: Src,
    params: Annotated[DataCopyParams | DataCopyExtParams, _BURSTS, _WIDE_BURSTS],
) -> None:
    core.DataCopyPad(dst, src, params)


@call("SetPadValue")
def set_pad_value(
    core: Core, paddingValue: Annotated[Any, constant("T")], *, pos: TPosition = TPosition.MAX
) -> None:
    core.SetPadValue(paddingValue.tobytes())  # `pos` chooses a register only on other chips


@call("SetAtomicAdd", "SetAtomicMax", "SetAtomicMin")
def set_atomic(core: Core, name: CallName, *, T: ElementType) -> None:
    getattr(core, name)(T)


@call("SetAtomicType")
def set_atomic_type(core: Core, *, T: ElementType) -> None:
    """With no atomic mode on it has no effect, as each call that starts one sets the type anew."""
    if atomic := core._registers.atomic:
        core.SetAtomicAdd(T, atomic[0])


@call("SetAtomicNone", "DisableDmaAtomic")
def set_atomic_none(core: Core) -> None:
    core.SetAtomicNone()
