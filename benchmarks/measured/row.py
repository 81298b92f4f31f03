"""One published measurement, and what its kernels share."""

import csv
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
    return tuple(int(each) for each in text.split("x"))


@dataclass
class Row:
    columns: dict

    def __post_init__(self):
        row = self.columns
        self.id, self.group, self.kernel = row["id"], row["group"], row["kernel"]
        self.dtype, self.shape, self.tile = (
            dtype_named(row["dtype"]),
            sizes(row["shape"]),
            sizes(row["tile"]),
        )
        self.cores, self.buffers = int(row["cores"]), int(row["buffers"] or 2)
        self.settings = dict(each.split("=") for each in row["settings"].split(";"))
        self.warm, self.time_us = row["cache"] == "warm", float(row["task_us"])

    @property
    def chip(self):
        return built_in(self.columns["chip"])

    def number(self, name, default=0):
        return int(self.settings.get(name, default))

    def program(self, kernel, inputs, outputs=()):
        """`inputs` and `outputs` give each tensor's element count."""
        tensors = [Tensor(name, self.dtype, (count,)) for name, count in inputs.items()]
        tensors += [
            Tensor(name, self.dtype, (count,), "output") for name, count in dict(outputs).items()
        ]
        api = self.settings["api"]
        program = build(kernel, tensors, self.cores, auto_sync=api != "static")
        usual = LARGE_TILING_BYTES if "tiling_struct" in self.settings else USUAL_TILING_BYTES
        program.tiling_bytes = self.number("tiling_struct_bytes", usual if api == "tque" else 0)
        program.launcher = "triton" if api == "triton" else "ascendc"
        return program


def read_rows():
    with (DATA / "kernel_times.csv").open(newline="") as file:
        return [Row(columns) for columns in csv.DictReader(file)]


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
