"""The library's norms."""

from functools import partial
from typing import Any

from tiletune.ascendc.calls.declaring.parameters import Dst, ScalarOfT, Src
from tiletune.ascendc.calls.declaring.registry import call
from tiletune.ascendc.calls.norm_tilings import (
    BatchNormTiling,
    DeepNormTiling,
    GroupNormTiling,
    LayerNormTiling,
    RmsNormTiling,
)
from tiletune.ascendc.calls.scratch import Ignored, ReusableSrc, Scratch
from tiletune.ground.dtypes import float32
from tiletune.program.builder import Core
from tiletune.program.library import norm_values as values
from tiletune.program.library.computation import dense
from tiletune.program.library.norms import SPENT, Lengths, NormCall
from tiletune.program.library.recipes import LANES, Pass
from tiletune.program.library.shaped import RETILE

_SIZES = "bshCurLength", "bsCurLength"


def lengths_of(tiling: Any) -> Lengths:
    return Lengths(tiling.bLength * tiling.sLength, tiling.hLength, tiling.originalHLength)


@call("LayerNorm")
def layer_norm(
    core: Core,
    output: Dst,
    outputMean: Dst,
    outputVariance: Dst,
    inputX: ReusableSrc,
    gamma: Src,
    beta: Src,
    sharedTmpBuffer: Scratch,
    epsilon: ScalarOfT,
    tiling: LayerNormTiling,
    *,
    isReuseSource: bool = False,
) -> None:
    """Its sums take in the padding, which even as 0 adds to the variance."""
    made = NormCall(core, "LayerNorm", inputX.dtype, sharedTmpBuffer)
    reuses = isReuseSource and inputX.dtype == float32
    made.plan_rounds(tiling, lengths_of(tiling), _SIZES)
    made.check_factor("lastDimValueBack", tiling.lastDimValueBack, made.whole.columns)
    made.claim_tiles(tiling, made.whole.rows, reuses_source=reuses)
    stats = made.column("mean", outputMean), made.column("variance", outputVariance)
    made.emit(
        partial(values.layer_norm, made.whole.pitch, tiling.lastDimValueBack),
        [made.tile("dst", output), *stats],
        [made.tile("src", inputX), made.line("gamma", gamma), made.line("beta", beta)],
        [(epsilon, made.dtype)],
        **made.spent_source(inputX, reuses),
    )


@call("DeepNorm")
def deep_norm(
    core: Core,
    dst: Dst,
    mean: Dst,
    rstd: Dst,
    src: ReusableSrc,
    gx: Src,
    beta: Src,
    gamma: Src,
    sharedTmpBuffer: Scratch,
    alpha: ScalarOfT,
    epsilon: ScalarOfT,
    tiling: DeepNormTiling,
    *,
    isReuseSource: bool = False,
    isBasicBlock: bool = False,
) -> None:
    """What it leaves in `rstd` is the variance."""
    made = NormCall(core, "DeepNorm", src.dtype, sharedTmpBuffer, basic=isBasicBlock)
    reuses = isReuseSource and src.dtype == float32
    made.plan_rounds(tiling, lengths_of(tiling), _SIZES)
    made.check_factor("lastDimValueBack", tiling.lastDimValueBack, made.whole.columns)
    if isBasicBlock:
        made.check_basic_block()
    made.claim_tiles(tiling, made.whole.rows, reuses_source=reuses)
    lines = made.line("gamma", gamma), made.line("beta", beta)
    made.emit(
        partial(values.deep_norm, made.whole.columns, tiling.lastDimValueBack),
        [made.tile("dst", dst), made.column("mean", mean), made.column("rstd", rstd)],
        [made.tile("src", src), made.tile("gx", gx), *lines],
        [(alpha, made.dtype), (epsilon, made.dtype)],
        **made.spent_source(src, reuses),
    )


