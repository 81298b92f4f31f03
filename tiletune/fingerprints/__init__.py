"""Fingerprints: short digests that change when behaviour does, and not with a comment or a move.

tiletune's own are kept in recorded.json. tests/golden/test_fingerprints.py works them out from
the Programs and the predicted times of some probe cases, and fails while they are out of date.
"""

import ast
import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

RECORD = Path(__file__).with_name("recorded.json")

_CPP_PIECE = re.compile(
    r"""(R"(\w*)\(.*?\)\2"|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*')"""  # a literal
    r"|(?://(?:\\\n|[^\n])*|/\*.*?\*/|\s)+",  # comments and white space
    re.S | re.ASCII,
)


def digest(*facts: object, contents: Iterable[bytes] = ()) -> str:
    """Twelve hexadecimal digits that stand for the facts' `repr` and the contents."""
    hashed = hashlib.sha256(repr(facts).encode())
    for content in contents:
        hashed.update(content)
    return hashed.hexdigest()[:12]


@cache
def _recorded() -> Any:
    return json.loads(RECORD.read_bytes())


def timing_fingerprint() -> str:
    """The fingerprint of the cost model, and of the instructions that a call becomes."""
    return str(_recorded()["timing"])


def built_in_fingerprint(operator_name: str) -> str:
    """The fingerprint of a built-in operator's stock rule, search space and kernel."""
    return str(_recorded()["probes"][operator_name]["programs"])


def _python_code(source: bytes) -> bytes:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # a module that is never imported
        return source
    for node in ast.walk(tree):
        has_body = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if has_body and ast.get_docstring(node) is not None:  # type: ignore[arg-type]
            del node.body[0]  # type: ignore[attr-defined]
    return ast.unparse(tree).encode(errors="backslashreplace")


@lru_cache(maxsize=256)
def cpp_code(source: str) -> str:
    """C++ without its comments, and with one blank or line end for each run of them."""

    def kept(piece: re.Match[str]) -> str:
        ends_line = "\n" in re.sub(r"/\*.*?\*/", "", piece[0], flags=re.S)
        return piece[1] or ("\n" if ends_line else " ")

    return _CPP_PIECE.sub(kept, source).strip()


def _cpp_code(source: bytes) -> bytes:
    return cpp_code(source.decode("latin-1")).encode("latin-1")  # byte for byte


def plain_bytes(path: Path) -> bytes:
    """A file's content, with Unix line ends."""
    return path.read_bytes().replace(b"\r\n", b"\n")


def code_fingerprint(files: Iterable[Path]) -> str:
    """The fingerprint of a user's Python or C++ files, without their comments and layout."""
    return digest(
        [(_python_code if each.suffix == ".py" else _cpp_code)(plain_bytes(each)) for each in files]
    )
