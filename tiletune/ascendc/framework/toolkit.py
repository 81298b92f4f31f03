"""Which of our headers stands in for each that a host takes from the vendor's toolkit."""

import re
from collections.abc import Iterable
from pathlib import Path

OWN_INCLUDE = Path(__file__).with_name("include")

# By the end of a header's name. The rest of the toolkit is in framework/all.h, which comes first.
_HEADERS = {
    r"util/(math|platform|shape|const)_util\.h": r"framework/\1_util.h",
    r"infershape_(elewise|broadcast|reduce)_util\.h": "framework/infershape_util.h",
    r"op_host/(tiling_base_(util|class)\.h)": r"framework/\1",
    r"util/(fp16|bfloat16)\.h": "framework/halves.h",
    r"template_argument\.h": "framework/template_keys.h",
    r"(slog|alog_pub|dlog_pub)\.h": "framework/slog.h",
    r"atvoss/[\w/]+\.h": "framework/atvoss.h",
    r"graph/operator_reg\.h": "framework/prototype.h",
    r"kernel_tiling\.h": "tiling/tiling_api.h",
    r"(tiling|lib|adv_api)/(\w+/)*\w*tiling(_api|_intf|_base|data)?\.h": "tiling/tiling_api.h",
}
_TOOLKIT = re.compile(
    r"(aclnn|ascendc|base|error_manager|exe_graph|external|graph|hccl|log|op_common|op_host/util"
    r"|platform|register|runtime|tiling|toolchain|util|utils/tiling)/[\w/]+\.h"
    r"|(securec|platform_ascendc)\.h|(inc/)?nlohmann/json\.hpp"
)
_UNMODELLED = re.compile(
    r"\b(MatmulApiTiling|MultiCoreMatmulTiling|BatchMatmulTiling|Mc2CcTilingConfig|TCubeTiling)\b"
)


def host_stand_in(name: str) -> str:
    """The text for a header of the toolkit, or "" if it is none."""
    for pattern, own in _HEADERS.items():
        if found := re.search(rf"(?:^|(?<=/)){pattern}$", name):
            return f"#include <{found.expand(own)}>"
    return "\n" if _TOOLKIT.fullmatch(name) else ""


def unmodelled_helper(codes: Iterable[str]) -> str:
    """The first helper for the cube or for several devices that some code names."""
    return next((found[0] for each in codes if (found := _UNMODELLED.search(each))), "")
