"""What a failed build says."""

import shutil

import pytest

from tests.ascendc.support import verify_source

KERNEL = "void k(GM_ADDR x, GM_ADDR z) {}\n"


@pytest.fixture(autouse=True, params=["g++", "clang++"])
def compiler(request, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"there is no {request.param}")
    monkeypatch.setenv("CXX", request.param)


def test_several_distinct_errors_are_shown_with_their_lines(tmp_path):
    lines = [f"int v{n} = absent_{name};" for n, name in enumerate("aabcdefg")]
    (found,) = verify_source(tmp_path, "\n".join([*lines, KERNEL])).findings
    assert found.code == "build-failed" and "absent_a" in found.message
    assert found.where[0] == "int v0 = absent_a; (k.cpp:1)"
    for number, name, place in zip(range(3, 7), "bcde", found.where[1:5], strict=True):
        assert f"'absent_{name}'" in place and place.endswith(f"(k.cpp:{number})")
    assert found.where[5:] == ("and 2 more",)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('#include "simt_api/asc_simt.h"', "the Ascend 950 chip"),
        ("AscendC::MicroAPI::Novel<float> lanes;", "the Ascend 950 chip"),
        ("#include <hccl/hcom.h>", "the header hccl/hcom.h of the toolkit"),
    ],
)
def test_what_only_the_toolkit_has_is_not_blamed_on_the_spec(tmp_path, line, words):
    (found,) = verify_source(tmp_path, f"{KERNEL}{line}\n").findings
    assert found.code == "unsupported-call" and found.message.startswith(words)
    assert found.where[0] == f"{line} (k.cpp:2)" and "include" not in found.fix


def test_a_define_for_another_chip_is_not_ignored(tmp_path):
    (found,) = verify_source(tmp_path, KERNEL, defines={"__NPU_ARCH__": 3510}).findings
    assert found.message == "the chip for which __NPU_ARCH__ is 3510 is not modelled"
