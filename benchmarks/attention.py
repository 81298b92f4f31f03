"""Attention: accuracy against measured kernels, and the speed and memory of each command.

Name any of the parts accuracy, plan, verify, memory, search and search_of_2k, or none for all.
"""

import csv
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

import tiletune
from benchmarks.support import ROOT, cases_of, command_cost, cpu_s, empty_study_s

ERROR_TARGET, PLAN_TARGET, VERIFY_TARGET, SEARCH_TARGET = 0.25, 3, 20, 10
MEMORY_TARGET_MIB, SEARCH_TARGET_S = 2048, 60

COMMON = {"op": "flash_attention", "dtype": "float16", "layout": "BNSD", "d": 128}
CAUSAL = {**COMMON, "mask": "compressed", "sparse_mode": 2}
LARGE = {
    "32 heads of 32k, causal": {**CAUSAL, "n1": 32, "s1": 32768},
    "the same with a full bias": {**CAUSAL, "n1": 32, "s1": 32768, "pse_shape": "bnss"},
    "8 heads, 32k packed": {
        **CAUSAL,
        "n1": 8,
        "layout": "TND",
        "sparse_mode": 3,
        "seq_lens_q": [16384, 8192, 5000, 3192],
    },
}


def predicted_and_measured():
    """For each row's shape, the stock tiling: the measured kernels' own tiles do not carry over."""
    with (ROOT / "tests" / "data" / "kernel_times.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["kernel"] == "flash_attention"]
    times_us = {}
    for row in rows:
        chip = row["chip"] if row["chip"].startswith("Ascend") else "Ascend910_9391"
        if (chip, row["shape"]) not in times_us:
            sizes = dict(zip(("s1", "s2", "d"), row["shape"].split("x"), strict=True))
            (case,) = cases_of([{**COMMON, **sizes, "n1": 1, "chip": chip, "cache": row["cache"]}])
            times_us[chip, row["shape"]] = tiletune.plan(case, stock=True).time_us
        yield row["id"], times_us[chip, row["shape"]], float(row["task_us"])


def accuracy():
    errors = []
    for name, predicted_us, measured_us in predicted_and_measured():
        errors.append(predicted_us / measured_us - 1)
        print(
            f"  {name:20} {predicted_us:9.1f} us for {measured_us:9.1f} measured {errors[-1]:+5.0%}"
        )
    print(f"median error: {median(map(abs, errors)):.1%} (target {ERROR_TARGET:.0%})")


def command(name, keys, repeats=1):
    """The least CPU seconds and peak MiB of a whole command."""
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder) / "op.yaml"
        spec.write_text(json.dumps(keys))
        return min(command_cost("-m", "tiletune", name, spec)[1:] for _ in range(repeats))


def plan():
    small_s, large_s = (
        command("plan", {**CAUSAL, "n1": n1, "s1": s1}, 5)[0] for n1, s1 in ((1, 2048), (32, 32768))
    )
    print(
        f"plan, 32 heads of 32k: {large_s:.2f} s, {large_s / small_s:.1f}x one head of 2k",
        f"(target {PLAN_TARGET}x)",
    )


def verify():
    q, k, v = np.random.default_rng(0).random((3, 2, 2048, 128), np.float32)

    def plain():
        scores = q @ k.swapaxes(1, 2) * np.float32(128**-0.5)
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        return weights / weights.sum(-1, keepdims=True) @ v

    plain_s = cpu_s(plain, 5)
    alibi = {**CAUSAL, "pse_shape": "slope_n", "pse_type": 2}
    for name, keys in {"dense": COMMON, "causal": CAUSAL, "causal with slopes": alibi}.items():
        (case,) = cases_of([{**keys, "n1": 2, "s1": 2048}])
        verify_s = cpu_s(lambda case=case: tiletune.verify(case, full=True))
        print(
            f"full verify, {name}: {verify_s:.2f} s, {verify_s / plain_s:.1f}x NumPy's",
            f"(target {VERIFY_TARGET}x)",
        )


def memory():
    for name, keys in LARGE.items():
        time_s, peak_mib = command("verify", keys)
        print(
            f"sampled verify, {name}: {time_s:.1f} s, {peak_mib:.0f} MiB",
            f"(target {MEMORY_TARGET_MIB})",
        )


def search_of_2k():
    empty_s = empty_study_s()
    alibi = {**CAUSAL, "pse_shape": "slope_n", "pse_type": 2}
    for keys in {**COMMON, "n1": 1}, {**CAUSAL, "n1": 2}, {**alibi, "n1": 16}:
        (case,) = cases_of([{**keys, "s1": 2048}])
        search_s = cpu_s(lambda case=case: tiletune.search(case), 1)
        verify_s = cpu_s(lambda case=case: tiletune.verify(case), 1)
        print(
            f"search, {case.name}: {search_s / empty_s:.1f} empty studies (of {SEARCH_TARGET}),",
            f"of which about {verify_s / empty_s:.1f} verify the winner",
        )


def search():
    for name, keys in list(LARGE.items())[::2]:
        time_s, peak_mib = command("search", keys)
        print(f"search, {name}: {time_s:.0f} s (target {SEARCH_TARGET_S}), {peak_mib:.0f} MiB")


if __name__ == "__main__":
    parts = (
        memory,
        search,
        search_of_2k,
        plan,
        verify,
        accuracy,
    )  # a child's peak starts from this process's
    for part in parts:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
