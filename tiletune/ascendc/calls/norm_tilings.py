"""The fields that the norms read of their tilings, whose layouts are in library_tilings.h."""

from dataclasses import replace
from typing import Annotated, Any, NamedTuple

from tiletune.ascendc.calls.declaring.forms import Arguments, Form
from tiletune.ascendc.calls.declaring.structs import fields_of

_ROUNDS = "loopRound inputRoundSize inputTailSize inputTailPos meanVarRoundSize meanVarTailSize"
_ROUNDS += " meanVarTailPos"
_PIECES = "meanVarSize meanTmpTensorPos varianceTmpTensorPos firstTmpStartPos secondTmpStartPos"
_PIECES += " thirdTmpStartPos"
_ROWS = "bLength sLength hLength originalHLength"


def tiling(name: str, integers: str, *floats: str, keeps_tail: str = "") -> Form:
    """With `keeps_tail`, the call leaves the sizes of its tail in those two fields."""
    fields = [(each, int) for each in integers.split()] + [(each, float) for each in floats]
    form = fields_of(NamedTuple(name, fields), f"const {name}& $")
    if not keeps_tail:
        return form
    elements, lines = keeps_tail.split()
    keeping = f"tiletune::keep_tail($.{elements}, $.inputTailSize, $.{lines}, $.meanVarTailSize)"

    def decode(arguments: Arguments) -> Any:
        return (form.decode(arguments), arguments.number())[0]

    return replace(form, decode=decode, numbers=(*form.numbers, keeping))


def _like_layer_norm(name: str) -> Form:
    sizes = "bshCurLength bsCurLength"
    integers = f"{_ROWS} {_ROUNDS} {_PIECES} {sizes}"
    return tiling(name, integers, "lastDimValueBack", keeps_tail=sizes)


_SEPARATE = f"aLength rLength {_ROUNDS} arCurLength aCurLength varianceTmpTensorPos"
_SEPARATE += " firstTmpStartPos secondTmpStartPos"
_RMS = f"{_ROWS} mainBshLength mainBsLength mainBsLengthAlign loopRound inputTailPos"
_RMS += " tailBshLength tailBsLength"
_BATCH = f"originalBLength {_PIECES} loopRound inputTailSize inputTailPos meanVarTailSize"
_BATCH += " meanVarTailPos bshCurLength shCurLength"
_GROUP = f"n c hw g d hwAlignSize dhwAlignSize {_ROUNDS} {_PIECES} bshCurLength bsCurLength"
_GROUP += " smallShape"
_GRAD = f"{_ROWS} oneCalSize nohCalSize loopNum tailSize nohTailSize lastDimValueBack"
_GRAD += " lastDimValueBackMulTwo tmpTensorBSHPos pdVarTensorPos pdMeanTensorPos x1TensorPos"
_GRAD += " x2TensorPos x3TensorPos tmpTensorPos tmpTensor1Pos tmpTensor2Pos"
_BETA = f"{_ROWS} oneCalSize loopRound inputTailSize inputTailPos bsTailSize bshCurLength"
_BETA += " bsCurLength gammaTempTensorPos betaTempTensorPos inputDyTmpTensorPos"
_BETA += " resForGammaTmpTensorPos"

LayerNormTiling = Annotated[Any, _like_layer_norm("LayerNormTiling")]
DeepNormTiling = Annotated[Any, _like_layer_norm("DeepNormTiling")]
LayerNormSeparateTiling = Annotated[
    Any,
    tiling("LayerNormSeparateTiling", _SEPARATE, "rValueBack", keeps_tail="arCurLength aCurLength"),
]
RmsNormTiling = Annotated[Any, tiling("RmsNormTiling", _RMS, "reciprocalOfHLength")]
BatchNormTiling = Annotated[
    Any,
    tiling("BatchNormTiling", _BATCH, "firstDimValueBack", keeps_tail="bshCurLength shCurLength"),
]
GroupNormTiling = Annotated[Any, tiling("GroupNormTiling", _GROUP, "factor")]
LayerNormGradTiling = Annotated[Any, tiling("LayerNormGradTiling", _GRAD)]
LayerNormGradBetaTiling = Annotated[Any, tiling("LayerNormGradBetaTiling", _BETA)]
