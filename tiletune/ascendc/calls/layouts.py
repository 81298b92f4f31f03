"""Copies and transposes that change a layout."""

from enum import IntEnum
from typing import Annotated, NamedTuple

from tiletune.ascendc.calls.declaring.forms import forms_of_type
from tiletune.ascendc.calls.declaring.parameters import Dst, GlobalDst, GlobalSrc, Src
from tiletune.ascendc.calls.declaring.registry import call, cpp_enum, written_in_cpp
from tiletune.ascendc.calls.declaring.structs import struct
from tiletune.ascendc.calls.scratch import OwnScratch
from tiletune.ground.arith import UINT16
from tiletune.ground.findings import Code, Refusal
from tiletune.program.builder import Core
from tiletune.program.library.nz_copies import Nd2NzParams, Nz2NdParamsFull

written_in_cpp(__name__, "SliceInfo")

_TO_NZ = struct(Nd2NzParams, dict.fromkeys(Nd2NzParams._fields, UINT16))
_TO_ND = struct(Nz2NdParamsFull, dict.fromkeys(Nz2NdParamsFull._fields, UINT16))


@call("DataCopy")
def load_as_nz(
    core: Core, dst: Dst, src: GlobalSrc, params: Annotated[Nd2NzParams, _TO_NZ]
) -> None:
    core.LoadAsNz(dst, src, params)


@call("DataCopy")
def store_as_nd(
    core: Core, dst: GlobalDst, src: Src, params: Annotated[Nz2NdParamsFull, _TO_ND]
) -> None:
    core.StoreAsNd(dst, src, params)


@cpp_enum()
class TransposeType(IntEnum):
    TRANSPOSE_TYPE_NONE, TRANSPOSE_NZ2ND_0213, TRANSPOSE_NZ2NZ_0213 = range(3)
    TRANSPOSE_NZ2NZ_012_WITH_N, TRANSPOSE_NZ2ND_012_WITH_N = range(3, 5)
    TRANSPOSE_NZ2ND_012_WITHOUT_N, TRANSPOSE_NZ2NZ_012_WITHOUT_N = range(5, 7)
    TRANSPOSE_ND2ND_ONLY, TRANSPOSE_ND_UB_GM, TRANSPOSE_GRAD_ND_UB_GM = range(7, 10)
    TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW = range(10, 13)


class TransposeParamsExt(NamedTuple):
    nSize: int = 0
    cSize: int = 0
    hSize: int = 0
    wSize: int = 0
    transposeType: TransposeType = TransposeType.TRANSPOSE_ND2ND_B16


_TRANSPOSE = struct(
    TransposeParamsExt,
    {
        **dict.fromkeys(TransposeParamsExt._fields[:4], UINT16),
        "transposeType": next(forms_of_type(TransposeType)),
    },
)


@call("Transpose")
def transpose_by_type(
    core: Core,
    dst: Dst,
    src: Src,
    sharedTmpBuffer: OwnScratch,
    params: Annotated[TransposeParamsExt, _TRANSPOSE],
) -> None:
    kind, shape = params.transposeType, params[:4]
    if kind in (TransposeType.TRANSPOSE_NCHW2NHWC, TransposeType.TRANSPOSE_NHWC2NCHW):
        to_nhwc = kind is TransposeType.TRANSPOSE_NCHW2NHWC
        core.TransposeImages(dst, src, sharedTmpBuffer, shape, to_nhwc=to_nhwc)
    elif kind is TransposeType.TRANSPOSE_ND2ND_B16 and shape[2:] == (16, 16):
        core.Transpose(dst, src)
    elif kind is not TransposeType.TRANSPOSE_TYPE_NONE:
        raise Refusal(
            Code.PARAM_RANGE,
            f"Transpose does nothing for {kind.name} with {shape[2]} x {shape[3]}",
            fix="use TRANSPOSE_ND2ND_B16 with 16 x 16, TRANSPOSE_NCHW2NHWC or TRANSPOSE_NHWC2NCHW",
        )
