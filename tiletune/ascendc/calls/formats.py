"""The library's padding and changes of format."""

from typing import Annotated, Any, NamedTuple

from tiletune.ascendc.calls.declaring.forms import Form
from tiletune.ascendc.calls.declaring.parameters import LEFT_OUT, Dst, Src
from tiletune.ascendc.calls.declaring.registry import call, note, written_in_cpp
from tiletune.ascendc.calls.declaring.structs import fields_of
from tiletune.ascendc.calls.layouts import TransposeType
from tiletune.ascendc.calls.norm_tilings import tiling
from tiletune.ascendc.calls.scratch import Scratch
from tiletune.program.builder import Core
from tiletune.program.library import formats
from tiletune.program.library.formats import PadParams

written_in_cpp(__name__, "TransData", "MakeLayout", "MakeShape", "MakeStride")

_PAD = "srcHeight srcWidth srcOriWidth widthWithoutLastBlock blocksPerRow heightTiling"
_PAD += " heightFractal heightFractalTail tailBlockOffset tmpBuffer1BlockNum tmpBuffer1RowNum"
_PAD += " tmpBuffer2Offset widthFractal widthFractalTailAlingned brcbTiling brcbFractal"
_PAD += " brcbFractalTail"
_WORDS = " ".join(f"param{n}" for n in range(18))
_UNUSED_SCRATCH = Form(lambda _: None, ("const LocalTensor<uint8_t>& $",))


class UnPadParams(NamedTuple):
    leftPad: int
    rightPad: int


@call("Pad")
def pad(
    core: Core,
    dst: Dst,
    src: Src,
    padParams: Annotated[PadParams, fields_of(PadParams, "const PadParams& $")],
    sharedTmpBuffer: Scratch,
    tiling: Annotated[Any, tiling("PadTiling", _PAD)],
) -> None:
    formats.pad(core, dst, src, sharedTmpBuffer, padParams, tiling)


@call("UnPad")
def unpad(
    core: Core,
    dst: Dst,
    src: Src,
    unPadParams: Annotated[UnPadParams, fields_of(UnPadParams, "const UnPadParams& $")],
    sharedTmpBuffer: Annotated[None, LEFT_OUT, _UNUSED_SCRATCH],
    tiling: Annotated[Any, tiling("UnPadTiling", "srcHeight srcWidth")],
) -> None:
    formats.unpad(core, dst, src, tiling, unPadParams)


@call("Transpose", "ConfusionTranspose")
def transpose_heads(
    core: Core,
    dst: Dst,
    src: Src,
    sharedTmpBuffer: Scratch,
    transposeType: TransposeType,
    tiling: Annotated[Any, tiling("ConfusionTransposeTiling", _WORDS)],
) -> None:
    formats.transpose(core, dst, src, sharedTmpBuffer, int(transposeType), tiling)


_FIVE_SIDES = Form(
    lambda each: [each.number() for _ in range(5)],
    ("const int64_t (&$)[5]",),
    numbers=tuple(f"$[{axis}]" for axis in range(5)),
)


@note("TransData")
def trans_data(
    core: Core,
    dst: Dst,
    src: Src,
    srcFormat: int,
    dstFormat: int,
    shape: Annotated[list[int], _FIVE_SIDES],
    sharedTmpBuffer: Scratch,
) -> None:
    formats.trans_data(core, dst, src, sharedTmpBuffer, (srcFormat, dstFormat), shape)
