"""Speed and memory of gather, index_add and row_expand, over the workloads in specs/."""

import random
import sys
from statistics import geometric_mean, median

import tiletune
from benchmarks.support import ROOT, bench_specs, cases_of, command_cost, cpu_s
from tiletune.jobs.evaluate import complete, evaluate
from tiletune.jobs.explore import walk

OPS = ("gather", "index_add", "row_expand")
VERIFY_TARGET, CANDIDATE_TARGET = 15, 2
TENSORS_TARGET, SPARE_MIB = 6, 200e6 / 2**20


def spec_of(op):
    return ROOT / "specs" / f"{op}.yaml"


def verify_ratio(case):
    """A full verify, with its planning and inputs, over the NumPy reference alone."""
    results = []
    verify_s = cpu_s(lambda: results.append(tiletune.verify(case, full=True)), 2)
    if not all(each.ok and each.checked == "full" for each in results):
        sys.exit(f"{case.name} does not verify")
    operator = case.operator.for_tiling(results[0].tiling)
    inputs = operator.inputs(0)
    reference_s = cpu_s(lambda: operator.reference(inputs), 2)
    ratio = verify_s / reference_s
    print(f"  {case.name:32} {1e3 * verify_s:8.1f} ms {1e3 * reference_s:9.3f} ms {ratio:8.1f}x")
    return ratio


def memory_share(case):
    """The peak memory of the command, as a share of what it may take."""
    arguments = "-m", "tiletune", "verify", "--full", spec_of(case.op), "--case", case.name
    tensors_mib = sum(each.size_bytes for each in case.operator.arguments) / 2**20
    return command_cost(*arguments)[2] / (TENSORS_TARGET * tensors_mib + SPARE_MIB)


def candidate_ms(cases, draws=8):
    """The median, over random tilings from the space."""
    rng, times = random.Random(0), []
    for case in cases:
        for _ in range(draws):
            knobs = walk(case.operator, {}, lambda _, values: rng.choice(values))
            if isinstance(knobs, dict):
                tiling = complete(case.operator, knobs, {})
                times.append(cpu_s(lambda case=case, tiling=tiling: evaluate(case, tiling), 2))
    return 1e3 * median(times)


def main(parts):
    workloads = {op: tiletune.load(spec_of(op)) for op in OPS}
    if "memory" in parts:  # first: a child's peak starts from this process's
        shares = {case.name: memory_share(case) for op in OPS for case in workloads[op]}
        worst = max(shares, key=shares.get)
        print(f"peak memory: at most {shares[worst]:.0%} of 6 x the tensors + 200 MB ({worst})")
    if "verify" in parts:
        ratios = []
        for op, cases in workloads.items():
            print(f"{op:34} {'verify':>11} {'reference':>12}")
            ratios += map(verify_ratio, cases)
            print(f"  geometric mean: {geometric_mean(ratios[-len(cases) :]):.1f}x")
        print(f"full verify: {geometric_mean(ratios):.1f}x the reference (target {VERIFY_TARGET}x)")
    if "candidates" in parts:
        transpose_ms = candidate_ms(cases_of(bench_specs()), 2)
        print(f"a transpose candidate: {transpose_ms:.2f} ms")
        for op, cases in workloads.items():
            ratio = candidate_ms(cases) / transpose_ms
            print(f"  {op}: {ratio:.1f}x that (target {CANDIDATE_TARGET}x)")


if __name__ == "__main__":
    main(sys.argv[1:] or ("memory", "verify", "candidates"))
