"""The predicted gain over stock on all 60 shapes, and what is left to the bound."""

from statistics import geometric_mean

import tiletune
from benchmarks.support import bench_specs, cases_of


def main():
    print("| Case | Stock (us) | Tuned (us) | Gain | Range | Rests on | Tuned / bound | Changed |")
    print("|---|--:|--:|--:|--:|---|--:|---|")
    gains, ranges, left = [], [], []
    for case in cases_of(bench_specs()):
        result = tiletune.search(case)
        assert result.ok
        gains.append(result.stock_time_us / result.time_us)
        left.append(result.time_us / result.bound_us)
        stock, tuned = result.stock_tiling, result.tiling
        changed = ", ".join(f"{k} {tuned[k]}" for k in case.operator.knobs if tuned[k] != stock[k])
        ranges.append(result.gain_range)
        cells = (
            case.name.removeprefix("transpose-"),
            f"{result.stock_time_us:.1f} | {result.time_us:.1f} | {gains[-1]:.2f}",
            "{:.2f} to {:.2f}".format(*result.gain_range),
            result.gain_rests_on or "",
            f"{left[-1]:.2f} | {changed}",
        )
        print(f"| {' | '.join(cells)} |", flush=True)
    lows, highs = zip(*ranges, strict=True)
    print(
        f"\nGeometric means: gain {geometric_mean(gains):.2f}, from {geometric_mean(lows):.2f} to "
        f"{geometric_mean(highs):.2f}; tuned / bound {geometric_mean(left):.2f}. "
        f"The lowest end of any range: {min(lows):.2f}"
    )


if __name__ == "__main__":
    main()
