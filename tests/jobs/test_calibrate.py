"""Fitting a chip to measurements."""

import csv
import json
import random
from itertools import product

import pytest

import tiletune
from tests.support import CHIP, case_of, cli

TRUE = {"hbm_gb_per_s": 1000, "launch_per_core_us": 0.2, "launch_us": 4}
COLUMNS = "op", "function", "dtype", "shape", "blockDim", "tileLength", "bufferNum"


@pytest.fixture(scope="module")
def measured():
    """Times from a perturbed chip, with 3% of noise."""
    rng, rows = random.Random(0), []
    for length, cores, tile in product(
        (1 << 14, 1 << 18, 1 << 22, 1 << 25), (2, 8, 24, 48), (1024, 4096, 8192)
    ):
        row = dict(
            zip(
                COLUMNS,
                ("elementwise", "add", "fp16", length, cores, tile, rng.choice((1, 2))),
                strict=True,
            )
        )
        spec = {key: row[key] for key in COLUMNS[:4]} | {
            "tiling": {key: row[key] for key in COLUMNS[4:]}
        }
        time_us = tiletune.plan(case_of(**spec, chip={"timing": TRUE})).time_us * rng.gauss(1, 0.03)
        rows.append((row, spec, round(time_us, 3)))
    return rows


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def calibrated(folder, *arguments):
    return json.loads(
        cli("calibrate", *arguments, "-o", "chip.yaml", "--json", cwd=folder, check=True).stdout
    )


def test_a_perturbed_chip_is_recovered_from_noisy_times(tmp_path, measured):
    write_csv(
        tmp_path / "times.csv", [row | {"measured_us": time_us} for row, _, time_us in measured]
    )
    report = calibrated(tmp_path, "times.csv")
    assert (report["fit_rows"], report["held_out_rows"]) == (36, 12)
    assert report["error_after"]["median"] < 0.04 < 0.1 < report["error_before"]["median"]
    timing = case_of(**measured[0][1], chip=str(tmp_path / "chip.yaml")).chip.timing
    assert {name: timing[name] for name in TRUE} == pytest.approx(TRUE, rel=0.12)
    for name in ("sync_all_us", "short_store_burst_ns", "direct_launch_us", "exp_16bit_cycles"):
        assert name in report["left_alone"]
        assert timing[name] == CHIP.timing[name]


def test_times_from_a_table_or_from_profiler_files(tmp_path, measured):
    some = measured[::5]
    cases = [spec | {"result": {"measured_us": time_us}} for _, spec, time_us in some]
    (tmp_path / "table.yaml").write_text(json.dumps({"format": 1, "cases": cases}))
    tasks = [
        {"Op Name": "add_0", "Op Type": "vector", "Task Duration(us)": each[2], "": ""}
        for each in some
    ]
    write_csv(tmp_path / "OpBasicInfo.csv", tasks)
    summary = [
        task | {"Input Shapes": f'"{row["shape"]};{row["shape"]}"', "Block Dim": row["blockDim"]}
        for task, (row, _, _) in zip(tasks, some, strict=True)
    ]
    write_csv(tmp_path / "op_summary.csv", summary[::-1])
    stored = calibrated(tmp_path, "table.yaml")
    assert stored["fitted"]
    for profile in ("OpBasicInfo.csv", "op_summary.csv"):
        assert calibrated(tmp_path, "table.yaml", "--times", profile) == stored
    assert "--times" in cli("calibrate", "op_summary.csv", "-o", "x.yaml", cwd=tmp_path).stderr


def test_rows_with_no_time_are_named(tmp_path, measured):
    times = [5, "", 6, "N/A", 7, 8]
    write_csv(
        tmp_path / "times.csv",
        [row | {"measured_us": each} for (row, _, _), each in zip(measured, times, strict=False)],
    )
    done = cli("calibrate", "times.csv", "-o", "chip.yaml", cwd=tmp_path, check=True)
    assert "no measured time: line 3, line 5" in done.stderr


@pytest.mark.parametrize(
    ("change", "count", "cause"),
    [
        ({"tileLength": 1 << 20}, 5, "times.csv:2: case"),
        ({"measured_us": -1}, 5, "times.csv:2: the time"),
        ({}, 2, "4 or more"),
    ],
)
def test_bad_measurements(tmp_path, measured, change, count, cause):
    write_csv(
        tmp_path / "times.csv",
        [row | {"measured_us": 5} | change for row, _, _ in measured[:count]],
    )
    done = cli("calibrate", "times.csv", "-o", "chip.yaml", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "chip.yaml").exists()) == (2, False)
    assert cause in done.stderr
