"""Element-wise arithmetic and fills."""

from tiletune.ascendc.calls.declaring.parameters import (
    CallName,
    Dst,
    ScalarOfT,
    ScalarOfU,
    Src,
    SrcOfU,
)
from tiletune.ascendc.calls.declaring.registry import call, written_in_cpp
from tiletune.ascendc.calls.lanes import BinaryExtent, FillExtent, UnaryExtent, WithScalarExtent
from tiletune.program.builder import Core

written_in_cpp(__name__, "operator")


@call("Abs", "Exp", "Ln", "Not", "Reciprocal", "Relu", "Rsqrt", "Sqrt")
def unary(core: Core, name: CallName, dst: Dst, src: Src, extent: UnaryExtent) -> None:
    core.Elementwise(name, (dst, src), extent)


@call("Add", "Sub", "Mul", "Div", "Max", "Min", "And", "Or", "AddRelu", "SubRelu")
@call("FusedMulAdd", "FusedMulAddRelu", "MulAddRelu")
def binary(
    core: Core, name: CallName, dst: Dst, src0: Src, src1: Src, extent: BinaryExtent
) -> None:
    core.Elementwise(name, (dst, src0, src1), extent)


@call("Adds", "Muls", "Maxs", "Mins", "LeakyRelu", "ShiftLeft", "ShiftRight")
def with_scalar(
    core: Core, name: CallName, dst: Dst, src: Src, scalarValue: ScalarOfT, extent: WithScalarExtent
) -> None:
    core.Elementwise(name, (dst, src), extent, scalarValue)


@call("Axpy")
def axpy(core: Core, dst: Dst, src: SrcOfU, scalarValue: ScalarOfU, extent: UnaryExtent) -> None:
    core.Elementwise("Axpy", (dst, src), extent, scalarValue)


@call("MulAddDst")
def mul_add_dst(core: Core, dst: Dst, src0: SrcOfU, src1: SrcOfU, extent: BinaryExtent) -> None:
    core.Elementwise("MulAddDst", (dst, src0, src1), extent)


@call("Duplicate")
def duplicate(core: Core, dst: Dst, scalarValue: ScalarOfT, extent: FillExtent) -> None:
    core.Duplicate(dst, scalarValue, *extent)


@call("CreateVecIndex")
def create_vec_index(core: Core, dst: Dst, firstValue: ScalarOfT, extent: FillExtent) -> None:
    core.CreateVecIndex(dst, firstValue, *extent)
