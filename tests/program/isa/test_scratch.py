"""Scratch is left undefined, in whatever buffer lies there."""

import pytest

from tests.support import CHIP, codes, run_kernel
from tiletune.ground.dtypes import float32
from tiletune.program.builder import build
from tiletune.program.memory import Tensor
from tiletune.timing import predict

TENSORS = [Tensor("x", float32, (16,)), Tensor("y", float32, (16,), "output")]


def copier(address, queued):
    """Copies 64 B through the UB's bytes from 64 on, with 32 B of scratch at `address`."""

    def kernel(core):
        if queued:
            queue = core.TQue("data", "VECIN", 2, 64)
            queue.FreeTensor(queue.AllocTensor(float32))
            data = queue.AllocTensor(float32)
        else:
            core.TBuf("other", 64)
            data = core.TBuf("data", 64).Get(float32)
        core.DataCopy(data, core.GlobalTensor("x"), 16)
        core.SetWaitFlag("MTE2_V")
        core._use_scratch_at("a call", address, 32)
        core.SetWaitFlag("V_MTE3")
        core.DataCopy(core.GlobalTensor("y"), data, 16)
        if queued:
            queue.FreeTensor(data)

    return kernel


@pytest.mark.parametrize("queued", [False, True])
@pytest.mark.parametrize(
    ("address", "expected"),
    [(32, set()), (64, {"uninitialized"}), (96, {"uninitialized"}), (128, set())],
)
def test_scratch_at_an_address_spoils_only_what_lies_there(address, queued, expected):
    _, findings = run_kernel(copier(address, queued), TENSORS)
    assert codes(findings) == expected


def test_scratch_takes_no_time_and_is_no_step_where_no_buffer_lies():
    hit, missed = (build(copier(address, False), TENSORS) for address in (0, 4096))
    assert len(hit.instructions) == len(missed.instructions) + 1
    assert predict(hit, CHIP).time_us == pytest.approx(predict(missed, CHIP).time_us, rel=0.02)
