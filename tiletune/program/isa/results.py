"""The registers in which vector instructions leave a result for the scalar unit."""

from enum import IntEnum

import numpy as np

from tiletune.ground.dtypes import Array
from tiletune.program.isa.scalar import ScalarInstruction
from tiletune.program.steps import Data, Machine


class ResultRegister(IntEnum):
    """Each is a key of a machine's `registers`, and holds 64 bits.

    `SUM` has the last ReduceSum's result, and `EXTREME` the last maximum or minimum with its index
    above it. `MERGED` has four 16-bit counts: how many pairs MrgSort took from each list. `COMPARE`
    is the low half of the compare register.
    """

    SUM, EXTREME, MERGED, COMPARE = range(4)


def set_result(
    machine: Machine, register: ResultRegister, bits: Array, undefined: Array | None = None
) -> None:
    """`undefined` is a mask of bits, or a bool for them all."""
    if undefined is not None and undefined.dtype == bool:
        undefined = np.negative(undefined, dtype=np.uint64)
    machine.registers[register] = Data(np.asarray(bits, np.uint64), undefined)


def result_bytes(machine: Machine, register: ResultRegister) -> bytes:
    """One core's 64 bits, and then which of them are undefined: all, if nothing has set them."""
    bits, undefined = machine.registers.get(register, (0, ~np.uint64(0)))
    return np.array([bits, 0 if undefined is None else undefined], np.uint64).tobytes()


class ReadResult(ScalarInstruction):
    """Waits for the vector pipe. The kernel's own code has the value, so no step needs it."""

    def __init__(self, register: ResultRegister) -> None:
        self.name = f"a read of the {register.name.lower()} register"
        self.waits = register is not ResultRegister.COMPARE  # on the chip, Select reads that one

    def execute(self, machine: Machine) -> None:
        pass
