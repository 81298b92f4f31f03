"""What a search costs: against an empty study, on two processes, and on many cases."""

import json
import tempfile
from pathlib import Path

from benchmarks.support import bench_specs, cases_of, command_cost, cpu_s, empty_study_s
from tiletune.jobs.search.result import Settings
from tiletune.jobs.search.study import Study


def search_cost(specs, *options):
    with tempfile.TemporaryDirectory() as folder:
        (spec := Path(folder) / "op.yaml").write_text(json.dumps({"cases": specs}))
        return command_cost(
            "-m", "tiletune", "search", spec, "--json", "-o", Path(folder) / "table.yaml", *options
        )


def small_specs(count):
    return [
        {"op": "transpose", "dtype": "fp16", "perm": "102", "shape": [20 + n % 50, 8 + n // 50, 16]}
        for n in range(count)
    ]


def main():
    few, many = (search_cost(small_specs(count), "--trials", 20) for count in (100, 1000))
    print(
        f"1,000 cases / 100, at 20 trials: time {many.cpu_s / few.cpu_s:.1f}, memory "
        f"{many.peak_mib / few.peak_mib:.2f}",
        flush=True,
    )
    empty_s = empty_study_s()
    ratios = [
        cpu_s(Study(case, Settings()).fill, 1) / empty_s for case in cases_of(bench_specs())[::6]
    ]
    print(
        f"a default search / an empty study: mean {sum(ratios) / len(ratios):.2f}, worst "
        f"{max(ratios):.2f}",
        flush=True,
    )
    # In turns, and the best of each: a shared machine drifts by more than the margin.
    walls_s = [search_cost(bench_specs(), "--jobs", jobs).wall_s for jobs in (1, 2, 1, 2)]
    one, two = min(walls_s[::2]), min(walls_s[1::2])
    print(f"60 cases, --jobs 1 / --jobs 2, by the wall clock: {one / two:.2f}")


if __name__ == "__main__":
    main()
