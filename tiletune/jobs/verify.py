"""Runs a tiling on the emulator and compares its output with the reference."""

from collections.abc import Mapping

import numpy as np

from tiletune.emulator.batched import run_batched
from tiletune.emulator.capacity import free_memory_bytes
from tiletune.emulator.compare import compare
from tiletune.emulator.independence import Doubt
from tiletune.emulator.plain import run_plain
from tiletune.emulator.races import find_races
from tiletune.emulator.stores import Written
from tiletune.ground.dtypes import Array
from tiletune.ground.errors import InputError, Problem
from tiletune.ground.findings import Code, Finding, Refusal, errors
from tiletune.jobs.evaluate import Evaluation
from tiletune.jobs.plan import planned
from tiletune.jobs.result import Checked, Result
from tiletune.program.index import extremes
from tiletune.program.memory import GM, Tensor
from tiletune.program.program import Program
from tiletune.spec.case import Case

# Above either of these a case is sampled, unless the user asks for all of it.
FULL_TENSOR_BYTES = 320 << 20
FULL_INSTRUCTIONS = 1_000_000

_MEMORY_PER_TENSOR_BYTE = 3
_ALWAYS_FREE_BYTES = 64 << 20  # asking the system would slow a small case down


def _tensor_bytes(program: Program) -> int:
    return sum(tensor.size_bytes for tensor in program.tensors)


def _is_large(program: Program) -> bool:
    instructions = sum(site.runs for _, site in program.instructions)
    # Routines run one instruction at a time.
    most_instructions = FULL_INSTRUCTIONS // (10 if program.routines else 1)
    return _tensor_bytes(program) > FULL_TENSOR_BYTES or instructions > most_instructions


def _strays_far(program: Program) -> bool:
    """Whether running a faulty Program would mostly be work outside its tensors."""
    moved_bytes, limit_bytes = 0, 4 * _tensor_bytes(program) + (1 << 20)
    for instruction, site in program.instructions:
        for region in instruction.reads + instruction.writes:
            if region.memory.space is GM:
                moved_bytes += site.runs * max(region.size_bytes, 1)
                if max(map(abs, extremes(region.start))) > limit_bytes:
                    return True
    return moved_bytes > limit_bytes


def _require_memory(case: Case, program: Program) -> None:
    need_bytes = _MEMORY_PER_TENSOR_BYTE * _tensor_bytes(program)
    free_bytes = free_memory_bytes() if need_bytes > _ALWAYS_FREE_BYTES else None
    if free_bytes is not None and need_bytes > free_bytes:
        way_out = (
            "leave out --full" if case.operator.sample(0) else "use --static or a smaller shape"
        )
        message = (
            f"case {case.name}: verifying it in full needs about {need_bytes / 2**30:.1f} GiB of "
            f"memory, but {free_bytes / 2**30:.1f} GiB is free; {way_out}"
        )
        raise InputError(Problem(message, case.file, case.line))


def emulate(
    program: Program, inputs: Mapping[str, Array], *, clean: bool = True
) -> tuple[dict[Tensor, Written], list[Finding]]:
    """The fast way where the Program is statically `clean` and gives no cause for doubt."""
    if clean:
        try:
            return run_batched(program, inputs), find_races(program, stored_once=True)
        except Doubt:
            pass
    outputs, findings = run_plain(program, inputs)
    return outputs, [*find_races(program), *findings]


def check_values(
    case: Case, evaluation: Evaluation, *, full: bool = False, seed: int = 0
) -> tuple[Checked, list[Finding]]:
    """How much was checked, and what was found beyond the static checks."""
    operator, program = case.operator.for_tiling(evaluation.tiling), evaluation.program
    faults = {each.code for each in errors(evaluation.findings)}
    keeps_values = all(code.traits.keeps_values for code in faults)
    if program is None or not keeps_values or (faults and _strays_far(program)):
        return "static", []
    sample = operator.sample(seed) if not full and _is_large(program) else None
    expected: Mapping[str, Array]
    with np.errstate(all="ignore"):
        if sample:
            outputs, findings = run_plain(program, sample.inputs, sampled=True)
            findings[:0] = find_races(program, sampled=True)
            expected = {
                tensor.name: sample.outputs[tensor.name](written.positions)
                for tensor, written in outputs.items()
                if written.positions is not None and tensor.name in sample.outputs
            }
        else:
            _require_memory(case, program)
            inputs = operator.inputs(seed)
            outputs, findings = emulate(program, inputs, clean=not faults)
            expected = operator.reference(inputs)
    tolerance = operator.tolerance_for(evaluation.tiling, program)
    for tensor, written in outputs.items():
        findings += compare(
            program,
            tensor,
            written,
            expected.get(tensor.name),
            tolerance if tensor.dtype.is_float else None,
        )
    return "sampled" if sample else "full", findings


def add_values(
    case: Case, evaluation: Evaluation, result: Result, *, full: bool = False, seed: int = 0
) -> None:
    """Puts the outcome of `check_values` into a static result."""
    try:
        result.checked, findings = check_values(case, evaluation, full=full, seed=seed)
    except Refusal as refusal:
        findings = [refusal.finding]
    # The emulator also says which elements are unwritten.
    superseded = {Code.UNWRITTEN_OUTPUT} & {each.code for each in findings}
    result.findings = [each for each in result.findings if each.code not in superseded] + findings
    result.findings.sort(key=lambda each: each.severity)
    program = evaluation.program
    tolerance = program and case.operator.tolerance_for(evaluation.tiling, program)
    if tolerance and result.checked != "static":
        result.notes.append(f"compared within rtol {tolerance.rtol:.3g}, atol {tolerance.atol:.3g}")


def verify(
    case: Case, *, static: bool = False, full: bool = False, seed: int = 0, stock: bool = False
) -> Result:
    """Plans the case, and checks the values too: a large case only in part, unless `full`."""
    case = case.for_seed(seed)
    if static:
        return planned(case, stock)
    return planned(
        case, stock, lambda chosen, result: add_values(case, chosen, result, full=full, seed=seed)
    )
