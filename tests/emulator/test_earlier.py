"""A fault that takes two accesses to GM names both."""

import pytest

from tests.support import run_kernel
from tiletune.kernel import Tensor, float32


def flushed_scalars(core):
    core.SetValue(core.GlobalTensor("z"), core.GetBlockIdx(), 1.0)
    core.DataCacheCleanAndInvalid()


def clear_and_add(core):
    z, tile = core.GlobalTensor("z"), core.TBuf("tile", 32).Get(float32)
    core.Duplicate(tile, 0, 8)
    core.PipeBarrier("ALL")
    if core.GetBlockIdx() == 0:
        core.DataCopy(z, tile, 8)
        return
    core.SetAtomicAdd(float32)
    core.DataCopy(z, tile, 8)
    core.SetAtomicNone()


@pytest.mark.parametrize(
    ("kernel", "elements", "places"),
    [
        (flushed_scalars, 2, ("core 0, SetValue", "core 1, SetValue")),
        (clear_and_add, 8, ("core 1, atomic add", "the other: core 0, store")),
    ],
)
def test_both_places_are_named(kernel, elements, places):
    _, findings = run_kernel(kernel, [Tensor("z", float32, (elements,), "output")], block_dim=2)
    (found,) = (each for each in findings if each.code == "core-overlap")
    assert tuple(each.partition(" of ")[0].partition(" (")[0] for each in found.where) == places
