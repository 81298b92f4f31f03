"""The predicted gain over stock on all 60 shapes, and what is left to the bound."""

from statistics import geometric_mean

import tiletune
from benchmarks.support import bench_specs, cases_of


def main():
    print(
        "| Case | Stock (us) | Tuned (us) | Gain | Tuned / bound | Changed "
        "|\n|---|--:|--:|--:|--:|---|"
    )
    gains, left = [], []
    for case in cases_of(bench_specs()):
        result = tiletune.search(case)
        assert result.ok
        gains.append(result.stock_time_us / result.time_us)
        left.append(result.time_us / result.bound_us)
        stock, tuned = result.stock_tiling, result.tiling
        changed = ", ".join(f"{k} {tuned[k]}" for k in case.operator.knobs if tuned[k] != stock[k])
        figures = (
            f"{result.stock_time_us:.1f} | {result.time_us:.1f} | {gains[-1]:.2f} | {left[-1]:.2f}"
        )
        print(f"| {case.name.removeprefix('transpose-')} | {figures} | {changed} |", flush=True)
    print(
        f"\nGeometric means: gain {geometric_mean(gains):.2f}, tuned / bound "
        f"{geometric_mean(left):.2f}"
    )


if __name__ == "__main__":
    main()
