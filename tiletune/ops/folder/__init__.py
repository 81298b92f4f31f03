"""An operator's folder, with its OpDef, its host functions and its kernel, compiled as they are."""

from pathlib import Path

from tiletune.ascendc.framework.folders import is_operator_folder, operators_in
from tiletune.operator.user_code import UserPath
from tiletune.ops.folder.opened import Folder
from tiletune.ops.folder.operator import FolderOperator
from tiletune.text.tree import Node


def from_folder(node: Node, folder: Path) -> type[FolderOperator]:
    """The operator that a spec names by a path. Its cases share their builds and their host."""
    place = UserPath.parse(node, node.text(), folder, is_folder=True)
    if not is_operator_folder(place.path):
        raise node.error(f"{place.spelled[:200]!r} is no operator's folder: it has no op_host")
    members = {"name": place.path.name, "folder": Folder(place, node, operators_in(place.path))}
    return type(
        FolderOperator.__name__, (FolderOperator,), members | {"__doc__": FolderOperator.__doc__}
    )
