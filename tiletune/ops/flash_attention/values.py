"""Inputs on which a misplaced key, bias or mask entry shows. Each follows from its position."""

from collections.abc import Callable
from math import prod, sqrt

import numpy as np

from tiletune.kernel import Array, Numbers, float32
from tiletune.ops.flash_attention.problem import ALIBI_ROWS, COMPRESSED_MASK_SIDE, AttentionProblem

ValuesAt = Callable[[Array], Array]

_SCORE_SPREAD = 2.5  # a few keys dominate each row, so that a wrong one is not averaged away
_BIAS_RANGE = 3.0
_MASKED_SHARE = 0.3
_CHUNK_ELEMENTS = 1 << 18


def inputs_at(p: AttentionProblem, seed: int) -> dict[str, ValuesAt]:
    def numbers(salt: int, limit: float) -> ValuesAt:
        return Numbers(p.dtype, 8 * seed + salt, -limit, limit).at

    gain = 1 / (abs(p.scale) or 1)
    limit = min(sqrt(3 * _SCORE_SPREAD * gain / sqrt(p.d)), 6e4)  # within float16
    inputs = {"query": numbers(0, limit), "key": numbers(1, limit), "value": numbers(2, 1)}
    if p.has_slopes:
        # Gentle enough for far keys to count, and for float32 to hold the largest bias exactly.
        reach = max(p.s1, p.s2) + abs(p.q_start_idx - p.kv_start_idx)
        unit = 1 / (sqrt(reach) if p.pse_type == 3 else reach or 1)
        inputs["pse"] = Numbers(float32, 8 * seed + 3, 4 * unit, 12 * unit).at
    elif p.has_pse:
        bias = numbers(3, min(_BIAS_RANGE * (gain if p.pse_type == 1 else 1), 6e4))
        inputs["pse"] = _by_distance(p, bias) if p.has_alibi_table else bias
    if p.has_compressed_mask:
        inputs["attenMask"] = _triangle
    elif p.has_mask:
        inputs["attenMask"] = _plain_mask(p, Numbers(float32, 8 * seed + 4, 0, 1).at)
    return inputs


def _by_distance(p: AttentionProblem, bias: ValuesAt) -> ValuesAt:
    """An ALiBi table that is a random function of the distance, so that any shift shows."""

    def table(positions: Array) -> Array:
        rows, columns = np.divmod(positions, p.s2)
        tables, rows = np.divmod(rows, ALIBI_ROWS)
        return bias(tables * (p.s2 + ALIBI_ROWS) + columns - rows + ALIBI_ROWS)

    return table


def _triangle(positions: Array) -> Array:
    side = COMPRESSED_MASK_SIDE
    return np.asarray((positions % side > positions // side % side).view(np.uint8))


def _plain_mask(p: AttentionProblem, chance: ValuesAt) -> ValuesAt:
    """A random mask within the band. A row keeps its first key, unless rows may be empty."""
    pre, following = (p.pre_tokens, p.next_tokens) if p.sparse_mode == 0 else (p.s1, p.s2)

    def mask(positions: Array) -> Array:
        lines, columns = np.divmod(positions, p.s2)
        rows = lines % p.s1
        dropped = (chance(positions) < _MASKED_SHARE) & (columns != np.maximum(rows - pre, 0))
        dropped |= (columns < rows - pre) | (columns > rows + following)
        if p.inner_precise == 2:
            dropped |= lines % 11 == 5
        return np.asarray(dropped.view(np.uint8))

    return mask


def whole(values_at: ValuesAt, shape: tuple[int, ...]) -> Array:
    count = prod(shape)
    values = np.empty(count, values_at(np.zeros(0, np.int64)).dtype)
    for first in range(0, count, _CHUNK_ELEMENTS):
        stop = min(first + _CHUNK_ELEMENTS, count)
        values[first:stop] = values_at(np.arange(first, stop))
    return values.reshape(shape)
