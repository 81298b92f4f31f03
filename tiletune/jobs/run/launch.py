"""One launch of a whole program: checked, emulated on the device's memory, and timed."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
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
from tiletune.emulator.independence import Doubt
from tiletune.emulator.plain import Emulated
from tiletune.emulator.races import find_races
from tiletune.emulator.stores import Written
from tiletune.ground.dtypes import uint8
from tiletune.ground.errors import InputError
from tiletune.ground.findings import Code, Finding, Refusal, Remains, StrayRead, errors, finding
from tiletune.jobs.result import Result, describe, rounded_us
from tiletune.jobs.values import emulate, is_clean, lack_of_memory, what_remains
from tiletune.program.builder import check_block_dim
from tiletune.program.memory import Tensor
from tiletune.program.program import Program
from tiletune.timing import predict

Allocations = Mapping[Tensor, Allocation]
Outputs = Mapping[Tensor, Written]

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


def _written(program: Program) -> list[Tensor]:
    memories = {region.memory for each, _ in program.instructions for region in each.writes}
    return [each for each in program.tensors if each in memories]


def _without_untouched(program: Program) -> Program:
    """A kernel may reach any allocation, but those that it does not are none of its tensors."""
    memories = {x.memory for each, _ in program.instructions for x in each.reads + each.writes}
    program.tensors = [each for each in program.tensors if each in memories]
    return program


def _blank_reads(program: Program) -> Iterator[Finding]:
    written = _written(program)
    if blank := [x.name for x in program.tensors if x.role == "output" and x not in written]:
        message = f"the kernel reads {', '.join(blank)}, which nothing has written"
        fix = "fill it first, with aclrtMemcpy or aclrtMemset"
        yield finding(Code.UNINITIALIZED, message, fix=fix, warning=True)


@np.errstate(all="ignore")
def _emulated(program: Program, allocations: Allocations, faults: list[Finding]) -> Emulated:
    """Raises InputError if the emulator would run out of memory."""
    if lack := lack_of_memory(program):
        raise InputError(f"a launch needs {lack}; use smaller tensors")
    given = [each for each in program.tensors if each.role in ("input", "inout")]
    is_defined = all(allocations[each].is_defined for each in given)
    inputs = {each.name: allocations[each].given() for each in given}
    return emulate(program, inputs, clean=is_defined and is_clean(faults))


def _stores_undefined(written: Written) -> bool:
    if written.undefined is None or written.unwritten is None:
        return written.undefined is not None
    return bool((written.undefined & ~written.unwritten).any())


@dataclass
class Launcher:
    """Runs the launches of one executable, and keeps a result for each."""

    executable: Path
    chip: Chip
    auto_sync: bool
    time_limit_s: float
    results: list[Result]
    _names: Counter[str] = field(default_factory=Counter)

    def _new_result(self, call: KernelCall) -> Result:
        self._names[call.name] += 1
        name = f"{call.name}#{count}" if (count := self._names[call.name]) > 1 else call.name
        result = Result(name, "custom", self.chip.name, kernel="source")
        result.tiling = {"blockDim": call.block_dim}
        result.notes.append(f"launched at {str(call.place).removeprefix('host, ')}")
        self.results.append(result)
        return result

    def _recording(self, call: KernelCall, allocations: Allocations) -> Recording:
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
        return Recording(Runner(self.executable, launch, [*allocations, _NO_WORKSPACE], inputs))

    def _faults(self, program: Program) -> list[Finding]:
        """How much of an allocation has to be written is for the host to say, by what it copies."""
        return check(_without_untouched(program), self.chip, lambda tensor: tensor.size_bytes)

    def _program(
        self, recording: Recording, allocations: Allocations
    ) -> tuple[Program, Emulated | None]:
        """With its run on the emulator, if that was needed on the way. Raises Refusal."""

        def run(guessed: Program) -> Emulated:
            faults = self._faults(guessed)
            if what_remains(guessed, faults) is not Remains.VALUES:
                raise Doubt("the guesses have led to a fault")
            return _emulated(guessed, allocations, faults)

        program = recording.outline()
        return recording.emulated_program(run) if program.is_outline else (program, None)

    def __call__(self, call: KernelCall, memory: DeviceMemory) -> Launched:
        """An allocation is taken for an input until a kernel turns out to store into it."""
        result = self._new_result(call)
        while True:
            allocations = {each.tensor(): each for each in memory.named()}
            recording = self._recording(call, allocations)
            try:
                check_block_dim(call.block_dim)
                program, emulated = self._program(recording, allocations)
            except Refusal as refusal:
                result.findings += [refusal.finding, *_stray_pointers(call, memory)]
                result.printed = recording.printed()
                return Launched(result.findings, result.printed)
            written = [each for each in _written(program) if each in allocations]
            for each in written:
                allocations[each].is_input = False
            if all(each.role != "input" for each in written):
                break
        result.printed = recording.printed()
        outputs = self._check(program, allocations, emulated, result)
        result.findings += [*_blank_reads(program), *_stray_pointers(call, memory)]
        result.findings.sort(key=lambda each: each.severity)
        own = result.findings, result.printed, result.time_us
        return Launched(*own, program, allocations, outputs)

    def _check(
        self, program: Program, allocations: Allocations, emulated: Emulated | None, result: Result
    ) -> Outputs:
        """Fills the result in. There are no outputs where their values have no meaning."""
        faults = self._faults(program)
        describe(result, program)
        outputs: Outputs = {}
        if (remains := what_remains(program, faults)) is Remains.VALUES:
            outputs, found = emulated or _emulated(program, allocations, faults)
            spreads = any(map(_stores_undefined, outputs.values()))
            faults = [x.settled(spreads) if isinstance(x, StrayRead) else x for x in faults] + found
            result.checked = "full"
        elif remains is Remains.ORDER:
            faults += find_races(program)
        result.findings += faults
        if not errors(faults):
            result.time_us = rounded_us(predict(program, self.chip, direct=True).time_us)
        return outputs
