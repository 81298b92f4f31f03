"""What stands in for an include that no folder has: a header of the toolkit or of a sibling."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

ASCEND_950 = "the Ascend 950 chip, which {} needs,"
REFUSAL_MARK = "tiletune refuses "

_KNOWN_HEADERS = Path(__file__).parents[1] / "include" / "catalog" / "headers.list"
_TOOLKIT = re.compile(
    r"(adv_api|ascendc|basic_api|c_api|dav_c220|exe_graph|graph|highlevel_api|impl|include/utils"
    r"|interface|kernel_tiling|lib|platform|register|tikcfw|tiling|toolchain)/[\w/]+\.h"
    r"|(kernel_operator\w*|kernel_struct\w+|kernel_tiling|securec|(op_common/)?log/log)\.h"
)
_OF_ASCEND_950 = re.compile(
    r"(.*/)?(simt_api|dav_(c310|3510)|reg_compute|micro_api)/[\w/]+\.h|op_kernel/load_store_utils\.h"
    r"|pto/npu/a5/\w+\.hpp"
)
_OF_PTO = re.compile(r"pto/(pto-inst|(comm|common|costmodel|cpu|npu)/[\w/]+)\.h(pp)?")
_SHARED_BY_OPERATORS = re.compile(r"op_common/(op_kernel/(?:math|platform)_util\.h)")
_NOT_MODELLED = re.compile(
    r"(acl|aclnn|aclnnop|aicpu_api|(op_common/)?atvoss|hccl|opdev|runtime|tensor_api)/[\w/-]+\.h(pp)?"
    r"|(shmem(_api)?|stub_def|stub_fun|tikicpulib)\.h"
)
_SIBLING = re.compile(r"(?:\.\./){1,3}(\w+)/(?:op_kernel/)?(\w[\w/]*\.\w+)")
_MAX_LEVELS_UP = 5


@cache
def _known_headers() -> set[str]:
    return {f"{each}.h" for each in _KNOWN_HEADERS.read_text().split()}


def is_of_pto(name: str) -> bool:
    return bool(_OF_PTO.fullmatch(name))


def toolkit_stand_in(name: str) -> str:
    """The text for a header of the vendor's toolkit, or "" if it is none."""
    name = re.sub(r"^\.\./(?=kernel_operator\.h)", "", name)
    if shared := _SHARED_BY_OPERATORS.fullmatch(name):
        return f"#include <{shared[1]}>"
    if _OF_ASCEND_950.fullmatch(name):
        return f'#error "{REFUSAL_MARK}{ASCEND_950.format(name)}"'
    if is_of_pto(name):
        return "#include <pto/pto-inst.hpp>"
    if _TOOLKIT.fullmatch(name) or name in _known_headers():
        is_matmul = "matmul" in name.rpartition("/")[2]
        return "#include <kernel_operator.h>" + "\n#include <catalog/matmul_helpers.h>" * is_matmul
    if _NOT_MODELLED.fullmatch(name):
        return f'#error "{REFUSAL_MARK}the header {name} of the toolkit"'
    return ""


def sibling_places(name: str, folders: Sequence[Path]) -> Iterator[Path]:
    """Where `../NAME/file.h` may be, from the nearest on.

    The vendor's build lays each operator's op_kernel folder beside the others, whichever group it
    is in, and common/inc/op_kernel among them as `inc`.
    """
    if sibling := _SIBLING.fullmatch(name):
        inner = Path(sibling[1], "op_kernel", sibling[2])
        yield from (each / "../.." / inner for each in folders)
        for own in (each for each in map(Path.resolve, folders) if "op_kernel" in each.parts):
            for top in own.parents[1:_MAX_LEVELS_UP]:
                groups = sorted(os.listdir(top)) if os.access(top, os.R_OK) else []  # noqa: PTH208
                yield from (top / group / inner for group in ["", *groups])
                if os.path.lexists(top / ".git"):
                    break
