"""The public names for operators in Python."""

import re

from tests.support import ROOT
from tiletune import kernel

RELEASED = """BLOCK_BYTES PTO REPEAT_BYTES BinaryRepeatParams Choice Chooser CopyRepeatParams Core
    DataCopyExtParams DataCopyPadParams DataCopyParams ElementType Flag GlobalTile Integer Key
    Number Operator Sample Shape Struct Tensor Tile Tiling Tolerance TransDataTo5HDParams
    UnaryRepeatParams align_down align_up bfloat16 build ceil_div float16 float32 int8 int16 int32
    int64 tile_sizes uint8 uint16 uint32 uint64"""
RELEASED_MEMBERS = """arguments auto_sync checked_code derive derived example fields fingerprint
    for_seed for_tiling implied_keys inputs kernel kernel_files label mixed multiply_adds notes
    program reference require require_dtype restock sample space spec_keys spec_name stock
    stock_name struct summary tensors tolerance validate variant_knobs warnings workspace
    workspace_bytes"""


def test_what_was_released_is_still_there():
    assert set(RELEASED.split()) <= set(kernel.__all__) <= set(dir(kernel))
    assert set(RELEASED_MEMBERS.split()) <= set(dir(kernel.Operator))
    assert kernel.Operator.__abstractmethods__ == {"tensors", "space", "kernel", "reference"}


def test_a_space_may_still_state_the_released_counts():
    choose = kernel.Chooser(lambda _, values: values[0], {})
    choose.expect(queue_calls=8, trans5hd_repeats=100, ub_copy_bursts=5)
    assert choose.work.queue_calls == 8


def test_every_later_name_is_in_the_manual():
    code = re.findall(r"`([^`\n]+)`", (ROOT / "docs" / "own-kernels.md").read_text())
    assert set(kernel.__all__) - set(RELEASED.split()) <= set(re.findall(r"\w+", " ".join(code)))
