"""The library's broadcasts, reductions and fills."""

from typing import Annotated, NamedTuple

from tiletune.ascendc.calls.declaring.forms import Form
from tiletune.ascendc.calls.declaring.parameters import (
    CallName,
    Dst,
    GlobalDst,
    ScalarOfT,
    Src,
    dtype_of,
)
from tiletune.ascendc.calls.declaring.registry import call
from tiletune.ascendc.calls.declaring.structs import struct
from tiletune.ascendc.calls.reduce import reducer_of
from tiletune.ascendc.calls.scratch import ReusableSrc, Scratch
from tiletune.ground.arith import UINT32
from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code, Refusal
from tiletune.program.builder import Core
from tiletune.program.tensors import Rows

# Where a handler does not pass a template parameter on, the vendor ignores it too.


def _shape(rows: str, columns: str) -> Form:
    return Form(
        lambda arguments: (arguments.number(), arguments.number()),
        ("const uint32_t* $",),
        numbers=(rows, columns),
    )


MatrixShape = Annotated[tuple[int, int], _shape("$[0]", "$[1]")]
RowOrMatrixShape = Annotated[tuple[int, int], _shape("dim > 1 ? $[0] : 1", "$[dim - 1]")]


@call("Broadcast", "BroadCast")
def broadcast(
    core: Core,
    dst: Dst,
    src: Src,
    dstShape: RowOrMatrixShape,
    srcShape: RowOrMatrixShape,
    sharedTmpBuffer: Scratch,
    *,
    dim: int,
    axis: int,
    isReuseSource: bool = False,
) -> None:
    if not 0 <= axis < dim <= 2:
        message = f"Broadcast takes 1 or 2 dimensions and one of their axes, not {dim} and {axis}"
        raise Refusal(Code.PARAM_RANGE, message, fix="view the tensor as a matrix")
    core.Broadcast(dst, src, dstShape, srcShape, axis=axis + 2 - dim, scratch=sharedTmpBuffer)


ReducedAxis = Annotated[
    int, Form(lambda each: each.number(), ("typename $",), numbers=("int64_t{$::kAxis}",))
]


@call("ReduceSum", "ReduceMax", "ReduceMin", "ReduceMean", "ReduceProd", "ReduceAny", "ReduceAll")
def reduce_axis(
    core: Core,
    name: CallName,
    dst: Dst,
    src: ReusableSrc,
    sharedTmpBuffer: Scratch,
    srcShape: MatrixShape,
    srcInnerPad: bool,
    *,
    pattern: ReducedAxis,
    isReuseSource: bool = False,
) -> None:
    core.ReduceAxis(
        reducer_of(name),
        dst,
        src,
        pattern,
        srcShape,
        scratch=sharedTmpBuffer,
        srcInnerPad=srcInnerPad,
        isReuseSource=isReuseSource,
    )


class RowParams(NamedTuple):
    """The rows, their pitch and their length."""

    outter: int = 1
    inner: int = 0
    n: int = 0


def _row_params(name: str) -> Form:
    return struct(RowParams, dict.fromkeys(RowParams._fields, UINT32), name=name, aggregate=True)


@call("Sum")
def sum_rows(
    core: Core,
    dst: Dst,
    src: Src,
    sharedTmpBuffer: Scratch,
    params: Annotated[RowParams, _row_params("SumParams")],
    *,
    reduceDim: int = -1,
    isReuseSource: bool = False,
    isBasicBlock: bool = False,
) -> None:
    core.Sum(dst, Rows(src, params.outter, params.n, params.inner), scratch=sharedTmpBuffer)


_SUM_TYPE = Form(
    lambda arguments: dtype_of(arguments.number()),
    ("typename $ = T",),
    numbers=("tiletune::kType<$>",),
)


@call("Mean")
def mean_rows(
    core: Core,
    dst: Dst,
    src: Src,
    sharedTmpBuffer: Scratch,
    params: Annotated[RowParams, _row_params("MeanParams")],
    *,
    accType: Annotated[DType, _SUM_TYPE],
    isReuseSource: bool = False,
    isBasicBlock: bool = False,
    reduceDim: int = -1,
) -> None:
    rows = Rows(src, params.outter, params.n, params.inner)
    core.Mean(dst, rows, accType=accType, scratch=sharedTmpBuffer)


@call("ArithProgression", "Arange")
def progression(
    core: Core, dst: Dst, firstValue: ScalarOfT, diffValue: ScalarOfT, count: int
) -> None:
    core.Arange(dst, firstValue, diffValue, count)


@call("Fill", "InitGlobalMemory")
def fill(core: Core, dst: GlobalDst, size: int, value: ScalarOfT) -> None:
    core.Fill(dst, size, value)


@call("InitOutput")
def init_output(core: Core, dst: GlobalDst, size: int, value: ScalarOfT = 0) -> None:
    core.InitOutput(dst, size, value)
