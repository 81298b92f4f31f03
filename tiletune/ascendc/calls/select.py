"""Comparisons and selections."""

from enum import IntEnum
from typing import Annotated

from tiletune.ascendc.calls.declaring.parameters import (
    LEFT_OUT,
    Dst,
    DstOfU,
    ScalarOfT,
    Src,
    SrcOfU,
    scalar,
    tensor,
)
from tiletune.ascendc.calls.declaring.registry import call, cpp_enum, note
from tiletune.ascendc.calls.lanes import (
    BinaryExtent,
    BinaryStrides,
    CallMask,
    OwnMask,
    UnaryExtent,
    counted,
)
from tiletune.program.builder import Core
from tiletune.program.isa.lanes import Extent
from tiletune.program.isa.scalar import Scalar
from tiletune.program.tensors import LocalTensor


@cpp_enum()
class CMPMODE(IntEnum):
    LT, GT, EQ, LE, GE, NE = range(6)


@cpp_enum()
class SELMODE(IntEnum):
    VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE = range(3)


@call("Compare")
def compare(
    core: Core, dst: DstOfU, src0: Src, src1: Src, cmpMode: CMPMODE, extent: BinaryExtent
) -> None:
    core.Compare(dst, src0, src1, cmpMode.name, *extent)


@call("CompareScalar", "Compares")
def compare_scalar(
    core: Core, dst: DstOfU, src0: Src, src1Scalar: ScalarOfT, cmpMode: CMPMODE, extent: UnaryExtent
) -> None:
    core.Compare(dst, src0, src1Scalar, cmpMode.name, *extent)


def _own_mask(
    mask: OwnMask, repeatTime: int, repeatParams: BinaryStrides, *, isSetMask: bool = True
) -> Extent:
    """The vendor ignores `isSetMask` too: Select always sets the mask that it is given."""
    return mask, repeatTime, repeatParams


@call("Select")
def select(
    core: Core,
    dst: Dst,
    selMask: SrcOfU,
    src0: Src,
    src1: Annotated[LocalTensor | Scalar, tensor("LocalTensor<T>"), scalar("T")],
    selMode: SELMODE,
    extent: Annotated[Extent, counted, _own_mask],
) -> None:
    core.Select(dst, selMask, src0, src1, selMode.value, *extent)


@call("Compare")
def compare_into_register(
    core: Core, src0: Src, src1: Src, cmpMode: CMPMODE, mask: CallMask, repeatParams: BinaryStrides
) -> None:
    core.CompareIntoRegister(src0, src1, cmpMode.name, mask, repeatParams)


@call("SetCmpMask")
def set_compare_register(core: Core, src: Src) -> None:
    core.SetCmpMask(src)


@call("GetCmpMask")
def get_compare_register(core: Core, dst: Dst) -> None:
    core.GetCmpMask(dst)


@call("Select")
def select_of_register(
    core: Core, dst: Dst, selMask: SrcOfU, src0: Src, repeatTime: int, repeatParams: BinaryStrides
) -> None:
    core.SelectWithRegister(dst, selMask, src0, None, repeatTime, repeatParams)


@note("Select")
def select_by_register(
    core: Core,
    dst: Dst,
    selMask: Annotated[LocalTensor | None, LEFT_OUT, tensor("LocalTensor<uint8_t>")],
    src0: Src,
    src1: Src,
    repeatTime: int,
    repeatParams: BinaryStrides,
) -> None:
    """`selMask` is where the register points, if it holds an address."""
    core.SelectWithRegister(dst, selMask, src0, src1, repeatTime, repeatParams)
