"""Plain attention in float64, from the case's keys alone, for any rows of any head.

It takes some hundred rows at a time, so it never holds the s1 x s2 scores or a whole bias.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tiletune.kernel import Array
from tiletune.ops.flash_attention.problem import ALIBI_ROWS, ROW_PSE, STATS_COPIES, AttentionProblem

OUTPUTS = ("attentionOut", "softmaxMax", "softmaxSum")

_ROWS, _COLUMNS = 128, 8192
_FLOAT32_MAX = float(np.finfo(np.float32).max)


class PlainAttention:
    """The reference: attention in NumPy. `inputs` are arrays, or functions of flat positions."""

    def __init__(
        self, problem: AttentionProblem, inputs: Mapping[str, Array | Callable[[Array], Array]]
    ) -> None:
        self._problem, self._inputs = problem, inputs
        self._q_starts = np.cumsum([0, *problem.q_lens])
        self._kv_starts = np.cumsum([0, *problem.kv_lens])
        self._score_starts = np.cumsum([0, *np.multiply(problem.q_lens, problem.kv_lens)])
        self._keys_and_values = lru_cache(2)(self._read_keys_and_values)
        self._known_rows = lru_cache(1024)(self.attend)

    def _read(self, name: str, first: int, rows: int, pitch: int, columns: int) -> Array:
        source = self._inputs[name]
        if callable(source):
            return source(first + np.arange(rows)[:, None] * pitch + np.arange(columns))
        size = source.itemsize
        return as_strided(source.reshape(-1)[first:], (rows, columns), (pitch * size, size))

    def _place(self, batch: int, head: int, row: int, *, of_keys: bool = False) -> tuple[int, int]:
        """The flat position of a token's vector, and how far on the next token's is."""
        p = self._problem
        heads, length, starts = (
            (p.n2, p.s2, self._kv_starts) if of_keys else (p.n1, p.s1, self._q_starts)
        )
        if p.layout == "BNSD":
            return ((batch * heads + head) * length + row) * p.d, p.d
        if p.layout == "SBH":
            return ((row * p.b + batch) * heads + head) * p.d, p.b * heads * p.d
        return (int(starts[batch] + row) * heads + head) * p.d, heads * p.d

    def _read_keys_and_values(self, batch: int, kv_head: int, first: int) -> list[Array]:
        start, pitch = self._place(batch, kv_head, first, of_keys=True)
        count = min(_COLUMNS, self._problem.kv_lens[batch] - first)
        parts = (
            self._read(name, start, count, pitch, self._problem.d) for name in ("key", "value")
        )
        return [part.astype(np.float64) for part in parts]

    def _band(self, batch: int) -> tuple[int, int]:
        """The least and the greatest j - i that the sparse mode keeps."""
        p = self._problem
        if not p.has_compressed_mask:  # a plain mask alone decides
            return -p.s1, p.s2
        return p.band(p.q_lens[batch], p.kv_lens[batch])

    def _bias(self, batch: int, head: int, rows: range, columns: range, ahead: Array) -> Array:
        p, name = self._problem, self._problem.pse_shape
        plane = head + p.n1 * batch * (name[0] == "b" or name == "slope_bn")
        if p.has_slopes:
            distance = abs(ahead + (p.kv_start_idx - p.q_start_idx))
            slope = float(self._read("pse", plane, 1, 0, 1)[0, 0])
            return np.asarray(-slope * (np.sqrt(distance) if p.pse_type == 3 else distance))
        if p.has_alibi_table:  # its last row has every distance that a causal mask keeps
            last_row = self._read("pse", ((plane + 1) * ALIBI_ROWS - 1) * p.s2, 1, 0, p.s2)[0]
            return np.take(last_row.astype(np.float64), ahead + (p.s2 - 1), mode="clip")
        kv_len, height = p.kv_lens[batch], 1 if name in ROW_PSE else p.q_lens[batch]
        first = plane * height * kv_len + columns.start
        if p.is_tnd:
            first += p.n1 * int((self._kv_starts if name in ROW_PSE else self._score_starts)[batch])
        pitch = kv_len * (name not in ROW_PSE)
        count = len(rows) if pitch else 1
        return self._read("pse", first + rows.start * pitch, count, pitch, len(columns)).astype(
            np.float64
        )

    def _scores(self, batch: int, head: int, rows: range, columns: range, products: Array) -> Array:
        p = self._problem
        first_ahead = np.arange(columns.start - rows[-1], columns.stop - rows.start)
        ahead = np.lib.stride_tricks.sliding_window_view(first_ahead, len(columns))[::-1]  # j - i
        scores = np.multiply(products, p.scale, out=products)
        if p.has_pse:
            bias = self._bias(batch, head, rows, columns, ahead)
            scores += p.scale * bias if p.pse_type == 1 else bias
        if p.has_compressed_mask:
            least, greatest = self._band(batch)
            scores[(ahead < least) | (ahead > greatest)] = -np.inf
        elif p.has_mask:
            plane = {"b1ss": batch, "bnss": batch * p.n1 + head}.get(p.mask, 0)
            first = (plane * p.s1 + rows.start) * p.s2 + columns.start
            scores[self._read("attenMask", first, len(rows), p.s2, len(columns)) != 0] = -np.inf
        return scores

    def attend(self, batch: int, head: int, rows: range) -> tuple[Array, Array, Array]:
        """For each row the output, the greatest score, and the sum of exp(score - greatest).

        A row that keeps no key has zeros, and the two ends of float32.
        """
        p = self._problem
        start, pitch = self._place(batch, head, rows.start)
        queries = self._read("query", start, len(rows), pitch, p.d).astype(np.float64)
        least, greatest = self._band(batch)
        low, high = max(rows.start + least, 0), min(rows.stop + greatest, p.kv_lens[batch])
        parts = [(np.full((len(rows), 1), -_FLOAT32_MAX), np.zeros((len(rows), p.d + 1)))]
        for first in range(low - low % _COLUMNS, high if low < high else 0, _COLUMNS):
            columns = range(max(first, low), min(first + _COLUMNS, high))
            chunk = self._keys_and_values(batch, head // p.g, first)
            keys, values = (each[columns.start - first : columns.stop - first] for each in chunk)
            scores = self._scores(batch, head, rows, columns, queries @ keys.T)
            top = scores.max(1, keepdims=True, initial=-_FLOAT32_MAX)
            weights = np.exp(np.subtract(scores, top, out=scores), out=scores)
            parts.append((top, np.hstack([weights @ values, weights.sum(1, keepdims=True)])))
        top = np.max([each for each, _ in parts], 0)
        sums = np.sum([np.exp(each - top) * part for each, part in parts], 0)
        total = np.where(sums[:, -1] > 0, sums[:, -1], _FLOAT32_MAX)
        return sums[:, :-1] / total[:, None], top[:, 0], total

    def whole(self) -> dict[str, Array]:
        p = self._problem
        row_count = int(self._q_starts[-1]) * p.n1
        out, stats = np.zeros((row_count, p.d), np.float32), np.zeros((2, row_count), np.float32)
        done = 0
        for batch, q_len in enumerate(p.q_lens):
            for head in range(p.n1):
                for first in range(0, q_len, _ROWS):
                    rows = range(first, min(first + _ROWS, q_len))
                    start, pitch = (each // p.d for each in self._place(batch, head, first))
                    values, *both = self.attend(batch, head, rows)
                    out[start : start + len(rows) * pitch : pitch] = values
                    stats[:, done : done + len(rows)] = both
                    done += len(rows)
        return dict(zip(OUTPUTS, [out, *np.repeat(stats, STATS_COPIES, 1)], strict=True))

    def at(self, name: str, positions: Array) -> Array:
        """An output at some flat positions."""
        p, which = self._problem, OUTPUTS.index(name)
        lines, lanes = np.divmod(positions, STATS_COPIES if which else p.d)
        if which or p.layout == "BNSD":  # sequence, head, row
            batches = np.searchsorted(self._q_starts * p.n1, lines, "right") - 1
            heads, rows = np.divmod(
                lines - self._q_starts[batches] * p.n1, np.diff(self._q_starts)[batches]
            )
        elif p.layout == "SBH":
            rows, batches, heads = np.unravel_index(lines, (p.s1, p.b, p.n1))
        else:
            tokens, heads = np.divmod(lines, p.n1)
            batches = np.searchsorted(self._q_starts, tokens, "right") - 1
            rows = tokens - self._q_starts[batches]
        expected = np.empty(positions.size)
        groups = (batches * p.n1 + heads) * p.s1 + rows - rows % _ROWS
        for member in np.unique(groups, return_index=True)[1]:
            (members,) = np.nonzero(groups == groups[member])
            first, stop = int(rows[members].min()), int(rows[members].max()) + 1
            values = self._known_rows(int(batches[member]), int(heads[member]), range(first, stop))[
                which
            ]
            picks = rows[members] - first
            expected[members] = values[picks] if which else values[picks, lanes[members]]
        return expected
