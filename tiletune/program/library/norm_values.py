"""What the norms compute. A `factor` is the tiling's own reciprocal of a length, right or wrong."""

import numpy as np

from tiletune.ground.dtypes import Array


def _sums(x: Array, columns: int | None = None) -> Array:
    return np.asarray(x[..., :columns].sum(-1, keepdims=True))


def _scaled(x: Array, gamma: Array | None, beta: Array | None) -> Array:
    x = x if gamma is None else x * gamma
    return x if beta is None else x + beta


def layer_norm(
    columns: int, factor: float, x: Array, gamma: Array, beta: Array, epsilon: Array
) -> tuple[Array, ...]:
    """The output, the mean and the variance."""
    mean = _sums(x * factor, columns)
    variance = _sums((x - mean) ** 2 * factor, columns)
    return (x - mean) / np.sqrt(variance + epsilon) * gamma + beta, mean, variance


def deep_norm(
    columns: int, factor: float, x: Array, gx: Array, gamma: Array, beta: Array, *scalars: Array
) -> tuple[Array, ...]:
    alpha, epsilon = scalars
    return layer_norm(columns, factor, alpha * x + gx, gamma, beta, epsilon)


def rms_norm(columns: int, factor: float, x: Array, gamma: Array, epsilon: Array) -> tuple[Array]:
    return (x / np.sqrt(_sums(x * x, columns) * factor + epsilon) * gamma,)


def normalize(
    x: Array, mean: Array, variance: Array, gamma: Array | None, beta: Array | None, epsilon: Array
) -> tuple[Array, ...]:
    """The output, and the reciprocal of the standard deviation."""
    rstd = 1 / np.sqrt(variance + epsilon)
    return _scaled((x - mean) * rstd, gamma, beta), rstd


def layer_norm_with_rstd(
    columns: int, factor: float, x: Array, gamma: Array | None, beta: Array | None, epsilon: Array
) -> tuple[Array, ...]:
    """The output, rstd, the mean, and the source, whose padding is multiplied by 0."""
    x = x * (np.arange(x.shape[-1]) < columns)
    mean = _sums(x * factor)
    variance = _sums((x - mean) ** 2 * factor, columns)
    return *normalize(x[..., :columns], mean, variance, gamma, beta, epsilon), mean, x


def batch_norm(
    factor: float, x: Array, gamma: Array, beta: Array, epsilon: Array
) -> tuple[Array, ...]:
    """The statistics are of each column, while gamma and beta are of each row."""
    mean = (x * factor).sum(-2, keepdims=True)
    variance = ((x - mean) ** 2 * factor).sum(-2, keepdims=True)
    return (x - mean) / np.sqrt(variance + epsilon) * gamma + beta, mean, variance


def group_norm(
    columns: int, factor: float, keeps_padding: bool, x: Array, *rest: Array
) -> tuple[Array, ...]:
    """Of samples, groups, channels and columns. The padding counts toward the mean."""
    (gamma, beta, epsilon), is_real = rest, np.arange(x.shape[-1]) < columns
    mean = x.sum((-2, -1), keepdims=True) * factor
    centred = np.where(is_real, x - mean, x if keeps_padding else np.float32(0))
    variance = (centred**2).sum((-2, -1), keepdims=True) * factor
    normal = centred / np.sqrt(variance + epsilon)
    return np.where(is_real, normal * gamma + beta, normal), mean, variance


def layer_norm_grad(factors: tuple[float, float], *operands: Array) -> tuple[Array, ...]:
    """The gradient of the input, and the normalised input. The factors are 1 / H and 2 / H."""
    dy, x, variance, mean, gamma, epsilon = operands
    weighted, centred, rstd = dy * gamma, x - mean, 1 / np.sqrt(variance + epsilon)
    of_variance = -0.5 * _sums(weighted * centred) * rstd**3
    of_mean = -_sums(weighted) * rstd - 2 * factors[0] * of_variance * _sums(centred)
    gradient = weighted * rstd + factors[1] * of_variance * centred + factors[0] * of_mean
    return gradient, centred * rstd


def layer_norm_grad_beta(normal: Array, dy: Array) -> tuple[Array, ...]:
    return (dy * normal).sum(-2, keepdims=True), dy.sum(-2, keepdims=True)


def welford_update(
    count: int, mean: Array, squares: Array, x: Array, factor: Array
) -> tuple[Array, ...]:
    """What lies past `count` is passed on as it is."""
    step = x - mean[..., :count]
    new_mean = mean[..., :count] + step * factor
    return _before(new_mean, mean), _before(squares[..., :count] + step * (x - new_mean), squares)


def _before(start: Array, whole: Array) -> Array:
    rest = whole[..., start.shape[-1] :]
    return np.concatenate([start, np.broadcast_to(rest, (*start.shape[:-1], rest.shape[-1]))], -1)


def welford_finalize(
    sizes: Array, is_even: bool, means: Array, squares: Array, counts: Array | None, *factors: Array
) -> tuple[Array, ...]:
    """Each of the partial results stands for `counts` values, or else for `sizes`."""
    of_parts, of_values = factors
    weights = sizes if counts is None else counts.astype(np.float32)
    mean = _sums(means * of_parts if is_even else means * weights * of_values)
    variance = _sums((squares + weights * (means - mean) ** 2) * of_values)
    is_first = np.arange(8) == 0
    return np.where(is_first, mean, 0), np.where(is_first, variance, 0)