@call("RmsNorm")
def rms_norm(
    core: Core,
    dst: Dst,
    src: Src,
    gamma: Src,
    sharedTmpBuffer: Scratch,
    epsilon: ScalarOfT,
    tiling: RmsNormTiling,
    *,
    isBasicBlock: bool = False,
) -> None:
    made = NormCall(core, "RmsNorm", src.dtype, sharedTmpBuffer, basic=isBasicBlock)
    pass_rows, tail_rows, pitch = tiling.mainBsLength, tiling.tailBsLength, tiling.hLength
    made.plan(lengths_of(tiling), pass_rows, tiling.loopRound, tail_rows)
    expected = {"mainBshLength": pass_rows * pitch}
    if tail_rows:
        done = tiling.loopRound * pass_rows
        expected |= {"inputTailPos": done * pitch, "tailBshLength": tail_rows * pitch}
    if tiling.mainBsLengthAlign < pass_rows or tiling.mainBsLengthAlign % 8:
        expected["mainBsLengthAlign"] = pass_rows + -pass_rows % 8
    made.check_tiling(tiling, expected)
    made.check_factor("reciprocalOfHLength", tiling.reciprocalOfHLength, made.whole.columns)
    if isBasicBlock:
        made.check_basic_block()
        for rows in {pass_rows, tail_rows}:
            if rows % 8 and rows > max(8, pitch // LANES):
                made.flaw(
                    f"takes a basic block's rows in 8s, not {rows}", "pass isBasicBlock = false"
                )
    made.claim_floats(tiling.mainBsLengthAlign + made.largest_pass.floats(made.recipe.scratch))
    made.emit(
        partial(values.rms_norm, made.whole.columns, tiling.reciprocalOfHLength),
        [made.tile("dst", dst)],
        [made.tile("src", src), made.line("gamma", gamma)],
        [(epsilon, made.dtype)],
    )


@call("BatchNorm")
def batch_norm(
    core: Core,
    output: Dst,
    outputMean: Dst,
    outputVariance: Dst,
    inputX: Src,
    gamma: Src,
    beta: Src,
    sharedTmpBuffer: Scratch,
    epsilon: ScalarOfT,
    tiling: BatchNormTiling,
    *,
    isReuseSource: Ignored = False,
    isBasicBlock: bool = False,
) -> None:
    """A pass takes some columns of every row."""
    made = NormCall(core, "BatchNorm", inputX.dtype, sharedTmpBuffer, basic=isBasicBlock)
    rows, pitch, width = tiling.originalBLength, tiling.meanVarSize, tiling.shCurLength
    made.require(rows and pitch and width, "is given an empty tiling", RETILE)
    made.whole, (full, tail) = Pass(rows, pitch, pitch), divmod(pitch, width)
    made.passes = (full, Pass(rows, width, width)), (bool(tail), Pass(rows, tail, tail))
    expected = {"loopRound": full, "bshCurLength": rows * width, "inputTailSize": rows * tail}
    if tail:
        expected |= dict.fromkeys(["inputTailPos", "meanVarTailPos"], pitch - tail)
        expected["meanVarTailSize"] = tail
    is_spent = tiling.inputTailSize == tiling.bshCurLength
    made.check_tiling(tiling, expected, SPENT if is_spent else RETILE)
    made.check_factor("firstDimValueBack", tiling.firstDimValueBack, rows)
    made.check_blocks("row", pitch, made.dtype)
    made.check_blocks("pass", width, made.dtype)
    if isBasicBlock and (rows % 8 or pitch % LANES or width % LANES):
        message = f"takes a basic block in 8s by 64s, not {rows} x {pitch} in passes of {width}"
        made.flaw(message, "pass isBasicBlock = false")
    made.claim_tiles(tiling, pitch)
    stats = made.line("mean", outputMean), made.line("variance", outputVariance)
    made.emit(
        partial(values.batch_norm, tiling.firstDimValueBack),
        [made.tile("dst", output), *stats],
        [made.tile("src", inputX), made.column("gamma", gamma), made.column("beta", beta)],
        [(epsilon, made.dtype)],
    )


@call("GroupNorm")
def group_norm(
    core: Core,
    output: Dst,
    outputMean: Dst,
    outputVariance: Dst,
    inputX: ReusableSrc,
    gamma: Src,
    beta: Src,
    sharedTmpBuffer: Scratch,
    epsilon: ScalarOfT,
    tiling: GroupNormTiling,
    *,
    isReuseSource: bool = False,
) -> None:
    """A row is a group of one sample."""
    made = NormCall(core, "GroupNorm", inputX.dtype, sharedTmpBuffer)
    shape = tiling.n, tiling.g, tiling.d, tiling.hwAlignSize
    groups, pitch, is_float = (
        tiling.n * tiling.g,
        tiling.d * tiling.hwAlignSize,
        made.dtype == float32,
    )
    made.plan_rounds(tiling, Lengths(groups, pitch, tiling.d * tiling.hw), _SIZES)
    made.require(
        made.whole.rows == groups, f"has a tiling that misses some of {groups} groups", RETILE
    )
    made.check_tiling(tiling, {"c": tiling.g * tiling.d, "dhwAlignSize": pitch})
    made.check_factor("factor", tiling.factor, made.whole.columns)
    made.check_blocks("channel", tiling.hwAlignSize, float32)
    if groups > LANES and not tiling.smallShape:
        made.flaw(f"reaches only 64 of {groups} groups of this size", "pass fewer samples at once")
    made.passes = tuple([(n, each._replace(width=tiling.d)) for n, each in made.passes])
    made.claim_tiles(tiling, groups, reuses_source=isReuseSource and is_float)
    # In half, the tail is converted as if it were a full pass.
    spare = 0 if is_float else -groups % tiling.meanVarRoundSize * pitch
    stats = {"mean": outputMean, "variance": outputVariance}
    channels = {"gamma": gamma, "beta": beta}
    spent_floats = made.largest_pass.rows * pitch if tiling.smallShape else groups
    spent = [dense("src", inputX, spent_floats).region] * (isReuseSource and is_float)
    made.emit(
        partial(values.group_norm, tiling.hw, tiling.factor, not is_float),
        [dense("dst", output, *shape), *[dense(*each, *shape[:2], 1, 1) for each in stats.items()]],
        [dense("src", inputX, *shape), *[dense(*e, 1, *shape[1:3], 1) for e in channels.items()]],
        [(epsilon, made.dtype)],
        spoils=[*spent, dense("dst", output[groups * pitch], spare).region],
    )
