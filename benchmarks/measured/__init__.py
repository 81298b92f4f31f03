"""The kernels behind the published times in tests/data/*_times.csv, on the public builder.

Each follows its row's `loop` column, or its source. They are written to be timed; their
values are not checked.
"""

from benchmarks.measured import contest, direct, samples, streams, triton
from benchmarks.measured.row import Row, read_rows
from tiletune.jobs.calibrate.fit import Measurement
from tiletune.timing import predict

KERNELS = samples.KERNELS | contest.KERNELS | triton.KERNELS | direct.KERNELS | streams.KERNELS


def measurements() -> list[tuple[Row, Measurement]]:
    """Every row but those of attention."""
    return [
        (row, Measurement(KERNELS[row.kernel](row), row.chip, row.warm, row.time_us, row.direct))
        for row in read_rows()
        if row.kernel != "flash_attention"
    ]


def predicted_us(row: Row, timed: Measurement) -> float:
    """The prediction of what the row measured."""
    return row.measured_part_us(predict(timed.program, timed.chip, timed.warm, direct=timed.direct))
