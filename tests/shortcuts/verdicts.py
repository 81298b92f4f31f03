"""What a script comes to: with every shortcut, in Python or compiled, and with none."""

from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.shortcuts.generator import generate
from tests.support import CHIP, codes, emulate
from tiletune.ascendc.compiled_kernel import CompiledKernel
from tiletune.ascendc.device.readback import Inputs
from tiletune.checks import check
from tiletune.emulator.plain import changing_stores, run_plain
from tiletune.emulator.races import find_races
from tiletune.ground.findings import Hang
from tiletune.program.builder import build
from tiletune.timing import predict


class Verdict(NamedTuple):
    """The kinds of static finding, of race and of other fault, and the defined values."""

    static: object
    running: object = None
    values: object = None

    def kinds(self):
        if self.static == "hangs":
            return {"hang"}
        kinds = {f"{code} {severity}" for code, severity in self.static + self.running[0]}
        return kinds | ({"undefined output"} if min(self.values) < 0 else set())


def _kinds(findings):
    return sorted({(str(each.code), each.severity) for each in findings})


def _race(found):
    """Which pipes race, and how. A buffer's name depends on the front end."""
    words = found.message.split()
    return (*words[:3], *words[-4:]) if " may " in found.message and "before" in words else ()


def _inputs(script):
    rng = np.random.default_rng(0)
    return {each.name: rng.integers(1, 1000, each.shape, np.int32) for each in script.tensors()[:2]}


def _verdict(program, script, *, shortcuts):
    static = check(program, CHIP)
    if any(isinstance(each, Hang) for each in static):  # a compiled core stops there
        return Verdict("hangs")
    inputs = {k: v for k, v in _inputs(script).items() if k == "x" or script.y_role == "inout"}
    if shortcuts:
        assert predict(program, CHIP).time_us > 0  # as for a case that allows its faults
        strays = {"ub-overflow", "gm-out-of-bounds"} & {each.code for each in static}
        outputs, findings = emulate(program, inputs, clean=not (codes(static) or strays))
    else:
        outputs, findings = run_plain(program, inputs)
        changes = cache(partial(changing_stores, program, inputs))
        findings += find_races(program, widen=False, changing_stores=changes)
    (written,) = outputs.values()
    values = written.values.astype(np.int64)
    for mark, missing in ((-2, written.undefined), (-1, written.unwritten)):
        if missing is not None:
            values[missing] = mark
    running = _kinds(findings), sorted({*map(_race, findings)})
    return Verdict(_kinds(static), running, values.tolist())


def _built(script, *, unroll):
    options = {"auto_sync": script.auto_sync, "unroll": unroll}
    return build(script.kernel, script.tensors(), script.cores, **options)


@cache
def _interpreter(auto_sync):
    source = Path(__file__).with_name("interpreter.cpp")
    return CompiledKernel(
        source=source, entry="interpret", chip=CHIP, time_limit_s=60, auto_sync=auto_sync
    )


def _compiled(script):
    inputs = _inputs(script)
    return (
        _interpreter(script.auto_sync)
        .recording(
            script.tensors(),
            Inputs(lambda tensor: inputs[tensor.name]),
            block_dim=script.cores,
            tiling_key=0,
            tiling=script.packed(),
        )
        .program()
    )


def plain_verdict(script):
    return _verdict(_built(script, unroll=True), script, shortcuts=False)


def disagreements(seed, *, compiled):
    """What is amiss with one seed's script, and its plain verdict."""
    script, faults = generate(seed)
    plain = plain_verdict(script)
    programs = {"folded": _built(script, unroll=False)}
    programs |= {"compiled": _compiled(script)} if compiled else {}
    amiss = []
    if not faults and plain.kinds():
        amiss.append(f"a sound script has {plain[:2]}")
    for name, program in programs.items():
        fast = _verdict(program, script, shortcuts=True)
        if fast[:2] != plain[:2]:
            amiss.append(f"{name} finds {fast[:2]}, but the plain run {plain[:2]}")
        elif fast.values != plain.values:
            amiss.append(f"{name} gives other values")
    return amiss, plain
