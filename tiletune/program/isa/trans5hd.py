"""TransDataTo5HD: each repeat transposes the matrix that 16 blocks make."""

from typing import NamedTuple

from tiletune.ground import dtypes
from tiletune.ground.arith import BLOCK_BYTES, UINT8, UINT16
from tiletune.ground.dtypes import Array, DType
from tiletune.program.index import Int
from tiletune.program.memory import Region
from tiletune.program.recorder import Recorder
from tiletune.program.steps import Data, Instruction, Machine, Pipe
from tiletune.program.tensors import BlockList

LIST_LENGTH = 16

_DTYPES = (dtypes.float16, dtypes.float32, *(each for each in dtypes.INTEGERS if each.size < 8))


class TransDataTo5HDParams(NamedTuple):
    """The strides are pitches in blocks. The halves matter for 8-bit types only."""

    repeatTimes: Int = 1
    dstRepStride: Int = 0
    srcRepStride: Int = 0
    dstHighHalf: bool = False
    srcHighHalf: bool = False


class Trans5HD(Instruction):
    name, kind, pipe = "TransDataTo5HD", "trans5hd", Pipe.V
    only_moves = True

    def __init__(self, dtype: DType, dst: Region, src: Region) -> None:
        self.dtype, self.reads, self.writes = dtype, (src,), (dst,)
        self.repeats = src.dims[0][0]
        if dtype.size == 1:
            self.align_bytes = BLOCK_BYTES // 2

    def describe(self) -> str:
        return f"{self.name} of {self.repeats} repeats"

    def execute(self, machine: Machine) -> None:
        def transposed(matrices: Array) -> Array:
            return matrices.swapaxes(-1, -2).reshape(matrices.shape)

        values, undefined = machine.read(self.reads[0], self.dtype.bits)
        result = Data(transposed(values), None if undefined is None else transposed(undefined))
        machine.write(self.writes[0], result)


class Transposes(Recorder):
    def TransDataTo5HD(self, dst: BlockList, src: BlockList, params: TransDataTo5HDParams) -> None:
        """With exactly one repeat the hardware still adds the strides once, so pass 0 then."""
        dtype = src.base.dtype
        self._require_dtype("TransDataTo5HD", dtype, _DTYPES)
        repeats = self._param("repeatTimes", params.repeatTimes, UINT8)
        dst_stride = self._param("dstRepStride", params.dstRepStride, UINT16, used=repeats > 0)
        src_stride = self._param("srcRepStride", params.srcRepStride, UINT16, used=repeats > 0)
        written = self._blocks(dst, repeats, dst_stride, params.dstHighHalf)
        read = self._blocks(src, repeats, src_stride, params.srcHighHalf)
        self._emit(Trans5HD(dtype, written, read))

    def _blocks(self, blocks: BlockList, repeats: int, stride: int, high_half: bool) -> Region:
        base, offsets = blocks
        if len(offsets) != LIST_LENGTH:
            raise ValueError(f"TransDataTo5HD takes {LIST_LENGTH} addresses, not {len(offsets)}")
        lowest = min(offsets)
        start = base.start + (lowest + (BLOCK_BYTES * stride if repeats == 1 else 0))
        run_bytes = BLOCK_BYTES
        if base.dtype.size == 1:
            run_bytes //= 2
            start += run_bytes * high_half
        table = tuple([offset - lowest for offset in offsets]) if lowest else offsets
        return Region(base.memory, start, run_bytes, ((repeats, BLOCK_BYTES * stride),), table)
