"""A failure in a guessed domain counts only if the guess cannot be its cause."""

import pytest

from tests.support import case_of
from tiletune.jobs.check.domain import Axis, Guess
from tiletune.jobs.check.hunt import Hunt
from tiletune.jobs.check.summary import summarise

OPERATOR = '''
from tiletune.kernel import DataCopyExtParams, Integer, Key, Operator, Tensor, float32


class Copy(Operator):
    """Copies `moved` elements, whatever its tensors hold."""

    held, moved = Key(Integer(), "elements"), Key(Integer(), "elements")
    knobs = {"blockDim": Integer()}

    def tensors(self):
        return [Tensor("x", float32, (self.held,)), Tensor("y", float32, (self.held,), "output")]

    def space(self, choose):
        choose("blockDim", [1])

    def stock(self):
        return {"blockDim": 1}

    def kernel(self, core, tiling):
        queue, burst = core.TQue("queue", "VECIN", 1, 1 << 16), DataCopyExtParams(1, 4 * self.moved)
        tile = queue.AllocTensor(float32)
        core.DataCopyPad(tile, core.GlobalTensor("x"), burst)
        core.PipeBarrier("ALL")
        core.DataCopyPad(core.GlobalTensor("y"), tile, burst)
        queue.FreeTensor(tile)

    def reference(self, inputs):
        return {"y": inputs["x"]}
'''


class Boxes(Guess):
    """`moved` says what the kernel makes of a count and a width."""

    axes, start, is_plain = [Axis("n", range(1, 200)), Axis("width", range(1, 20))], (32, 4), True

    def __init__(self, file, moved):
        self._file, self._moved = file, moved

    def case(self, point):
        return case_of(op=str(self._file), held=point[0] * point[1], moved=self._moved(*point))


@pytest.fixture
def verdict(tmp_path):
    (file := tmp_path / "copy.py").write_text(OPERATOR)

    def check(moved, *refilled, rigid_outputs=()):
        domain = Boxes(file, moved)
        domain.rigid_outputs = rigid_outputs
        domain.refilled = [Boxes(file, each) for each in refilled]
        hunt = Hunt([domain], 12, 0, lambda: None)
        probes = [hunt.probes.at(domain, x) for x in ((32, 4), (5, 1), (101, 4), (151, 7))]
        for probe in probes:
            hunt.visit(probe)
        return summarise(hunt, "copy", tmp_path)

    return check


def test_a_size_that_the_kernel_takes_for_granted_is_kept(verdict):
    made = verdict(lambda n, width: 4 * n)
    assert (made.status, made.gaps) == ("passed", ["width was kept at 4"])
    assert "may have to stay 4" in made.warnings[0].message


def test_a_fault_is_still_found_beside_that_size(verdict):
    (witness,) = verdict(lambda n, width: 4 * min(n, 100)).witnesses
    assert (witness.point, witness.neighbour) == ("n=101 width=4", "n=100 width=4")


def test_shapes_on_which_nothing_passes_give_no_verdict(verdict):
    made = verdict(lambda n, width: 8 * n * width)
    assert made.status == "skipped" and "guessed" in made.reason


def test_a_failure_that_other_values_cure_is_a_warning(verdict):
    made = verdict(lambda n, width: min(n, 100) * width, lambda n, width: n * width)
    assert made.status == "passed" and "depends on the values" in made.warnings[0].message


def test_an_output_whose_guessed_shape_cannot_grow_may_be_too_small(verdict):
    def moved(n, width):
        return n * width + 64 * (n > 100)

    assert verdict(moved).status == "failed"
    made = verdict(moved, rigid_outputs=["x", "y"])
    assert any("may have to grow with the inputs" in each.message for each in made.warnings)
