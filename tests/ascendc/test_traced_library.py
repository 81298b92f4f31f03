"""The library's calls on matrices against traces of the vendor's, in matrix_call_effects.csv."""

import re

import pytest

from tests.ascendc.support import KERNELS, arg, kernel_case, needs_compiler, program_of
from tests.support import rows
from tiletune.program.library.call import LibraryCall
from tiletune.program.steps import Barrier, EventFlag, event_name, steps_in

pytestmark = needs_compiler

# By tilingKey.
CALLS = (
    *("SoftMax", "SimpleSoftMax", "SoftmaxFlashV2 first", "SoftmaxFlashV2 update", "LayerNorm"),
    *("RmsNorm", "AscendQuant per tensor", "AscendQuant per channel", "AscendDequant"),
    *("SelectWithBytesMask", "CumSum last", "CumSum first", "AscendAntiQuant"),
)


def label(row):
    keys = "call", "form", "dtype", "count_or_shape", "scratch_given_bytes"
    return " ".join(row[key] for key in keys)


def steps_of(row):
    key = next(n for n, each in enumerate(CALLS) if label(row).startswith(f"{each} "))
    is_half = "half" in row["dtype"]
    count, columns = map(int, row["count_or_shape"].split("x"))
    tiling = {
        "tilingKey": key if is_half else 100 + key,
        "rows": count,
        "pitch": columns + -columns % (16 if is_half else 8),
        "columns": columns,
        "bytes": int(row["scratch_given_bytes"]),
        "least": int(row["min_scratch_bytes"]),
        "most": int(row["max_scratch_bytes"]),
    }
    args, struct = [arg("z", "float32", 8, output=True)], str(KERNELS / "traced.h")
    case = kernel_case("traced", args, struct=struct, tiling=tiling)
    return list(steps_in(program_of(case).groups[0].phases[0]))


@pytest.mark.parametrize("row", rows("matrix_call_effects.csv"), ids=label)
def test_a_call_does_what_its_trace_shows(row):
    *steps, after = steps_of(row)
    assert [flaw for step in steps for flaw in step.flaws] == []
    (call,) = [step for step in steps if isinstance(step, LibraryCall)]
    ends = [each.start + each.reach_bytes for each in call.writes if each.memory.name == "tmp"]
    assert max(ends, default=0) == int(row["scratch_bytes_written"])
    assert isinstance(steps[0], Barrier) == ("B-first" in row["note"])
    assert isinstance(steps[-1], Barrier) == ("B-last" in row["note"])
    flags = {event_name(step.event) for step in steps if isinstance(step, EventFlag)}
    assert flags == set(re.findall(r"[A-Z]+_[A-Z]+", row["flags"]))
    assert after.writes[0].size_bytes == 256

    repeats = sum(map(int, re.findall(r":(\d+)", row["vector_repeats_by_unit"])))
    assert sum(each.repeats for each in call.work.batches) == pytest.approx(repeats, 0.3, 2)
    assert call.work.instructions == pytest.approx(int(row["vector_instructions"]), 0.2, 2)
    assert call.work.barriers == pytest.approx(int(row["barriers"].removeprefix("V:")), 0.2, 2)
