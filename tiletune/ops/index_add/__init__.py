"""IndexAdd, in place, in the vendor's two variants."""

from collections.abc import Iterator, Mapping
from copy import copy
from functools import cached_property
from math import prod, sqrt
from typing import Any, Self

import numpy as np

from tiletune.kernel import (
    Array,
    Choice,
    Chooser,
    Code,
    Core,
    ElementType,
    Flag,
    Integer,
    Key,
    Labels,
    Number,
    Numbers,
    Program,
    Refusal,
    Sample,
    Shape,
    Struct,
    Tensor,
    Tiling,
    Tolerance,
    finding,
    int8,
    int16,
    int32,
    uint32,
)
from tiletune.ops.index_add import space
from tiletune.ops.index_add.in_gm import InGM
from tiletune.ops.index_add.in_ub import InUB
from tiletune.ops.index_add.problem import IndexAddProblem, TileSizes
from tiletune.ops.index_add.reference import SumRules, index_add
from tiletune.ops.index_add.sample import sample_of
from tiletune.ops.shared import COUNT, FLOATS, INT32_MAX, SIGNED
from tiletune.ops.shared.indices import MAX_SAMPLED_INDICES, Indexed

_MAX_RANK = 5
_MAX_VALUE = 4  # of self and of the products, for floats
_FULL_BYTES = 1 << 30  # up to here a full run takes no longer than a sample, which goes row by row
_LARGEST = {"float16": 65504.0, "bfloat16": 2.0**128 - 2.0**120, "float32": 2.0**128 - 2.0**104}
_HALF_ULP = {"float16": 2.0**-11, "bfloat16": 2.0**-8, "float32": 2.0**-24}


class _Switch(Integer):
    """0 or 1, also written false or true."""

    def parse(self, node: Any) -> int:
        return int(Flag().parse(node))

    def schema(self) -> dict[str, Any]:
        return Flag().schema()


