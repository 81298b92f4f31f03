"""int4 as the type of an argument: the spec and the reference see one number for each element."""

import pickle

import numpy as np
import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, kernel_case, needs_compiler, program_of
from tiletune.ground.dtypes import int4
from tiletune.ops.folder.one_core import outputs_of

pytestmark = needs_compiler


def verify(key, width=128, values=None, dump=None, **keys):
    x = arg("x", "int4", 3, width, **({} if values is None else {"values": values}))
    args = [x, arg("y", "int4", 3, width, output=True)]
    tiling, reference = {"blockDim": 3, "tilingKey": key}, f"{KERNELS}/reference.py:halve"
    case = kernel_case("halve", args, tiling=tiling, reference=reference, **keys)
    return tiletune.verify(case, dump=dump)


def test_a_sound_kernel_passes():
    result = verify(0)
    assert (result.findings, result.checked) == ([], "full")


def test_a_dump_has_a_number_for_each_element(tmp_path):
    verify(0, dump=tmp_path)
    x, y = (np.load(*tmp_path.glob(f"*.{name}.npy")) for name in ("x.input", "y.output"))
    assert (x.shape, x.min(), x.max()) == ((3, 128), -8, 7)
    assert np.array_equal(y, x // 2)


def test_a_wrong_half_of_a_byte_is_named_with_its_value_and_its_call():
    (found,) = verify(1, values=[*[0] * 133, -5, *[2] * 250]).findings
    assert found.message.startswith("1 of 384 elements of y differ")
    assert found.message.endswith("the first is y[1, 5], with -2 for -3")
    assert "core 1" in found.where[0] and "from Cast" in found.where[1]


def test_a_tolerance_counts_in_numbers():
    assert not verify(1).ok
    assert verify(1, tolerance={"atol": 1, "rtol": 0}).ok


def test_an_unwritten_byte_is_two_elements():
    (found,) = verify(2).findings
    assert "6 of 384 elements of y are never written; the first is y[0, 126]" in found.message


@pytest.mark.parametrize(
    ("keys", "cause"),
    [({"width": 127}, "has to be even"), ({"values": 8}, "does not fit x's int4")],
)
def test_what_no_int4_tensor_can_be_is_bad_input(keys, cause):
    with pytest.raises(tiletune.InputError, match=cause):
        verify(0, **keys)


def test_the_type_reaches_another_process():
    assert pickle.loads(pickle.dumps(int4)) is int4


def test_a_run_that_serves_as_a_reference_has_a_number_for_each_element():
    args = [arg("x", "int4", 3, 128, values=[6]), arg("y", "int4", 3, 128, output=True)]
    case = kernel_case("halve", args, tiling={"blockDim": 3})
    outputs = outputs_of(program_of(case), case.operator.inputs(0), case.chip)
    assert outputs["y"].ravel().tolist() == [3] * 384
