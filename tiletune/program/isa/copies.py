"""DataCopy and DataCopyPad. Every stride here is a gap, from a burst's end to the next one."""

from typing import NamedTuple

import numpy as np

from tiletune.ground import dtypes
from tiletune.ground.arith import BLOCK_BYTES, UINT8, UINT16, UINT32, align_up
from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code
from tiletune.program.index import Int, first_value
from tiletune.program.memory import GM, Region
from tiletune.program.recorder import Recorder
from tiletune.program.registers import Atomic
from tiletune.program.steps import Data, Instruction, Machine, Pipe
from tiletune.program.tensors import GlobalTensor, View

MAX_BURSTS = 4095
MAX_BURST_BYTES = 2097151

_ATOMIC_DTYPES = (dtypes.int8, dtypes.int16, dtypes.int32, *dtypes.FLOATS)


class DataCopyParams(NamedTuple):
    """For DataCopy all in 32 B blocks. For DataCopyPad as DataCopyExtParams, but 16 bits wide."""

    blockCount: Int = 1
    blockLen: Int = 0
    srcStride: Int = 0
    dstStride: Int = 0


class DataCopyExtParams(NamedTuple):
    """`blockLen` and the GM gap are in bytes, the UB gap in 32 B blocks."""

    blockCount: Int = 1
    blockLen: Int = 0
    srcStride: Int = 0
    dstStride: Int = 0


class DataCopyPadParams(NamedTuple):
    """Paddings are in elements."""

    isPad: bool = False
    leftPadding: int = 0
    rightPadding: int = 0
    paddingValue: float = 0


class Padding(NamedTuple):
    """Where a burst's data lies in what a load writes, and what surrounds it."""

    left_elements: int = 0
    right_elements: int = 0
    bits: int | None = None  # of the left and right padding; None is undefined
    fills_block: bool = False


class Move(Instruction):
    """Copies bursts. A load may write longer bursts than it reads: the rest is padding."""

    only_moves = True
    padding = Padding()

    def __init__(self, name: str, dtype: DType, dst: Region, src: Region) -> None:
        self.name, self.dtype, self.reads, self.writes = name, dtype, (src,), (dst,)
        if src.memory.space is GM:
            self.kind, self.pipe = "load", Pipe.MTE2
        elif dst.memory.space is GM:
            self.kind, self.pipe = "store", Pipe.MTE3
        else:
            self.kind, self.pipe = "ub_copy", Pipe.V

    def describe(self) -> str:
        (src,) = self.reads
        verb = f"atomic {self.atomic}" if self.atomic else self.kind.replace("ub_", "UB ")
        return f"{verb} of {src.runs} x {src.run_bytes} B"

    def execute(self, machine: Machine) -> None:
        (src,), (dst,) = self.reads, self.writes
        if self.atomic:
            machine.combine(dst, machine.read(src, self.dtype.numpy), self.atomic)
            return
        data = machine.read(src, self.dtype.bits)
        machine.write(dst, data if dst.run_bytes == src.run_bytes else self._padded(data))

    def _padded(self, data: Data) -> Data:
        length = self.writes[0].run_bytes // self.dtype.size
        left, right, bits, fills_block = self.padding
        end = left + data.values.shape[-1]
        values = np.empty((*data.values.shape[:-1], length), self.dtype.bits)
        values[..., :left] = values[..., end:] = (
            (bits or 0) if left + right else data.values[..., :1]
        )
        values[..., left:end] = data.values
        rows = () if data.undefined is None else data.undefined.shape[:-1]
        undefined = ~np.zeros((*rows, length), self.dtype.bits)
        if bits is not None:
            undefined[..., : length if fills_block else end + right] = 0
        undefined[..., left:end] = 0 if data.undefined is None else data.undefined
        return Data(values, undefined)


def _element_bytes(value: float | bytes, dtype: DType) -> bytes:
    return value if isinstance(value, bytes) else np.array(value).astype(dtype.numpy).tobytes()


