"""The library's norms in parts."""

from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from tiletune.ascendc.calls.declaring.parameters import (
    LEFT_OUT,
    DstOfU,
    Src,
    SrcOfU,
    tensor,
)
from tiletune.ascendc.calls.declaring.registry import call
from tiletune.ascendc.calls.declaring.structs import fields_of
from tiletune.ascendc.calls.norm_tilings import (
    LayerNormSeparateTiling,
)
from tiletune.ascendc.calls.scratch import Float, FloatDst, FloatSrc, Ignored, ReusableSrc, Scratch
from tiletune.ground.arith import align_up
from tiletune.ground.dtypes import float32
from tiletune.program.builder import Core
from tiletune.program.library import norm_values as values
from tiletune.program.library.computation import Operand, dense
from tiletune.program.library.norms import Lengths, NormCall
from tiletune.program.library.recipes import LANES, Pass, in_chunks
from tiletune.program.library.shaped import FLOAT_BYTES, ShapedCall
from tiletune.program.tensors import LocalTensor


class Para(NamedTuple):
    aLength: int
    rLength: int
    rLengthWithPadding: int


class Affine(NamedTuple):
    """Which of the scale and the shift a call leaves out."""

    isNoBeta: bool
    isNoGamma: bool


def _affine(
    made: NormCall, gamma: LocalTensor, beta: LocalTensor, config: Affine
) -> list[Operand | None]:
    made.require_dtype(f"{made.name}'s gamma", gamma.dtype, [*dict.fromkeys([made.dtype, float32])])
    return [
        None if config.isNoGamma else made.line("gamma", gamma, padded=False),
        None if config.isNoBeta else made.line("beta", beta, padded=False),
    ]


# In the next two, T is the type of gamma and beta.


@call("LayerNorm")
def layer_norm_with_rstd(
    core: Core,
    output: DstOfU,
    outputMean: FloatDst,
    outputRstd: FloatDst,
    inputX: DstOfU,
    gamma: Src,
    beta: Src,
    epsilon: Float,
    sharedTmpBuffer: Scratch,
    para: Annotated[Para, fields_of(Para, "const LayerNormPara& $")],
    tiling: LayerNormSeparateTiling,
    *,
    isReuseSource: Ignored = False,
    config: Annotated[Affine, fields_of(Affine, "const LayerNormConfig& $ = LNCFG_NORM")],
) -> None:
    made = NormCall(core, "LayerNorm", inputX.dtype, sharedTmpBuffer, rstd=True)
    rows, columns, pitch = para
    made.plan_rounds(tiling, Lengths(rows, pitch, columns), ("arCurLength", "aCurLength"))
    made.check_tiling(tiling, {"rLength": columns})
    made.check_factor("rValueBack", tiling.rValueBack, columns)
    tile, first = made.largest_pass.floats(("tile",)), tiling.firstTmpStartPos
    _, later_floats = made.normalizing_rows(made.room_floats - first, gamma.dtype)
    made.claim_pieces(tiling, {"varianceTmpTensorPos": rows, "firstTmpStartPos": tile})
    made.claim_floats(max(first + later_floats, tiling.secondTmpStartPos + tile))
    source = made.tile("src", inputX)
    stats = made.column("rstd", outputRstd), made.column("mean", outputMean)
    made.emit(
        partial(values.layer_norm_with_rstd, columns, tiling.rValueBack),
        [made.unpadded("dst", output), *stats, source if columns != pitch else None],
        [source, *_affine(made, gamma, beta, config)],
        [(epsilon, float32)],
        spoils=[made.tile("dst", output).region] * (columns != pitch),
    )


@call("Normalize")
def normalize(
    core: Core,
    output: DstOfU,
    outputRstd: FloatDst,
    inputMean: FloatSrc,
    inputVariance: FloatSrc,
    inputX: SrcOfU,
    gamma: Src,
    beta: Src,
    sharedTmpBuffer: Scratch,
    epsilon: Float,
    para: Annotated[Para, fields_of(Para, "const NormalizePara& $")],
    *,
    isReuseSource: Ignored = False,
    config: Annotated[Affine, fields_of(Affine, "const NormalizeConfig& $ = NLCFG_NORM")],
) -> None:
    made = NormCall(core, "Normalize", inputX.dtype, sharedTmpBuffer)
    rows, columns, pitch = para
    shape = f"{rows} x {columns} in rows of {pitch}"
    made.require(rows and 0 < columns <= pitch, f"is given {shape}", "pass a shape that holds data")
    made.whole = Pass(rows, pitch, columns)
    pass_rows, floats = made.normalizing_rows(made.room_floats, gamma.dtype)
    made.plan(Lengths(rows, pitch, columns), pass_rows, *divmod(rows, pass_rows))
    made.claim_floats(floats)
    stats = made.column("mean", inputMean), made.column("variance", inputVariance)
    made.emit(
        values.normalize,
        [made.unpadded("dst", output), made.column("rstd", outputRstd)],
        [made.unpadded("src", inputX), *stats, *_affine(made, gamma, beta, config)],
        [(epsilon, float32)],
        spoils=[made.tile("dst", output).region] * (columns != pitch),
    )


