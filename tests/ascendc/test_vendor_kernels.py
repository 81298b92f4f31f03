"""The vendor's own kernels, unmodified, against what they answered on the vendor's terms."""

from collections import Counter

import numpy as np
import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, needs_compiler, program_of, run
from tests.ops.transpose.test_vendor_tables import assert_verdict, row_case, row_id, tiling_of
from tests.support import ROOT, case_of, codes, rows
from tiletune.ground.dtypes import dtype_named
from tiletune.program.index import evaluate
from tiletune.program.steps import EventFlag, Instruction, Loop, QueueCall

VENDOR = ROOT.parent / "shared" / "kernels"
ENTRIES = KERNELS / "vendor"

pytestmark = [
    needs_compiler,
    pytest.mark.skipif(not VENDOR.is_dir(), reason="the vendor's kernels are not ours to ship"),
]


def vendor_case(name, struct, args, **keys):
    keys |= {"source": str(ENTRIES / f"{name}.cpp"), "struct": str(ENTRIES / struct)}
    return case_of(op="custom", entry=name, include=[str(VENDOR)], args=args, **keys)


def compiled_transpose(shape, dtype, tiling):
    return vendor_case(
        "transpose",
        "transpose_v2.h",
        [arg("input", dtype, *shape), arg("result", dtype, *shape, output=True)],
        reference=f"{KERNELS}/reference.py:swap_axes",
        tiling=tiling,
    )


def stream(program):
    """Every call of every core in order, with the bytes that it touches."""

    def walk(body, env):
        for node in body:
            if isinstance(node, Loop):
                for number in range(node.index.count):
                    yield from walk(node.body, env | {node.index: number})
            elif isinstance(node, Instruction):
                regions = node.reads + node.writes
                yield node.kind, [(evaluate(each.start, env), each.pattern) for each in regions]
            elif isinstance(node, QueueCall):
                yield node.name, node.queue.address, node.event

    for group in program.groups:
        for number in range(group.index.count):
            yield list(walk(group.phases[0], {group.index: number}))


TRANSPOSES = [row for row in rows("verdicts.csv") if row["perm"] == "102"]


@pytest.mark.parametrize("row", TRANSPOSES, ids=row_id)
def test_transpose(row):
    shape = [int(each) for each in row["shape"].split("x")]
    case = compiled_transpose(shape, row["dtype"], tiling_of(row))
    result = tiletune.verify(case)
    assert_verdict(result, row)
    if result.ok:
        model = program_of(row_case(row, tiling=tiling_of(row)))
        assert list(stream(program_of(case))) == list(stream(model))


@pytest.mark.parametrize("row", rows("gather_paths.csv"), ids=lambda row: row["tmp_bytes"])
def test_gather(row):
    length, count = int(row["param_last_axis"]), int(row["vector_axis_size"])
    key = 10 * dtype_named(row["dtype"]).size + dtype_named(row["index_dtype"]).size
    case = vendor_case(
        "gather",
        "gather.cpp",
        [
            arg("source", row["dtype"], length),
            arg("indices", row["index_dtype"], count, values={"min": 0, "max": length - 1}),
            arg("result", row["dtype"], count, output=True),
        ],
        reference=f"{KERNELS}/reference.py:take",
        tiling={"tilingKey": key, "length": length, "count": count, "tmpBytes": row["tmp_bytes"]},
    )
    result = tiletune.verify(case)
    if count * (key // 10) + int(row["tmp_bytes"]) > case.chip.ub_bytes:
        # The last path never touches tmp.
        assert codes(result) == (set() if row["path"] == "all_gm" else {"ub-overflow"})
        assert result.findings[0].code == "ub-overflow"
    elif row["path"] == "full_load" and count * (key // 10) >= 256 * 256:
        assert codes(result) == {"narrowing", "uninitialized"}  # Gather's repeats are a uint8
    else:
        assert (codes(result), result.checked) == (set(), "full")
    seen = Counter()
    for site in program_of(case).sites:
        step = site.step
        source = step.reads[0].memory.home.name if getattr(step, "reads", ()) else ""
        seen[step.name] += site.runs
        seen[step.name, source] += site.runs
        seen["flags"] += isinstance(step, EventFlag) and step.wait
    assert {
        "gm_scalar_index_reads": seen["GetValue", "indices"],
        "gm_scalar_param_reads": seen["GetValue", "source"],
        "dma_loads": result.counts["load"],
        "casts": seen["Cast"],
        "muls": seen["Muls"],
        "gathers": min(seen["Gather"], 1),
        "flag_pairs": seen["flags"],
        "tmp_high_water_bytes": result.ub_map[1]["used_bytes"] if seen["flags"] else 0,
    }.items() <= {key: int(value) for key, value in row.items() if value.isdigit()}.items()


DISTANCES = abs(np.arange(64, 128) - np.arange(24, 32)[:, None])


@pytest.mark.parametrize(
    ("shape", "dtype", "fields", "bias_of"),
    [
        ((2, 3, 128, 128), "float16", (0, 0, 1), lambda bias: bias[1, 1, 24:32, 64:]),
        ((2, 3, 1, 128), "float16", (1, 0, 1), lambda bias: bias[1, 1, :, 64:]),
        ((2, 3, 128, 128), "float16", (0, 0x11, 1), lambda bias: bias[1, 1, 24:32, :64]),
        ((2, 3), "float32", (2, 0, 2), lambda slopes: -slopes[1, 1] * DISTANCES),
        ((3,), "float32", (3, 0, 3), lambda slopes: -slopes[1] * np.sqrt(DISTANCES)),
    ],
    ids=["bnss", "bn1s", "alibi", "slope-bn", "slope-n-sqrt"],
)
def test_pse(shape, dtype, fields, bias_of):
    case = vendor_case(
        "pse",
        "pse.cpp",
        [arg("scores", "float32", 8, 64, inout=True), arg("bias", dtype, *shape)],
        auto_sync=False,
        workspace_bytes=1024,
        tiling=dict(zip(("shapeType", "encodeType", "pseType"), fields, strict=True)),
    )
    inputs, outputs = run(case)
    expected = inputs["scores"] + bias_of(inputs["bias"])
    np.testing.assert_allclose(outputs["scores"], expected.ravel(), 1e-5, 1e-5)
