"""The library's softmaxes that take a row tile by tile."""

from functools import partial
from typing import Annotated, NamedTuple

from tiletune.ascendc.calls.declaring.parameters import (
    Dst,
    DstOfU,
    Src,
    SrcOfU,
    scalar,
)
from tiletune.ascendc.calls.declaring.registry import call
from tiletune.ascendc.calls.declaring.structs import fields_of
from tiletune.ascendc.calls.scratch import Float, Ignored, Scratch
from tiletune.ascendc.calls.softmax import (
    Config,
    FalseUnlessGiven,
    OldStat,
    Shape,
    Stat,
    StatType,
    Tiling,
    with_columns,
)
from tiletune.ground.dtypes import float32, uint32
from tiletune.program.builder import Core
from tiletune.program.isa.scalar import Scalar
from tiletune.program.library import softmax_values as values
from tiletune.program.library.call import overlap_shift
from tiletune.program.library.softmax import (
    SoftmaxCall,
    SoftmaxConfig,
    SoftMaxShapeInfo,
    SoftMaxTiling,
    layout_of,
)
from tiletune.program.tensors import LocalTensor


@call("SoftmaxFlash")
def flash(
    core: Core,
    dst: Dst,
    sumTensor: Stat,
    maxTensor: Stat,
    src: Src,
    expMax: Dst,
    inSum: OldStat,
    inMax: OldStat,
    sharedTmpBuffer: Scratch,
    tiling: Tiling,
    isUpdate: FalseUnlessGiven,
    shapeInfo: Shape,
    *,
    isReuseSource: Ignored = False,
    isBasicBlock: bool = False,
    statistics: StatType,
) -> None:
    layout = layout_of(isBasicBlock=isBasicBlock and isUpdate)
    # An update all in half takes the stack, even if it is given scratch.
    scratch = None if isUpdate and sumTensor.dtype != float32 else sharedTmpBuffer
    made = SoftmaxCall(
        core, "SoftmaxFlash", src.dtype, sumTensor.dtype, scratch, layout, update=isUpdate
    )
    made.plan(tiling, shapeInfo, in_groups=isBasicBlock)
    if (
        layout == "basic"
        and src.dtype == float32
        and overlap_shift(dst.region(1), src.region(1)) != 0
    ):
        made.flaw("leaves a basic block's update of floats in src, not dst", "pass src as dst too")
    results = [made.tile("dst", dst), made.stat("sum", sumTensor), made.stat("max", maxTensor)]
    sources = [made.tile("src", src)]
    if isUpdate:
        results += [made.stat("expMax", expMax)]
        sources += [made.stat("inSum", inSum), made.stat("inMax", inMax)]
    formula = values.flash if isUpdate else values.softmax
    made.emit(partial(formula, made.whole.columns), results, sources)


class _FlashOptions(NamedTuple):
    isUpdate: bool
    isBasicBlock: bool
    isDataFormatNZ: bool
    config: SoftmaxConfig


def _flash_v2(
    core: Core,
    tensors: dict[str, LocalTensor],
    scratch: Scratch,
    tiling: SoftMaxTiling,
    shape: SoftMaxShapeInfo,
    options: _FlashOptions,
) -> None:
    is_update, asks_basic, is_nz, config = options
    src, packs = tensors["src"], bool(config.mode) and not is_nz
    if not (packs or is_nz):
        shape = with_columns(shape, config)
    is_basic = asks_basic if packs else config.is_basic(asks_basic)
    if is_nz and scratch and scratch.size_bytes < 4 * (48 + shape.srcK):
        scratch = None  # too little for a row, so it takes the stack
    layout = layout_of(isBasicBlock=is_basic, isDataFormatNZ=is_nz)
    made = SoftmaxCall(
        *(core, "SoftmaxFlashV2", src.dtype, tensors["sum"].dtype, scratch, layout),
        update=is_update,
        packed=packs,
    )
    made.plan(
        None if is_nz else tiling,
        shape,
        checks_tiling=config.isCheckTiling and "reduceMax" not in tensors,
        packs_stats=packs,
        in_groups=asks_basic and not is_nz,
    )
    written = ["sum", "max", *["expMax", "reduceMax"] * is_update]
    stats = [made.stat(name, tensors[name]) for name in written if name in tensors]
    old = [made.stat(name, tensors[name]) if is_update else None for name in ("inSum", "inMax")]
    source, spent = made.tile("src", src), old[0]
    spoils = [spent.region if spent else source.region]
    # A basic block is worked on in the source, and its update in the old sum.
    worked_in = tensors["sum"] if spent and packs else src
    works_in_operand = layout == "basic" and worked_in.dtype == float32
    if packs and not (is_basic or is_update) and src.dtype != tensors["sum"].dtype:
        message = "overwrites its own scratch, on a first tile of half with sums of float unspread"
        made.flaw(message, "use SOFTMAX_NORMAL, a basic block, or sums of half")
    made.emit(
        partial(values.flash_v2, made.whole.columns),
        [made.tile("dst", tensors["dst"]), *stats],
        [source, *old],
        spoils=spoils * works_in_operand,
        spoils_last=made.overrun(tensors["sum"], tensors["max"]),
    )


