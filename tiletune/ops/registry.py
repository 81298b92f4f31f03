"""Finds an operator by the name in a spec."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from tiletune.ground.errors import spelling_key, suggest
from tiletune.ground.tree import Node
from tiletune.ops.base import Operator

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
BUILT_IN = {name: home for name, home in BUILT_IN.items() if find_spec(home.partition(":")[0])}
_ALIASES = {"transposev2": "transpose", "flashattentionscore": "flash_attention"}


def built_in(name: str) -> type[Operator]:
    module, _, attribute = BUILT_IN[name].partition(":")
    operator: type[Operator] = getattr(import_module(module), attribute)
    return operator


def find_operator(node: Node, folder: Path, user_code: bool) -> type[Operator]:
    text = node.text("an operator's name")
    wanted = spelling_key(_ALIASES.get(spelling_key(text), text))
    for name in BUILT_IN:
        if spelling_key(name) == wanted:
            return built_in(name)
    raise node.error(f"unknown operator {text[:60]!r}; {suggest(text, BUILT_IN)}")
