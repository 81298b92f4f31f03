"""The cost model against published measurements of vector kernels.

`--leave-out` also refits with each source left out in turn (a few minutes), `--fit` prints the
constants that the rows give, and `--plot FILE` draws predicted against measured.
"""

import argparse
import csv
from collections import defaultdict
from statistics import median

import numpy as np

from benchmarks.measured import measurements, predicted_us
from benchmarks.measured.row import DATA
from benchmarks.scores import scores
from tiletune.jobs.calibrate.fit import Fit

# Each is read off a row or two. Every fit starts from these, so that the shipped values, which
# have seen all rows, cannot leak into a fit that leaves some out. No other constant is fitted.
FIRST_ESTIMATES = {
    "launch_us": 1.5,
    "launch_per_core_us": 0.12,
    "launch_per_tiling_kib_us": 1.0,
    "launch_per_core_tiling_kib_us": 0.02,
    "direct_launch_us": 1.0,
    "direct_launch_per_core_us": 0.03,
    "direct_entry_us": 0.5,
    "wave_us": 0.5,
    "sync_all_us": 1.0,
    "hbm_load_latency_ns": 200,
    "l2_load_latency_ns": 110,
    "store_latency_ns": 130,
    "l2_load_bytes_per_cycle": 100,
    "load_burst_ns": 3,
    "store_burst_ns": 6,
    "short_load_burst_ns": 12,
    "short_store_burst_ns": 48,
    "unaligned_load_line_ns": 25,
    "unaligned_store_line_ns": 15,
    "off_line_slowdown": 0.15,
    "bypass_burst_ns": 6.3,
    "lockstep_factor": 1.54,
    "atomic_latency_ns": 100,
    "l1_load_row_ns": 2.9,
    "unaligned_burst_bytes": 512,
    "contention_exponent": 3,
    "line_store_ns": 48,
    "reduce_startup_cycles": 66,
    "write_conflict_cycles": 1,
    "queue_call_cycles": 35,
    "ub_access_cycles": 11,
    "next_access_share": 0.5,
    "gm_near_access_ns": 10,
    "gm_far_access_ns": 100,
    "hbm_gb_per_s of Ascend910B1": 1500,
    "hbm_gb_per_s of Ascend910B2": 1500,
    "hbm_gb_per_s of Ascend910B4": 800,
    "hbm_gb_per_s of Ascend910B4-1": 800,
    "l2_gb_per_s of Ascend910B1": 5200,
    "l2_gb_per_s of Ascend910B4": 3200,
    "l2_gb_per_s of Ascend910B4-1": 3200,
}
SHORT_US = 25  # where a search claims most of its gains


class PublishedFit(Fit):
    """A fit from the first estimates, in which an unknown may belong to one chip."""

    def __init__(self, rows, timed):
        self.rows = rows
        super().__init__(list(timed), list(FIRST_ESTIMATES))
        for row, each in enumerate(timed):
            firsts = {self.constant(name, row): value for name, value in FIRST_ESTIMATES.items()}
            firsts.pop(None)
            self.measurements[row] = each._replace(chip=each.chip.with_timing(firsts))

    def constant(self, name, row):
        constant, _, chip = name.partition(" of ")
        return constant if chip in ("", self.measurements[row].chip.name) else None

    def _error(self, row, prediction):
        return np.log(self.rows[row].measured_part_us(prediction) / self.rows[row].time_us)

    def rows_without(self, source=None):
        return [n for n, row in enumerate(self.rows) if row.source != source and row.is_fitted]


def left_out_us(rows, fit, shifts):
    """Each row as a fit without its source predicts it. Only the slopes are those of `shifts`."""
    slopes, times_us = fit.slopes(shifts, range(len(rows))), np.zeros(len(rows))
    for source in dict.fromkeys(row.source for row in rows):
        kept = fit.rows_without(source)
        left = [n for n, row in enumerate(rows) if row.source == source]
        own = fit.solve(kept, rounds=4, slopes=slopes[kept])
        errors = fit.errors(own, left)
        times_us[left] = np.exp(errors) * [rows[n].time_us for n in left]
    return times_us


def print_scores(title, rows, times_us):
    errors = [(row, abs(us / row.time_us - 1)) for row, us in zip(rows, times_us, strict=True)]
    parts = {f"under {SHORT_US} us": [error for row, error in errors if row.time_us < SHORT_US]}
    for row, error in errors:
        parts.setdefault(row.source, []).append(error)
    print(f"{title}, {len(rows)} rows: {scores(rows, times_us)}")
    for name, each in parts.items():
        print(f"  {name:36}{len(each):4} rows  median {median(each):5.1%}")


def print_by_kind(errors, rows):
    kinds = defaultdict(list)
    for row in rows:
        kinds[row.kernel].append(errors[row.id])
    for kind, each in sorted(kinds.items(), key=lambda item: -median(item[1])):
        print(f"  {kind:32}{len(each):3} rows  median {median(each):4.0%}  worst {max(each):4.0%}")


def print_peer(errors):
    with (DATA / "peer_mskpp.csv").open(newline="") as file:
        peer = list(csv.DictReader(file))
    print(f"On msKPP's {len(peer)} rows, the median error:")
    print(f"  tiletune {median(errors[row['id']] for row in peer):.1%}")
    for setting in ("default", "hit1"):
        percents = [abs(float(row[f"error_{setting}_pct"])) for row in peer]
        print(f"  msKPP, {setting} {median(percents):.1f}%")


def plot(path, rows, times_us):
    from matplotlib.figure import Figure

    figure = Figure((5.6, 5), layout="constrained")
    axes = figure.subplots()
    ends = np.array([0.5, 3e6])
    axes.fill_between(ends, ends / 1.25, ends * 1.25, color="0.88", label="within 25%")
    for source in dict.fromkeys(row.source for row in rows):
        pairs = zip(rows, times_us, strict=True)
        points = [(row.time_us, us) for row, us in pairs if row.source == source]
        axes.scatter(*zip(*points, strict=True), s=12, label=source)
    axes.set(
        xscale="log",
        yscale="log",
        xlabel="measured (us)",
        ylabel="predicted (us)",
        xlim=ends,
        ylim=ends,
    )
    axes.legend(frameon=False, fontsize="small")
    figure.savefig(path, dpi=110, metadata={"Software": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leave-out", action="store_true")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--plot")
    options = parser.parse_args()
    rows, timed = zip(*measurements(), strict=True)
    times_us = list(map(predicted_us, rows, timed))
    errors = {row.id: abs(us / row.time_us - 1) for row, us in zip(rows, times_us, strict=True)}
    print_scores("As shipped", rows, times_us)
    print("By kind of kernel:")
    print_by_kind(errors, rows)
    print_peer(errors)
    if options.fit or options.leave_out:
        fit = PublishedFit(rows, timed)
        shifts = fit.solve(fit.rows_without(), rounds=3)
        print("Fitted to all rows:")
        for (name, first), shift in zip(FIRST_ESTIMATES.items(), shifts, strict=True):
            print(f"  {name}: {first * np.exp(shift):.4g}")
    if options.leave_out:
        times_us = left_out_us(rows, fit, shifts)
        print_scores("Each source left out", rows, times_us)
    if options.plot:
        plot(options.plot, rows, times_us)


if __name__ == "__main__":
    main()
