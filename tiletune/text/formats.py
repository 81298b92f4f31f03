"""Versions of the files that users keep."""

from tiletune.text.kinds import Integer
from tiletune.text.tree import Node


def check_format(document: Node, newest: int, noun: str) -> int | None:
    """The document's `format`, if it has one. A newer one than we know is refused."""
    node = document.mapping().get("format")
    if node is None:
        return None
    version = Integer(1).parse(node)
    if version > newest:
        raise node.error(
            f"this {noun} has format {version}, but this tiletune reads up to format {newest}; "
            "upgrade tiletune"
        )
    return version
