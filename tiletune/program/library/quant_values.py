"""What the quantising calls compute. Where the vendor's round to half on the way, so do these."""

import numpy as np

from tiletune.ground.dtypes import Array


def _half(values: Array) -> Array:
    return values.astype(np.float16).astype(np.float32)


def quantize(x: Array, scale: Array, offset: Array) -> tuple[Array]:
    shifted = _half(_half(_half(x) * _half(scale)) + _half(offset))
    return (np.clip(np.rint(shifted), -128, 127),)


def dequantize(rows: Array | None, rest: Array | None, scale: Array) -> list[Array | None]:
    """Whole rows, and the start of one more. Columns past the scale are only converted."""

    def scaled(x: Array) -> Array:
        spare = [(0, 0)] * (scale.ndim - 1) + [(0, max(x.shape[-1] - scale.shape[-1], 0))]
        factors = np.pad(scale, spare, constant_values=1)[..., : x.shape[-1]]
        return np.asarray(x.astype(np.float32) * factors)

    return [None if each is None else scaled(each) for each in (rows, rest)]


def dequantize_evenly(count: int, rows: Array, rest: None, scale: Array) -> list[Array | None]:
    return dequantize(rows, rest, np.repeat(scale, count, -1))


def _nibbles(pairs: Array) -> Array:
    """The two signed numbers in each byte, the first in its low half."""
    both = np.stack([pairs % 16, pairs // 16], -1).reshape(*pairs.shape[:-1], -1)
    return np.asarray((both + 8) % 16 - 8)


def antiquantize(
    in_half: bool, is_int4: bool, x: Array, scale: Array, offset: Array | None
) -> tuple[Array]:
    x = x.astype(np.float32)
    shifted = (_nibbles(x) if is_int4 else x) + (0 if offset is None else offset)
    return ((_half(shifted) if in_half else shifted) * scale,)