class IndexAdd(Indexed):
    """Adds slices in place: self[.., index[j], ..] += alpha * source[.., j, ..]."""

    name = "index_add"
    example = "dtype: float32\nshape: [512, 768]\naxis: 0\nindices: 2048"
    variant_knobs = ("variant",)

    dtype = Key(ElementType(), "float32, float16, bfloat16, int32, int16 or int8")
    shape = Key(Shape(), "the shape of self, of rank 1 to 5")
    axis = Key(SIGNED, "the indexed axis; a negative one counts from the end", 0)
    indices = Key(Integer(0, 1 << 48), "how many indices there are")
    alpha = Key(Number(), "the factor of the source; integer types truncate it", 1.0)
    deterministic = Key(Flag(), "false lets the order of float additions depend on the cores", True)

    knobs = {
        "variant": Choice(*space.VARIANTS),
        **dict.fromkeys(("blockDim", "tileOuter", "tileIndex", "tileInner"), COUNT),
        "splitIndex": _Switch(),
        "bufferNum": COUNT,
    }
    struct = Struct.of(
        "IndexAddTilingData",
        [(name, uint32) for name in knobs if name != "blockDim"],
        words={"variant": space.VARIANTS},
    )

    _tiling: Tiling = {"variant": "gm", "tileIndex": 1}  # that the reference is for

    def validate(self) -> None:
        self.require_dtype(self.dtype, (*FLOATS, int8, int16, int32))
        rank = len(self.shape)
        rule = f"shape has rank {rank}, but index_add takes 1 to {_MAX_RANK}"
        self.require(
            0 < rank <= _MAX_RANK, rule, "merge the axes on either side of the indexed one"
        )
        rule = f"axis {self.axis} is outside {-rank} to {rank - 1}"
        self.require(-rank <= self.axis < rank, rule)
        for name, shape in (("self", self.shape), ("source", self._source_shape)):
            rule = f"{name} has {prod(shape)} elements, but the limit is {INT32_MAX}"
            self.require(prod(shape) <= INT32_MAX, rule, "split the call")
        self.require(self._holds_alpha(), f"alpha = {self.alpha:g} does not fit {self.dtype}")
        self.validate_index(self.shape[self.axis])

    def _holds_alpha(self) -> bool:
        if self.dtype.is_float:
            return abs(self.alpha) <= _LARGEST[self.dtype.name]
        limits = np.iinfo(self.dtype.numpy)
        return limits.min <= self.alpha <= limits.max >= float(np.float32(self.alpha))

    @property
    def _source_shape(self) -> tuple[int, ...]:
        axis = self.axis % len(self.shape)
        return (*self.shape[:axis], self.indices, *self.shape[axis + 1 :])

    @cached_property
    def problem(self) -> IndexAddProblem:
        shape, axis = self.shape, self.axis % len(self.shape)
        extents = prod(shape[:axis]), shape[axis], self.indices, prod(shape[axis + 1 :])
        return IndexAddProblem(
            self.dtype, self.index_dtype, *extents, axis + 1 == len(shape), self.alpha
        )

    @property
    def keeps_order(self) -> bool:
        """Whether sums must be made in index order. Those of integers are the same in any."""
        return self.deterministic and self.dtype.is_float

    def tensors(self) -> list[Tensor]:
        return [
            Tensor("self", self.dtype, self.shape, "inout", sparse=True),
            Tensor("source", self.dtype, self._source_shape),
            Tensor("index", self.index_dtype, (self.indices,), sparse=not all(self.shape)),
        ]

    def stock(self) -> Tiling:
        return space.default(self.problem, self.chip, {})

    def restock(self, knobs: Tiling, given: Tiling) -> Tiling:
        return space.default(self.problem, self.chip, given)

    def space(self, choose: Chooser) -> None:
        space.choose_tiling(self.problem, self.chip, choose, keeps_order=self.keeps_order)

    def kernel(self, core: Core, tiling: Tiling) -> None:
        sizes, buffers = TileSizes.of(tiling), tiling["bufferNum"]
        if tiling["variant"] == "gm":
            InGM(core, self.problem, sizes).run(buffers, split_index=tiling["splitIndex"])
        elif self.dtype is int8:
            raise Refusal(Code.INVALID_CASE, space.NO_INT8, fix="use variant: gm")
        elif tiling["splitIndex"]:
            raise Refusal(
                Code.INVALID_CASE, space.NO_SPLIT, fix="use splitIndex: 0, or variant: gm"
            )
        else:
            InUB(core, self.problem, sizes).run(buffers)

    def program(self, tiling: Tiling, *, unroll: bool = False) -> Program:
        program = super().program(tiling, unroll=unroll)
        if tiling["splitIndex"] and self.keeps_order:
            message = f"the case is deterministic, but {space.NOT_IN_ORDER}"
            fix = "use splitIndex: 0, or deterministic: false"
            program.flaws.append(finding(Code.INVALID_CASE, message, fix=fix))
        return program

    def notes(self, tiling: Tiling) -> Iterator[str]:
        problem = self.problem
        yield f"path {tiling['variant']}_{'last_axis' if problem.on_last_axis else 'rows'}"
        if problem.alpha != self.alpha and not self.dtype.is_float:
            yield f"alpha = {self.alpha:g} is truncated to {problem.alpha}"
        if tiling["variant"] == "ub" and not problem.rounds_each_sum:
            yield "sums are kept in float32 and rounded once; the gm variant rounds each of them"
        if self.dtype.is_float and not self.deterministic:
            yield (
                f"{space.NOT_IN_ORDER}, so values are compared within a tolerance"
                if tiling["splitIndex"]
                else "this tiling adds in index order, so the tolerance is 0: bit for bit"
            )

    def for_tiling(self, tiling: Tiling) -> Self:
        bound = copy(self)
        bound._tiling = tiling
        return bound

    def _values(self, seed: int) -> dict[str, Labels]:
        if not self.dtype.is_float:
            return {
                "self": Labels(self.dtype, 2 * seed),
                "source": Labels(self.dtype, 2 * seed + 1),
            }
        most = self._largest_source
        return {
            "self": Numbers(self.dtype, 2 * seed, -_MAX_VALUE, _MAX_VALUE),
            "source": Numbers(self.dtype, 2 * seed + 1, -most, most),
        }

    @property
    def _largest_source(self) -> float:
        """The limit of the source's values, which makes the products as large as self's values."""
        return min(_MAX_VALUE / abs(self.problem.alpha or 1), _LARGEST[self.dtype.name] / 4)

    def inputs(self, seed: int) -> dict[str, Array]:
        values = self._values(seed)
        data = {each.name: values[each.name].tensor(each.shape) for each in self.arguments[:2]}
        return data | {"index": self.index_input(self.problem.extent, seed)}

    def _rules(self) -> SumRules:
        return SumRules(self.alpha, self._tiling["variant"] == "ub", self.problem.on_last_axis)

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        problem = self.problem
        own, source = (
            inputs[name].view(self.dtype.numpy).reshape(problem.outer, extent, problem.inner)
            for name, extent in (("self", problem.extent), ("source", problem.count))
        )
        return {"self": index_add(own, source, inputs["index"], self._rules()).reshape(self.shape)}

    def sample(self, seed: int) -> Sample | None:
        is_small = sum(each.size_bytes for each in self.arguments) <= _FULL_BYTES
        if is_small or not 0 < self.indices <= MAX_SAMPLED_INDICES:
            return None
        chunk = self.indices if self._tiling["variant"] == "ub" else self._tiling["tileIndex"]
        index = self.index_input(self.problem.extent, seed)
        return sample_of(self.problem, self._rules(), self._values(seed), index, chunk)

    def tolerance(self, tiling: Tiling) -> Tolerance | None:
        """The error of the longest sum, where the cores may add its terms in another order."""
        if not (tiling["splitIndex"] and self.dtype.is_float and self.indices):
            return None
        _, repeats = np.unique(self.index_input(self.problem.extent, 0), return_counts=True)
        terms = int(repeats.max()) + 2 * (self.index_values in ("random", "sorted"))
        peak = _MAX_VALUE * (1 + min(terms, 2 * sqrt(terms)))
        return Tolerance(atol=3 * _HALF_ULP[self.dtype.name] * sqrt(terms) * peak)
