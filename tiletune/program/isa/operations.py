"""What each element-wise operation computes, on which types, and at which rate."""

from collections.abc import Callable
from importlib import import_module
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
MOVABLE = (*REAL, bfloat16, *WHOLE)


class Operation(NamedTuple):
    function: Callable[..., Array]
    dtypes: tuple[DType, ...]
    unit: str
    bitwise: bool = False
    accumulates: bool = False  # the destination is also its last source


def _relu(values: Array) -> Array:
    return np.maximum(values, 0)


def _leaky_relu(values: Array, slope: Array) -> Array:
    return np.where(values < 0, values * slope, values)


def _rsqrt(values: Array) -> Array:
    return np.reciprocal(np.sqrt(values))


def _multiply_add(first: Array, second: Array, addend: Array) -> Array:
    return np.asarray(first.astype(np.float64) * second + addend).astype(addend.dtype)


def _axpy(src: Array, dst: Array, scalar: Array) -> Array:
    return _multiply_add(src, scalar, dst)


def _fused(src0: Array, src1: Array, dst: Array) -> Array:
    return _multiply_add(src0, dst, src1)


def _library(function: Callable[..., Array], dtypes: tuple[DType, ...] = REAL) -> Operation:
    """A function that the vendor builds from many instructions. This one is exactly rounded."""

    def rounded(*operands: Array) -> Array:
        exact = function(*[each.astype(np.float64) for each in operands])
        return exact.astype(operands[0].dtype)

    return Operation(rounded, dtypes, "exp")


def _special(name: str) -> Callable[[Array], Array]:
    return lambda values: np.asarray(getattr(import_module("scipy.special"), name)(values))


def _gelu(x: Array) -> Array:
    return np.asarray(x / (1 + np.exp(-1.59576912 * (x + 0.044715 * x**3))))


OPERATIONS = {
    "Add": Operation(np.add, ARITHMETIC, "add"),
    "Sub": Operation(np.subtract, ARITHMETIC, "add"),
    "Mul": Operation(np.multiply, ARITHMETIC, "add"),
    "Max": Operation(np.maximum, ARITHMETIC, "add"),
    "Min": Operation(np.minimum, ARITHMETIC, "add"),
    "Div": Operation(np.divide, REAL, "div"),
    "And": Operation(np.bitwise_and, WHOLE, "add", bitwise=True),
    "Or": Operation(np.bitwise_or, WHOLE, "add", bitwise=True),
    "Adds": Operation(np.add, ARITHMETIC, "add"),
    "Muls": Operation(np.multiply, ARITHMETIC, "add"),
    "Maxs": Operation(np.maximum, ARITHMETIC, "add"),
    "Mins": Operation(np.minimum, ARITHMETIC, "add"),
    "LeakyRelu": Operation(_leaky_relu, REAL, "add"),
    "ShiftLeft": Operation(np.left_shift, WHOLE, "add"),
    "ShiftRight": Operation(np.right_shift, WHOLE, "add"),
    "Abs": Operation(np.abs, REAL, "add"),
    "Relu": Operation(_relu, (*REAL, int32), "add"),
    "Not": Operation(np.invert, WHOLE, "add", bitwise=True),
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
    "Xor": Operation(np.bitwise_xor, (int16, uint16), "exp", bitwise=True),
    "Floor": _library(np.floor),
    "Ceil": _library(np.ceil),
    "Round": _library(np.rint),
    "Trunc": _library(np.trunc),
    "Frac": _library(lambda x: x - np.trunc(x)),
    "Sign": _library(np.sign),
    "Log": _library(np.log),
    "Log2": _library(np.log2),
    "Log10": _library(np.log10),
    "Sin": _library(np.sin),
    "Cos": _library(np.cos),
    "Tan": _library(np.tan),
    "Asin": _library(np.arcsin),
    "Acos": _library(np.arccos),
    "Atan": _library(np.arctan),
    "Sinh": _library(np.sinh),
    "Cosh": _library(np.cosh),
    "Tanh": _library(np.tanh),
    "Asinh": _library(np.arcsinh),
    "Acosh": _library(np.arccosh),
    "Atanh": _library(np.arctanh),
    "Erf": _library(_special("erf")),
    "Erfc": _library(_special("erfc")),
    "Lgamma": _library(_special("gammaln")),
    "Digamma": _library(_special("digamma")),
    "Sigmoid": _library(lambda x: 1 / (1 + np.exp(-x))),
    "Silu": _library(lambda x: x / (1 + np.exp(-x))),
    "Gelu": _library(_gelu),
    "Fmod": _library(np.fmod),
    "Power": _library(np.power, (*REAL, int32)),
    "PowerOfScalar": _library(lambda x, base: base**x, (*REAL, int32)),
}
