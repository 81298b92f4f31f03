"""An attention case with its defaults filled in, and the tensors that it has."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tiletune.kernel import DType, Tensor, align_up, float32, uint8

ALL_TOKENS = 2**31 - 1
ALIBI_ROWS = 1024  # of a compressed ALiBi table
COMPRESSED_MASK_SIDE = 2048
STATS_COPIES = 8  # softmaxMax and softmaxSum hold each value so many times

LAYOUTS = ("BNSD", "BSND", "BSH", "SBH", "TND")
MASKS = ("none", "compressed", "ss", "11ss", "b1ss", "bnss")
FULL_PSE, ROW_PSE = ("bnss", "1nss", "tnd_ss"), ("bn1s", "1n1s", "tnd_1s")
SLOPE_PSE, TABLE_PSE = ("slope_bn", "slope_n"), ("bnhs", "1nhs")


class Sequence(NamedTuple):
    """One sequence of the batch, and how many queries, keys and scores of a head precede it."""

    batch: int
    q_len: int
    kv_len: int
    q_before: int
    kv_before: int
    scores_before: int


def _up_to(ahead: int, rows: int, columns: int) -> int:
    """How many places of a matrix have j - i <= `ahead`."""

    def triangle(side: int) -> int:
        return max(side, 0) * (side + 1) // 2

    side = ahead + rows
    return triangle(side) - triangle(ahead) - triangle(side - columns) + triangle(ahead - columns)


@dataclass(frozen=True, eq=False)
class AttentionProblem:
    """A case's keys, with defaults filled in. `s1` and `s2` are the longest sequence's lengths."""

    dtype: DType
    layout: str
    n1: int
    n2: int
    s1: int
    s2: int
    d: int
    q_lens: tuple[int, ...]
    kv_lens: tuple[int, ...]
    scale: float
    mask: str
    sparse_mode: int
    pre_tokens: int
    next_tokens: int
    pse_shape: str
    pse_type: int
    q_start_idx: int
    kv_start_idx: int
    inner_precise: int

    @property
    def b(self) -> int:
        return len(self.q_lens)

    @property
    def g(self) -> int:
        """Query heads for each key head."""
        return self.n1 // self.n2

    @cached_property
    def d16(self) -> int:
        return align_up(self.d, 16)

    @cached_property
    def is_tnd(self) -> bool:
        return self.layout == "TND"

    @cached_property
    def is_16bit(self) -> bool:
        return self.dtype.size == 2

    @cached_property
    def has_mask(self) -> bool:
        return self.mask != "none"

    @cached_property
    def has_compressed_mask(self) -> bool:
        """Whether the mask is read as compressed. The mode decides, not the shape."""
        return self.has_mask and self.sparse_mode >= 2

    @cached_property
    def has_pse(self) -> bool:
        return self.pse_shape != "none"

    @cached_property
    def has_slopes(self) -> bool:
        return self.pse_shape in SLOPE_PSE

    @cached_property
    def has_alibi_table(self) -> bool:
        """Whether the bias is read as an ALiBi table. At 1024 queries it is a plain bias."""
        return self.pse_shape in TABLE_PSE and (self.is_tnd or self.s1 > ALIBI_ROWS)

    @cached_property
    def sequences(self) -> list[Sequence]:
        sequences, queries, keys, scores = [], 0, 0, 0
        for batch, (q_len, kv_len) in enumerate(zip(self.q_lens, self.kv_lens, strict=True)):
            sequences.append(Sequence(batch, q_len, kv_len, queries, keys, scores))
            queries, keys, scores = queries + q_len, keys + kv_len, scores + q_len * kv_len
        return sequences

    def sequence(self, batch: int) -> Sequence:
        """The sequence of this number. A faulty tiling may ask for one that is past the tensors."""
        if batch < self.b:
            return self.sequences[batch]
        scores = sum(each.q_len * each.kv_len for each in self.sequences)
        return Sequence(batch, self.s1, self.s2, sum(self.q_lens), sum(self.kv_lens), scores)

    @cached_property
    def lengths(self) -> list[tuple[int, int]]:
        """The different pairs of query and key length that there is work for."""
        pairs = zip(self.q_lens, self.kv_lens, strict=True)
        return [pair for pair in dict.fromkeys(pairs) if pair[0]]

    def band(self, q_len: int, kv_len: int) -> tuple[int, int]:
        """The least and the greatest j - i that the sparse mode can keep."""
        surplus = kv_len - q_len
        if not self.has_mask or self.sparse_mode == 1:
            return -q_len, kv_len
        if self.sparse_mode == 0:
            return -self.pre_tokens, self.next_tokens
        if self.sparse_mode == 4:
            return surplus - self.pre_tokens, surplus + self.next_tokens
        return -q_len, surplus if self.sparse_mode == 3 else 0

    @cached_property
    def banded_scores(self) -> int:
        """How many scores lie within the band, over all sequences and heads."""
        total = 0
        for (q_len, kv_len), times in Counter(zip(self.q_lens, self.kv_lens, strict=True)).items():
            least, greatest = self.band(q_len, kv_len)
            kept = _up_to(greatest, q_len, kv_len) - _up_to(least - 1, q_len, kv_len)
            total += times * max(kept, 0)
        return self.n1 * total

    def _shape(self, heads: int, lengths: tuple[int, ...], longest: int) -> tuple[int, ...]:
        return {
            "BNSD": (self.b, heads, longest, self.d),
            "BSND": (self.b, longest, heads, self.d),
            "BSH": (self.b, longest, heads * self.d),
            "SBH": (longest, self.b, heads * self.d),
            "TND": (sum(lengths), heads, self.d),
        }[self.layout]

    @cached_property
    def pse_dims(self) -> tuple[int, ...]:
        name = self.pse_shape
        if name == "tnd_ss":
            return self.n1 * sum(each.q_len * each.kv_len for each in self.sequences), 1
        if name == "tnd_1s":
            return self.n1 * sum(self.kv_lens), 1
        if name in SLOPE_PSE:
            return (self.b, self.n1) if name == "slope_bn" else (self.n1,)
        rows = self.s1 if name in FULL_PSE else 1 if name in ROW_PSE else ALIBI_ROWS
        return self.b if name[0] == "b" else 1, self.n1, rows, self.s2

    @cached_property
    def mask_dims(self) -> tuple[int, ...]:
        if self.mask == "compressed":
            return COMPRESSED_MASK_SIDE, COMPRESSED_MASK_SIDE
        leading = {"11ss": (1, 1), "b1ss": (self.b, 1), "bnss": (self.b, self.n1)}
        return *leading.get(self.mask, ()), self.s1, self.s2

    @cached_property
    def tensors(self) -> list[Tensor]:
        q_shape = self._shape(self.n1, self.q_lens, self.s1)
        kv_shape = self._shape(self.n2, self.kv_lens, self.s2)
        rows = (sum(self.q_lens), self.n1) if self.is_tnd else (self.b, self.n1, self.s1)
        skips = self.has_mask or not all(self.q_lens)  # some keys may never be looked at
        tensors = [Tensor("query", self.dtype, q_shape)]
        tensors += [Tensor(name, self.dtype, kv_shape, sparse=skips) for name in ("key", "value")]
        if self.has_pse:
            dtype = float32 if self.has_slopes else self.dtype
            tensors.append(Tensor("pse", dtype, self.pse_dims, sparse=skips))
        if self.has_mask:
            tensors.append(Tensor("attenMask", uint8, self.mask_dims, sparse=True))
        return [
            *tensors,
            Tensor("softmaxMax", float32, (*rows, STATS_COPIES), "output"),
            Tensor("softmaxSum", float32, (*rows, STATS_COPIES), "output"),
            Tensor("attentionOut", self.dtype, q_shape, "output"),
        ]