@call("SoftmaxFlashV2")
def flash_v2(
    core: Core,
    dst: Dst,
    expSum: Stat,
    maxTensor: Stat,
    src: Dst,
    expMax: Dst,
    inExpSum: Stat,
    inMax: OldStat,
    sharedTmpBuffer: Scratch,
    tiling: Tiling,
    shapeInfo: Shape,
    *,
    isUpdate: bool = False,
    isReuseSource: Ignored = False,
    isBasicBlock: bool = False,
    isDataFormatNZ: bool = False,
    config: Config,
) -> None:
    tensors = {"dst": dst, "sum": expSum, "max": maxTensor, "src": src, "expMax": expMax}
    tensors |= {"inSum": inExpSum, "inMax": inMax}
    options = _FlashOptions(isUpdate, isBasicBlock, isDataFormatNZ, config)
    _flash_v2(core, tensors, sharedTmpBuffer, tiling, shapeInfo, options)


@call("SoftmaxFlashV2")
def flash_v2_with_own_maximum(
    core: Core,
    dst: Dst,
    outReduceMax: Dst,
    expSum: Dst,
    maxTensor: Dst,
    src: Dst,
    expMax: Dst,
    inExpSum: Dst,
    inMax: Src,
    sharedTmpBuffer: Scratch,
    tiling: Tiling,
    shapeInfo: Shape,
    *,
    isUpdate: bool = False,
    isReuseSource: Ignored = False,
    isBasicBlock: bool = False,
    isDataFormatNZ: Ignored = False,
    config: Config,
) -> None:
    if not config.mode:
        message = "SoftmaxFlashV2 with outReduceMax does nothing in the mode SOFTMAX_NORMAL"
        core.Assert(False, "param-range", f"{message}; use SOFTMAX_OUTPUT_WITHOUT_BRC")
        return
    tensors = {"dst": dst, "sum": expSum, "max": maxTensor, "src": src, "expMax": expMax}
    tensors |= {"inSum": inExpSum, "inMax": inMax, "reduceMax": outReduceMax}
    options = _FlashOptions(isUpdate, isBasicBlock, False, config)
    _flash_v2(core, tensors, sharedTmpBuffer, tiling, shapeInfo, options)


class SoftMaxParams(NamedTuple):
    srcM: int
    srcK: int
    oriSrcM: int
    oriSrcK: int
    loopCnt: Annotated[Scalar, scalar("uint32_t")]
    splitMeanCnt: int
    alpha: Float


@call("SoftmaxFlashV3")
def flash_v3(
    core: Core,
    dst: Dst,
    mean: DstOfU,
    expSum: DstOfU,
    maxTensor: DstOfU,
    src: Src,
    expMax: Dst,
    inMean: SrcOfU,
    inExpSum: SrcOfU,
    inMax: SrcOfU,
    sharedTmpBuffer: Scratch,
    tiling: Tiling,
    params: Annotated[SoftMaxParams, fields_of(SoftMaxParams, "const SoftMaxParams& $")],
    *,
    isUpdate: bool = False,
    isReuseSource: Ignored = False,
    isBasicBlock: Ignored = False,
    isDataFormatNZ: Ignored = False,
    config: Config,
) -> None:
    made = SoftmaxCall(
        core, "SoftmaxFlashV3", src.dtype, mean.dtype, sharedTmpBuffer, "rows", update=isUpdate
    )
    made.require_dtype("SoftmaxFlashV3's mean", mean.dtype, [float32])
    made.plan(tiling, SoftMaxShapeInfo(*params[:4]), checks_tiling=False)
    _, pitch, columns, _, _ = made.whole
    is_whole = columns == pitch >= 512 and not pitch % 64
    made.require(is_whole, f"is given rows of {columns} in {pitch}", "use 64s, from 512, unpadded")
    parts = params.splitMeanCnt
    made.require(parts == 8, f"is given splitMeanCnt = {parts}", "pass 8, which is all it takes")
    new = {"mean": mean, "sum": expSum, "max": maxTensor} | ({"expMax": expMax} if isUpdate else {})
    old = {"inMean": inMean, "inSum": inExpSum, "inMax": inMax}
    made.emit(
        values.flash_v3,
        [made.tile("dst", dst), *[made.stat(*each) for each in new.items()]],
        [made.tile("src", src), *[made.stat(*each) if isUpdate else None for each in old.items()]],
        [(params.alpha, float32), (params.loopCnt, uint32)],
    )
