"""What the reports for CI systems share."""

import re
from xml.etree import ElementTree

from tiletune.ground.errors import printable
from tiletune.ground.findings import Finding


def xml_text(root: ElementTree.Element) -> str:
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _escaped(text: str, special: str = "") -> str:
    return re.sub(f"[%\r\n{special}]", lambda found: f"%{ord(found[0]):02X}", text)


def annotation(found: Finding, file: str, line: int, text: str) -> str:
    """A GitHub workflow command."""
    place = f"file={_escaped(printable(file), ':,')},line={line}"
    return f"::{found.severity} {place},title={found.code}::{_escaped(text)}\n"
