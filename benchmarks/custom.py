"""Compiled kernels: a transpose against the plain run of the built-in one, and a search."""

import resource
import sys
import time

import tiletune
from benchmarks.support import ROOT, bench_specs, cases_of, command_cost
from tiletune.checks import check
from tiletune.comparison.outputs import Comparison
from tiletune.emulator.plain import run_plain
from tiletune.emulator.races import find_races

VENDOR = ROOT.parent / "shared" / "kernels"
KERNELS = ROOT / "tests" / "ascendc" / "kernels"

MAX_RATIO, MAX_SEARCH_S = 2, 60
MAX_TENSOR_BYTES = 70 << 20


def cpu_s(work, repeats=2):
    """The least CPU time of some runs, with that of the kernel's process."""

    def now():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    times = []
    for _ in range(repeats):
        start = now()
        work()
        times.append(now() - start)
    return min(times)


def verify_plainly(case, tiling):
    operator = case.operator
    program, inputs = operator.program(tiling), operator.inputs(0)
    outputs, findings = run_plain(program, inputs)
    findings += check(program, case.chip) + find_races(program)
    expected = operator.reference(inputs)
    for tensor, written in outputs.items():
        findings += Comparison(program, tensor, written, expected[tensor.name], None).findings()
    return findings


def compiled(model, tiling):
    tensor = {"dtype": model.operator.dtype.name, "shape": list(model.operator.shape)}
    spec = {
        "op": "custom",
        "source": str(KERNELS / "vendor" / "transpose.cpp"),
        "entry": "transpose",
        "struct": str(KERNELS / "vendor" / "transpose_v2.h"),
        "include": [str(VENDOR)],
        "args": [{"name": "x", **tensor}, {"name": "y", "output": True, **tensor}],
        "reference": f"{KERNELS}/reference.py:swap_axes",
        "tiling": tiling,
    }
    return cases_of([spec])[0]


def transposes():
    if not VENDOR.is_dir():
        print("transposes: skipped, as the vendor's transpose102.h is not here")
        return True
    worst = 0
    for model in cases_of([each for each in bench_specs() if each["perm"] == "102"]):
        planned = tiletune.plan(model)
        if model.operator.arguments[0].size_bytes > MAX_TENSOR_BYTES or not planned.ok:
            continue
        case = compiled(model, planned.tiling)
        result = tiletune.verify(case, full=True)  # and warms the build
        assert result.ok and result.counts == planned.counts, model.name
        own_s = cpu_s(lambda: tiletune.verify(case, full=True))  # noqa: B023
        plain_s = cpu_s(lambda: verify_plainly(model, planned.tiling))  # noqa: B023
        worst = max(worst, own_s / plain_s)
        print(
            f"{model.name:44} compiled {own_s:.3f} s, plain {plain_s:.3f} s: {own_s / plain_s:.2f}"
        )
    print(f"worst ratio {worst:.2f} (target {MAX_RATIO})")
    return worst <= MAX_RATIO


def search():
    spec = "specs/custom_add.yaml"
    command_cost("-m", "tiletune", "plan", spec)
    cost = command_cost("-m", "tiletune", "search", spec, "--case", "large")
    print(f"search of a 16 MB add: {cost.cpu_s:.1f} s of CPU time (target {MAX_SEARCH_S})")
    return cost.cpu_s <= MAX_SEARCH_S


if __name__ == "__main__":
    sys.exit(0 if all([transposes(), search()]) else 1)
