"""Runs a tiling on the emulator and compares its outputs with the reference."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from tiletune.checks import check
from tiletune.comparison.outputs import Comparison
from tiletune.comparison.tolerance import sample_of
from tiletune.comparison.weakness import weaknesses
from tiletune.emulator.batched import run_batched
from tiletune.emulator.capacity import free_memory_bytes
from tiletune.emulator.independence import Doubt
from tiletune.emulator.plain import Emulated, changing_stores, run_plain
from tiletune.emulator.polling import run_polling
from tiletune.emulator.races import find_races
from tiletune.emulator.stores import Written
from tiletune.ground.dtypes import Array
from tiletune.ground.errors import InputError, Problem
from tiletune.ground.findings import Code, Finding, Refusal, Remains, errors, remains_after
from tiletune.jobs.evaluate import Evaluation, judge
from tiletune.jobs.result import Checked
from tiletune.operator.base import BaseOperator
from tiletune.program.index import extremes
from tiletune.program.library.accuracy import exact_functions
from tiletune.program.library.call import LibraryCall
from tiletune.program.memory import GM, Tensor
from tiletune.program.program import Program, cite, ub_bytes
from tiletune.spec.case import Case

# Above either of these a case is sampled, unless the user asks for all of it.
FULL_TENSOR_BYTES = 320 << 20
FULL_INSTRUCTIONS = 1_000_000
_MEMORY_PER_TENSOR_BYTE = 3
_ALWAYS_FREE_BYTES = 64 << 20  # asking the system would slow a small case down
_FAR_UB_BYTES = 4 << 20
_STRAYS = {Code.UB_OVERFLOW, Code.GM_OUT_OF_BOUNDS}


class Values(NamedTuple):
    """How much was checked, and what was found beyond the static checks.

    `whole` takes the place of an evaluation whose Program was only an outline.
    """

    checked: Checked
    findings: list[Finding]
    notes: tuple[str, ...] = ()
    whole: Evaluation | None = None
    outputs: Mapping[Tensor, Written] = {}


def _tensor_bytes(program: Program) -> int:
    return sum(tensor.size_bytes for tensor in program.tensors)


def _is_large(program: Program) -> bool:
    instructions = sum(site.runs for _, site in program.instructions)
    # Routines run one instruction at a time.
    most_instructions = FULL_INSTRUCTIONS // (10 if program.routines else 1)
    return _tensor_bytes(program) > FULL_TENSOR_BYTES or instructions > most_instructions


def _strays_far(program: Program) -> bool:
    """Whether running a faulty Program would mostly be work outside its memories."""
    moved_bytes, limit_bytes = 0, 4 * _tensor_bytes(program) + (1 << 20)
    for instruction, site in program.instructions:
        for region in instruction.reads + instruction.writes:
            if region.memory.space is GM:
                moved_bytes += site.runs * max(region.size_bytes, 1)
                if max(map(abs, extremes(region.start))) > limit_bytes:
                    return True
            elif region.size_bytes + region.reach_bytes > _FAR_UB_BYTES:
                return True
    return moved_bytes > limit_bytes or ub_bytes(program.buffers) > _FAR_UB_BYTES


def is_clean(faults: list[Finding]) -> bool:
    """Whether the static findings leave the fast emulator open."""
    return all(each.severity == "warning" and each.code not in _STRAYS for each in faults)


def what_remains(program: Program, faults: list[Finding]) -> Remains:
    """What is worth checking after the static findings."""
    remains = remains_after(faults)
    is_lost = remains and not is_clean(faults) and _strays_far(program)
    return Remains.NOTHING if is_lost else remains


def lack_of_memory(program: Program) -> str:
    """How much a full run needs and how much is free, if that is too little."""
    need_bytes = _MEMORY_PER_TENSOR_BYTE * _tensor_bytes(program)
    free_bytes = free_memory_bytes() if need_bytes > _ALWAYS_FREE_BYTES else None
    if free_bytes is None or need_bytes <= free_bytes:
        return ""
    return f"about {need_bytes / 2**30:.1f} GiB of memory, but {free_bytes / 2**30:.1f} GiB is free"


def _require_memory(case: Case, program: Program) -> None:
    if lack := lack_of_memory(program):
        way_out = (
            "leave out --full" if case.operator.sample(0) else "use --static or a smaller shape"
        )
        message = f"case {case.name}: verifying it in full needs {lack}; {way_out}"
        raise InputError(Problem(message, case.file, case.line))


def emulate(program: Program, inputs: Mapping[str, Array], *, clean: bool = True) -> Emulated:
    """The fast way where the Program is statically `clean` and gives no cause for doubt."""
    assert not program.is_outline
    if any(instruction.polls for instruction, _ in program.instructions):
        outputs, findings = run_polling(program, inputs)
        return outputs, [*find_races(program), *findings]
    if clean:
        try:
            return run_batched(program, inputs), find_races(program, stored_once=True)
        except Doubt:
            pass
    outputs, findings = run_plain(program, inputs)
    changes = cache(partial(changing_stores, program, inputs))
    return outputs, [*find_races(program, changing_stores=changes), *findings]


def _expected_if_nudged(
    operator: BaseOperator, inputs: Mapping[str, Array], share: float, seed: int
) -> Mapping[str, Array]:
    """The reference's outputs, with each input in floating point a share larger or smaller."""
    rng, nudged = np.random.default_rng(seed), dict(inputs)
    for tensor in operator.arguments:
        if tensor.name in inputs and inputs[tensor.name].dtype.kind not in "iub":
            values = inputs[tensor.name]
            factors = np.where(rng.integers(0, 2, values.shape, bool), 1 + share, 1 - share)
            nudged[tensor.name] = (values * factors.astype(np.float32)).astype(values.dtype)
    try:
        return operator.reference(nudged)
    except Refusal:  # it may insist on something of its inputs
        return {}


