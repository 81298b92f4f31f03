"""Fits a chip's timing constants to the user's own measurements."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tiletune.chips import CHIP_FORMAT, Chip, least_value
from tiletune.ground.dtypes import Array
from tiletune.ground.errors import InputError, Problem, Problems
from tiletune.ground.findings import Refusal, errors
from tiletune.jobs.calibrate.fit import Fit, Measurement, spreads
from tiletune.jobs.calibrate.readings import Reading
from tiletune.jobs.plan import make_plan
from tiletune.jobs.tables.table import dump_yaml

MIN_READINGS = 4
HELD_OUT_SHARE = 0.25
DETERMINED_WITHIN = 0.15  # a constant is changed only if the data pins it down this closely


class Calibration(NamedTuple):
    """The outcome of a fit. Its errors are relative, on the rows that the fit left out."""

    before: Chip
    after: Chip
    fitted: list[str]
    fit_rows: int
    errors_before: Array
    errors_after: Array

    def chip_file(self) -> str:
        dumped = self.after.dump()
        settings = {"base": dumped} if isinstance(dumped, str) else dumped
        return dump_yaml({"format": CHIP_FORMAT, **settings})


def _measurement(reading: Reading) -> Measurement:
    case = reading.case
    try:
        chosen = make_plan(case, unrepaired=True).chosen
    except Refusal as refusal:
        fault = refusal.finding
    else:
        if chosen.program and chosen.prediction:
            return Measurement(chosen.program, case.chip, case.warm, reading.time_us, case.direct)
        fault = errors(chosen.findings)[0]
    message = (
        f"case {case.name} cannot be timed ({fault.code}: {fault.message}); correct or remove it"
    )
    raise InputError(Problem(message, case.file, case.line))


def _determined(names: Sequence[str], slopes: Array) -> list[str]:
    """Drops the least certain constant from the fit, until the data determines all the rest."""
    kept = list(range(len(names)))
    while kept and (spread := spreads(slopes[:, kept])).max() > DETERMINED_WITHIN:
        del kept[int(spread.argmax())]
    return [names[n] for n in kept]


def calibrate(readings: Sequence[Reading], seed: int = 0) -> Calibration:
    if len(readings) < MIN_READINGS:
        raise InputError(
            f"found {len(readings)} measured times, but a fit needs {MIN_READINGS} or more; "
            "get them with 'search --measure', or give a profile as --times"
        )
    chip = readings[0].case.chip
    if any(reading.case.chip.fingerprint != chip.fingerprint for reading in readings):
        raise InputError("the measurements name several chips; split them, or choose with --chip")
    problems, measurements = Problems(), []
    for reading in readings:
        with problems.collect():
            measurements.append(_measurement(reading))
    problems.raise_any()

    rows = random.Random(seed).sample(range(len(readings)), len(readings))
    held_out = [rows.pop() for _ in range(round(HELD_OUT_SHARE * len(rows)))]
    every = Fit(measurements, [name for name, value in chip.timing.items() if value])
    # Which constants matter depends on where they end up, so all are let loose first.
    slopes = every.slopes(every.solve(rows, rounds=3), rows)
    fit = Fit(measurements, _determined(every.names, slopes))
    shifts = fit.solve(rows)
    constants = {
        name: max(float(f"{chip.timing[name] * np.exp(shift):.4g}"), least_value(name))
        for name, shift in zip(fit.names, shifts, strict=True)
    }
    name = chip.name.removesuffix("-calibrated") + "-calibrated"
    after = replace(chip.with_timing(constants), name=name)
    before_and_after = (abs(np.expm1(fit.errors(each, held_out))) for each in (0 * shifts, shifts))
    return Calibration(chip, after, list(fit.names), len(rows), *before_and_after)
