"""The library's element-wise functions."""

from collections.abc import Callable, Sequence
from importlib import import_module

import numpy as np

from tiletune.ground.dtypes import Array, DType, int16, int32, uint16
from tiletune.ground.findings import Code
from tiletune.program.isa.elementwise import Elementwise, Map
from tiletune.program.isa.lanes import Extent
from tiletune.program.isa.operations import REAL, Operation
from tiletune.program.isa.scalar import Scalar
from tiletune.program.tensors import LocalTensor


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


FUNCTIONS = {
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


class Functions(Elementwise):
    def Elementwise(
        self,
        name: str,
        operands: Sequence[LocalTensor],
        extent: Extent,
        scalar: Scalar | None = None,
    ) -> None:
        """Any instruction or library function by name, such as "Ln" or "Tanh"."""
        if name not in FUNCTIONS:
            super().Elementwise(name, operands, extent, scalar)
            return
        operation, dtype = FUNCTIONS[name], operands[0].dtype
        self._require_dtype(name, dtype, operation.dtypes)
        if any(view.dtype != dtype for view in operands):
            self._flaw(Code.PARAM_RANGE, f"the operands of {name} differ in type", fix="cast first")
        self._emit_vector(Map(name, operation, dtype, self._lanes(operands, extent), scalar))
