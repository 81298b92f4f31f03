"""The library's softmaxes."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from tiletune.ascendc.calls.declaring.forms import Form
from tiletune.ascendc.calls.declaring.parameters import (
    Dst,
    Src,
    Use,
    tensor,
)
from tiletune.ascendc.calls.declaring.registry import call, note, written_in_cpp
from tiletune.ascendc.calls.declaring.structs import fields_of
from tiletune.ascendc.calls.scratch import Ignored, OwnScratch, ReusableSrc, Scratch
from tiletune.ground.dtypes import float32
from tiletune.program.builder import Core
from tiletune.program.library import softmax_values as values
from tiletune.program.library.softmax import (
    SoftmaxCall,
    SoftmaxConfig,
    SoftMaxShapeInfo,
    SoftMaxTiling,
    layout_of,
)
from tiletune.program.steps import Pipe
from tiletune.program.tensors import LocalTensor

written_in_cpp(
    __name__,
    *("AdjustSoftMaxRes", "SoftMaxTilingFunc", "SoftMaxFlashTilingFunc", "SoftMaxGradTilingFunc"),
    *("SoftMaxFlashV2TilingFunc", "SoftMaxFlashV2TilingFuncImpl"),
)

# S is the type of the statistics. It follows the vendor's template parameters, and is deduced.
_OF_S = "typename S = T"
_SHAPE = "const SoftMaxShapeInfo& $ = {}"
_CONFIG = fields_of(SoftmaxConfig, "const SoftmaxConfig& $ = SOFTMAX_DEFAULT_CFG")

Stat = Annotated[LocalTensor, tensor("LocalTensor<S>", Use.WRITTEN)]
OldStat = Annotated[LocalTensor, tensor("LocalTensor<S>")]
Tiling = Annotated[SoftMaxTiling, fields_of(SoftMaxTiling, "const SoftMaxTiling& $")]
Shape = Annotated[
    SoftMaxShapeInfo, fields_of(SoftMaxShapeInfo, _SHAPE, "tiletune::softmax_shape($, src)")
]
Config = Annotated[SoftmaxConfig, replace(_CONFIG, declared=(*_CONFIG.declared, _OF_S))]
StatType = Annotated[None, Form(lambda _: None, (_OF_S,))]
FalseUnlessGiven = Annotated[
    bool, Form(lambda each: bool(each.number()), ("bool $ = false",), numbers=("bool($)",))
]


def with_columns(shape: SoftMaxShapeInfo, config: SoftmaxConfig) -> SoftMaxShapeInfo:
    return shape._replace(oriSrcK=config.columns or shape.oriSrcK)


@call("SoftMax")
def softmax(
    core: Core,
    dst: Dst,
    sumTensor: Stat,
    maxTensor: Stat,
    src: Src,
    sharedTmpBuffer: Scratch,
    tiling: Tiling,
    shapeInfo: Shape,
    *,
    isReuseSource: Ignored = False,
    isBasicBlock: bool = False,
    isDataFormatNZ: bool = False,
    config: Config,
) -> None:
    layout = layout_of(isBasicBlock=config.is_basic(isBasicBlock), isDataFormatNZ=isDataFormatNZ)
    made = SoftmaxCall(core, "SoftMax", src.dtype, sumTensor.dtype, sharedTmpBuffer, layout)
    shape = shapeInfo if isDataFormatNZ else with_columns(shapeInfo, config)
    made.plan(tiling, shape, skips_padding_rows=True, in_groups=isBasicBlock)
    made.emit(
        partial(values.softmax, made.whole.columns),
        [made.tile("dst", dst), made.stat("sum", sumTensor), made.stat("max", maxTensor)],
        [made.tile("src", src)],
        spoils_last=made.overrun(sumTensor, maxTensor),
    )


@call("SoftMax")
def softmax_alone(
    core: Core,
    dst: Dst,
    src: ReusableSrc,
    sharedTmpBuffer: Scratch,
    tiling: Tiling,
    shapeInfo: Shape,
    *,
    isReuseSource: bool = False,
    isBasicBlock: bool = False,
    config: Config,
) -> None:
    made = SoftmaxCall(core, "SoftMax", src.dtype, None, sharedTmpBuffer, "rows")
    shape = with_columns(shapeInfo, config)
    made.plan(tiling, shape, skips_padding_rows=True, in_groups=isBasicBlock)
    source = made.tile("src", src)
    made.emit(
        partial(values.softmax, made.whole.columns),
        [made.tile("dst", dst)],
        [source],
        spoils=[source.region] * (isReuseSource and src.dtype == float32),
    )


@call("LogSoftMax")
def log_softmax(
    core: Core,
    dst: Dst,
    sumTensor: Dst,
    maxTensor: Dst,
    src: Src,
    sharedTmpBuffer: OwnScratch,
    tiling: Annotated[None, Form(lambda _: None, ("const LogSoftMaxTiling& $",))],
    shapeInfo: Shape,
    *,
    isReuseSource: Ignored = False,
    isDataFormatNZ: bool = False,
) -> None:
    """It always tiles itself."""
    layout = layout_of(isDataFormatNZ=isDataFormatNZ)
    made = SoftmaxCall(core, "LogSoftMax", src.dtype, src.dtype, sharedTmpBuffer, layout)
    made.plan(None, shapeInfo, skips_padding_rows=True, in_groups=isDataFormatNZ)
    made.emit(
        partial(values.log_softmax, made.whole.columns),
        [made.tile("dst", dst), made.stat("sum", sumTensor), made.stat("max", maxTensor)],
        [made.tile("src", src)],
    )


@call("SimpleSoftMax")
def simple_softmax(
    core: Core,
    dst: Dst,
    inSum: OldStat,
    inMax: OldStat,
    src: Src,
    sharedTmpBuffer: Scratch,
    tiling: Tiling,
    shapeInfo: Shape,
    *,
    isReuseSource: Ignored = False,
    isBasicBlock: bool = False,
    isDataFormatNZ: bool = False,
    config: Config,
) -> None:
    layout = layout_of(isBasicBlock=isBasicBlock, isDataFormatNZ=isDataFormatNZ)
    made = SoftmaxCall(core, "SimpleSoftMax", src.dtype, inSum.dtype, sharedTmpBuffer, layout)
    shape = shapeInfo._replace(oriSrcK=shapeInfo.srcK)
    made.plan(tiling, shape, skips_padding_rows=bool(made.recipe.scratch), in_groups=isBasicBlock)
    sources = [made.tile("src", src), made.stat("inSum", inSum), made.stat("inMax", inMax)]
    made.emit(values.simple_softmax, [made.tile("dst", dst)], sources)


def _gradient(
    made: SoftmaxCall, dst: LocalTensor, grad: LocalTensor, src: LocalTensor, is_front: bool
) -> None:
    columns = made.whole.columns
    if made.layout == "strips" and columns != made.whole.pitch:
        made.flaw("counts the padding of rows in the format NZ", "pad with 0", warning=True)
        columns = made.whole.pitch
    made.emit(
        partial(values.gradient, columns, is_front),
        [made.stat("sum", dst) if is_front else made.tile("dst", dst)],
        [made.tile("grad", grad), made.tile("src", src)],
        spoils_last=made.overrun(dst),
    )


@call("SoftmaxGrad")
def gradient(
    core: Core,
    dst: Dst,
    grad: Src,
    src: Src,
    sharedTmpBuffer: Scratch,
    tiling: Tiling,
    isFront: FalseUnlessGiven,
    shapeInfo: Shape,
    *,
    isReuseSource: Ignored = False,
    isDataFormatNZ: bool = False,
) -> None:
    layout = layout_of(isDataFormatNZ=isDataFormatNZ)
    made = SoftmaxCall(
        core, "SoftmaxGrad", src.dtype, src.dtype, sharedTmpBuffer, layout, front=isFront
    )
    made.plan(tiling, shapeInfo)
    _gradient(made, dst, grad, src, isFront)


@call("SoftmaxGradFront")
def gradient_front(
    core: Core,
    dst: Dst,
    grad: Src,
    src: Src,
    sharedTmpBuffer: Scratch,
    tiling: Tiling,
    shapeInfo: Shape,
    *,
    isBasicBlock: bool = False,
    isDataFormatNZ: bool = False,
) -> None:
    layout = layout_of(isBasicBlock=isBasicBlock, isDataFormatNZ=isDataFormatNZ)
    made = SoftmaxCall(core, "SoftmaxGradFront", src.dtype, src.dtype, sharedTmpBuffer, layout)
    made.plan(tiling, shapeInfo, in_groups=isBasicBlock)
    _gradient(made, dst, grad, src, True)


@note("AwaitMaxima")
def await_maxima(core: Core) -> None:
    """How AdjustSoftMaxRes starts."""
    core._reset_mask()
    core._inner_flags((Pipe.V, Pipe.S))
