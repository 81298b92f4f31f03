"""A full verify against NumPy's own transpose, in CPU time, and its peak memory."""

import json
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import tiletune
from benchmarks.support import bench_specs, cases_of, command_cost, cpu_s

TIMED_UP_TO_BYTES = 64 << 20


def time_ratio(case):
    operator = case.operator
    x = operator.inputs(0)["x"]
    assert tiletune.verify(case, full=True).ok
    ours_s = cpu_s(lambda: tiletune.verify(case, full=True))
    return ours_s / cpu_s(lambda: np.ascontiguousarray(x.transpose(operator.perm)))


def peak_mib(spec):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "op.yaml").write_text(json.dumps(spec))
        return command_cost("-m", "tiletune", "verify", "--full", path).peak_mib


def main():
    specs = bench_specs()
    sized = [
        (case.operator.arguments[0].size_bytes, case, spec)
        for case, spec in zip(cases_of(specs), specs, strict=True)
    ]
    # Before this process has grown: a child starts with its parent's peak.
    for size_bytes, case, spec in sorted(sized, key=lambda each: each[0])[::-15]:
        peak, allowed = peak_mib(spec), 6 * size_bytes / 2**20 + 200
        print(f"{case.name}: peak {peak:.0f} MiB, {peak / allowed:.2f} of 6 x the tensor + 200 MiB")
    ratios = {
        case.name: time_ratio(case)
        for size_bytes, case, _ in sized
        if size_bytes <= TIMED_UP_TO_BYTES
    }
    for name, ratio in ratios.items():
        print(f"{name}: {ratio:.1f}")
    print(f"verify / NumPy, geometric mean of {len(ratios)}: {geometric_mean(ratios.values()):.2f}")


if __name__ == "__main__":
    main()