class WelfordUpdateParam(NamedTuple):
    rnLength: int
    abLength: int
    abComputeLength: int
    nRec: Float


class WelfordUpdateConfig(NamedTuple):
    isInplace: bool


_UPDATE_CONFIG = "const WelfordUpdateConfig& $ = WFUPDATE_DEFAULT_CFG"


@call("WelfordUpdate")
def welford_update(
    core: Core,
    outputMean: DstOfU,
    outputVariance: DstOfU,
    inputMean: SrcOfU,
    inputVariance: SrcOfU,
    inputX: ReusableSrc,
    sharedTmpBuffer: Scratch,
    para: Annotated[
        WelfordUpdateParam, fields_of(WelfordUpdateParam, "const WelfordUpdateParam& $")
    ],
    *,
    isReuseSource: bool = False,
    config: Annotated[WelfordUpdateConfig, fields_of(WelfordUpdateConfig, _UPDATE_CONFIG)],
) -> None:
    reuses = isReuseSource and inputX.dtype == float32
    made = ShapedCall(core, "WelfordUpdate", inputX.dtype, sharedTmpBuffer, reuse=reuses)
    made.require_dtype("WelfordUpdate's mean", outputMean.dtype, [float32])
    if para.rnLength != 1:
        made.flaw(
            f"takes one row, whatever rnLength = {para.rnLength} says", "pass 1", warning=True
        )
    count, pieces = para.abComputeLength, len(made.recipe.scratch)
    chunk = max(made.room_floats // (pieces * LANES), 1) * LANES
    made.whole, made.passes = Pass(1, count, count), in_chunks(count, chunk)
    if made.has_room(FLOAT_BYTES * pieces * LANES):
        made.claim_slices(pieces, chunk, min(count, chunk))
    length = max(count, para.abLength * config.isInplace)
    source = dense("src", inputX, count)
    made.emit(
        partial(values.welford_update, count),
        [dense("mean", outputMean, length), dense("variance", outputVariance, length)],
        [dense("inMean", inputMean, length), dense("inVariance", inputVariance, length), source],
        [(para.nRec, float32)],
        spoils=[source.region] * reuses,
    )


class WelfordFinalizePara(NamedTuple):
    rnLength: int
    abLength: int
    headCount: int
    headCountLength: int
    tailCount: int
    tailCountLength: int
    abRec: Float
    rRec: Float


@call("WelfordFinalize")
def welford_finalize(
    core: Core,
    outputMean: FloatDst,
    outputVariance: FloatDst,
    inputMean: FloatSrc,
    inputVariance: FloatSrc,
    counts: Annotated[LocalTensor | None, LEFT_OUT, tensor("LocalTensor<int32_t>")],
    sharedTmpBuffer: Scratch,
    para: Annotated[
        WelfordFinalizePara, fields_of(WelfordFinalizePara, "const WelfordFinalizePara& $")
    ],
    *,
    isReuseSource: Ignored = False,
) -> None:
    made = ShapedCall(core, "WelfordFinalize", float32, sharedTmpBuffer)
    count, head = para.abLength, para.headCountLength
    made.require(count, "is given abLength = 0", "skip the call")
    if head + para.tailCountLength != count or count % 8 or (head < count and not para.tailCount):
        parts = f"{head} and {para.tailCountLength}, of {para.tailCount} values, for {count}"
        fix = "split an abLength that is a multiple of 8 into a head and a tail that has values"
        made.flaw(f"is given a head and a tail of {parts}", fix, warning=True)
    chunk = max((made.room_floats - 2 * LANES) // (2 * LANES), 1) * LANES
    made.whole, made.passes = Pass(1, count, count), in_chunks(count, chunk)
    if made.has_room(FLOAT_BYTES * 4 * LANES):
        made.claim_slices(2, chunk, min(align_up(count, LANES), chunk), after=2 * LANES)
    is_even = counts is None and not (para.tailCountLength and para.tailCount)
    sizes = np.where(np.arange(count) < head, para.headCount, para.tailCount)
    sizes = np.full(count, para.rnLength) if is_even else sizes
    parts_given = [dense("inMean", inputMean, count), dense("inVariance", inputVariance, count)]
    made.emit(
        partial(values.welford_finalize, sizes.astype(np.float32), is_even),
        [dense("mean", outputMean, 8), dense("variance", outputVariance, 8)],
        [*parts_given, None if counts is None else dense("counts", counts, count)],
        [(para.abRec, float32), (para.rRec, float32)],
    )
