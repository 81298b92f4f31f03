"""What each element-wise operation computes, on which types, and at which rate."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tiletune.ground.dtypes import (
    Array,
    DType,
    bfloat16,
    float16,
    float32,
    int16,
    int32,
    uint16,
    uint32,
)

REAL = (float16, float32)
ARITHMETIC = (*REAL, int16, int32)
WHOLE = (int16, int32, uint16, uint32)
WORDS = (int16, uint16)
MOVABLE = (*REAL, bfloat16, *WHOLE)


class Operation(NamedTuple):
    function: Callable[..., Array]
    dtypes: tuple[DType, ...]
    unit: str
    bitwise: bool = False
    accumulates: bool = False  # the destination is also its last source


def saturated(values: Array) -> Array:
    """16-bit floats, with the largest number for an infinity, and 0 for NaN."""
    bits = values.view(np.uint16) - np.isinf(values)
    return np.where(np.isnan(values), 0, bits).view(values.dtype)


def _relu(values: Array) -> Array:
    return np.maximum(values, 0)


def _leaky_relu(values: Array, slope: Array) -> Array:
    return np.where(values < 0, values * slope, values)


def _shift_left(values: Array, bits: Array) -> Array:
    """The manual has a signed number keep its sign, but pto-isa's tests for the chip do not."""
    return np.asarray(np.left_shift(values, bits))


def _rsqrt(values: Array) -> Array:
    return np.reciprocal(np.sqrt(values))


def _multiply_add(first: Array, second: Array, addend: Array) -> Array:
    """The product is rounded first: pto-isa's tests for the chip pass in half only so."""
    return np.asarray(np.multiply(first, second, dtype=addend.dtype) + addend)


def _axpy(src: Array, dst: Array, scalar: Array) -> Array:
    return _multiply_add(src, scalar, dst)


def _fused(src0: Array, src1: Array, dst: Array) -> Array:
    return _multiply_add(src0, dst, src1)


OPERATIONS = {
    "Add": Operation(np.add, ARITHMETIC, "add"),
    "Sub": Operation(np.subtract, ARITHMETIC, "add"),
    "Mul": Operation(np.multiply, ARITHMETIC, "add"),
    "Max": Operation(np.maximum, ARITHMETIC, "add"),
    "Min": Operation(np.minimum, ARITHMETIC, "add"),
    "Div": Operation(np.divide, REAL, "div"),
    "And": Operation(np.bitwise_and, WORDS, "add", bitwise=True),
    "Or": Operation(np.bitwise_or, WORDS, "add", bitwise=True),
    "Adds": Operation(np.add, ARITHMETIC, "add"),
    "Muls": Operation(np.multiply, ARITHMETIC, "add"),
    "Maxs": Operation(np.maximum, ARITHMETIC, "add"),
    "Mins": Operation(np.minimum, ARITHMETIC, "add"),
    "LeakyRelu": Operation(_leaky_relu, REAL, "add"),
    "ShiftLeft": Operation(_shift_left, WHOLE, "add"),
    "ShiftRight": Operation(np.right_shift, WHOLE, "add"),
    "Abs": Operation(np.abs, REAL, "add"),
    "Relu": Operation(_relu, (*REAL, int32), "add"),
    "Not": Operation(np.invert, WORDS, "add", bitwise=True),
    "Reciprocal": Operation(np.reciprocal, REAL, "add"),
    "Rsqrt": Operation(_rsqrt, REAL, "add"),
    "Sqrt": Operation(np.sqrt, REAL, "exp"),
    "Exp": Operation(np.exp, REAL, "exp"),
    "Ln": Operation(np.log, REAL, "exp"),
    "Duplicate": Operation(np.asarray, MOVABLE, "copy"),
    "AddRelu": Operation(lambda a, b: _relu(a + b), (*REAL, int16), "add"),
    "SubRelu": Operation(lambda a, b: _relu(a - b), (*REAL, int16), "add"),
    "Axpy": Operation(_axpy, REAL, "add", accumulates=True),
    "MulAddDst": Operation(_multiply_add, REAL, "add", accumulates=True),
    "FusedMulAdd": Operation(_fused, REAL, "add", accumulates=True),
    "FusedMulAddRelu": Operation(lambda *each: _relu(_fused(*each)), REAL, "add", accumulates=True),
}
OPERATIONS["MulAddRelu"] = OPERATIONS["FusedMulAddRelu"]  # its present name
