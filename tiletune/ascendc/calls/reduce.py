"""Reductions."""

from enum import IntEnum
from typing import Annotated, cast

from tiletune.ascendc.calls.declaring.parameters import (
    CallName,
    Dst,
    ElementType,
    Src,
    SrcOfU,
)
from tiletune.ascendc.calls.declaring.registry import call, cpp_enum
from tiletune.ascendc.calls.lanes import CallMask, OwnMask
from tiletune.ground.findings import Code, Refusal
from tiletune.program.builder import Core
from tiletune.program.isa.reduce import Reducer


@cpp_enum()
class ReduceOrder(IntEnum):
    ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX = range(4)


@cpp_enum()
class ReduceType(IntEnum):
    NONE, SUM, MAX, MIN = range(-1, 3)


def _reducer(name: str, kind: ReduceType, *allowed: ReduceType) -> Reducer:
    if kind not in allowed:
        names = " or ".join(each.name for each in allowed)
        message = f"{name} has no ReduceType::{kind.name}"
        raise Refusal(Code.PARAM_RANGE, message, fix=f"pass {names}")
    return cast(Reducer, kind.name.title())


def reducer_of(name: str) -> Reducer:
    """The "Sum" of "WholeReduceSum"."""
    return cast(Reducer, name.rpartition("Reduce")[2])


def _strides(dstRepStride: int, srcBlkStride: int, srcRepStride: int) -> tuple[int, int, int]:
    return dstRepStride, srcBlkStride, srcRepStride


Strides = Annotated[tuple[int, int, int], _strides]


def _reduce_type(*, reduceType: ReduceType, T: ElementType, U: ElementType) -> ReduceType:
    """It comes before the element types, which the vendor requires to be the same."""
    if T != U:
        raise Refusal(Code.UNSUPPORTED_CALL, f"a reduction of {U.name} into {T.name}")
    return reduceType


LeadingReduceType = Annotated[ReduceType, _reduce_type]


@call("WholeReduceSum", "WholeReduceMax", "WholeReduceMin")
def whole_reduce(
    core: Core,
    name: CallName,
    dst: Dst,
    src: Src,
    mask: CallMask,
    repeatTime: int,
    strides: Strides,
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
) -> None:
    core.WholeReduce(reducer_of(name), dst, src, mask, repeatTime, *strides, order.name)


@call("RepeatReduceSum")
def repeat_reduce(
    core: Core,
    dst: Dst,
    src: Src,
    repeatTime: int,
    mask: CallMask,
    dstBlkStride: int,
    srcBlkStride: int,
    dstRepStride: int,
    srcRepStride: int,
) -> None:
    """The vendor has no use for `dstBlkStride` either."""
    core.WholeReduce("Sum", dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride)


@call("BlockReduceSum", "BlockReduceMax", "BlockReduceMin")
def block_reduce(
    core: Core,
    name: CallName,
    dst: Dst,
    src: Src,
    repeatTime: int,
    mask: CallMask,
    strides: Strides,
) -> None:
    core.BlockReduce(reducer_of(name), dst, src, repeatTime, mask, *strides)


@call("PairReduceSum")
def pair_reduce(
    core: Core, dst: Dst, src: Src, repeatTime: int, mask: CallMask, strides: Strides
) -> None:
    core.PairReduceSum(dst, src, repeatTime, mask, *strides)


# The present names of the three above. They all take the mask first.
@call("ReduceRepeat")
def reduce_repeat(
    core: Core,
    kind: LeadingReduceType,
    dst: Dst,
    src: SrcOfU,
    mask: CallMask,
    repeatTime: int,
    strides: Strides,
    order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
) -> None:
    reducer = _reducer("ReduceRepeat", kind, ReduceType.SUM, ReduceType.MAX, ReduceType.MIN)
    core.WholeReduce(reducer, dst, src, mask, repeatTime, *strides, order.name)


@call("ReduceDataBlock")
def reduce_data_block(
    core: Core,
    kind: LeadingReduceType,
    dst: Dst,
    src: SrcOfU,
    mask: CallMask,
    repeatTime: int,
    strides: Strides,
) -> None:
    reducer = _reducer("ReduceDataBlock", kind, ReduceType.SUM, ReduceType.MAX, ReduceType.MIN)
    core.BlockReduce(reducer, dst, src, repeatTime, mask, *strides)


@call("ReducePairElem")
def reduce_pair_elem(
    core: Core,
    kind: LeadingReduceType,
    dst: Dst,
    src: SrcOfU,
    mask: CallMask,
    repeatTime: int,
    strides: Strides,
) -> None:
    _reducer("ReducePairElem", kind, ReduceType.SUM)
    core.PairReduceSum(dst, src, repeatTime, mask, *strides)


@call("ReduceSum")
def sum_count(
    core: Core, dst: Dst, src: Src, sharedTmpBuffer: Src, count: int, *, isSetMask: bool = True
) -> None:
    """The vendor has no use for `sharedTmpBuffer` either."""
    core.Reduce("Sum", dst, src, count if isSetMask or not count else None)


@call("ReduceMax", "ReduceMin")
def reduce_count(
    core: Core,
    name: CallName,
    dst: Dst,
    src: Src,
    sharedTmpBuffer: Dst,
    count: int,
    calIndex: bool = False,
) -> None:
    core.Reduce(reducer_of(name), dst, src, count, calIndex, work=sharedTmpBuffer)


@call("ReduceSum", "ReduceMax", "ReduceMin")
def reduce_repeats(
    core: Core,
    name: CallName,
    dst: Dst,
    src: Src,
    sharedTmpBuffer: Dst,
    mask: OwnMask,
    repeatTime: int,
    srcRepStride: int,
    calIndex: bool = False,
) -> None:
    extent = mask, repeatTime, srcRepStride
    core.ReduceRepeats(reducer_of(name), dst, src, *extent, calIndex, work=sharedTmpBuffer)
