"""Moves within the UB."""

from dataclasses import replace
from typing import Annotated, NamedTuple

from tiletune.ascendc.calls.declaring.forms import Arguments, Form
from tiletune.ascendc.calls.declaring.parameters import (
    Dst,
    Src,
    Use,
    operand,
    tensor,
)
from tiletune.ascendc.calls.declaring.registry import call, note, written_in_cpp
from tiletune.ascendc.calls.declaring.structs import struct
from tiletune.ascendc.calls.lanes import CallMask, OwnMask, counted
from tiletune.ascendc.calls.scratch import OwnScratch
from tiletune.ground.arith import REPEAT_BYTES, UINT8, UINT16
from tiletune.program.builder import Core
from tiletune.program.isa.lanes import CopyRepeatParams, Extent
from tiletune.program.isa.trans5hd import LIST_LENGTH, TransDataTo5HDParams
from tiletune.program.library.bilinear import BilinearParams
from tiletune.program.tensors import BlockList, LocalTensor

written_in_cpp(__name__, "GatherMask")


class BrcbRepeatParams(NamedTuple):
    dstBlkStride: int = 1
    dstRepStride: int = 8


class GatherRepeatParams(NamedTuple):
    dstBlkStride: int = 1
    dstRepStride: int = 8


class GatherMaskParams(NamedTuple):
    src0BlockStride: int = 1
    repeatTimes: int = 0
    src0RepeatStride: int = 8
    src1RepeatStride: int = 8


_COPY = struct(
    CopyRepeatParams,
    dict.fromkeys(CopyRepeatParams._fields, UINT16),
    defaults={"dstStride": 0, "srcStride": 0},
)
BrcbStrides = Annotated[
    BrcbRepeatParams, struct(BrcbRepeatParams, dict.fromkeys(BrcbRepeatParams._fields, UINT16))
]
_GATHER_BLOCKS = struct(
    GatherRepeatParams,
    {"dstBlkStride": UINT8, "dstRepStride": UINT16},
    more="uint32_t blockNumber = 8; bool repeatStrideMode = false, strideSizeMode = false; "
    "uint8_t src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8;",
)
_GATHER_MASK = struct(
    GatherMaskParams,
    dict(zip(GatherMaskParams._fields, (UINT8, UINT16, UINT16, UINT8), strict=True)),
)
_TRANS_5HD = struct(
    TransDataTo5HDParams,
    {
        "dstHighHalf": bool,
        "srcHighHalf": bool,
        "repeatTimes": UINT8,
        "dstRepStride": UINT16,
        "srcRepStride": UINT16,
    },
)


@call("Copy")
def copy(
    core: Core,
    dst: Dst,
    src: Src,
    mask: CallMask,
    repeatTime: int,
    repeatParams: Annotated[CopyRepeatParams, _COPY],
) -> None:
    core.Copy(dst, src, mask, repeatTime, repeatParams)


@call("Brcb")
def brcb(
    core: Core,
    dst: Dst,
    src: Src,
    repeatTime: int,
    repeatParams: BrcbStrides,
) -> None:
    core.Brcb(dst, src, repeatTime, **repeatParams._asdict())


@call("Transpose")
def transpose(core: Core, dst: Dst, src: Src) -> None:
    core.Transpose(dst, src)


def _repeats(mask: OwnMask, repeatTime: int, dstRepStride: int) -> Extent:
    return mask, repeatTime, dstRepStride


@call("Gather")
def gather(
    core: Core,
    dst: Dst,
    src: Src,
    srcOffset: Annotated[LocalTensor, tensor("LocalTensor<uint32_t>")],
    srcBaseOffset: int,
    extent: Annotated[Extent, counted, _repeats],
) -> None:
    core.Gather(dst, src, srcOffset, srcBaseOffset, *extent)


Offsets = Annotated[LocalTensor, tensor("LocalTensor<uint32_t>")]


@call("Gatherb")
def gather_blocks(
    core: Core,
    dst: Dst,
    src: Src,
    offset: Offsets,
    repeatTime: int,
    repeatParams: Annotated[GatherRepeatParams, _GATHER_BLOCKS],
) -> None:
    core.Gatherb(dst, src, offset, repeatTime, *repeatParams)


_WITH_SIZE = replace(
    tensor("LocalTensor<T>"),
    decode=lambda arguments: (arguments.operand(), arguments.number()),
    numbers=("int64_t{$.GetSize()}",),
)


@call("BilinearInterpolation")
def interpolate(
    core: Core,
    dst: Dst,
    src0: Src,
    src0Offset: Offsets,
    src1: Annotated[tuple[LocalTensor, int], _WITH_SIZE],
    mask: OwnMask,
    hRepeat: int,
    repeatMode: bool,
    dstBlkStride: int,
    vROffset: int,
    vRepeat: int,
    sharedTmpBuffer: OwnScratch,
) -> None:
    params = BilinearParams(hRepeat, repeatMode, dstBlkStride, vROffset, vRepeat)
    weights, count = src1
    core.BilinearInterpolation(dst, src0, src0Offset, weights, mask, params, sharedTmpBuffer, count)


def _built_in_pattern(pattern: int) -> int:
    return pattern


@note("GatherMask")
def gather_mask(
    core: Core,
    dst: Dst,
    src0: Src,
    src1Pattern: Annotated[int | LocalTensor, _built_in_pattern, tensor("LocalTensor<U>")],
    kept: int,
    counts: bool,
    mask: int,
    params: Annotated[GatherMaskParams, _GATHER_MASK],
) -> None:
    """The C++ works out how many elements are `kept`, since the kernel is told."""
    lanes = mask if counts else REPEAT_BYTES // src0.dtype.size
    core.GatherMask(dst, src0, src1Pattern, kept, lanes, **params._asdict(), mask=mask)


def _block_list(use: Use) -> Form:
    def decode(arguments: Arguments) -> BlockList:
        offsets_bytes = tuple([arguments.number() for _ in range(LIST_LENGTH)])
        return BlockList(arguments.operand(), offsets_bytes)

    first = operand("const uint64_t* $", "tiletune::first_block($, tiletune::kType<T>)", use)
    offsets = tuple([f"static_cast<int64_t>($[{n}] - $[0])" for n in range(LIST_LENGTH)])
    return Form(decode, first.declared, operands=first.operands, numbers=offsets)


@call("TransDataTo5HD")
def trans_data_to_5hd(
    core: Core,
    dstList: Annotated[BlockList, _block_list(Use.WRITTEN)],
    srcList: Annotated[BlockList, _block_list(Use.READ)],
    params: Annotated[TransDataTo5HDParams, _TRANS_5HD],
) -> None:
    core.TransDataTo5HD(dstList, srcList, params)
