"""The cost model against published measurements, on the rows that are not attention.

`--leave-out` also refits with each group left out in turn (a few minutes), `--fit` prints the
constants that the rows give, and `--plot FILE` draws predicted against measured.
"""

import argparse
import csv
from collections import defaultdict
from statistics import median

import numpy as np

from benchmarks.measured import measurements
from benchmarks.measured.row import DATA
from benchmarks.scores import scores
from tiletune.jobs.calibrate.fit import Fit
from tiletune.timing import predict

# Each is read off a row or two. Every fit starts from these, so that the shipped values, which
# have seen all rows, cannot leak into a fit that leaves some out. No other constant is fitted.
FIRST_ESTIMATES = {
    "launch_us": 1.5,
    "launch_per_core_us": 0.12,
    "launch_per_tiling_kib_us": 1.0,
    "launch_per_core_tiling_kib_us": 0.02,
    "triton_launch_us": 1.5,
    "triton_launch_per_core_us": 0.03,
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
    "bypass_burst_ns": 6.3,
    "lockstep_factor": 1.54,
    "atomic_latency_ns": 100,
    "l1_load_row_ns": 2.9,
    "unaligned_burst_bytes": 512,
    "contention_exponent": 3,
    "queue_call_cycles": 35,
    "ub_access_cycles": 11,
    "gm_near_access_ns": 50,
    "gm_far_access_ns": 100,
}


def fitted(timed):
    fit = Fit(
        [each._replace(chip=each.chip.with_timing(FIRST_ESTIMATES)) for each in timed],
        list(FIRST_ESTIMATES),
    )
    return fit, fit.solve(range(len(timed)), rounds=5)


def left_out_us(rows, fit, shifts):
    """Each row as a fit without its group predicts it."""
    slopes, predicted_us = fit.slopes(shifts, range(len(rows))), np.zeros(len(rows))
    for group in dict.fromkeys(row.group for row in rows):
        kept = [n for n, row in enumerate(rows) if row.group != group]
        left = [n for n, row in enumerate(rows) if row.group == group]
        errors = fit.errors(fit.solve(kept, 4, shifts, slopes[kept]), left)
        predicted_us[left] = np.exp(errors) * [rows[n].time_us for n in left]
    return predicted_us


def print_by_kind(errors, rows):
    kinds = defaultdict(list)
    for row in rows:
        kinds[row.kernel].append(errors[row.id])
    for kind, each in sorted(kinds.items(), key=lambda item: -median(item[1])):
        print(f"  {kind:24}{len(each):3} rows  median {median(each):4.0%}  worst {max(each):4.0%}")


def print_peer(errors):
    with (DATA / "peer_mskpp.csv").open(newline="") as file:
        peer = list(csv.DictReader(file))
    print(f"On msKPP's {len(peer)} rows, the median error:")
    print(f"  tiletune {median(errors[row['id']] for row in peer):.1%}")
    for setting in ("default", "hit1"):
        percents = [abs(float(row[f"error_{setting}_pct"])) for row in peer]
        print(f"  msKPP, {setting} {median(percents):.1f}%")


def plot(path, rows, predicted_us):
    from matplotlib.figure import Figure

    figure = Figure((5.6, 5), layout="constrained")
    axes = figure.subplots()
    ends = np.array([1, 3e6])
    axes.fill_between(ends, ends / 1.25, ends * 1.25, color="0.88", label="within 25%")
    for trust, label in (
        ("A", "vendor samples"),
        ("B", "contest kernels"),
        ("C", "Triton kernels"),
    ):
        points = [
            (row.time_us, us)
            for row, us in zip(rows, predicted_us, strict=True)
            if row.columns["trust"] == trust
        ]
        axes.scatter(*zip(*points, strict=True), s=12, label=label)
    axes.set(
        xscale="log",
        yscale="log",
        xlabel="measured (us)",
        ylabel="predicted (us)",
        xlim=ends,
        ylim=ends,
    )
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110, metadata={"Software": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leave-out", action="store_true")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--plot")
    options = parser.parse_args()
    rows, timed = zip(*measurements(), strict=True)
    predicted_us = [predict(each.program, each.chip, each.warm).time_us for each in timed]
    errors = {row.id: abs(us / row.time_us - 1) for row, us in zip(rows, predicted_us, strict=True)}
    print(f"{len(rows)} rows: {scores(rows, predicted_us)}")
    print_by_kind(errors, rows)
    print_peer(errors)
    if options.plot:
        plot(options.plot, rows, predicted_us)
    if options.fit or options.leave_out:
        fit, shifts = fitted(timed)
        for (name, first), shift in zip(FIRST_ESTIMATES.items(), shifts, strict=True):
            print(f"  {name}: {first * np.exp(shift):.3g}")
    if options.leave_out:
        print(f"Each group left out: {scores(rows, left_out_us(rows, fit, shifts))}")


if __name__ == "__main__":
    main()
