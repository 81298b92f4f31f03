"""The types of parameters that calls share. T and U are a call's element types."""

from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from tiletune.ascendc.calls.declaring.forms import Arguments, Form
from tiletune.ascendc.calls.declaring.registry import cpp_enum
from tiletune.ground.dtypes import DType, dtype_named, int4
from tiletune.ground.findings import Code, Refusal
from tiletune.program.index import Int
from tiletune.program.isa.scalar import Scalar
from tiletune.program.tensors import GlobalTensor, LocalTensor, View

_TYPE_LETTERS = {"i": "int", "u": "uint", "f": "float", "b": "bfloat"}
BY_POINTER, MISALIGNED = "p", "m"  # the letters of a raw access
_TYPE_LETTERS |= {BY_POINTER: "uint", MISALIGNED: "uint"}
_DTYPES = {
    ord(letter) << 8 | size: dtype_named(f"{kind}{8 * size}")
    for letter, kind in _TYPE_LETTERS.items()
    for size in (1, 2, 4, 8)
} | {ord("n") << 8 | 1: int4}


@cpp_enum("tiletune")
class Use(IntEnum):
    """What a call does with an operand. The child forgets what it knew of a `WRITTEN` one."""

    READ, WRITTEN, ONE_ELEMENT = range(3)


def dtype_of(type_code: int) -> DType:
    """The element type that `tiletune::kType` has encoded."""
    dtype = _DTYPES.get(type_code)
    if dtype is None:
        raise Refusal(Code.UNSUPPORTED_CALL, "an element type that is not a number")
    return dtype


def from_bits(bits: int, dtype: DType) -> Any:
    """A NumPy scalar, which keeps even a NaN's bits."""
    return np.array(bits).astype(dtype.bits).view(dtype.numpy)[()]


def operand(declared: str, view: str, use: Use) -> Form:
    traced = f"{{{view}, tiletune::Use::{use.name}}}"
    return Form(lambda arguments: arguments.operand(), (declared,), operands=(traced,))


def tensor(cpp_type: str, use: Use = Use.READ) -> Form:
    return operand(f"const {cpp_type}& $", "$.view", use)


def _decode_dtype(arguments: Arguments) -> DType:
    return dtype_of(arguments.number())


def scalar(cpp_type: str) -> Form:
    """A scalar operand. It may differ from pass to pass, or be undefined."""
    return Form(
        lambda arguments: arguments.scalar(_decode_dtype(arguments)),
        (f"tiletune::Given<{cpp_type}> $",),
        numbers=(f"tiletune::kType<{cpp_type}>",),
        scalars=("tiletune::to_bits($)",),
    )


def constant(cpp_type: str) -> Form:
    """A value of an element type that the builder has to know, such as a padding."""

    def decode(arguments: Arguments) -> Any:
        dtype = _decode_dtype(arguments)
        return from_bits(arguments.number(), dtype)

    bits = "static_cast<int64_t>(tiletune::to_bits($))"
    return Form(decode, (f"{cpp_type} $",), numbers=(f"tiletune::kType<{cpp_type}>", bits))


def worked_out(expression: str) -> Form:
    """An integer that the caller leaves out, and that follows from its other arguments."""
    return Form(lambda arguments: arguments.number(), numbers=(expression,))


LEFT_OUT = Form(lambda _: None)

CallName = Annotated[str, Form(lambda arguments: arguments.name)]
"""Which of a handler's names was called. It is no parameter in C++."""

ElementType = Annotated[
    DType, Form(_decode_dtype, ("typename $",), numbers=("tiletune::kType<$>",))
]

Dst = Annotated[LocalTensor, tensor("LocalTensor<T>", Use.WRITTEN)]
DstOfU = Annotated[LocalTensor, tensor("LocalTensor<U>", Use.WRITTEN)]
Src = Annotated[LocalTensor, tensor("LocalTensor<T>")]
SrcOfU = Annotated[LocalTensor, tensor("LocalTensor<U>")]
GlobalDst = Annotated[GlobalTensor, tensor("GlobalTensor<T>", Use.WRITTEN)]
GlobalSrc = Annotated[GlobalTensor, tensor("GlobalTensor<T>")]
AnyView = Annotated[View, operand("tiletune::View $", "$", Use.READ)]

ScalarOfT = Annotated[Scalar, scalar("T")]
ScalarOfU = Annotated[Scalar, scalar("U")]

ReadPosition = Annotated[Int, Form(lambda arguments: arguments.position(), scalars=("0",))]
"""The place in the trace for the value that the kernel gets from a read. No parameter in C++."""
