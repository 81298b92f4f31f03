"""The library's element-wise functions."""

from typing import Annotated

from tiletune.ascendc.calls.declaring.parameters import (
    CallName,
    Dst,
    ScalarOfT,
    ScalarOfU,
    Src,
    SrcOfU,
    scalar,
    worked_out,
)
from tiletune.ascendc.calls.declaring.registry import call
from tiletune.ascendc.calls.scratch import OwnScratch, ReusableSrc, Scratch
from tiletune.program.builder import Core
from tiletune.program.isa.scalar import Scalar

# Where a handler does not pass isReuseSource on, the vendor ignores it too.


def _count(count: int) -> int:
    return count


Count = Annotated[int, _count, worked_out("src.GetSize()")]


@call("Trunc", "Frac", "Sign", "Log2", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh")
@call("Tanh", "Asinh", "Acosh", "Atanh", "Erf", "Erfc", "Sigmoid")
def of_one(
    core: Core,
    name: CallName,
    dst: Dst,
    src: ReusableSrc,
    sharedTmpBuffer: Scratch,
    count: Count,
    *,
    isReuseSource: bool = False,
) -> None:
    core.Elementwise(
        name, (dst, src), (count,), scratch=sharedTmpBuffer, isReuseSource=isReuseSource
    )


@call("Floor", "Ceil", "Round", "Lgamma", "Digamma")
def of_one_counted(
    core: Core,
    name: CallName,
    dst: Dst,
    src: ReusableSrc,
    sharedTmpBuffer: Scratch,
    count: int,
    *,
    isReuseSource: bool = False,
) -> None:
    of_one(core, name, dst, src, sharedTmpBuffer, count, isReuseSource=isReuseSource)


@call("Log", "Log10")
def logarithm(
    core: Core, name: CallName, dst: Dst, src: Src, count: Count, *, isReuseSource: bool = False
) -> None:
    core.Elementwise(name, (dst, src), (count,))


@call("Exp")
def exp_by_series(
    core: Core,
    dst: Dst,
    src: ReusableSrc,
    sharedTmpBuffer: Scratch,
    count: int,
    *,
    taylorExpandLevel: int,
    isReuseSource: bool = False,
) -> None:
    core.Elementwise(
        "Exp",
        (dst, src),
        (count,),
        scratch=sharedTmpBuffer,
        isReuseSource=isReuseSource,
        taylorExpandLevel=taylorExpandLevel,
    )


@call("Silu")
def silu(core: Core, dst: Dst, src: Src, count: int, *, isReuseSource: bool = False) -> None:
    core.Elementwise("Silu", (dst, src), (count,))


@call("Swish")
def swish(
    core: Core, dst: Dst, src: Src, count: int, beta: ScalarOfT, *, isReuseSource: bool = False
) -> None:
    core.Elementwise("Swish", (dst, src), (count,), beta)


@call("Gelu", "FasterGelu", "FasterGeluV2")
def gelu(
    core: Core,
    name: CallName,
    dst: Dst,
    src: Src,
    sharedTmpBuffer: Scratch,
    count: int,
    *,
    highPrecision: bool = False,
    highPerformance: bool = False,
) -> None:
    core.Elementwise(
        name,
        (dst, src),
        (count,),
        scratch=sharedTmpBuffer,
        highPrecision=highPrecision,
        highPerformance=highPerformance,
    )


@call("ClampMin", "ClampMax")
def clamp(
    core: Core,
    name: CallName,
    dst: Dst,
    src: Src,
    sharedTmpBuffer: Scratch,
    limit: ScalarOfT,
    count: int,
    *,
    isReuseSource: bool = False,
) -> None:
    core.Elementwise(name, (dst, src), (count,), limit, scratch=sharedTmpBuffer)


@call("Axpy")
def axpy_in_float(
    core: Core,
    dst: Dst,
    src: SrcOfU,
    scalarValue: ScalarOfU,
    sharedTmpBuffer: OwnScratch,
    count: int,
    *,
    isReuseSource: bool = False,
) -> None:
    core.Elementwise("Axpy", (dst, src), (count,), scalarValue, scratch=sharedTmpBuffer)


@call("Power", "Fmod", "Xor", "GeGLU")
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
    core.Elementwise(name, (dst, src, src1), (count,), scratch=sharedTmpBuffer)


@call("ReGlu")
def reglu(
    core: Core,
    dst: Dst,
    src: Src,
    src1: Src,
    sharedTmpBuffer: Scratch,
    count: int,
    *,
    isReuseSource: bool = False,
) -> None:
    core.Elementwise("ReGlu", (dst, src, src1), (count,), scratch=sharedTmpBuffer)


@call("SwiGLU")
def swiglu(
    core: Core,
    dst: Dst,
    src: Src,
    src1: Src,
    beta: Annotated[Scalar, scalar("float")],
    sharedTmpBuffer: Scratch,
    count: Count,
    *,
    isReuseSource: bool = False,
) -> None:
    core.Elementwise("SwiGLU", (dst, src, src1), (count,), beta, scratch=sharedTmpBuffer)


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
    core.Elementwise("Power", (dst, src), (count,), exponent, scratch=sharedTmpBuffer)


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
    core.Elementwise("PowerOfScalar", (dst, src), (count,), base, scratch=sharedTmpBuffer)
