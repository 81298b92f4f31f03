"""A spec key that gives a tensor's values: as a list, or in a .npy file."""

import os
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tiletune.fingerprints import digest
from tiletune.ground.dtypes import Array
from tiletune.ground.errors import spelling_key, suggest
from tiletune.text.kinds import Integer, Kind, Number, listed
from tiletune.text.tree import Node

_INT64 = Integer(-(1 << 63), (1 << 63) - 1)


@dataclass(frozen=True, eq=False)
class GivenArray:
    """Flat values, in row-major order. `file` is where they came from, as the spec spelled it."""

    values: Array
    file: str | None = None
    folder: Path = Path()

    @cached_property
    def file_digest(self) -> str:
        return digest(self.values.dtype.str, contents=[self.values.tobytes()]) if self.file else ""


def _items(node: Node) -> Iterator[Node]:
    if not isinstance(node.value, list):
        yield from listed(node) if node.value is not None else [node]
        return
    for item in node.value:
        yield from _items(item)


class ArrayValues(Kind[GivenArray | str]):
    """Numbers in a list, nested or not; a .npy file; or one of `words`.

    With `whole`, only integers will do.
    """

    def __init__(self, *words: str, whole: bool = False) -> None:
        self.words, self.whole = words, whole

    def parse(self, node: Node) -> GivenArray | str:
        return self.parse_in(node, Path())

    def parse_in(self, node: Node, folder: Path) -> GivenArray | str:
        if isinstance(node.value, list):
            return self._numbers(node)
        text = node.text(f"{''.join(f'{word}, ' for word in self.words)}a list or a .npy file")
        if text.lower().endswith(".npy"):
            return GivenArray(self._load(node, folder / text), text, folder.absolute())
        if any(sign.isdigit() for sign in text.lstrip("+-.([")[:1]):
            return self._numbers(node)
        for word in self.words:
            if spelling_key(word) == spelling_key(text):
                return word
        hint = suggest(text, [*self.words, "a list", "a .npy file"])
        raise node.error(f"unknown value {text[:60]!r}; {hint}")

    def _numbers(self, node: Node) -> GivenArray:
        items = list(_items(node))
        if not self.whole:
            numbers = np.array([Number().parse(item) for item in items])
            if np.any(numbers % 1) or np.any(abs(numbers) >= 2.0**63):
                return GivenArray(numbers)
        return GivenArray(np.array([_INT64.parse(item) for item in items], np.int64))

    def _load(self, node: Node, path: Path) -> Array:
        try:
            # Mapped, so that a header cannot claim more memory than the file has bytes.
            values = np.lib.format.open_memmap(path, mode="r")
        except OSError as error:
            raise node.error(f"cannot read {path}: {error.strerror}") from None
        except (ValueError, OverflowError, SyntaxError, tokenize.TokenError) as error:
            reason = f"{path} is not a whole .npy file of numbers ({str(error)[:80]})"
            raise node.error(f"{reason}; write it with numpy.save") from None
        if values.dtype.kind not in ("iu" if self.whole else "biuf"):
            wanted = "integers" if self.whole else "real numbers"
            raise node.error(f"{path} holds {values.dtype}; save it as {wanted}")
        return np.array(values, values.dtype.newbyteorder("="), order="C").reshape(-1)

    def dump(self, value: GivenArray | str) -> Any:
        return self.dump_in(value, None)

    def dump_in(self, value: GivenArray | str, folder: Path | None) -> Any:
        if isinstance(value, str):
            return value
        if value.file is None:
            return value.values.tolist()
        if folder is None:
            return value.file
        path = value.folder / value.file
        return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()

    def fingerprint(self, value: GivenArray | str) -> str:
        return "" if isinstance(value, str) else value.file_digest

    def schema(self) -> dict[str, Any]:
        return {"type": ["array", "string", "number"], "examples": [*self.words, "values.npy"]}
