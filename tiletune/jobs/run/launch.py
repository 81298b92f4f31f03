"""One launch of a whole program: checked, emulated on the device's memory, and timed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tiletune.ascendc.device.child import Launch
from tiletune.ascendc.device.readback import Inputs
from tiletune.ascendc.device.record import Recording
from tiletune.ascendc.device.runs import Runner
from tiletune.ascendc.host.device import KernelCall, Launched
from tiletune.ascendc.host.memory import WINDOW_BITS, Allocation, DeviceMemory, is_on_device
from tiletune.checks import check
from tiletune.chips import Chip
from tiletune.emulator.races import find_races
from tiletune.emulator.stores import Written
from tiletune.ground.dtypes import uint8
from tiletune.ground.errors import InputError
from tiletune.ground.findings import (
    Code,
    Finding,
    Refusal,
    Remains,
    StrayRead,
    errors,
    finding,
)
from tiletune.jobs.result import Result, describe, rounded_us
from tiletune.jobs.values import emulate, is_clean, lack_of_memory, what_remains
from tiletune.program.builder import check_block_dim
from tiletune.program.memory import Tensor
from tiletune.program.program import Program
from tiletune.timing import predict

_NO_WORKSPACE = Tensor("workspace", uint8, (0,), "workspace")


def _stray_pointers(call: KernelCall, memory: DeviceMemory) -> Iterator[Finding]:
    """Warnings, since the kernel may never follow them."""
    for position, address in enumerate(call.pointers, 1):
        allocation = memory.at(address) if is_on_device(address) else None
        if address and (not allocation or allocation.freed_at):
            what = f"{allocation.name}, which is freed" if allocation else "no device memory"
            yield finding(
                Code.ACL_MISUSE,
                f"argument {position} points to {what}",
                str(call.place),
                fix="pass memory from aclrtMalloc, and fill it with aclrtMemcpy",
                warning=True,
            )


def _touched(program: Program) -> tuple[set[object], set[object]]:
    """The memories that it reads, and those that it writes."""
    steps = [each for each, _ in program.instructions]
    reads, writes = [each.reads for each in steps], [each.writes for each in steps]
    return {x.memory for own in reads for x in own}, {x.memory for own in writes for x in own}


@dataclass
class Launcher:
    """Runs the launches of one executable, and keeps a result for each."""

    executable: Path
    chip: Chip
    auto_sync: bool
    time_limit_s: float
    results: list[Result]

    def _recording(self, call: KernelCall, allocations: Mapping[Tensor, Allocation]) -> Recording:
        tensors = [*allocations, _NO_WORKSPACE]
        launch = Launch(
            block_dim=call.block_dim,
            tiling_key=0,
            chip=self.chip,
            auto_sync=self.auto_sync,
            time_limit_s=self.time_limit_s,
            tiling=call.bound,
            gm_window_bits=WINDOW_BITS,
        )
        inputs = Inputs(lambda tensor: allocations[tensor].given())
        return Recording(Runner(self.executable, launch, tensors, inputs))

    def _new_result(self, call: KernelCall) -> Result:
        earlier = sum(each.name.partition("#")[0] == call.name for each in self.results)
        name = f"{call.name}#{earlier + 1}" if earlier else call.name
        tiling = {"blockDim": call.block_dim}
        self.results.append(Result(name, "custom", self.chip.name, kernel="source", tiling=tiling))
        return self.results[-1]

    def __call__(self, call: KernelCall, memory: DeviceMemory) -> Launched:
        allocations = {each.tensor(): each for each in memory.named()}
        result = self._new_result(call)
        result.notes.append(f"launched at {str(call.place).removeprefix('host, ')}")
        result.findings += _stray_pointers(call, memory)
        recording = self._recording(call, allocations)
        try:
            check_block_dim(call.block_dim)
            program = recording.program()
        except Refusal as refusal:
            result.findings.insert(0, refusal.finding)
            return Launched(result.findings, recording.printed())
        result.printed = recording.printed()
        read, written = _touched(program)
        program.tensors = [each for each in program.tensors if each in read | written]
        outputs = self._check(program, allocations, result)
        if blank := [x.name for x in program.tensors if x.role == "output" and x not in written]:
            message = f"the kernel reads {', '.join(blank)}, which nothing has written"
            fix = "fill it first, with aclrtMemcpy or aclrtMemset"
            result.findings.append(finding(Code.UNINITIALIZED, message, fix=fix, warning=True))
        result.findings.sort(key=lambda each: each.severity)
        return Launched(
            result.findings, result.printed, result.time_us, program, allocations, outputs
        )

    def _check(
        self, program: Program, allocations: Mapping[Tensor, Allocation], result: Result
    ) -> Mapping[Tensor, Written]:
        """How much of an allocation has to be written is for the host to say, by what it copies."""
        faults = check(program, self.chip, lambda tensor: tensor.size_bytes)
        describe(result, program)
        outputs: Mapping[Tensor, Written] = {}
        if (remains := what_remains(program, faults)) is Remains.VALUES:
            result.checked = "full"
            outputs, faults = _emulated(program, allocations, faults)
        elif remains is Remains.ORDER:
            faults += find_races(program)
        result.findings += faults
        if not errors(faults):
            result.time_us = rounded_us(predict(program, self.chip, False).time_us)
        return outputs


def _stores_undefined(written: Written) -> bool:
    if written.undefined is None or written.unwritten is None:
        return written.undefined is not None
    return bool((written.undefined & ~written.unwritten).any())


def _emulated(
    program: Program, allocations: Mapping[Tensor, Allocation], faults: list[Finding]
) -> tuple[Mapping[Tensor, Written], list[Finding]]:
    """The outputs, and all findings."""
    if lack := lack_of_memory(program):
        raise InputError(f"a launch needs {lack}; use smaller tensors")
    inputs = {x.name: allocations[x].given() for x in program.tensors if x.role == "inout"}
    is_defined = not any(map(np.ma.isMaskedArray, inputs.values()))
    with np.errstate(all="ignore"):
        outputs, found = emulate(program, inputs, clean=is_defined and is_clean(faults))
    spreads = any(map(_stores_undefined, outputs.values()))
    return outputs, [
        *(x.settled(spreads) if isinstance(x, StrayRead) else x for x in faults),
        *found,
    ]
