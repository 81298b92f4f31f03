"""Loads from GM into a cube core's L1. They are timed, but the emulator has no L1."""

from tiletune.ground.arith import UINT16, UINT32
from tiletune.program.index import Int
from tiletune.program.memory import Region
from tiletune.program.recorder import Recorder
from tiletune.program.steps import Instruction, Machine, Pipe
from tiletune.program.tensors import GlobalTensor


class L1Load(Instruction):
    name, kind, pipe = "DataCopy to L1", "l1_load", Pipe.MTE2

    def __init__(self, src: Region, bypasses_l2: bool) -> None:
        self.reads, self.bypasses_l2 = (src,), bypasses_l2

    def execute(self, machine: Machine) -> None:
        """No instruction can read the L1, so there is nothing to keep."""


class L1Loads(Recorder):
    def LoadL1(
        self, src: GlobalTensor, rows: Int, columns: Int, pitch: Int, *, bypass_l2: bool = False
    ) -> None:
        """An ND-to-NZ DataCopy of a matrix whose rows are `pitch` elements apart."""
        size = src.dtype.size
        run_bytes = size * self._param("dValue", columns, UINT16)
        dims = (
            self._param("nValue", rows, UINT16, 16384),
            size * self._param("srcDValue", pitch, UINT32),
        )
        self._emit(L1Load(src.region(run_bytes, dims), bypass_l2))
