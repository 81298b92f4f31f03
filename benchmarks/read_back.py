"""A compiled RMS norm that reads each row's sum back, against NumPy's float32 reference."""

import sys

import tiletune
from benchmarks.custom import cpu_s
from benchmarks.support import ROOT, command_cost

SPEC = ROOT / "benchmarks" / "kernels" / "rms_norm.yaml"
MAX_RATIOS = {"static": 4, "full": 15}
MAX_HUGE_MIB = 2048


def fresh(name):
    """A case that has kept nothing of an earlier run."""
    return next(each for each in tiletune.load(SPEC) if each.name == name)


def verify_s(name, mode, repeats=3):
    cases = [fresh(name) for _ in range(repeats)]

    def verify():
        assert tiletune.verify(cases.pop(), **{mode: True}).ok

    return cpu_s(verify, repeats)


def main():
    huge = command_cost("-m", "tiletune", "verify", SPEC, "--case", "huge", "--static")
    print(f"--static on 4 Mi rows of 4096: {huge.cpu_s:.1f} s, {huge.peak_mib:.0f} MiB")
    operator, holds = fresh("large").operator, huge.peak_mib <= MAX_HUGE_MIB
    inputs = operator.inputs(0)
    numpy_s = cpu_s(lambda: operator.reference(inputs), 3)
    for mode, limit in MAX_RATIOS.items():
        ratio = verify_s("large", mode) / numpy_s
        print(
            f"--{mode} on 16384 x 1024: {ratio:.1f} times NumPy's {numpy_s:.2f} s (limit {limit})"
        )
        holds &= ratio <= limit
    return holds


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