def _largest(inputs: Mapping[str, Array]) -> float:
    """About the largest magnitude among them."""
    samples = [abs(sample_of(each.reshape(-1))) for each in inputs.values()]
    return max((each[np.isfinite(each)].max(initial=0) for each in samples), default=0.0)


def _function_limits(program: Program) -> dict[str, str]:
    """What the library calls of a Program do that their formulas do not, each with its fix."""
    return {
        f"the cause: on the chip, {deviation.cause}{cite(call.source)}": deviation.fix
        for call, _ in program.instructions
        if isinstance(call, LibraryCall) and (deviation := call.deviation)
    }


def _tolerance_notes(comparisons: list[Comparison]) -> tuple[str, ...]:
    limits = {
        each.tensor.name: f"compared within rtol {allowed.rtol:.3g}, atol {allowed.atol:.3g}"
        for each in comparisons
        if (allowed := each.allowance)
    }
    if len(set(limits.values())) == 1:
        return (*set(limits.values()),)
    return tuple(f"{name} is {limit}" for name, limit in limits.items())


def _check_outlined(case: Case, outlined: Evaluation, seed: int) -> Values:
    inputs = case.operator.inputs(seed)

    def run(program: Program) -> Emulated:
        faults = check(program, case.chip, case.operator.masked_bytes)
        if what_remains(program, faults) is not Remains.VALUES:
            raise Doubt("the guesses have led to a fault")
        return emulate(program, inputs, clean=is_clean(faults))

    program, emulated = case.operator.emulated_program(outlined.tiling, run)
    whole = judge(case, outlined.tiling, program)
    values = check_values(case, whole, full=True, inputs=inputs, emulated=emulated)
    return values._replace(whole=whole)


@np.errstate(all="ignore")
def check_values(
    case: Case,
    evaluation: Evaluation,
    *,
    full: bool = False,
    seed: int = 0,
    inputs: Mapping[str, Array] | None = None,
    emulated: Emulated | None = None,
) -> Values:
    """Checks all that still has a meaning after the static findings. Raises Refusal.

    `inputs` and `emulated` spare making those again.
    """
    operator, program = case.operator.for_tiling(evaluation.tiling), evaluation.program
    if program is None or (remains := what_remains(program, evaluation.faults)) is Remains.NOTHING:
        return Values("static", [])
    if remains is Remains.ORDER:
        return Values("static", find_races(program, sampled=_is_large(program)))
    sample = operator.sample(seed) if not full and _is_large(program) else None
    expected: Mapping[str, Array]
    if sample:
        inputs = {}
        outputs, findings = run_plain(program, sample.inputs, sampled=True)
        findings[:0] = find_races(program, sampled=True)
        expected = {
            tensor.name: sample.outputs[tensor.name](written.positions)
            for tensor, written in outputs.items()
            if written.positions is not None and tensor.name in sample.outputs
        }
    else:
        if errors(evaluation.findings) and lack_of_memory(program):
            return Values("static", [])
        _require_memory(case, program)
        if program.is_outline:
            return _check_outlined(case, evaluation, seed)
        inputs = operator.inputs(seed) if inputs is None else inputs
        outputs, findings = emulated or emulate(program, inputs, clean=is_clean(evaluation.faults))
        expected = operator.reference(inputs)
    if_nudged = cache(partial(_expected_if_nudged, operator, inputs))

    largest_input = _largest(inputs)

    def compared(tensor: Tensor, written: Written) -> Comparison:
        return Comparison(
            program,
            tensor,
            written,
            expected.get(tensor.name),
            operator.tolerance_for(tensor, evaluation.tiling, program),
            lambda share, seed: if_nudged(share, seed).get(tensor.name),
            largest_input,
        )

    def passes_if_exact() -> bool:
        with exact_functions():
            exact, _ = emulate(program, inputs, clean=is_clean(evaluation.faults))
        return not any(any(compared(*each).findings()) for each in exact.items())

    comparisons = [compared(*each) for each in outputs.items()]
    faults = [found for each in comparisons for found in each.findings()]
    if faults and not sample and (limits := _function_limits(program)) and passes_if_exact():
        fix = "; or ".join(dict.fromkeys(limits.values()))
        faults = [replace(each, where=(*limits, *each.where), fix=fix) for each in faults]
    findings += faults
    tolerances = {x: operator.tolerance_for(x, evaluation.tiling, program) for x in outputs}
    of_floats = [each for tensor, each in tolerances.items() if tensor.dtype.is_float]
    for each, tolerance in zip(comparisons, tolerances.values(), strict=True):
        if operator.kernel_files():  # a built-in operator's inputs and tolerances are our own
            findings += weaknesses(each, tolerance in of_floats)
    checked: Checked = "sampled" if sample else "full"
    return Values(checked, findings, _tolerance_notes(comparisons), outputs=outputs)
