"""The parts of a compiled operator stand alone, and each can be replaced."""

import numpy as np

import tiletune
from tests.ascendc.support import needs_compiler
from tests.support import CHIP, ROOT
from tiletune.ascendc.compiled_kernel import CompiledKernel
from tiletune.jobs.values import emulate
from tiletune.kernel import Integer, Tensor, align_up, ceil_div, float16, uint8
from tiletune.operator.parts import TilingRule

pytestmark = needs_compiler

SPEC, FOLDER = ROOT / "specs" / "custom_add.yaml", ROOT / "specs" / "custom_add"


def test_a_compiled_kernel_runs_with_no_operator():
    kernel = CompiledKernel(
        source=FOLDER / "add_custom.cpp",
        entry="add_custom",
        chip=CHIP,
        time_limit_s=20,
        defines={"DTYPE_X": "half", "DTYPE_Y": "half", "DTYPE_Z": "half"},
        struct_file=FOLDER / "add_tiling.h",
    )
    x, y = (Tensor(name, float16, (100,)) for name in "xy")
    z, workspace = Tensor("z", float16, (100,), "output"), Tensor("w", uint8, (0,), "workspace")
    inputs = {"x": np.arange(100, dtype=np.float16), "y": np.ones(100, np.float16)}
    fields = {"totalLength": 100, "perCore": 64, "tileLength": 32, "bufferNum": 2}
    program = kernel.recording(
        [x, y, z, workspace],
        lambda tensor: inputs[tensor.name],
        block_dim=2,
        tiling_key=0,
        tiling=kernel.struct.pack(fields),
    ).program()
    outputs, findings = emulate(program, inputs)
    assert (findings, outputs[z].values.view(np.float16).tolist()) == ([], list(range(1, 101)))


class HostRule(TilingRule):
    """A rule that is no spec's: its one knob is the core count that it is told of."""

    knobs = {"hostCores": Integer()}
    derived = dict.fromkeys(
        ("tilingKey", "blockDim", "totalLength", "perCore", "tileLength", "bufferNum"), Integer()
    )

    def space(self, choose):
        choose("hostCores", range(1, 49))

    def stock(self):
        return {"hostCores": 3}

    def derive(self, knobs):
        cores, length = knobs["hostCores"], 100_003
        values = 0, cores, length, align_up(ceil_div(length, cores), 16), 4096, 2
        return dict(zip(self.derived, values, strict=True))


def test_another_tiling_rule_drives_the_same_kernel_and_reference():
    case = tiletune.load(SPEC)[0]
    case.operator.rule = HostRule()
    result = tiletune.verify(case)
    assert (result.findings, result.checked, result.tiling["blockDim"]) == ([], "full", 3)
    assert tiletune.search(case, trials=10).time_us < result.time_us
