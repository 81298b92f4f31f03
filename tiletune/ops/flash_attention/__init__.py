"""FlashAttentionScore, forward, with a position bias. docs/attention.md describes it."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from math import sqrt
from typing import Any

from tiletune.kernel import (
    Array,
    Choice,
    Chooser,
    Code,
    Core,
    DType,
    ElementType,
    Finding,
    Illegal,
    Integer,
    Integers,
    Key,
    Number,
    Operator,
    Program,
    Sample,
    Tensor,
    Tiling,
    Tolerance,
    finding,
)
from tiletune.ops.flash_attention import launch, problem, rules, stock, values
from tiletune.ops.flash_attention.problem import ALL_TOKENS, AttentionProblem
from tiletune.ops.flash_attention.reference import OUTPUTS, PlainAttention
from tiletune.ops.flash_attention.schedule import Schedule
from tiletune.ops.flash_attention.space import AttentionSpace
from tiletune.ops.shared import COUNT, FLOATS, SIGNED

_MAX_TOKENS, _MAX_HEADS = 1 << 22, 1 << 18
_LENGTH, _HEADS = Integer(0, _MAX_TOKENS), Integer(0, _MAX_HEADS)
_OFFSET = Integer(-(1 << 63), (1 << 63) - 1)
_PSE_SHAPES = (*problem.FULL_PSE, *problem.ROW_PSE, *problem.SLOPE_PSE, *problem.TABLE_PSE)

_COUNTS = """sparseType implMode pseShapeType pseEncodeType pseBSize pseS1Size pseS2Size bmm1Nz
    enableL1Reuse needL1Carry s1OuterSize s2OuterSize pseAlibiBaseS1 pseAlibiBaseS2 totalSize
    splitFactorTailSize blockDim workspace vec1S1BaseSize vec2S1BaseSize"""
_TOKENS = "preTokens nextTokens s1SparseValidSize s2SparseValidSize"

# Twice what rounding the probabilities and the output can cost, for values within 1.
_TOLERANCES = {"float16": 1e-3, "bfloat16": 8e-3, "float32": 5e-5}


class FlashAttention(Operator):
    """FlashAttentionScore: softmax(scale x Q K^T + bias, masked) V."""

    name = "flash_attention"
    example = (
        "dtype: bfloat16\nlayout: BNSD\nb: 1\nn1: 32\nn2: 8\ns1: 4096\ns2: 4096\nd: 128\n"
        "mask: compressed\nsparse_mode: 2"
    )
    auto_sync = False
    mixed = True

    dtype = Key(ElementType(), "float16, bfloat16 or float32")
    layout = Key(Choice(*problem.LAYOUTS), "the order of the axes of Q, K and V")
    b = Key[Any](_HEADS, "the batch size; 1, or for TND the number of sequences", None)
    n1 = Key(_HEADS, "query heads")
    n2 = Key[Any](_HEADS, "key and value heads; n1 if left out", None)
    s1 = Key[Any](_LENGTH, "queries in a sequence; for TND, in the longest", None)
    s2 = Key[Any](_LENGTH, "keys in a sequence; s1 if left out", None)
    d = Key(COUNT, "the size of a head, up to 768")
    scale = Key[Any](Number(), "the factor of the scores; 1/sqrt(d) if left out", None)
    seq_lens_q = Key(Integers(_LENGTH), "TND: each sequence's queries, not cumulative", ())
    seq_lens_kv = Key(Integers(_LENGTH), "TND: each sequence's keys; seq_lens_q if left out", ())
    mask = Key(
        Choice(*problem.MASKS), "the mask's shape; sparse modes 2 to 4 need compressed", "none"
    )
    sparse_mode = Key(COUNT, "0 and 1 plain mask, 2 and 3 causal (left-up, right-down), 4 band", 0)
    pre_tokens = Key(_OFFSET, "how many earlier keys a query keeps", ALL_TOKENS)
    next_tokens = Key(_OFFSET, "how many later keys a query keeps", ALL_TOKENS)
    pse_shape = Key(Choice("none", *_PSE_SHAPES), "the shape of the position bias", "none")
    pse_type = Key(COUNT, "0 scale then add, 1 add then scale, 2 slopes, 3 slopes of the root", 1)
    q_start_idx = Key(_OFFSET, "with slopes, the position of the first query", 0)
    kv_start_idx = Key(_OFFSET, "with slopes, the position of the first key", 0)
    inner_precise = Key(COUNT, "2 gives zeros for a row that is masked whole", 0)

    knobs = {
        **dict.fromkeys(
            ("s1BaseSize", "s2BaseSize", "nRatio", "coreNum", "splitFactorSize"), COUNT
        ),
        "sparseStartIdx": Integers(),
    }
    following_knobs = ("coreNum", "splitFactorSize", "sparseStartIdx")
    derived = {
        "template": Choice("s1s2_bn2gs1", "var_len"),
        **dict.fromkeys(_TOKENS.split(), SIGNED),
        **dict.fromkeys(_COUNTS.split(), COUNT),
    }

    def label(self) -> str:
        tokens = self.seq_lens_q[:8] or (self.s1, self.s2)
        sizes = (self.b, self.n1, self.n2, *tokens, self.d)
        shape = "x".join(str(size) for size in sizes if size is not None)
        return f"{self.name}-{self.dtype}-{self.layout}-{shape}"

    def _lengths(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        if self.layout != "TND":
            given = self.seq_lens_q or self.seq_lens_kv
            self.require(not given, "seq_lens_q and seq_lens_kv are only for TND", "give s1 and s2")
            self.require(self.s1 is not None, f"layout {self.layout} needs s1", "give s1 and s2")
            s1, b = self.s1 or 0, 1 if self.b is None else self.b
            return (s1,) * b, (s1 if self.s2 is None else self.s2,) * b
        q_lens, kv_lens = self.seq_lens_q, self.seq_lens_kv or self.seq_lens_q
        self.require(bool(q_lens), "layout TND needs seq_lens_q", "list each sequence's length")
        counts = f"seq_lens_q has {len(q_lens)} lengths and seq_lens_kv {len(kv_lens)}"
        self.require(len(q_lens) == len(kv_lens), f"{counts}, but they must have as many")
        for key, implied, rule in (
            ("b", len(q_lens), "the number of seq_lens_q"),
            ("s1", max(q_lens), "the longest of seq_lens_q"),
            ("s2", max(kv_lens), "the longest of seq_lens_kv"),
        ):
            value = getattr(self, key)
            fix = f"leave out {key}; the lengths are plain, not cumulative"
            self.require(
                value in (None, implied), f"{key} = {value} must be {rule}, {implied}", fix
            )
        return q_lens, kv_lens

    @cached_property
    def problem(self) -> AttentionProblem:
        """The case's keys, with defaults filled in. Raises Refusal where they conflict."""
        q_lens, kv_lens = self._lengths()
        n2 = self.n1 if self.n2 is None else self.n2
        self.require(min(self.n1, n2, self.d) > 0, "n1, n2 and d must be at least 1")
        return AttentionProblem(
            dtype=self.dtype,
            layout=self.layout,
            n1=self.n1,
            n2=n2,
            s1=max(q_lens, default=0),
            s2=max(kv_lens, default=0),
            d=self.d,
            q_lens=q_lens,
            kv_lens=kv_lens,
            scale=1 / sqrt(self.d) if self.scale is None else self.scale,
            mask=self.mask,
            sparse_mode=self.sparse_mode,
            pre_tokens=self.pre_tokens,
            next_tokens=self.next_tokens,
            pse_shape=self.pse_shape,
            pse_type=self.pse_type,
            q_start_idx=self.q_start_idx,
            kv_start_idx=self.kv_start_idx,
            inner_precise=self.inner_precise,
        )

    def implied_keys(self) -> Mapping[str, Any]:
        names = ("b", "n2", "s1", "s2", "scale")
        implied = {name: getattr(self, name) or getattr(self.problem, name) for name in names}
        return implied | ({"seq_lens_kv": list(self.problem.kv_lens)} if self.seq_lens_q else {})

    def validate(self) -> None:
        self.require_dtype(self.dtype, FLOATS)
        for key, most in (("sparse_mode", 4), ("pse_type", 3), ("inner_precise", 3)):
            value = getattr(self, key)
            self.require(value <= most, f"{key} {value} is not modelled: only 0 to {most} are")
        heads = self.problem.b * self.n1
        self.require(heads <= _MAX_HEADS, f"b x n1 = {heads} is past the limit of {_MAX_HEADS}")
        rules.check_rules(self.problem)

    def tensors(self) -> list[Tensor]:
        return self.problem.tensors

    @cached_property
    def multiply_adds(self) -> Mapping[DType, int]:
        return {self.dtype: 2 * self.d * self.problem.banded_scores}

    def stock(self) -> Tiling:
        return stock.stock_knobs(self.problem, self.chip, {})

    def restock(self, knobs: Tiling, given: Tiling) -> Tiling:
        return stock.stock_knobs(self.problem, self.chip, given)

    def derive(self, knobs: Tiling) -> Tiling:
        return stock.derive(self.problem, self.chip, knobs)

    @cached_property
    def _space(self) -> AttentionSpace:
        return AttentionSpace(self.problem, self.chip)

    def space(self, choose: Chooser) -> None:
        self._space.choose(choose)

    def estimate_us(self, tiling: Tiling) -> float | None:
        return self._space.estimate_us(tiling)

    def kernel(self, core: Core, tiling: Tiling) -> None:
        launch.run_core(core, Schedule(self.problem, tiling, self.chip.vector_cores))

    def program(self, tiling: Tiling, *, unroll: bool = False) -> Program:
        return launch.record(self.problem, self.chip, tiling, unroll=unroll)

    def workspace_bytes(self, tiling: Tiling) -> int:
        return int(tiling["workspace"])

    def inputs(self, seed: int) -> dict[str, Array]:
        sources = values.inputs_at(self.problem, seed)
        given = [each for each in self.arguments if each.name in sources]
        return {each.name: values.whole(sources[each.name], each.shape) for each in given}

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        return PlainAttention(self.problem, inputs).whole()

    def sample(self, seed: int) -> Sample:
        inputs = values.inputs_at(self.problem, seed)
        reference = PlainAttention(self.problem, inputs)
        return Sample(inputs, {name: partial(reference.at, name) for name in OUTPUTS})

    def tolerance(self, tiling: Tiling) -> Tolerance:
        """The softmax's maximum and sum are never rounded to 16 bits, so they are held tighter."""
        rounded, exact = _TOLERANCES[self.dtype.name], _TOLERANCES["float32"]
        return Tolerance(rounded, rounded, dict.fromkeys(OUTPUTS[1:], Tolerance(exact, exact)))

    def notes(self, tiling: Tiling) -> Iterator[str]:
        knobs = {name: tiling[name] for name in self.knobs}
        try:
            self.space(Chooser(lambda _, values: values[0], knobs))
        except Illegal as rule:  # the static checks cannot see a misplaced bias
            yield f"search would not try this tiling: {rule}"
        built_in = self.derive(knobs)
        for name in ("vec1S1BaseSize", "vec2S1BaseSize"):
            if tiling[name] != built_in[name]:
                fixed = f"the vendor's kernel works out {built_in[name]} by itself"
                yield f"{name} = {tiling[name]} describes a modified kernel: {fixed}"

    def warnings(self) -> Iterator[Finding]:
        chosen, modelled = (
            rules.vendor_template(self.problem),
            rules.modelled_template(self.problem),
        )
        if chosen != modelled and self.problem.lengths:
            message = f"the vendor would use the {chosen} template; this tiling is for {modelled}"
            yield finding(Code.NOT_DISPATCHED, message)
