"""The library's functions."""

from typing import Annotated, NamedTuple

from tiletune.ascendc.calls.declaring.forms import Form
from tiletune.ascendc.calls.declaring.parameters import (
    CallName,
    Dst,
    ScalarOfT,
    Scratch,
    Src,
    worked_out,
)
from tiletune.ascendc.calls.declaring.registry import call
from tiletune.ascendc.calls.declaring.structs import struct
from tiletune.ascendc.calls.reduce import reducer_of
from tiletune.ground.arith import BLOCK_BYTES, UINT32, align_up
from tiletune.ground.findings import Code, Refusal
from tiletune.program.builder import Core


def _count(count: int) -> int:
    return count


Count = Annotated[int, _count, worked_out("src.GetSize()")]


@call("Floor", "Ceil", "Round", "Trunc", "Frac", "Sign", "Log", "Log2", "Log10")
@call("Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh", "Acosh")
@call("Atanh", "Erf", "Erfc", "Lgamma", "Digamma", "Sigmoid", "Silu", "Gelu")
def of_one(
    core: Core,
    name: CallName,
    dst: Dst,
    src: Src,
    sharedTmpBuffer: Scratch,
    count: Count,
    *,
    isReuseSource: bool = False,
) -> None:
    core.Elementwise(name, (dst, src), (count,))


@call("Power", "Fmod", "Xor")
def of_two(
    core: Core,
    name: CallName,
    dst: Dst,
    src: Src,
    src1: Src,
    sharedTmpBuffer: Scratch,
    count: Count,
    *,
    isReuseSource: bool = False,
) -> None:
    core.Elementwise(name, (dst, src, src1), (count,))


@call("Power")
def to_a_scalar_power(
    core: Core,
    dst: Dst,
    src: Src,
    exponent: ScalarOfT,
    sharedTmpBuffer: Scratch,
    count: Count,
    *,
    isReuseSource: bool = False,
) -> None:
    core.Elementwise("Power", (dst, src), (count,), exponent)


@call("Power")
def power_of_a_scalar(
    core: Core,
    dst: Dst,
    base: ScalarOfT,
    src: Src,
    sharedTmpBuffer: Scratch,
    count: Count,
    *,
    isReuseSource: bool = False,
) -> None:
    core.Elementwise("PowerOfScalar", (dst, src), (count,), base)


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
    core.Broadcast(dst, src, dstShape, srcShape)


ReducedAxis = Annotated[
    int, Form(lambda each: each.number(), ("typename $",), numbers=("int64_t{$::kAxis}",))
]


@call("ReduceSum", "ReduceMax", "ReduceMin")
def reduce_axis(
    core: Core,
    name: CallName,
    dst: Dst,
    src: Src,
    sharedTmpBuffer: Scratch,
    srcShape: MatrixShape,
    srcInnerPad: bool,
    *,
    pattern: ReducedAxis,
    isReuseSource: bool = False,
) -> None:
    pitch = align_up(srcShape[1], BLOCK_BYTES // src.dtype.size) if srcInnerPad else srcShape[1]
    core.ReduceAxis(reducer_of(name), dst, src, pattern, srcShape, pitch)


class SumParams(NamedTuple):
    """The rows, their pitch and their length."""

    outter: int = 1
    inner: int = 0
    n: int = 0


_SUM = struct(SumParams, dict.fromkeys(SumParams._fields, UINT32), aggregate=True)


@call("Sum")
def sum_rows(
    core: Core, dst: Dst, src: Src, sharedTmpBuffer: Scratch, sumParams: Annotated[SumParams, _SUM]
) -> None:
    core.ReduceAxis("Sum", dst, src, 1, (sumParams.outter, sumParams.n), sumParams.inner)
