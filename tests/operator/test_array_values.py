import io

import numpy as np
import pytest

import tiletune
from tests.support import cases_of
from tiletune.ground.errors import InputError
from tiletune.operator.array_values import ArrayValues
from tiletune.text.tree import Node

SPEC = "op: gather\ndtype: float32\nshape: [10]\nindices: 4\nindex_values: "


def saved(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


@pytest.mark.parametrize(
    "text", ["[3, 0, 9, 1]", "[[3, 0], [9, 1]]", "3 0 9 1", "3,0,9,1", "(3, 0, 9.0, 1)"]
)
def test_a_list_is_read_however_it_is_typed(text):
    (case,) = cases_of(SPEC + text)
    assert case.spelled_out()["index_values"] == [3, 0, 9, 1]


@pytest.mark.parametrize(
    "array",
    [np.array([3, 0, 9, 1], kind) for kind in ("i8", ">i4", "u1", "u8")]
    + [np.asfortranarray([[3, 0], [9, 1]])],
)
def test_a_file_is_found_beside_the_spec_and_stays_relative(array, tmp_path):
    (tmp_path / "the index.NPY").write_bytes(saved(array))
    (case,) = cases_of(SPEC + "the index.NPY", tmp_path)
    assert case.operator.inputs(0)["index"].tolist() == [3, 0, 9, 1]
    assert tiletune.verify(case).ok
    assert case.spelled_out(tmp_path / "out")["index_values"] == "../the index.NPY"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "cannot read"),
        (b"", "not a whole .npy file"),
        (b"3,0,9,1\n", "not a whole .npy file"),
        (saved(np.arange(4))[:-1], "not a whole .npy file"),
        (saved(np.arange(4)).replace(b"(4,), }", b"(4, , }"), "not a whole .npy file"),
        (saved(np.array([1, None])), "not a whole .npy file"),
        (saved(np.ones(4)), "holds float64; save it as integers"),
    ],
)
def test_a_bad_file_is_named(content, words, tmp_path):
    if content is not None:
        (tmp_path / "i.npy").write_bytes(content)
    with pytest.raises(InputError, match=rf"spec.yaml:5: index_values: .*{words}"):
        cases_of(SPEC + "i.npy", tmp_path)


def test_an_empty_array_is_read(tmp_path):
    np.save(tmp_path / "i.npy", np.zeros(0, int))
    (case,) = cases_of(SPEC.replace("indices: 4", "indices: 0") + "i.npy", tmp_path)
    assert tiletune.verify(case).ok


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[1, 2.5]", "fractional"),
        ("[1, x]", "expected a whole number"),
        ("[1, null]", "found nothing"),
        ("[1, 1e30]", "past the limit"),
        ("sortd", "did you mean 'sorted'"),
        ("{min: 0}", "found a mapping"),
    ],
)
def test_a_bad_value_is_named(text, words):
    with pytest.raises(InputError, match=words):
        cases_of(SPEC + text)


@pytest.mark.parametrize("values", [[0.5, -2.0], [2**62 + 1, -1], []])
def test_numbers_come_back_as_they_were_given(values):
    assert ArrayValues().dump(ArrayValues().parse(Node.of(values))) == values
