"""The kernels behind the published times in tests/data/kernel_times.csv, on the public builder.

Each follows its row's `loop` column. They are written to be timed; their values are not checked.
"""

from benchmarks.measured import contest, samples, triton
from benchmarks.measured.row import Row, read_rows
from tiletune.jobs.calibrate.fit import Measurement

KERNELS = samples.KERNELS | contest.KERNELS | triton.KERNELS


def measurements() -> list[tuple[Row, Measurement]]:
    """Every row but those of attention."""
    return [
        (row, Measurement(KERNELS[row.kernel](row), row.chip, row.warm, row.time_us))
        for row in read_rows()
        if row.kernel != "flash_attention"
    ]
