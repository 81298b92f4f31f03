"""The host functions of the sorts, against the scratch that the vendor's calls were seen to use."""

import io

import tiletune
from tests.ascendc.support import needs_compiler

pytestmark = needs_compiler

PROGRAM = r"""
#include "tiling/tiling_api.h"
using namespace AscendC;
int main() {
    const auto& chip = *platform_ascendc::PlatformAscendCManager::GetInstance();
    uint32_t most, least, small;
    GetTopKMaxMinTmpSize(chip, 32, 4, false, false, TopKMode::TOPK_NSMALL, false, 2, most, small);
    GetTopKMaxMinTmpSize(chip, 256, 32, false, false, TopKMode::TOPK_NORMAL, true, 2, most, least);
    optiling::TopkTiling tiling;
    TopKTilingFunc(chip, 256, 32, 9, 2, false, TopKMode::TOPK_NORMAL, true, tiling);
    printf("%u %u %u ", most, least, small);
    printf("%d %d ", tiling.get_tmpLocalSize(), tiling.get_maskOffset());
    printf("%u %u", GetSortTmpSize(chip, 256, 2), GetConcatTmpSize(chip, 256, 2));
}
"""


def test_they_give_the_vendors_sizes(tmp_path):
    (tmp_path / "main.cpp").write_text(PROGRAM)
    assert tiletune.run([tmp_path / "main.cpp"], output=(printed := io.StringIO())).ok
    assert printed.getvalue().split() == ["5120", "5120", "2112", "2560", "512", "2048", "0"]
