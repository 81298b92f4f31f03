"""Sorts."""

from typing import Annotated

from tiletune.ascendc.calls.declaring.forms import Form
from tiletune.ascendc.calls.declaring.parameters import LEFT_OUT, Dst, Src, Use, tensor
from tiletune.ascendc.calls.declaring.registry import call, note, written_in_cpp
from tiletune.ascendc.calls.declaring.structs import fields_of
from tiletune.ascendc.calls.scratch import Scratch
from tiletune.program.builder import Core
from tiletune.program.isa.sort import MAX_LISTS, MrgSort4Info
from tiletune.program.library.topk import TopKTensors
from tiletune.program.library.topk_tiling import TopKInfo, TopKOptions, TopkTiling
from tiletune.program.tensors import LocalTensor

written_in_cpp(
    __name__, "MrgSort", "GetMrgSortResult", "Sort", "Concat", "GetSortLen", "GetSortOffset", "TopK"
)

Indices = Annotated[LocalTensor, tensor("LocalTensor<uint32_t>")]
_LENGTHS = Form(
    lambda arguments: [arguments.number() for _ in range(MAX_LISTS)],
    ("const uint16_t* $",),
    numbers=tuple([f"$[{n}]" for n in range(MAX_LISTS)]),
)


@call("Sort32")
def sort_groups(core: Core, dst: Dst, src0: Src, src1: Indices, repeatTime: int) -> None:
    core.Sort32(dst, src0, src1, repeatTime)


@note("MrgSort")
def merge(
    core: Core,
    dst: Dst,
    src1: Src,
    src2: Src,
    src3: Src,
    src4: Src,
    lengths: Annotated[list[int], _LENGTHS],
    suspends: bool,
    validBit: int,
    repeatTimes: int,
) -> None:
    info = MrgSort4Info(lengths, suspends, validBit, repeatTimes)
    core.MrgSort(dst, (src1, src2, src3, src4), info)


@note("Sort")
def sort(
    core: Core,
    dst: Dst,
    concat: Src,
    index: Indices,
    tmp: Annotated[LocalTensor | None, LEFT_OUT, tensor("LocalTensor<T>", Use.WRITTEN)],
    repeatTime: int,
) -> None:
    core.Sort(dst, concat, index, tmp, repeatTime)


@call("Extract")
def extract(
    core: Core,
    dstValue: Dst,
    dstIndex: Annotated[LocalTensor, tensor("LocalTensor<uint32_t>", Use.WRITTEN)],
    sorted: Src,
    repeatTime: int,
) -> None:
    core.Extract(dstValue, dstIndex, sorted, repeatTime)


@note("TopK")
def top_k(
    core: Core,
    dstValue: Dst,
    dstIndex: Annotated[LocalTensor, tensor("LocalTensor<int32_t>", Use.WRITTEN)],
    src: Src,
    srcIndex: Annotated[LocalTensor, tensor("LocalTensor<int32_t>")],
    finish: Annotated[LocalTensor, tensor("LocalTensor<bool>")],
    tmp: Scratch,
    k: int,
    tiling: Annotated[TopkTiling, fields_of(TopkTiling, "const TopkTiling& $")],
    info: Annotated[TopKInfo, fields_of(TopKInfo, "const TopKInfo& $")],
    isLargest: bool,
    isInitIndex: bool,
    isHasfinish: bool,
    isSmall: bool,
) -> None:
    optional = srcIndex if isInitIndex else None, finish if isHasfinish else None
    tensors = TopKTensors(dstValue, dstIndex, src, *optional)
    core.TopK(tensors, tmp, k, tiling, info, TopKOptions(isLargest, isSmall))
