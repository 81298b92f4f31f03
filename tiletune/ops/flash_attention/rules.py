"""Which cases the vendor's host accepts, how it reads their masks, and which template it picks."""

from typing import NamedTuple

from tiletune.kernel import Code, Refusal, align_down, align_up
from tiletune.ops.flash_attention.problem import (
    ALIBI_ROWS,
    ALL_TOKENS,
    COMPRESSED_MASK_SIDE,
    TABLE_PSE,
    AttentionProblem,
)

# The values of sparseType
DENSE, ALL_MASK, CAUSAL, BAND, VAR_LEN_BAND, RIGHT_DOWN = 0, 1, 3, 4, 6, 7

MAX_HEAD_SIZE = 768


class Sparsity(NamedTuple):
    """The tiling fields that say which tiles are computed."""

    sparseType: int
    preTokens: int
    nextTokens: int
    s1SparseValidSize: int
    s2SparseValidSize: int


def _require(condition: bool, rule: str, fix: str = "") -> None:
    if not condition:
        raise Refusal(Code.INVALID_CASE, rule, fix=fix)


def check_rules(p: AttentionProblem) -> None:
    """Raises Refusal, naming the first rule that the case breaks."""
    _require(p.n1 % p.n2 == 0, f"n1 = {p.n1} must be a multiple of n2 = {p.n2}")
    _require(p.d <= MAX_HEAD_SIZE, f"d = {p.d} is above the limit of {MAX_HEAD_SIZE}")
    _require(all(kv for _, kv in p.lengths), "a sequence that has queries needs at least one key")
    if p.has_mask:
        _check_mask(p)
    kind = sparsity(p).sparseType
    if p.has_pse:
        _check_pse(p, kind)
    else:
        rule = f"pse_type {p.pse_type} needs a pse: without one the type must be 1"
        _require(p.pse_type == 1, rule, "give a pse_shape, or leave out pse_type")


def _check_mask(p: AttentionProblem) -> None:
    side = COMPRESSED_MASK_SIDE
    if p.has_compressed_mask:
        rule = f"sparse_mode {p.sparse_mode} needs the compressed {side}x{side} mask"
        _require(p.mask_dims[-2:] == (side, side), rule, "mask: compressed")
        return
    rule = f"sparse_mode {p.sparse_mode} needs a mask of s1 x s2, not the compressed one"
    _require(p.mask_dims[-2:] == (p.s1, p.s2), rule, "mask: ss, or sparse_mode 2, 3 or 4")
    even = set(zip(p.q_lens, p.kv_lens, strict=True)) <= {(p.s1, p.s2)}
    rule = f"a {p.mask} mask needs sequences of equal lengths"
    _require(even or p.mask[0] != "b", rule, "mask: ss, or a compressed mask")


def _check_pse(p: AttentionProblem, sparse_type: int) -> None:
    name = p.pse_shape
    types = "2 or 3" if p.has_slopes else "0 or 1"
    rule = f"pse_shape {name} needs pse_type {types}, not {p.pse_type}"
    _require(p.has_slopes == (p.pse_type >= 2), rule, f"pse_type: {types}")
    if p.has_slopes:
        _require(p.is_tnd or p.s1 == p.s2, f"slopes need s1 = s2, but they are {p.s1} and {p.s2}")
    elif name not in TABLE_PSE:
        fix = "use tnd_ss or tnd_1s with TND, and only there"
        _require(p.is_tnd == name.startswith("tnd"), f"layout {p.layout} takes no {name} pse", fix)
    elif not p.has_alibi_table:
        rule = f"a compressed ALiBi table needs s1 of at least {ALIBI_ROWS}"
        _require(p.s1 == ALIBI_ROWS, rule, "use slopes, or the full bias: bnss or 1nss")
    else:
        rule = "a compressed ALiBi table needs s1 = s2, in every sequence"
        _require(p.q_lens == p.kv_lens, rule)
        rule = "a compressed ALiBi table needs a causal mask"
        _require(sparse_type in (CAUSAL, RIGHT_DOWN), rule, "mask: compressed, sparse_mode: 2")


