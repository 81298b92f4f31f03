"""What each element-wise library function computes. Floats come as float64."""

from collections.abc import Callable
from importlib import import_module
from math import factorial

import numpy as np

from tiletune.ground.dtypes import Array

Formula = Callable[..., Array]


def _special(name: str) -> Formula:
    return lambda values: np.asarray(getattr(import_module("scipy.special"), name)(values))


def _swish(x: Array, beta: Array | float = 1.0) -> Array:
    return np.asarray(x / (1 + np.exp(-beta * x)))


def _gelu(x: Array) -> Array:
    return _swish(x, 1.59576912 * (1 + 0.044715 * x * x))


def _faster_gelu_v2(x: Array) -> Array:
    bend = 0.5 - 0.1444 * (np.minimum(np.abs(0.7071 * x), 1.769) - 1.769) ** 2
    return np.asarray(x * (np.sign(x) * bend + 0.5))


def _power(base: Array, exponent: Array) -> Array:
    """Integers wrap, and a negative exponent leaves only 1 and -1 standing."""
    if base.dtype.kind == "f":
        return np.asarray(base**exponent)
    whole = base ** (np.abs(exponent) & np.iinfo(exponent.dtype).max)
    return np.where((exponent < 0) & (np.abs(whole) != 1), 0, whole)


def taylor_exp(terms: int) -> Formula:
    """The exponential, with a series of so many terms for the fraction of its argument."""
    coefficients = [1 / factorial(n) for n in range(terms, -1, -1)]
    return lambda x: np.asarray(np.exp(np.floor(x)) * np.polyval(coefficients, x - np.floor(x)))


# Each takes the sources, and then any scalar.
FORMULAS: dict[str, Formula] = {
    "Floor": np.floor,
    "Ceil": np.ceil,
    "Round": np.rint,
    "Trunc": np.trunc,
    "Frac": lambda x: x - np.trunc(x),
    "Sign": lambda x: np.sign(np.where(np.isnan(x), 0, x)),
    "Log": np.log,
    "Log2": np.log2,
    "Log10": np.log10,
    "Sin": np.sin,
    "Cos": np.cos,
    "Tan": np.tan,
    "Asin": np.arcsin,
    "Acos": np.arccos,
    "Atan": np.arctan,
    "Sinh": np.sinh,
    "Cosh": np.cosh,
    "Tanh": np.tanh,
    "Asinh": np.arcsinh,
    "Acosh": np.arccosh,
    "Atanh": np.arctanh,
    "Erf": _special("erf"),
    "Erfc": _special("erfc"),
    "Lgamma": _special("gammaln"),
    "Digamma": _special("digamma"),
    "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "Silu": _swish,
    "Swish": _swish,
    "Gelu": _gelu,
    "FasterGelu": lambda x: _swish(x, 1.702),
    "FasterGeluV2": _faster_gelu_v2,
    "ClampMin": np.maximum,
    "ClampMax": np.minimum,
    "SwiGLU": lambda x, gate, beta: x * _swish(gate, beta),
    "GeGLU": lambda x, gate: x * _gelu(gate),
    "ReGlu": lambda x, gate: x * np.maximum(gate, 0),
    "Fmod": np.fmod,
    "Xor": np.bitwise_xor,
    "Power": _power,
    "PowerToScalar": _power,
    "PowerOfScalar": lambda x, base: _power(base, x),
    "WideAxpy": lambda x, total, factor: x * factor + total,
}
