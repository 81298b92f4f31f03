"""Masks."""

from enum import IntEnum
from typing import Annotated

from tiletune.ascendc.calls.declaring.forms import Arguments, Form
from tiletune.ascendc.calls.declaring.parameters import (
    ElementType,
)
from tiletune.ascendc.calls.declaring.registry import GLOBAL, call, cpp_enum, written_in_cpp
from tiletune.ascendc.calls.declaring.structs import struct
from tiletune.ground.arith import UINT8, UINT16, UINT64
from tiletune.program.builder import Core
from tiletune.program.isa.lanes import BinaryRepeatParams, Extent, UnaryRepeatParams
from tiletune.program.isa.masks import Mask, leading_lanes

written_in_cpp(__name__, "InitSocState")


@cpp_enum()
class MaskMode(IntEnum):
    NORMAL, COUNTER = range(2)


def _decode_mask(arguments: Arguments) -> Mask:
    is_bits, low, high = arguments.number(), arguments.number(), arguments.number()
    return (UINT64.wrap(low), UINT64.wrap(high)) if is_bits else low


OwnMask = Annotated[
    Mask,
    Form(
        _decode_mask,
        ("tiletune::Mask $",),
        numbers=("int64_t{$.is_bits}", "$.low", "static_cast<int64_t>($.high)"),
    ),
]


def _mask_if_set(mask: OwnMask, *, isSetMask: bool = True) -> Mask:
    return mask if isSetMask else None


CallMask = Annotated[Mask, _mask_if_set]
"""A count of lanes or two words of bits; or with `isSetMask` off, the mask register."""

_SPARE = "uint32_t blockNumber = 8;"
_UNARY_MEMBERS = dict(zip(UnaryRepeatParams._fields, (UINT16, UINT16, UINT8, UINT8), strict=True))
UnaryStrides = Annotated[UnaryRepeatParams, struct(UnaryRepeatParams, _UNARY_MEMBERS, more=_SPARE)]
BinaryStrides = Annotated[
    BinaryRepeatParams,
    struct(BinaryRepeatParams, dict.fromkeys(BinaryRepeatParams._fields, UINT8), more=_SPARE),
]


def counted(count: int) -> Extent:
    return (count,)


def _counted_if_set(count: int, *, isSetMask: bool = True) -> Extent:
    """With `isSetMask` off, one repeat under the caller's mask and mode. The count is ignored."""
    return (count,) if isSetMask else (None, 1, UnaryRepeatParams())


def _fill(mask: CallMask, repeatTime: int, dstBlockStride: int, dstRepeatStride: int) -> Extent:
    strides = UnaryRepeatParams(dstBlkStride=dstBlockStride, dstRepStride=dstRepeatStride)
    return mask, repeatTime, strides


def _unary(mask: CallMask, repeatTime: int, repeatParams: UnaryStrides) -> Extent:
    return mask, repeatTime, repeatParams


def _binary(mask: CallMask, repeatTime: int, repeatParams: BinaryStrides) -> Extent:
    return mask, repeatTime, repeatParams


# The last parameters of a vector call with no, one or two sources: a count, or a mask and strides.
FillExtent = Annotated[Extent, counted, _fill]
UnaryExtent = Annotated[Extent, counted, _unary]
WithScalarExtent = Annotated[Extent, _counted_if_set, _unary]
BinaryExtent = Annotated[Extent, counted, _binary]


@call("SetMaskCount")
@call("set_mask_count", namespace=GLOBAL)
def set_mask_count(core: Core) -> None:
    core.SetMaskCount()


@call("SetMaskNorm")
@call("set_mask_norm", namespace=GLOBAL)
def set_mask_norm(core: Core) -> None:
    core.SetMaskNorm()


@call("ResetMask")
def reset_mask(core: Core) -> None:
    core.ResetMask()


@call("set_vector_mask", namespace=GLOBAL)
def set_mask_words(core: Core, maskHigh: int, maskLow: int) -> None:
    core.SetVectorMask((UINT64.wrap(maskLow), UINT64.wrap(maskHigh)))


@call("SetVectorMask")
def set_mask_bits(
    core: Core, maskHigh: int, maskLow: int, *, T: ElementType, mode: MaskMode = MaskMode.NORMAL
) -> None:
    set_mask_words(core, maskHigh, maskLow)  # the vendor ignores T and `mode` too


@call("SetVectorMask")
def set_mask_length(
    core: Core, length: int, *, T: ElementType, mode: MaskMode = MaskMode.NORMAL
) -> None:
    """`mode` alone says how the length is written, whichever mode the core is in."""
    is_count = mode is MaskMode.COUNTER
    if not is_count:
        core._forget_lost_counter_mode()
    core.SetVectorMask(length if length < 0 else (length, 0) if is_count else leading_lanes(length))
