"""One published measurement, and what its kernels share."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from tiletune.chips import built_in
from tiletune.ground.dtypes import dtype_named
from tiletune.kernel import Tensor, ceil_div
from tiletune.program.builder import build

DATA = Path(__file__).parents[2] / "tests" / "data"

# Where a row gives no size: a struct of shapes and strides, or one for 256 inputs of 8 B each.
USUAL_TILING_BYTES, LARGE_TILING_BYTES = 256, 2048


def sizes(text):
    return tuple(int(each) for each in text.split("x") if each)


@dataclass
class Row:
    """`source` is who measured it. One that `is_loop` was timed within the kernel: no launch."""

    columns: dict

    def __post_init__(self):
        row = self.columns
        self.id, self.group, self.kernel = row["id"], row["group"], row["kernel"]
        self.dtype, self.shape, self.tile = (
            dtype_named(row["dtype"] or "fp32"),
            sizes(row["shape"]),
            sizes(row["tile"]),
        )
        self.cores, self.buffers = int(row["cores"]), int(row["buffers"] or 2)
        self.settings = dict(each.split("=") for each in row["settings"].split(";"))
        self.warm, self.time_us = row["cache"] == "warm", float(row["task_us"])
        self.source = row["source"].split()[0].removeprefix("github.com/")
        self.label, self.is_loop = row.get("label"), "passes_timed" in self.settings
        # A hand-tuned kernel whose source we lack is scored, but says nothing about a constant.
        self.is_fitted = self.kernel != "hpc_add_rms_norm_v5"
        self.direct = self.settings["api"] != "tque"

    @property
    def chip(self):
        return built_in(self.columns["chip"])

    def measured_part_us(self, prediction):
        return prediction.time_us - self.is_loop * prediction.launch_us

    def number(self, name, default=0):
        return int(self.settings.get(name, default))

    def program(self, kernel, inputs, outputs=(), result=None):
        """`inputs` and `outputs` give each tensor's element count, and `result` their type."""
        tensors = [Tensor(name, self.dtype, (count,)) for name, count in inputs.items()]
        tensors += [
            Tensor(name, result or self.dtype, (count,), "output")
            for name, count in dict(outputs).items()
        ]
        api = self.settings["api"]
        program = build(kernel, tensors, self.cores, auto_sync=api != "static")
        usual = LARGE_TILING_BYTES if "tiling_struct" in self.settings else USUAL_TILING_BYTES
        program.tiling_bytes = self.number("tiling_struct_bytes", usual if api == "tque" else 0)
        return program


def _converted(number, row):
    """A row of more_times.csv, in the columns of kernel_times.csv."""
    given = dict(each.split("=") for each in row["tiling"].split(";") if "=" in each)
    is_loop = row["kernel"] in ("add_bank_conflict", "reduce_256")
    given["api"] = "direct" if is_loop or "direct launch" in row["note"] else "tque"
    given |= {"api": "direct"} if row["kernel"].startswith("bw_") else {}
    given |= {"passes_timed": 1} if is_loop else {}
    return {
        **row,
        "id": f"{row['kernel']}_{number}",
        "chip": re.search(r"Ascend[\w-]+", row["chip"])[0],
        "cores": given.get("blockDim", 1),
        "tile": given.get("tile", "").removesuffix(" row"),
        "buffers": given.get("buffers", ""),
        "settings": ";".join(f"{name}={value}" for name, value in given.items()),
        "label": row["tiling"],
        "task_us": row["measured_us"],
        "source": row["source_repo"],
    }


def _read(name):
    with (DATA / name).open(newline="") as file:
        return list(csv.DictReader(file))


def read_rows():
    """Those of both files, but for the matrix multiplies."""
    more = [each for each in _read("more_times.csv") if "matmul" not in each["kernel"]]
    return [*map(Row, _read("kernel_times.csv")), *(Row(_converted(*x)) for x in enumerate(more))]


def dealt_evenly(core, total):
    """This core's first item and how many it has, where the first cores take one more."""
    number, (each, more) = int(core.GetBlockIdx()), divmod(total, core.GetBlockNum())
    return number * each + min(number, more), each + (number < more)


def share(core, total, per_core=None):
    """This core's first item and how many it has, with runs rounded up."""
    per_core = per_core or ceil_div(total, core.GetBlockNum())
    first = core.GetBlockIdx() * per_core
    return first, int(max(min(per_core, total - first), 0))


def pieces(core, length, tile, period=1):
    """The start and the size of each tile."""
    for number in core.loop(ceil_div(length, tile), period=period):
        yield number * tile, int(min(tile, length - number * tile))


def dealt(core, rows, columns):
    """This core's run of a grid's cells, columns innermost."""
    first, count = share(core, rows * columns)
    row, column = divmod(first, columns)
    column = int(column)
    head = min(count, -column % columns)
    whole, tail = divmod(count - head, columns)
    for step in core.loop(head):
        yield row, column + step
    row += head > 0
    for down in core.loop(whole):
        for step in core.loop(columns):
            yield row + down, step
    for step in core.loop(tail):
        yield row + whole, step
