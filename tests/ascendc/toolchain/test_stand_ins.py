import pytest

from tiletune.ascendc.toolchain.includes import find_sources


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("../other/a.h", "norm/other/op_kernel/a.h"),
        ("../other/deep/a.hpp", "index/other/op_kernel/deep/a.hpp"),
        ("../../other/op_kernel/a.h", "index/other/op_kernel/a.h"),
        ("../inc/a.h", "common/inc/op_kernel/a.h"),
    ],
)
def test_a_sibling_is_found_where_the_vendors_build_would_lay_it(tmp_path, name, place):
    source = write(tmp_path / "norm/own/op_kernel/own.cpp", f'#include "{name}"')
    assert [*find_sources(source, []).files] == [source]
    header = write(tmp_path / place)
    assert [*find_sources(source, []).files] == [source, header]


@pytest.mark.parametrize(
    ("name", "is_the_toolkits"),
    [
        ("kernel_vec_intf.h", True),
        ("quantization/ascend_dequant.h", True),
        ("toolchain/slog.h", True),
        ("kernel_add.h", False),
        ("utils/common.h", False),
    ],
)
def test_only_the_toolkits_headers_get_a_stand_in(tmp_path, name, is_the_toolkits):
    source = write(tmp_path / "k.cpp", f'#include "{name}"')
    assert (name in find_sources(source, []).stand_ins) == is_the_toolkits
