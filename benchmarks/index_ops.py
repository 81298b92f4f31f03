"""Speed and memory of gather, index_add and row_expand, over the workloads in specs/."""

import random
import sys
from functools import partial
from statistics import geometric_mean, median

import numpy as np

import tiletune
from benchmarks.support import ROOT, bench_specs, cases_of, command_cost, cpu_s
from tiletune.jobs.evaluate import complete, evaluate
from tiletune.jobs.explore import walk

OPS = ("gather", "index_add", "row_expand")
VERIFY_TARGET, CANDIDATE_TARGET = 15, 2
TENSORS_TARGET, SPARE_MIB = 6, 200e6 / 2**20


def spec_of(op):
    return ROOT / "specs" / f"{op}.yaml"


def one_liner(operator, inputs):
    """The operator as a user would write it. Only index_add's own reference is another."""
    if operator.name != "index_add":
        return operator.reference(inputs)
    own, source = (inputs[name].view(operator.dtype.numpy) for name in ("self", "source"))
    sums, addends = own.copy(), source * source.dtype.type(operator.alpha)
    return np.add.at(sums, (*[slice(None)] * operator.axis, inputs["index"]), addends)


def verify_ratios(case):
    """A full verify, with its planning and inputs, over each NumPy version alone."""
    results = []
    verify_s = cpu_s(lambda: results.append(tiletune.verify(case, full=True)))
    if not all(each.ok and each.checked == "full" for each in results):
        sys.exit(f"{case.name} does not verify")
    operator = case.operator.for_tiling(results[0].tiling)
    inputs = operator.inputs(0)
    reference_s = cpu_s(lambda: operator.reference(inputs))
    times_s = verify_s, reference_s, cpu_s(lambda: one_liner(operator, inputs), 2)
    print(f"  {case.name:32}", *(f"{1e3 * each:10.3f}" for each in times_s))
    return [verify_s / each for each in times_s[1:]], reference_s


def means(timings):
    own, plain = map(geometric_mean, zip(*(ratios for ratios, _ in timings), strict=True))
    return f"{own:.1f}x the reference, {plain:.1f}x the one-liner"


def memory_share(case):
    """The peak memory of the command, as a share of what it may take."""
    arguments = "-m", "tiletune", "verify", "--full", spec_of(case.op), "--case", case.name
    tensors_mib = sum(each.size_bytes for each in case.operator.arguments) / 2**20
    return command_cost(*arguments)[2] / (TENSORS_TARGET * tensors_mib + SPARE_MIB)


def candidates(cases, draws):
    """Random tilings from each case's space."""
    rng = random.Random(0)
    for case in cases * draws:
        knobs = walk(case.operator, {}, lambda _, values: rng.choice(values))
        if isinstance(knobs, dict):
            yield partial(evaluate, case, complete(case.operator, knobs, {}))


def candidate_ms(workloads):
    """The median for each operator. They take turns, so that a busy machine slows all alike."""
    drawn = {op: list(candidates(cases, 120 // len(cases))) for op, cases in workloads.items()}
    rounds = [{op: [cpu_s(each, 1) for each in drawn[op]] for op in drawn} for _ in range(4)]
    return {op: 1e3 * median(map(min, *(times[op] for times in rounds))) for op in drawn}


def main(parts):
    workloads = {op: tiletune.load(spec_of(op)) for op in OPS}
    if "memory" in parts:  # first: a child's peak starts from this process's
        shares = {case.name: memory_share(case) for op in OPS for case in workloads[op]}
        worst = max(shares, key=shares.get)
        print(f"peak memory: at most {shares[worst]:.0%} of 6 x the tensors + 200 MB ({worst})")
    if "verify" in parts:
        ratios = []
        for op, cases in workloads.items():
            print(f"{op:34}   verify ms  reference  one-liner")
            ratios += map(verify_ratios, cases)
            print(f"  geometric mean: {means(ratios[-len(cases) :])}")
        print(f"full verify: {means(ratios)} (target {VERIFY_TARGET}x)")
        slow = [each for each in ratios if each[1] > 1e-3]
        print(f"  on the {len(slow)} whose reference takes over 1 ms: {means(slow)}")
    if "candidates" in parts:
        times_ms = candidate_ms({"transpose": cases_of(bench_specs()), **workloads})
        print(f"a transpose candidate: {times_ms['transpose']:.2f} ms")
        for op in OPS:
            ratio = times_ms[op] / times_ms["transpose"]
            print(f"  {op}: {ratio:.1f}x that (target {CANDIDATE_TARGET}x)")


if __name__ == "__main__":
    main(sys.argv[1:] or ("memory", "verify", "candidates"))
