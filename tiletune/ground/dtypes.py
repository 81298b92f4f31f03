"""Element types, under every name that people give them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True, eq=False, repr=False)
class DType:
    """An element type. There is one object for each, and `size` is in bytes."""

    name: str
    size: int

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        if self.name == "bfloat16":
            import ml_dtypes  # slow to import, and moving bfloat16 needs only `bits`

            dtype: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
            return dtype
        return self.bits if self.name == "int4" else np.dtype(self.name)

    @cached_property
    def bits(self) -> np.dtype[Any]:
        """The unsigned type of the same width."""
        return np.dtype(f"u{self.size}")

    @property
    def is_float(self) -> bool:
        return "float" in self.name

    def from_float32(self, value: float) -> Any:
        """The Python number that a finite float32 becomes in this type."""
        single = np.float32(value)
        if self.name != "bfloat16":
            return self.numpy.type(single).item()
        bits = int(single.view(np.uint32))  # by hand, to spare `plan` the import
        to_even = bits + 0x7FFF + (bits >> 16 & 1)
        return np.uint32(to_even & 0xFFFF_0000).view(np.float32).item()

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return dtype_named, (self.name,)


float16 = DType("float16", 2)
bfloat16 = DType("bfloat16", 2)
float32 = DType("float32", 4)
float64 = DType("float64", 8)
int8, int16, int32, int64 = (DType(f"int{8 * size}", size) for size in (1, 2, 4, 8))
uint8, uint16, uint32, uint64 = (DType(f"uint{8 * size}", size) for size in (1, 2, 4, 8))
bool_ = DType("bool", 1)
int4 = DType("int4", 1)  # its element is a byte, with two numbers in it, the first in the low half

FLOATS = (float16, bfloat16, float32)
INTEGERS = (int8, int16, int32, int64, uint8, uint16, uint32, uint64)
DTYPES = (*FLOATS, float64, *INTEGERS, bool_, int4)

_BY_NAME = {dtype.name: dtype for dtype in DTYPES} | {
    **dict.fromkeys(("fp16", "f16", "half"), float16),
    **dict.fromkeys(("bf16", "bfp16"), bfloat16),
    **dict.fromkeys(("fp32", "f32", "float", "single"), float32),
    **dict.fromkeys(("fp64", "f64", "double"), float64),
    **{dtype.name.replace("uint", "u").replace("int", "i"): dtype for dtype in INTEGERS},
    "int4b": int4,
    "short": int16,
    "int": int32,
    "long": int64,
}


def dtype_named(name: str) -> DType | None:
    """Reads NumPy's, PyTorch's, CANN's and C's names: torch.half, ge::DT_BF16, int32_t."""
    bare = name.strip().lower().rpartition(".")[2].rpartition("::")[2]
    return _BY_NAME.get(bare.removeprefix("dt_").removeprefix("acl_").removesuffix("_t"))
