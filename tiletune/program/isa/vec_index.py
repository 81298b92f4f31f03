"""CreateVecIndex: the scalar unit writes the first numbers, and vector additions the rest."""

from typing import Any

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, UINT32
from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code
from tiletune.program.isa.lanes import Lanes, VectorInstruction, Vectors
from tiletune.program.isa.masks import leading_lanes
from tiletune.program.isa.operations import ARITHMETIC
from tiletune.program.isa.scalar import Scalar, ScalarInstruction, scalar_data
from tiletune.program.memory import Region
from tiletune.program.steps import Barrier, Data, Machine, Pipe
from tiletune.program.tensors import LocalTensor


class Count(VectorInstruction):
    """Fills lanes with `first`, `first` + `step`, and so on."""

    def __init__(self, dtype: DType, lanes: Lanes, first: Scalar, step: float) -> None:
        super().__init__("CreateVecIndex", "add", dtype.size, lanes)
        self.dtype, self.first, self.step = dtype, first, step

    def execute(self, machine: Machine) -> None:
        (dst,) = self.writes
        if self.lanes.active is None:
            numbers = np.arange(dst.size_bytes // self.dtype.size)
        else:
            repeats = np.arange(self.lanes.repeats)[:, None]
            numbers = repeats * self.lanes.per_repeat + np.array(self.lanes.active)
        first = scalar_data(machine, self.first, self.dtype, dst)
        values = first.values + numbers.reshape(*dst.run_offsets().shape, -1) * float(self.step)
        machine.write(dst, Data(values.astype(self.dtype.numpy), first.undefined))


class Seed(ScalarInstruction):
    """The scalar unit's part of a count."""

    name = "CreateVecIndex's SetValue"

    def __init__(self, part: Count) -> None:
        self.part, self.dtype, self.writes = part, part.dtype, part.writes

    def execute(self, machine: Machine) -> None:
        self.part.execute(machine)


class VecIndices(Vectors):
    def CreateVecIndex(
        self, dst: LocalTensor, first: Scalar, *extent: Any, step: float = 1
    ) -> None:
        """Counts up from `first`. The scalar unit seeds the first block, so it writes too."""
        self._require_dtype("CreateVecIndex", dst.dtype, ARITHMETIC)
        if len(extent) == 1:
            self._count_up(dst, first, step, self._param("count", extent[0], UINT32))
        else:
            self._count_up_masked(dst, first, step, extent)

    def _seed(self, dtype: DType, lanes: Lanes, first: Scalar, step: float) -> None:
        self._emit(Seed(Count(dtype, lanes, first, step)))
        self._inner_flags((Pipe.S, Pipe.V))

    def _count_up(self, dst: LocalTensor, first: Scalar, step: float, count: int) -> None:
        per_block, per_repeat = BLOCK_BYTES // dst.dtype.size, REPEAT_BYTES // dst.dtype.size
        self._seed(dst.dtype, self._counted((dst,), min(count, per_block), per_repeat), first, step)
        if count <= per_block:
            return
        self._require_normal_mode()
        grain = per_repeat if count > per_repeat else per_block  # of the last addition
        self._set_mask(leading_lanes(count % grain or grain))
        rest = Count(dst.dtype, self._counted((dst,), count, per_repeat), first, step)
        # A barrier follows each addition, but for that of a last part of a repeat.
        ends_open = count > per_repeat and count % per_repeat
        for each in (Barrier(Pipe.V), rest) if ends_open else (rest, Barrier(Pipe.V)):
            self._emit(each)

    def _count_up_masked(self, dst: LocalTensor, first: Scalar, step: float, extent: Any) -> None:
        per_block = BLOCK_BYTES // dst.dtype.size
        has_bits, mask_before = isinstance(extent[0], tuple), self._registers.mask
        lanes = self._lanes((dst,), extent)
        (whole,), length = lanes.regions, len(lanes.active or ())
        if has_bits:
            seed = Region(whole.memory, whole.start, whole.run_bytes, ((1, 0),), whole.table)
            seeded = lanes._replace(regions=(seed,), repeats=1)
        else:
            if 0 < length < per_block:
                message = f"with a mask under {per_block}, CreateVecIndex reads before its tensor"
                self._flaw(Code.PARAM_RANGE, message, fix="pass a count, or a mask of bits")
            seeded = self._counted((dst,), min(length, per_block), lanes.per_repeat)
        self._seed(dst.dtype, seeded, first, step)
        if lanes.repeats <= 1 and (has_bits or length <= per_block):
            self._set_mask(mask_before)
            return
        if lanes.repeats == 1:
            self._set_mask(leading_lanes(length % per_block or per_block))
        self._emit_vector(Count(dst.dtype, lanes, first, step))
        self._emit(Barrier(Pipe.V))
