"""The library's quantisation."""

from dataclasses import replace
from enum import IntEnum
from typing import Annotated

from tiletune.ascendc.calls.declaring.forms import Form
from tiletune.ascendc.calls.declaring.parameters import (
    LEFT_OUT,
    Dst,
    DstOfU,
    ScalarOfT,
    Src,
    SrcOfU,
    Use,
    dtype_of,
    scalar,
    tensor,
    worked_out,
)
from tiletune.ascendc.calls.declaring.registry import call, cpp_enum
from tiletune.ascendc.calls.declaring.structs import fields_of
from tiletune.ascendc.calls.functions import Count
from tiletune.ascendc.calls.scratch import Float, Ignored, OwnScratch, Scratch
from tiletune.ground.dtypes import DType
from tiletune.program.builder import Core
from tiletune.program.isa.scalar import Scalar
from tiletune.program.library import quant
from tiletune.program.library.quant import AscendQuantConfig, DequantParams, ScaleShape
from tiletune.program.tensors import LocalTensor

Bytes = Annotated[LocalTensor, tensor("LocalTensor<int8_t>", Use.WRITTEN)]
IgnoredCount = Annotated[int, Form(lambda _: 0, ("uint32_t $",))]
Size = Annotated[int, worked_out("src.GetSize()")]
Config = Annotated[
    AscendQuantConfig,
    fields_of(AscendQuantConfig, "const AscendQuantConfig& $ = ASCEND_QUANT_DEFAULT_CFG"),
]


@call("AscendQuant")
def quant_per_tensor(
    core: Core,
    dst: Bytes,
    src: Src,
    sharedTmpBuffer: Scratch,
    scale: Float,
    offset: Float,
    calCount: Count,
    *,
    isReuseSource: Ignored = False,
    config: Config,
) -> None:
    quant.quantize(core, dst, src, sharedTmpBuffer, (scale, offset), (calCount, 0), config)


def _counts(scaleCount: int, calCount: int) -> tuple[int, int]:
    return calCount, scaleCount


def _counts_with_offset(
    scaleCount: int, offsetCount: IgnoredCount, calCount: int
) -> tuple[int, int]:
    """The offset is read as far as the scale is, whatever its own count says."""
    return calCount, scaleCount


_SIZES = Form(
    lambda each: (each.number(), each.number()), numbers=("src.GetSize()", "scale.GetSize()")
)


@call("AscendQuant")
def quant_per_channel(
    core: Core,
    dst: Bytes,
    src: Src,
    sharedTmpBuffer: Scratch,
    scale: Dst,
    offset: ScalarOfT,
    counts: Annotated[tuple[int, int], _counts, _SIZES],
    *,
    isReuseSource: Ignored = False,
    config: Config,
) -> None:
    quant.quantize(core, dst, src, sharedTmpBuffer, (scale, offset), counts, config)


@call("AscendQuant")
def quant_and_offset_per_channel(
    core: Core,
    dst: Bytes,
    src: Src,
    sharedTmpBuffer: Scratch,
    scale: Dst,
    offset: Dst,
    counts: Annotated[tuple[int, int], _counts_with_offset, _SIZES],
    *,
    isReuseSource: Ignored = False,
    config: Config,
) -> None:
    quant.quantize(core, dst, src, sharedTmpBuffer, (scale, offset), counts, config)


@cpp_enum()
class DeQuantMode(IntEnum):
    DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW = range(2)


Integers = Annotated[LocalTensor, tensor("LocalTensor<int32_t>")]
_DEDUCED = replace(scalar("U"), declared=("U $",))
_TYPE_OF_U = Form(lambda each: dtype_of(each.number()), numbers=("tiletune::kType<U>",))


@call("AscendDequant")
def dequant(
    core: Core,
    dst: Dst,
    src: Integers,
    deqScale: SrcOfU,
    sharedTmpBuffer: Scratch,
    params: Annotated[DequantParams, fields_of(DequantParams, "const DequantParams& $")],
    *,
    mode: DeQuantMode = DeQuantMode.DEQUANT_WITH_SINGLE_ROW,
) -> None:
    quant.dequantize(core, dst, src, deqScale, sharedTmpBuffer, params, folds_row=not mode)


@call("AscendDequant")
def dequant_by_scalar(
    core: Core,
    dst: Dst,
    src: Integers,
    deqScale: Annotated[Scalar, _DEDUCED],
    scaleType: Annotated[DType, _TYPE_OF_U],
    sharedTmpBuffer: Scratch,
    params: Annotated[DequantParams, fields_of(DequantParams, "const DequantParams& $")],
    *,
    mode: DeQuantMode = DeQuantMode.DEQUANT_WITH_SINGLE_ROW,
) -> None:
    scale = deqScale, scaleType
    quant.dequantize(core, dst, src, scale, sharedTmpBuffer, params, folds_row=not mode)


@call("AscendDequant")
def dequant_by_sizes(
    core: Core,
    dst: Dst,
    src: Integers,
    deqScale: SrcOfU,
    sharedTmpBuffer: Scratch,
    calCount: Count,
    size: Size,
    columns: Annotated[int, worked_out("deqScale.GetSize()")],
    *,
    mode: DeQuantMode = DeQuantMode.DEQUANT_WITH_SINGLE_ROW,
) -> None:
    """A row is as long as the whole tensor of scales."""
    params = DequantParams(size // max(columns, 1), columns, columns)
    quant.dequantize(core, dst, src, deqScale, sharedTmpBuffer, params, count=calCount)


_NO_SHAPE = Form(lambda _: None, ("const AntiQuantShapeInfo& $ = {}",))
_SCALE_SHAPE = replace(
    _NO_SHAPE,
    decode=lambda each: ScaleShape(each.number(), each.number(), each.number()),
    numbers=(
        "tiletune::side($.scaleHeight, scale, 0)",
        "tiletune::side($.scaleWidth, scale, 1)",
        "scale.GetSize()",
    ),
)


@call("AscendAntiQuant")
def antiquant(
    core: Core,
    dst: DstOfU,
    src: Src,
    offset: SrcOfU,
    scale: SrcOfU,
    sharedTmpBuffer: Scratch,
    k: int,
    shapeInfo: Annotated[ScaleShape, _SCALE_SHAPE],
    size: Size,
    *,
    isTranspose: bool,
) -> None:
    made = quant.AntiQuant(core, dst, src, sharedTmpBuffer, size)
    (made.by_row if isTranspose else made.by_column)(scale, offset, k, shapeInfo)


@call("AscendAntiQuant")
def antiquant_without_offset(
    core: Core,
    dst: DstOfU,
    src: Src,
    scale: SrcOfU,
    sharedTmpBuffer: OwnScratch,
    k: int,
    shapeInfo: Annotated[ScaleShape, _SCALE_SHAPE],
    size: Size,
    *,
    isTranspose: bool,
) -> None:
    made = quant.AntiQuant(core, dst, src, sharedTmpBuffer, size)
    (made.by_row if isTranspose else made.by_column)(scale, None, k, shapeInfo)


@call("AscendAntiQuant")
def antiquant_per_tensor(
    core: Core,
    dst: DstOfU,
    src: Src,
    offset: Annotated[Scalar | None, LEFT_OUT, scalar("U")],
    scale: Annotated[Scalar, scalar("U")],
    sharedTmpBuffer: Scratch,
    k: IgnoredCount,
    shapeInfo: Annotated[None, _NO_SHAPE],
    size: Size,
    *,
    isTranspose: Ignored,
) -> None:
    quant.AntiQuant(core, dst, src, sharedTmpBuffer, size).as_a_whole(scale, offset)
