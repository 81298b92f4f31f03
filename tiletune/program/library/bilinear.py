"""BilinearInterpolation: sums of gathered blocks, each with a weight."""

from typing import NamedTuple

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, UINT8, UINT16
from tiletune.ground.dtypes import Array, float16
from tiletune.ground.findings import Code
from tiletune.program.isa.lanes import BLOCKS_PER_REPEAT
from tiletune.program.isa.masks import Mask
from tiletune.program.isa.rearrange import BlockGather, Rearrangements
from tiletune.program.library.call import Calls, GivenScratch, LibraryCall, overlap_shift
from tiletune.program.library.figures import Span
from tiletune.program.library.work import Batch, Work
from tiletune.program.steps import Data, Machine, Setup, any_undefined
from tiletune.program.tensors import LocalTensor

_NAME, _LANES = "BilinearInterpolation", REPEAT_BYTES // float16.size


class BilinearParams(NamedTuple):
    """Each of `vRepeat` rows sums `hRepeat` repeats. With `repeatMode` each block has a weight."""

    hRepeat: int
    repeatMode: bool
    dstBlkStride: int
    vROffset: int
    vRepeat: int


class WeightedSum(BlockGather):
    """Its third source is the weights. Each product and each sum is rounded to half."""

    may_overlap = True

    def execute(self, machine: Machine) -> None:
        if not (gathered := self.gathered(machine)):
            return
        rows, weights = self.lanes.repeats, machine.read(self.reads[2], float16.numpy)

        def by_term(blocks: Array) -> Array:
            return blocks.reshape(*blocks.shape[:-3], rows, -1, *blocks.shape[-2:])

        def in_lanes(sums: Array) -> Array:
            active = sums.reshape(*sums.shape[:-2], _LANES)[..., self.lanes.active]
            return active[..., None] if self.writes[0].table else active

        products = by_term(gathered.values.view(np.float16) * weights.values)
        sums = in_lanes(np.cumsum(products, -3)[..., -1, :, :])
        if (undefined := any_undefined(gathered, weights)) is not None:
            undefined = by_term(undefined | np.zeros(gathered.values.shape[-3:], bool))
            undefined = in_lanes(np.asarray(undefined.any(-3)))
        machine.write(self.writes[0], Data(sums, undefined))


class Interpolations(Rearrangements, Calls):
    def BilinearInterpolation(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        offsets: LocalTensor,
        weights: LocalTensor,
        mask: Mask,
        params: BilinearParams,
        scratch: GivenScratch | LocalTensor,
        weight_count: int,
    ) -> None:
        """`weight_count` is the size of `weights`, all of which are spread over the scratch."""
        self._require_dtype(_NAME, dst.dtype, (float16,))
        terms = self._param("hRepeat", params.hRepeat, UINT8)
        rows = self._param("vRepeat", params.vRepeat, UINT8)
        repeats = self._param("hRepeat x vRepeat", terms * rows, UINT8)
        pitch = self._param("vROffset", params.vROffset, UINT16)
        if pitch < _LANES or pitch * float16.size % BLOCK_BYTES:
            message = f"vROffset = {pitch} is not a multiple of 16 from {_LANES} up"
            self._flaw(Code.PARAM_RANGE, message)
        per_repeat = BLOCKS_PER_REPEAT if params.repeatMode else 1
        spread = BLOCKS_PER_REPEAT * UINT8.wrap(weight_count // BLOCKS_PER_REPEAT)
        if spread < repeats * per_repeat:
            message = f"{_NAME} needs {repeats * per_repeat} weights, and takes {spread} of src1"
            self._flaw(Code.PARAM_RANGE, message, fix="give src1 a size of 8 to 2040, by eights")
        workspace, used_bytes = self._workspace(scratch), REPEAT_BYTES * repeats + 32 * spread
        if not self._has_room(_NAME, workspace, used_bytes) or dst.dtype is not float16:
            self._emit(Setup(_NAME))
            return
        self._reset_mask()
        strides = self._param("dstBlkStride", params.dstBlkStride, UINT16), pitch // 16
        lanes = self._masked((dst,), mask, rows, [strides], _LANES)
        left_mask, effect = self._registers.mask, WeightedSum(float16, lanes)
        effect.name, size = _NAME, float16.size
        places, table = self._block_sources(src, offsets, repeats)
        if (room_bytes := overlap_shift(workspace.view.region(used_bytes), table) or 0) > 0:
            table = src.region(room_bytes)  # no offset may reach into the scratch
        factors = weights.region(size, (repeats, per_repeat * size), (per_repeat, size))
        effect.reads = places, table, factors
        batches = (
            Batch("gather_block", size, 1, repeats),
            Batch("copy", size, 1, spread // BLOCKS_PER_REPEAT),
            Batch("add", size, 2 + rows * (terms > 1), 2 * repeats),
        )
        call = LibraryCall(effect, Work(batches, 3))
        call.reads = effect.reads
        self._emit_call(call, workspace, [Span(0, used_bytes)])
        self._set_mask(left_mask)
