"""The library's gradients of LayerNorm."""

from functools import partial
from typing import Annotated, Any

from tiletune.ascendc.calls.declaring.forms import Form
from tiletune.ascendc.calls.declaring.parameters import (
    Dst,
    ScalarOfT,
    Src,
    from_bits,
)
from tiletune.ascendc.calls.declaring.registry import call
from tiletune.ascendc.calls.norm_tilings import (
    LayerNormGradBetaTiling,
    LayerNormGradTiling,
)
from tiletune.ascendc.calls.norms import lengths_of
from tiletune.ascendc.calls.scratch import ReusableSrc, Scratch
from tiletune.ground.dtypes import float32
from tiletune.program.builder import Core
from tiletune.program.library import norm_values as values
from tiletune.program.library.norms import NormCall

_GRAD_SHAPE = Form(
    lambda each: each.number(),
    ("const LayerNormGradShapeInfo& $ = {}",),
    numbers=("static_cast<int64_t>($.dataFormat)",),
)


def _grad_pieces(made: NormCall, reuses: bool) -> list[str]:
    names = ["tmpTensorBSH", "pdVarTensor", "pdMeanTensor", "x3Tensor"]
    names += ["x1Tensor", "x2Tensor"] * (not reuses)
    names += ["tmpTensor", "tmpTensor1", "tmpTensor2"] * (made.dtype != float32)
    return [f"{each}Pos" for each in names]


@call("LayerNormGrad")
def layer_norm_grad(
    core: Core,
    outputPdX: Dst,
    resForGamma: Dst,
    inputDy: ReusableSrc,
    inputX: ReusableSrc,
    inputVariance: Src,
    inputMean: Src,
    inputGamma: Src,
    sharedTmpBuffer: Scratch,
    epsilon: ScalarOfT,
    tiling: LayerNormGradTiling,
    shapeInfo: Annotated[int, _GRAD_SHAPE],
    *,
    isReuseSource: bool = False,
) -> None:
    reuses = isReuseSource and inputX.dtype == float32
    made = NormCall(core, "LayerNormGrad", inputX.dtype, sharedTmpBuffer, reuse=reuses)
    made.require(not shapeInfo, "computes nothing in a format other than ND", "pass DataFormat::ND")
    pass_rows, pitch = tiling.nohCalSize, tiling.hLength
    tail_rows = tiling.nohTailSize * bool(tiling.tailSize)
    made.plan(lengths_of(tiling), pass_rows, tiling.loopNum, tail_rows)
    made.check_tiling(tiling, {"oneCalSize": pass_rows * pitch, "tailSize": tail_rows * pitch})
    if made.pass_count > 1:
        made.check_blocks("pass, as a column,", pass_rows, made.dtype)
    factors: Any = ()
    for numerator, field in enumerate(["lastDimValueBack", "lastDimValueBackMulTwo"], 1):
        factors += (from_bits(getattr(tiling, field), float32),)
        made.check_factor(field, factors[-1], made.whole.columns, numerator)
    tile = made.largest_pass.floats(("tile",))
    made.claim_pieces(tiling, dict.fromkeys(_grad_pieces(made, reuses), tile))
    tiles = made.tile("dy", inputDy), made.tile("src", inputX)
    stats = made.column("variance", inputVariance), made.column("mean", inputMean)
    made.emit(
        partial(values.layer_norm_grad, factors),
        [made.tile("pdX", outputPdX), made.tile("resForGamma", resForGamma)],
        [*tiles, *stats, made.line("gamma", inputGamma)],
        [(epsilon, made.dtype)],
        spoils=[each.region for each in tiles] * reuses,
    )


@call("LayerNormGradBeta")
def layer_norm_grad_beta(
    core: Core,
    outputPdGamma: Dst,
    outputPdBeta: Dst,
    resForGamma: ReusableSrc,
    inputDy: Src,
    sharedTmpBuffer: Scratch,
    tiling: LayerNormGradBetaTiling,
    *,
    isReuseSource: bool = False,
) -> None:
    made = NormCall(core, "LayerNormGradBeta", inputDy.dtype, sharedTmpBuffer)
    reuses = isReuseSource and made.dtype == float32
    pass_rows, pitch = tiling.bsCurLength, tiling.hLength
    tail_rows = tiling.bsTailSize * bool(tiling.inputTailSize)
    made.plan(lengths_of(tiling), pass_rows, max(tiling.loopRound, 1), tail_rows)
    tile = pass_rows * pitch
    expected = {"oneCalSize": tile, "bshCurLength": tile, "inputTailSize": tail_rows * pitch}
    made.check_tiling(
        tiling, expected | ({"inputTailPos": tiling.loopRound * tile} if tail_rows else {})
    )
    if made.whole.columns != pitch and pass_rows > 1:
        message = f"takes its rows to be {made.whole.columns} apart, but they are padded to {pitch}"
        made.flaw(message, "pad them with 0, and tile with the padded length as the original one")
    pieces = {} if reuses else {"resForGammaTmpTensorPos": tile}
    if made.dtype != float32:
        pieces["inputDyTmpTensorPos"] = tile
        pieces |= dict.fromkeys(["gammaTempTensorPos", "betaTempTensorPos"], made.whole.columns)
    made.claim_pieces(tiling, pieces)
    sums = {"pdGamma": outputPdGamma, "pdBeta": outputPdBeta}
    made.emit(
        values.layer_norm_grad_beta,
        [made.line(*each, padded=False) for each in sums.items()],
        [made.unpadded("resForGamma", resForGamma), made.unpadded("dy", inputDy)],
        **made.spent_source(resForGamma, reuses),
    )