class Copies(Recorder):
    def DataCopy(self, dst: View, src: View, params: DataCopyParams | Int) -> None:
        """Moves whole 32 B blocks. With an element count, a partial last block is dropped."""
        if not isinstance(params, DataCopyParams):
            count = self._param("count", params, UINT32)
            params = DataCopyParams(1, count * src.dtype.size // BLOCK_BYTES)
        bursts = self._param("blockCount", params.blockCount, UINT16, MAX_BURSTS)
        burst_bytes = BLOCK_BYTES * self._param("blockLen", params.blockLen, UINT16)
        src_gap = self._param("srcStride", params.srcStride, UINT16, used=bursts > 1)
        dst_gap = self._param("dstStride", params.dstStride, UINT16, used=bursts > 1)
        if not bursts * burst_bytes:
            message = "a DataCopy of nothing is a no-op, which CANN 8.1's debug check rejects"
            self._flaw(
                Code.PARAM_RANGE, message, warning=True, fix="skip the call when it is empty"
            )
        remote = src if type(src) is GlobalTensor else dst
        if first_value(remote.start) % remote.dtype.size and type(remote) is GlobalTensor:
            self._require_aligned("DataCopy's GM address", remote, remote.dtype.size, warning=True)
        self._move(
            "DataCopy",
            src.dtype,
            dst.region(burst_bytes, (bursts, burst_bytes + BLOCK_BYTES * dst_gap)),
            src.region(burst_bytes, (bursts, burst_bytes + BLOCK_BYTES * src_gap)),
        )

    def DataCopyPad(
        self,
        dst: View,
        src: View,
        params: DataCopyExtParams | DataCopyParams,
        pad: DataCopyPadParams | None = None,
    ) -> None:
        """Moves exact bytes between GM and the UB, where each burst takes whole blocks."""
        size = src.dtype.size
        width = UINT32 if isinstance(params, DataCopyExtParams) else UINT16
        bursts = self._param("blockCount", params.blockCount, UINT16, MAX_BURSTS)
        burst_bytes = self._param("blockLen", params.blockLen, width, MAX_BURST_BYTES)
        src_gap = self._param("srcStride", params.srcStride, width, used=bursts > 1)
        dst_gap = self._param("dstStride", params.dstStride, width, used=bursts > 1)
        dtype = src.dtype
        if burst_bytes % size and (isinstance(src, GlobalTensor) or self._registers.atomic):
            self._flaw(Code.PARAM_RANGE, f"blockLen = {burst_bytes} B splits a {size} B element")
        elif burst_bytes % size:  # a plain store counts bytes
            dtype = dtypes.uint8
        padding = self._padding(pad, src.dtype) if pad else Move.padding
        ub_bytes = align_up(burst_bytes + size * (padding[0] + padding[1]), BLOCK_BYTES)
        if isinstance(src, GlobalTensor):
            read = src.region(burst_bytes, (bursts, burst_bytes + src_gap))
            written = dst.region(ub_bytes, (bursts, ub_bytes + BLOCK_BYTES * dst_gap))
        else:
            read = src.region(burst_bytes, (bursts, ub_bytes + BLOCK_BYTES * src_gap))
            written = dst.region(burst_bytes, (bursts, burst_bytes + dst_gap))
        move = self._move("DataCopyPad", dtype, written, read)
        move.padding = padding
        move.only_moves &= padding.bits is None

    def _padding(self, pad: DataCopyPadParams, dtype: DType) -> Padding:
        limit = BLOCK_BYTES // dtype.size
        left = self._param("leftPadding", pad.leftPadding, UINT8, limit)
        right = self._param("rightPadding", pad.rightPadding, UINT8, limit)
        if pad.isPad:
            self.SetPadValue(_element_bytes(pad.paddingValue, dtype))
        if not left + right:
            return Padding()
        value = (self._registers if pad.isPad else self._read_registers()).pad_value
        if value is None:
            return Padding(left, right)
        bits = int.from_bytes(_element_bytes(value, dtype)[: dtype.size], "little")
        if bits and dtype.size == 8:
            message = f"the padding of {dtype} can only be 0"
            self._flaw(Code.PARAM_RANGE, message, fix="pad with 0, or fill the padding afterwards")
        return Padding(left, right, bits, pad.isPad)

    def _move(self, name: str, dtype: DType, dst: Region, src: Region) -> Move:
        move = Move(name, dtype, dst, src)
        if dst.memory.space is src.memory.space is GM:
            self._flaw(
                Code.PARAM_RANGE, f"{name} cannot copy from GM to GM", fix="go through the UB"
            )
        if self._registers.atomic and move.kind == "store":
            move.atomic, move.dtype = self._registers.atomic
            move.only_moves = False
            if dtype not in (move.dtype, dtypes.uint8):  # plain bytes may be of any type
                message = f"the atomic mode takes the bits of this {dtype} store as {move.dtype}"
                fix = "give SetAtomicAdd, SetAtomicMax or SetAtomicMin the type of the data"
                self._flaw(Code.PARAM_RANGE, message, fix=fix, warning=True)
        if uncached := self._registers.uncached:
            move.bypasses_l2 = src.memory in uncached or dst.memory in uncached
        self._emit(move)
        return move

    def SetPadValue(self, value: float | bytes) -> None:
        """The padding of later loads that have `isPad` off: a number, or an element's bytes."""
        self._registers = self._registers._replace(pad_value=value)

    def SetAtomicAdd(self, dtype: DType, operation: Atomic = "add") -> None:
        """Makes later stores add to what is in GM, until SetAtomicNone.

        `operation` is an older spelling of SetAtomicMax and SetAtomicMin.
        """
        self._set_atomic(operation, dtype)

    def SetAtomicMax(self, dtype: DType) -> None:
        self._set_atomic("max", dtype)

    def SetAtomicMin(self, dtype: DType) -> None:
        self._set_atomic("min", dtype)

    def _set_atomic(self, operation: Atomic, dtype: DType) -> None:
        self._require_dtype("an atomic store", dtype, _ATOMIC_DTYPES)
        self._registers = self._registers._replace(atomic=(operation, dtype))
        self._set_by_hand["atomic", (operation, dtype)] = self._source()

    def SetAtomicNone(self) -> None:
        self._reset_atomic()

    def SetL2CacheHint(self, tensor: GlobalTensor, *, bypass: bool) -> None:
        """With `bypass`, later copies of this tensor do not go through the L2 cache."""
        others = self._registers.uncached - {tensor.memory}
        uncached = others | {tensor.memory} if bypass else others
        self._registers = self._registers._replace(uncached=uncached)
