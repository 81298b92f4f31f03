"""What a calibration changed, and what that did to the error."""

from typing import Any

import numpy as np

from tiletune.jobs.calibrate import Calibration
from tiletune.report.as_json import JSON_FORMAT
from tiletune.report.terminal import console, plain_table


def calibration_json(calibration: Calibration) -> dict[str, Any]:
    before, after = calibration.before.timing, calibration.after.timing
    errors = {"before": calibration.errors_before, "after": calibration.errors_after}
    return {
        "format": JSON_FORMAT,
        "ok": True,
        "chip": calibration.after.name,
        "fit_rows": calibration.fit_rows,
        "held_out_rows": calibration.errors_after.size,
        **{
            f"error_{when}": {
                "median": round(float(np.median(each)), 4),
                "mean": round(float(each.mean()), 4),
            }
            for when, each in errors.items()
        },
        "fitted": {
            name: {"before": before[name], "after": after[name]} for name in calibration.fitted
        },
        "left_alone": [name for name in before if name not in calibration.fitted],
    }


def print_calibration(calibration: Calibration) -> None:
    out, report = console(), calibration_json(calibration)
    table = plain_table("constant", ">before", ">after")
    for name, values in report["fitted"].items():
        table.add_row(name, f"{values['before']:g}", f"{values['after']:g}")
    out.print(table)
    out.print(
        f"{len(report['left_alone'])} constants are left alone: these rows cannot determine them."
    )
    out.print(
        f"Fitted on {report['fit_rows']} rows. Error on the {report['held_out_rows']} left out:"
    )
    for when in ("before", "after"):
        error = report[f"error_{when}"]
        out.print(f"  {when:7}median {error['median']:.1%}, mean {error['mean']:.1%}")
    if report["error_after"]["mean"] > report["error_before"]["mean"]:
        out.print("The fit is no better on the rows left out. Measure more kinds of case first.")
