"""What the softmaxes compute. Only the first `columns` of a row count toward its statistics."""

import numpy as np

from tiletune.ground.dtypes import Array

_PARTS, _FIRST_COLUMNS = 8, 512  # of a row, for SoftmaxFlashV3


def _weights(x: Array, columns: int, least: Array | None = None) -> tuple[Array, ...]:
    """exp(x - maximum), each row's sum of that, and the maximum, which is at `least` the given."""
    own = x[..., :columns].max(-1, keepdims=True)
    maximum = own if least is None else np.maximum(own, least)
    weights = np.exp(x - maximum[..., :1])
    return weights, weights[..., :columns].sum(-1, keepdims=True), maximum, own


def softmax(columns: int, x: Array) -> tuple[Array, ...]:
    weights, total, maximum, _ = _weights(x, columns)
    return weights / total, total, maximum


def log_softmax(columns: int, x: Array) -> tuple[Array, ...]:
    """The vendor's logarithm is to base 10."""
    shares, total, maximum = softmax(columns, x)
    return np.log10(shares), total, maximum


def simple_softmax(x: Array, total: Array, maximum: Array) -> tuple[Array]:
    """Each element of a block meets its own copy of the statistics."""
    blocks = x.reshape(*x.shape[:-1], -1, 8)
    shares = np.exp(blocks - maximum[..., None, :8]) / total[..., None, :8]
    return (shares.reshape(*shares.shape[:-2], -1),)


def flash_v2(
    columns: int, x: Array, old_total: Array | None, old_maximum: Array | None
) -> tuple[Array | None, ...]:
    """The weights, their sum, the maximum, the factor for earlier tiles, and the tile's maximum."""
    weights, total, maximum, own = _weights(x, columns, old_maximum)
    if old_total is None or old_maximum is None:
        return weights, total, maximum, None, None
    factor = np.exp(old_maximum - maximum)
    return weights, factor * old_total + total, maximum, factor[..., :1], own


def flash(columns: int, x: Array, old_total: Array, old_maximum: Array) -> tuple[Array, ...]:
    """As `flash_v2`, but the weights and the factor are shares of the new sum."""
    weights, total, maximum, _ = _weights(x, columns, old_maximum)
    earlier = np.exp(old_maximum - maximum) * old_total
    total = earlier + total
    return weights / total[..., :1], total, maximum, (earlier / total)[..., :1]


def _part_means(x: Array) -> Array:
    """Past the first columns, a part takes one block of each repeat."""
    leading = x.shape[:-1]
    first = x[..., :_FIRST_COLUMNS].reshape(*leading, _PARTS, -1).sum(-1)
    repeats = (x.shape[-1] - _FIRST_COLUMNS) // 64
    later = x[..., _FIRST_COLUMNS:].reshape(*leading, repeats, _PARTS, 8).sum((-3, -1))
    return np.asarray((first + later) / (x.shape[-1] // _PARTS))


def flash_v3(
    x: Array,
    old_mean: Array | None,
    old_total: Array | None,
    old_maximum: Array | None,
    alpha: Array,
    tiles: Array,
) -> tuple[Array | None, ...]:
    """As `flash_v2`, after a shift of each part of a row by its mean. The mean comes second."""
    gain, means = np.where(alpha == 1, 1, alpha / (1 - alpha)), _part_means(x)
    own_mean = means.mean(-1, keepdims=True)
    x = x - np.repeat((own_mean - means) * gain, x.shape[-1] // _PARTS, -1)
    if old_mean is None or old_total is None or old_maximum is None:
        return _with_mean(own_mean, *flash_v2(x.shape[-1], x, None, None))
    tiles = tiles.astype(np.float32)
    mean = (own_mean + old_mean * (tiles - 1)) / tiles
    x = x + ((own_mean - mean) * gain)[..., :1]
    old_maximum = old_maximum + (old_mean - mean) * gain
    return _with_mean(mean, *flash_v2(x.shape[-1], x, old_total, old_maximum))


def _with_mean(mean: Array, weights: Array | None, *rest: Array | None) -> tuple[Array | None, ...]:
    return weights, mean, *rest[:3]


def gradient(columns: int, is_front: bool, grad: Array, x: Array) -> tuple[Array]:
    total = (grad * x)[..., :columns].sum(-1, keepdims=True)
    return (total if is_front else (grad - total) * x,)