def sparsity(p: AttentionProblem) -> Sparsity:
    """The host's choice of which tiles to compute. Raises Refusal for a band that it refuses."""
    pre, following, mode = p.pre_tokens, p.next_tokens, p.sparse_mode
    if not p.has_mask:
        return _dense(p, pre, following)
    if mode == 1:
        if pre < p.s1 - 1 or following < p.s2 - 1:
            pre = following = ALL_TOKENS
        return Sparsity(ALL_MASK, pre, following, pre, following)
    if mode == 2 or (mode == 0 and pre >= p.s1 and following == 0):
        return Sparsity(CAUSAL, p.s1, 0, p.s1, 0)
    if mode == 0:
        return _band(p, pre, following)
    if p.is_tnd:
        return _var_len_right_down(p)
    surplus = p.s2 - p.s1
    if mode == 4:
        return _band(p, pre - surplus, following + surplus)
    if surplus:
        return Sparsity(BAND, p.s1, surplus, p.s1, min(_whole_tiles(surplus), p.s2))
    return Sparsity(CAUSAL, p.s1, 0, p.s1, 0)


def _dense(p: AttentionProblem, pre: int, following: int) -> Sparsity:
    return Sparsity(DENSE, pre, following, pre * p.is_tnd, following * p.is_tnd)


def _whole_tiles(tokens: int) -> int:
    return align_up(tokens, 128) if tokens >= 0 else -align_down(-tokens, 128)


def _band(p: AttentionProblem, pre: int, following: int) -> Sparsity:
    if pre >= p.s1 and following >= p.s2:
        return _dense(p, pre, following)
    _require_band(p, pre + following >= 0 and -pre < p.s2 and -following < p.s1)
    if p.is_tnd:
        _require_rows(p, following >= 0 and all(q <= kv + pre for q, kv in p.lengths))
    valid = min(_whole_tiles(pre), p.s1), min(_whole_tiles(following), p.s2)
    return Sparsity(BAND, pre, following, *valid)


def _var_len_right_down(p: AttentionProblem) -> Sparsity:
    pre, following = p.pre_tokens, p.next_tokens
    if p.sparse_mode == 3:
        rule = "TND with sparse_mode 3 (right-down causal) takes no query longer than its keys"
        _require(all(q <= kv for q, kv in zip(p.q_lens, p.kv_lens, strict=True)), rule)
    else:
        _require_band(p, pre + following >= 0)
        _require_rows(p, pre >= 0 and all(q - following <= kv for q, kv in p.lengths))
        if pre < p.s2 or following:
            return Sparsity(VAR_LEN_BAND, pre, following, pre, following)
    return Sparsity(RIGHT_DOWN, p.s2, 0, p.s2, 0)


def _require_band(p: AttentionProblem, condition: bool) -> None:
    both = ", as both are negative" * (max(p.pre_tokens, p.next_tokens) < 0)
    rule = f"the band of pre_tokens {p.pre_tokens} and next_tokens {p.next_tokens} is empty{both}"
    _require(condition, rule, "widen the band")


def _require_rows(p: AttentionProblem, condition: bool) -> None:
    band = f"pre_tokens {p.pre_tokens} and next_tokens {p.next_tokens}"
    _require(condition, f"{band} leave a query with no key, which TND refuses", "widen the band")


def has_empty_rows(p: AttentionProblem) -> bool:
    """Whether the kernel is built to give zeros for a row that is masked whole."""
    kind, pre, following, *_ = sparsity(p)
    by_band = kind == BAND and not p.is_tnd and (pre < p.s1 - p.s2 or following < 0)
    return p.inner_precise == 2 or by_band


def modelled_template(p: AttentionProblem) -> str:
    return "var_len" if p.is_tnd else "s1s2_bn2gs1"


def vendor_template(p: AttentionProblem) -> str:
    s1, s2, d = p.s1, p.s2, p.d
    if p.is_tnd:
        many = p.b >= 4 and min(sum(p.q_lens), sum(p.kv_lens)) >= 8192 and min(s1, s2) >= 512
        splits = p.is_16bit and p.n1 > 1 and p.inner_precise != 2 and (many or min(s1, s2) > 5120)
        return "var_len_sab" if splits else "var_len"
    if p.is_16bit and (
        ((d % 16 or d == 96) and s2 >= 512)
        or (128 < d < 196 and s2 > 1024)
        or (d == 64 and s2 % 64 and 2048 < s2 < 18432)
    ):
        return "s1s2_bn2gs1_sab"
    if s2 > 1024:
        return "s1s2_bn2gs1"
    rows, columns, head_bytes = align_up(s1, 16), align_up(s2, 16), p.n1 * p.dtype.size
    operands = max((rows + columns) * p.d16 + columns, (rows + p.d16) * columns)
    large = head_bytes * operands >= 512 << 10 or head_bytes * rows * columns > 128 << 10
    return "s1_bn2gs1" if s2 > 128 or large else "bn2gs1s2_b"
