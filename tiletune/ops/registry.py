"""Finds an operator by the name in a spec."""

import os
import re
from importlib import import_module
from pathlib import Path
from typing import Any

from tiletune.ground.errors import spelling_key, suggest
from tiletune.operator.base import BaseOperator
from tiletune.text.tree import Node

ENTRY_POINT_GROUP = "tiletune.operators"

# Imported only when a spec names them.
BUILT_IN = {
    "transpose": "tiletune.ops.transpose:Transpose",
    "elementwise": "tiletune.ops.elementwise:Elementwise",
    "flash_attention": "tiletune.ops.flash_attention:FlashAttention",
    "gather": "tiletune.ops.gather:Gather",
    "index_add": "tiletune.ops.index_add:IndexAdd",
    "row_expand": "tiletune.ops.row_expand:RowExpand",
    "custom": "tiletune.ops.custom:Custom",
}
_RUNS_CODE = "would run code that the spec names, and --no-user-code is on"
_ALIASES = {"transposev2": "transpose", "flashattentionscore": "flash_attention"}


def built_in(name: str) -> type[BaseOperator]:
    module, _, attribute = BUILT_IN[name].partition(":")
    operator: type[BaseOperator] = getattr(import_module(module), attribute)
    return operator


def _installed() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {each.name: each for each in entry_points(group=ENTRY_POINT_GROUP)}


def find_operator(node: Node, folder: Path, user_code: bool) -> type[BaseOperator]:
    """The class that a spec's `op` names.

    Without `user_code`, a spec that names source is refused before any of that is run.
    """
    text = node.text("an operator's name")
    wanted = "" if "/" in text else spelling_key(_ALIASES.get(spelling_key(text), text))
    is_file = re.search(r"\.py(:\w+)?$", text)
    if (is_file or wanted == "custom") and not user_code:
        raise node.error(f"{text[:60]!r} {_RUNS_CODE}")
    for name in BUILT_IN:
        if spelling_key(name) == wanted:
            return built_in(name)
    from tiletune.ops import python_operator

    if is_file:
        return python_operator.from_file(node, folder)
    installed = _installed()
    for name, entry_point in installed.items():
        if spelling_key(name) == wanted:
            return python_operator.from_entry_point(node, entry_point)
    if os.path.isdir(folder / text):  # noqa: PTH112
        if not user_code:
            raise node.error(f"{text[:60]!r} {_RUNS_CODE}")
        from tiletune.ops.folder import from_folder

        return from_folder(node, folder)
    if "/" in text:
        raise node.error(f"there is no folder {text[:200]!r}; paths are relative to the spec")
    raise node.error(f"unknown operator {text[:60]!r}; {suggest(text, [*BUILT_IN, *installed])}")
