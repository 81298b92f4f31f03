"""`tiletune calibrate`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from tiletune.cli import common
from tiletune.ground.errors import some_of
from tiletune.text.files import write_whole


def calibrate(
    measurements: Annotated[
        Path, typer.Argument(help="A table, or a CSV of cases, tilings and times.", readable=False)
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="CHIP_FILE", help="The chip file to write.")
    ],
    times: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="CSV", help="An op_summary or OpBasicInfo file with the table's times."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="Picks the rows to leave out of the fit.")] = 0,
    as_json: common.AsJson = False,
    chip: common.ChipOption = None,
    no_user_code: common.NoUserCode = False,
) -> None:
    """Fit a chip's timing constants to measured times, and write a file for --chip."""
    from tiletune.jobs.calibrate import calibrate as fit
    from tiletune.jobs.calibrate.readings import read_measurements
    from tiletune.report.calibration import calibration_json, print_calibration

    common.check_output(output, measurements, *times or ())
    readings, untimed = read_measurements(measurements, times or (), chip, not no_user_code)
    if untimed:
        print(f"warning: left out, with no measured time: {some_of(untimed)}", file=sys.stderr)
    with common.progress("fitting", None):
        calibration = fit(readings, seed)
    write_whole(output, calibration.chip_file())
    if as_json:
        print(json.dumps(calibration_json(calibration), indent=2))
    else:
        print_calibration(calibration)
