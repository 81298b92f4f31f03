"""The set of steps is closed: whatever follows a Program stops at one that it does not know."""

import numpy as np
import pytest

from tests.support import CHIP
from tiletune.checks import check
from tiletune.emulator.batched import run_batched
from tiletune.emulator.plain import run_plain
from tiletune.emulator.races import find_races
from tiletune.kernel import Tensor, build, float32
from tiletune.program.program import Program
from tiletune.timing import predict

INPUTS = {"x": np.zeros(8, np.float32)}


class Stranger:
    name, flaws, source = "a stranger", (), ("", 0)


WALKERS = {
    "the Program": lambda program: Program(program.tensors, 1, program.groups),
    "checks": lambda program: check(program, CHIP),
    "plain": lambda program: run_plain(program, INPUTS),
    "batched": lambda program: run_batched(program, INPUTS),
    "races": find_races,
    "timing": lambda program: predict(program, CHIP),
}


@pytest.mark.parametrize("walker", WALKERS)
def test_an_unknown_step_is_not_skipped(walker):
    program = build(lambda core: core.PipeBarrier("ALL"), [Tensor("x", float32, (8,))])
    WALKERS[walker](program)
    program.groups[0].phases[0].append(Stranger())
    with pytest.raises(AssertionError, match="Stranger"):
        WALKERS[walker](program)
