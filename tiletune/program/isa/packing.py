"""GatherMask, which packs chosen lanes together."""

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, UINT8, UINT16, ceil_div
from tiletune.ground.dtypes import Array, DType
from tiletune.ground.findings import Code
from tiletune.program.index import Int
from tiletune.program.isa.lanes import Lanes, VectorInstruction, Vectors
from tiletune.program.isa.operations import MOVABLE
from tiletune.program.memory import Region
from tiletune.program.steps import Data, Machine
from tiletune.program.tensors import LocalTensor

# The first lane that each built-in pattern takes, and its period.
PATTERNS = {1: (0, 2), 2: (1, 2), 3: (0, 4), 4: (1, 4), 5: (2, 4), 6: (3, 4), 7: (0, 1)}


class Pack(VectorInstruction):
    """Takes the lanes of a built-in pattern, or those whose bit is set in its second source."""

    pattern = PATTERNS[7]

    def __init__(self, dtype: DType, lanes: Lanes, per_repeat: int) -> None:
        super().__init__("GatherMask", "add", dtype.size, lanes)
        self.dtype, self.per_repeat = dtype, per_repeat

    def execute(self, machine: Machine) -> None:
        source, count = self.reads[0], self.writes[0].run_bytes // self.dtype.size
        data = machine.read(source, self.dtype.bits)
        chosen = None
        if self.reads[1:]:
            bits = machine.read(self.reads[1], np.dtype(np.uint8)).values
            chosen = np.unpackbits(bits, -1, self.per_repeat, "little").view(bool)

        def packed(values: Array) -> Array:
            lanes = values.reshape(*values.shape[: -len(source.dims)], -1)[..., : self.per_repeat]
            if chosen is None:
                taken = lanes[..., self.pattern[0] :: self.pattern[1]]
                return taken.reshape(*taken.shape[:-2], count).copy()
            lanes, flags = np.broadcast_arrays(lanes, chosen)
            return np.asarray(lanes[flags].reshape(*lanes.shape[:-2], count))

        undefined = None if data.undefined is None else packed(data.undefined)
        machine.write(self.writes[0], Data(packed(data.values), undefined))


class Packing(Vectors):
    def GatherMask(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        pattern: int | LocalTensor,
        kept: int,
        lanes: int,
        repeatTimes: Int,
        src0BlockStride: Int = 1,
        src0RepeatStride: Int = 8,
        src1RepeatStride: Int = 0,
        *,
        mask: int = 0,
        name: str = "GatherMask",
    ) -> None:
        """Each repeat has `lanes` lanes. `kept` is how many the pattern takes of all repeats.

        `mask` is the argument of that name, which stays in the register whatever the mode.
        `name` is what findings call it.
        """
        self._require_dtype("GatherMask", src.dtype, MOVABLE)
        repeats = self._param("repeatTimes", repeatTimes, UINT16)
        block = self._param("src0BlockStride", src0BlockStride, UINT8)
        pitch = BLOCK_BYTES * self._param("src0RepeatStride", src0RepeatStride, UINT16)
        blocks = ceil_div(lanes * src.dtype.size, BLOCK_BYTES)
        regions: tuple[Region, ...] = (
            dst.region(kept * dst.dtype.size),
            src.region(BLOCK_BYTES, (repeats, pitch), (blocks, block * BLOCK_BYTES)),
        )
        if isinstance(pattern, LocalTensor):
            if pattern.dtype.size != src.dtype.size:
                message = f"GatherMask of {src.dtype} needs a pattern of uint{8 * src.dtype.size}"
                self._flaw(Code.PARAM_RANGE, message, fix="use ReinterpretCast on the pattern")
            bits_pitch = BLOCK_BYTES * self._param("src1RepeatStride", src1RepeatStride, UINT8)
            regions += (pattern.region(ceil_div(lanes, 8), (repeats, bits_pitch)),)
        work = ceil_div(regions[1].size_bytes, REPEAT_BYTES)
        pack = Pack(src.dtype, Lanes(regions, work, (1, block)), lanes)
        pack.name = name
        if pattern in PATTERNS:
            pack.pattern = PATTERNS[pattern]
        elif isinstance(pattern, int):
            self._flaw(Code.PARAM_RANGE, f"src1Pattern = {pattern} is outside 1 to 7")
        self._set_mask((mask, 0))
        self._set_counter_mode(False)
        self._emit(pack)
