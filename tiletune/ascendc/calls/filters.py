"""The library's filters and running sums."""

from typing import Annotated, NamedTuple

from tiletune.ascendc.calls.declaring.parameters import (
    LEFT_OUT,
    Dst,
    DstOfU,
    ScalarOfT,
    Src,
    Use,
    tensor,
    worked_out,
)
from tiletune.ascendc.calls.declaring.registry import call
from tiletune.ascendc.calls.declaring.structs import fields_of
from tiletune.ascendc.calls.scratch import Float, OwnScratch, ReusableSrc, Scratch
from tiletune.program.builder import Core
from tiletune.program.library import filters
from tiletune.program.library.filters import CumSumConfig, MaskedShape
from tiletune.program.tensors import LocalTensor

Bytes = Annotated[LocalTensor, tensor("LocalTensor<uint8_t>", Use.WRITTEN)]
Size = Annotated[int, worked_out("src.GetSize()")]
SelectShape = Annotated[
    MaskedShape, fields_of(MaskedShape, "const SelectWithBytesMaskShapeInfo& $")
]


@call("DropOut")
def drop_out(
    core: Core,
    dst: Dst,
    src: Src,
    mask: Bytes,
    sharedTmpBuffer: Scratch,
    keepProb: Float,
    info: Annotated[MaskedShape, fields_of(MaskedShape, "const DropOutShapeInfo& $")],
    *,
    isInitBitMode: bool = False,
    dropOutMode: int = 0,
) -> None:
    mode = filters.drop_out_mode(dropOutMode, info)
    filters.drop_out(core, (dst, src, mask), sharedTmpBuffer, keepProb, info, mode, isInitBitMode)


@call("DropOutBitModeInit")
def prepare_drop_out(
    core: Core,
    sharedTmpBuffer: Annotated[LocalTensor | None, LEFT_OUT, tensor("LocalTensor<T>", Use.WRITTEN)],
) -> None:
    filters.prepare_drop_out(core, sharedTmpBuffer)


@call("Select", "SelectWithBytesMask")
def select_where_zero(
    core: Core,
    dst: Dst,
    src: Src,
    src1: ScalarOfT,
    mask: DstOfU,
    sharedTmpBuffer: OwnScratch,
    info: SelectShape,
    size: Size,
    *,
    isReuseMask: bool = True,
) -> None:
    made = filters.Select(core, (dst, src, mask), sharedTmpBuffer, info, size, isReuseMask)
    made.choose_with(src1, keeps_zero=True)


@call("Select", "SelectWithBytesMask")
def select_where_set(
    core: Core,
    dst: Dst,
    src0: ScalarOfT,
    src: Src,
    mask: DstOfU,
    sharedTmpBuffer: OwnScratch,
    info: SelectShape,
    size: Size,
    *,
    isReuseMask: bool = True,
) -> None:
    made = filters.Select(core, (dst, src, mask), sharedTmpBuffer, info, size, isReuseMask)
    made.choose_with(src0, keeps_zero=False)


class CumSumInfo(NamedTuple):
    outter: int
    inner: int


@call("CumSum")
def cumulative_sum(
    core: Core,
    dst: Dst,
    lastRow: Dst,
    src: Src,
    sharedTmpBuffer: Scratch,
    info: Annotated[CumSumInfo, fields_of(CumSumInfo, "const CumSumInfo& $")],
    *,
    config: Annotated[
        CumSumConfig, fields_of(CumSumConfig, "const CumSumConfig& $ = defaultCumSumConfig")
    ],
) -> None:
    filters.cumulative_sum(core, (dst, lastRow, src), sharedTmpBuffer, info, config)


@call("ReduceXorSum")
def xor_sum(
    core: Core,
    dst: Dst,
    src0: Src,
    src1: ReusableSrc,
    sharedTmpBuffer: Scratch,
    count: int,
    *,
    isReuseSource: bool = False,
) -> None:
    filters.xor_sum(core, (dst, src0, src1), sharedTmpBuffer, count, isReuseSource)
