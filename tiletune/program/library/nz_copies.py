"""The forms of DataCopy that change between rows (ND) and strips of columns (NZ)."""

from typing import NamedTuple

from tiletune.ground.arith import BLOCK_BYTES, UINT16, ceil_div
from tiletune.ground.dtypes import float32
from tiletune.ground.findings import Code, Refusal
from tiletune.program.isa.copies import MAX_BURSTS, Copies, DataCopyExtParams
from tiletune.program.isa.operations import MOVABLE
from tiletune.program.tensors import GlobalTensor, LocalTensor

_STRIP = 16  # columns
_ROWS_PER_LOAD = 255


class Nd2NzParams(NamedTuple):
    """`dstNzC0Stride` and `dstNzNStride` are in blocks, and the other pitches in elements."""

    ndNum: int = 0
    nValue: int = 0
    dValue: int = 0
    srcNdMatrixStride: int = 0
    srcDValue: int = 0
    dstNzC0Stride: int = 0
    dstNzNStride: int = 0
    dstNzMatrixStride: int = 0


class Nz2NdParamsFull(NamedTuple):
    """`srcNdMatrixStride` is in 256 elements, `srcNStride` in 16, and the other pitches in 1."""

    ndNum: int = 1
    nValue: int = 0
    dValue: int = 0
    srcNdMatrixStride: int = 1
    srcNStride: int = 0
    dstDStride: int = 0
    dstNdMatrixStride: int = 1


_LOAD_LIMITS = {"ndNum": 4095, "nValue": 16384, "dstNzC0Stride": 16384, "dstNzNStride": 16384}
_STORE_LIMITS = {"ndNum": 4095, "nValue": 8192, "dValue": 8192, "srcNStride": 4096}


class NzCopies(Copies):
    """Each strip is one DataCopyPad, with a burst for each row."""

    def LoadAsNz(self, dst: LocalTensor, src: GlobalTensor, params: Nd2NzParams) -> None:
        """One matrix with dense strips. Beyond that, the vendor's code departs from its manual."""
        given = params._asdict().items()
        nz = Nd2NzParams(*[self._param(n, each, UINT16, _LOAD_LIMITS.get(n)) for n, each in given])
        size = dst.dtype.size
        strip = _STRIP if dst.dtype is float32 else BLOCK_BYTES // size
        row_blocks = strip * size // BLOCK_BYTES
        departures = {
            "an ndNum above 1": nz.ndNum > 1,
            "a stride between matrices other than 0": nz.srcNdMatrixStride or nz.dstNzMatrixStride,
            f"a dstNzNStride other than {row_blocks}": nz.dstNzNStride != row_blocks,
            f"over {_ROWS_PER_LOAD} rows with gaps between them": (
                nz.nValue > _ROWS_PER_LOAD and nz.srcDValue != nz.dValue
            ),
        }
        if cause := next((what for what, holds in departures.items() if holds), None):
            message = f"DataCopy from ND to NZ into the UB with {cause}"
            raise Refusal(Code.UNSUPPORTED_CALL, message)
        for first in range(0, nz.dValue * nz.ndNum, strip):
            burst_bytes = min(strip, nz.dValue - first) * size
            gaps = (
                nz.srcDValue * size - burst_bytes,
                row_blocks - ceil_div(burst_bytes, BLOCK_BYTES),
            )
            target = dst[first // strip * nz.dstNzC0Stride * (BLOCK_BYTES // size)]
            for row in range(0, nz.nValue, _ROWS_PER_LOAD):
                bursts = DataCopyExtParams(min(nz.nValue - row, _ROWS_PER_LOAD), burst_bytes, *gaps)
                self.DataCopyPad(target[row * strip], src[first + row * nz.srcDValue], bursts)

    def StoreAsNd(self, dst: GlobalTensor, src: LocalTensor, params: Nz2NdParamsFull) -> None:
        given, size = params._asdict().items(), src.dtype.size
        self._require_dtype("DataCopy from NZ to ND", src.dtype, MOVABLE)
        nz = Nz2NdParamsFull(
            *[self._param(n, each, UINT16, _STORE_LIMITS.get(n)) for n, each in given]
        )
        for matrix in self.loop(nz.ndNum):
            target = dst[matrix * nz.dstNdMatrixStride]
            source = src[matrix * nz.srcNdMatrixStride * _STRIP * _STRIP]
            for first in range(0, nz.dValue, _STRIP):
                burst_bytes = min(_STRIP, nz.dValue - first) * size
                for row in range(0, nz.nValue, MAX_BURSTS):
                    rows, gap = min(nz.nValue - row, MAX_BURSTS), nz.dstDStride * size - burst_bytes
                    self.DataCopyPad(
                        target[first + row * nz.dstDStride],
                        source[first * nz.srcNStride + row * _STRIP],
                        DataCopyExtParams(rows, burst_bytes, 0, gap),
                    )
