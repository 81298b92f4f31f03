"""The vendor's TransposeV2."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from tiletune.kernel import (
    SYSTEM_WORKSPACE_BYTES,
    Array,
    Axes,
    Chooser,
    Code,
    Core,
    ElementType,
    Finding,
    Key,
    Labels,
    Operator,
    Refusal,
    Sample,
    Shape,
    Tensor,
    Tiling,
    finding,
)
from tiletune.ops.shared import COUNT, FLOATS
from tiletune.ops.transpose.fold import Folded, fold
from tiletune.ops.transpose.kernel021 import Transpose021
from tiletune.ops.transpose.kernel102 import Transpose102
from tiletune.ops.transpose.space import KEYS, TransposeSpace
from tiletune.ops.transpose.stock import stock_tiling, why_not_dispatched
from tiletune.ops.transpose.tiling import (
    FIELDS,
    KEY_021,
    KEY_0213,
    KEY_102_COPY,
    KEY_102_TRANS,
    STRUCT,
)

_KNOBS = [
    "tilingKey",
    "blockDim",
    "subMode",
    "dim1OnceMax",
    "dim2OnceMax",
    "doubleBuffer",
    "tasksOnceMax",
    "hOnce",
]


class Transpose(Operator):
    """Permutes axes: 021, 102, 0213, and whatever folds into one of them."""

    name = "transpose"
    example = "dtype: float16\nshape: [2048, 32, 128]\nperm: [1, 0, 2]"
    variant_knobs = ("tilingKey", "subMode")

    dtype = Key(ElementType(), "float16, bfloat16 or float32")
    shape = Key(Shape(), "the input's shape")
    perm = Key(Axes(), "output axis i is input axis perm[i]")

    knobs = dict.fromkeys(_KNOBS, COUNT)
    derived = dict.fromkeys([name for name in FIELDS if name not in _KNOBS], COUNT)
    fields = dict.fromkeys(["tilingKey", "blockDim", *FIELDS], COUNT)
    struct = STRUCT

    @cached_property
    def folded(self) -> Folded:
        return fold(self.shape, self.perm, self.dtype.size)

    @cached_property
    def _space(self) -> TransposeSpace:
        return TransposeSpace(self.folded, self.dtype.size, self.chip.vector_cores)

    def validate(self) -> None:
        self.require_dtype(self.dtype, FLOATS)
        self.require(
            sorted(self.perm) == list(range(len(self.shape))),
            f"perm {list(self.perm)} must name each axis of shape {list(self.shape)} once",
        )
        _ = self.folded

    def tensors(self) -> list[Tensor]:
        permuted = tuple(self.shape[axis] for axis in self.perm)
        return [Tensor("x", self.dtype, self.shape), Tensor("y", self.dtype, permuted, "output")]

    def stock(self) -> Tiling:
        if 0 not in self.shape:
            return stock_tiling(self.folded, self.dtype.size, self.chip)
        # The vendor returns before tiling an empty tensor.
        idle = Chooser(lambda _, values: values[-1], {})
        self.space(idle)
        return idle.knobs

    def space(self, choose: Chooser) -> None:
        self._space.choose(choose)

    def derive(self, knobs: Tiling) -> Tiling:
        return dict.fromkeys(self.derived, 0) | self._space.derive(knobs)

    def kernel(self, core: Core, tiling: Tiling) -> None:
        size = self.dtype.size
        key = tiling["tilingKey"] - 10 * size
        if key == KEY_021:
            Transpose021(core, tiling, size).process()
        elif key == KEY_0213:
            Transpose102(core, tiling, size).process_0213()
        elif key in (KEY_102_COPY, KEY_102_TRANS):
            kernel = Transpose102(core, tiling, size)
            process = kernel.process_copy_mode if key == KEY_102_COPY else kernel.process_trans_mode
            process(*kernel.share())
        else:
            usable = " or ".join(str(each + 10 * size) for each in KEYS[self.folded.form])
            message = f"the {self.dtype} kernel has no tilingKey {tiling['tilingKey']}"
            raise Refusal(Code.LAUNCH, message, fix=f"tilingKey: {usable}")

    def workspace_bytes(self, tiling: Tiling) -> int:
        return SYSTEM_WORKSPACE_BYTES

    def inputs(self, seed: int) -> dict[str, Array]:
        return {"x": Labels(self.dtype, seed).tensor(self.shape)}

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        return {"y": np.ascontiguousarray(inputs["x"].transpose(self.perm))}

    def sample(self, seed: int) -> Sample:
        labels = Labels(self.dtype, seed)

        def expected(positions: Array) -> Array:
            place = np.unravel_index(positions, self.arguments[1].shape)
            source = [place[self.perm.index(axis)] for axis in range(len(self.shape))]
            return labels.at(np.asarray(np.ravel_multi_index(source, self.shape)))

        return Sample({"x": labels.at}, {"y": expected})

    def label(self) -> str:
        shape, perm = "x".join(map(str, self.shape)), "".join(map(str, self.perm))
        return f"transpose-{self.dtype}-{shape}-{perm}"

    def notes(self, tiling: Tiling) -> Iterator[str]:
        form, shape = self.folded
        if (form, shape) != ("".join(map(str, self.perm)), self.shape):
            yield f"folded to shape {'x'.join(map(str, shape))}, perm {form}"

    def warnings(self) -> Iterator[Finding]:
        if rule := why_not_dispatched(self.folded, self.dtype.size):
            message = f"the vendor's dispatcher would not send this shape to TransposeV2: {rule}"
            yield finding(Code.NOT_DISPATCHED, message)
