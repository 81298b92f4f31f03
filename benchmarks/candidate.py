"""What one candidate and one `plan` cost, against Optuna's TPE and against importing NumPy."""

import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean, mean

import yaml

from benchmarks.support import bench_specs, cases_of, command_cost, cpu_s, empty_study_s
from tiletune.jobs.evaluate import evaluate
from tiletune.jobs.plan import make_plan


def candidates_s(cases):
    """They take turns, so that a busy machine slows all alike."""
    candidates = [partial(evaluate, case, make_plan(case).chosen.tiling) for case in cases]
    rounds = [[cpu_s(each, 1) for each in candidates] for _ in range(7)]
    return list(map(min, *rounds))


def grown(spec, factor):
    """With its longest axis that many times as long."""
    shape = [int(each) for each in spec["shape"].split("x")]
    shape[shape.index(max(shape[:-1])) if spec["perm"] == "102" else 0] *= factor
    return spec | {"shape": shape}


def least_cpu_s(*arguments):
    return min(command_cost(*arguments).cpu_s for _ in range(5))


def main():
    specs, proposal_s = bench_specs(), empty_study_s() / 200
    sizes = ([grown(each, n) for n in (1, 10, 100)] for each in specs)
    small, large, huge = zip(*(candidates_s(cases_of(each)) for each in sizes), strict=True)
    print(f"a TPE proposal: {1000 * proposal_s:.2f} ms")
    print(
        f"candidate / proposal: mean {mean(small) / proposal_s:.2f}, worst "
        f"{max(small) / proposal_s:.2f}"
    )
    for label, before, after in (("10 x / 1 x", small, large), ("100 x / 10 x", large, huge)):
        growth = [b / a for a, b in zip(before, after, strict=True)]
        print(
            f"candidate at {label} the tensor: geometric mean "
            f"{geometric_mean(growth):.2f}, worst {max(growth):.2f}"
        )
    with tempfile.TemporaryDirectory() as folder:
        one, many = Path(folder) / "one.yaml", Path(folder) / "many.yaml"
        one.write_text(yaml.safe_dump(specs[32]))
        many.write_text(
            yaml.safe_dump({"cases": [grown(each, n) for each in specs for n in range(1, 11)]})
        )
        per_case_s = least_cpu_s("-m", "tiletune", "plan", "--json", many) / 600
        print(f"plan --json, for each of 600 cases / proposal: {per_case_s / proposal_s:.2f}")
        ratio = least_cpu_s("-m", "tiletune", "plan", one) / least_cpu_s("-c", "import numpy")
        print(f"plan of one transpose / import numpy: {ratio:.2f}")


if __name__ == "__main__":
    main()
