"""Running a user's Python, so that what goes wrong is told with their file and line."""

import importlib
import os
import sys
import traceback
import types
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tiletune.fingerprints import code_fingerprint
from tiletune.ground.dtypes import Array
from tiletune.ground.errors import InputError, Problem
from tiletune.ground.findings import Code, Refusal
from tiletune.operator.space import Illegal
from tiletune.operator.user_modules import UserModules
from tiletune.program.memory import Tensor
from tiletune.program.program import cite
from tiletune.text.files import read_bytes
from tiletune.text.tree import Node


class UserPath(NamedTuple):
    """A file or a folder, as a spec in `folder` spelled it."""

    spelled: str
    folder: Path

    @classmethod
    def parse(cls, node: Node, text: str, folder: Path, *, is_folder: bool = False) -> "UserPath":
        found = cls(text, folder.absolute())
        if not (os.path.isdir if is_folder else os.path.isfile)(found.folder / text):
            noun = "folder" if is_folder else "file"
            raise node.error(f"there is no {noun} {text[:200]!r}; paths are relative to the spec")
        return found

    @property
    def path(self) -> Path:
        joined = self.folder / self.spelled
        return joined.resolve() if joined.is_dir() else joined.parent.resolve() / joined.name

    def seen_from(self, folder: Path | None) -> str:
        if folder is None:
            return self.spelled
        return Path(os.path.relpath(self.path, folder.resolve())).as_posix()


class UserCode(NamedTuple):
    """A Python file that has run. `contents` has it, and the user's modules that it imports."""

    module: types.ModuleType
    contents: dict[Path, bytes]
    fingerprint: str


_imports: dict[Path, UserModules] = {}
_loaded: dict[Path, UserCode] = {}


def _told(error: BaseException, file: Path) -> tuple[str, tuple[str, int]]:
    """The error, and the innermost line of `file` that led to it."""
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg}", (error.filename or str(file), error.lineno or 0)
    frames = traceback.extract_tb(error.__traceback__)
    lines = [each.lineno or 0 for each in frames if each.filename == str(file)]
    return f"{type(error).__name__}: {error}"[:500], (str(file), lines[-1] if lines else 0)


@contextmanager
def guarded(file: Path, crashing: str = "") -> Iterator[None]:
    """An exception is bad input, or with the name of what is `crashing`, a finding on one case.

    What the code prints goes to standard error, and leaves our results readable.
    """
    modules = _imports.get(file)
    try:
        with redirect_stdout(sys.stderr), modules.active() if modules else nullcontext():
            yield
    except (Refusal, Illegal, InputError):
        raise
    except (Exception, SystemExit) as error:
        message, source = _told(error, file)
        if crashing:
            place = cite(source).strip(" ()").removesuffix(":0")
            fix = "correct the code at that line"
            raise Refusal(Code.CRASH, f"{crashing} raises {message}", place, fix=fix) from None
        raise InputError(Problem(message, *source)) from None


def _contents(modules: UserModules) -> dict[Path, bytes]:
    try:
        return {each: each.read_bytes() for each in modules.files()}
    except OSError:
        return {}


def load_module(path: Path) -> UserCode:
    """Runs the file, once for each content that it and the user's modules that it imports have."""
    content, known = read_bytes(path), _loaded.get(path)
    if known and known.contents == _contents(_imports[path]):
        return known
    _loaded.pop(path, None)
    importlib.invalidate_caches()
    modules = _imports[path] = UserModules(path)
    modules.files()  # so that it knows which names to keep apart
    module = types.ModuleType(f"tiletune_user_{len(sys.modules)}_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    with guarded(path):
        exec(compile(content, str(path), "exec"), vars(module))
    contents = _contents(modules)
    _loaded[path] = UserCode(module, contents, code_fingerprint(contents))
    return _loaded[path]


def as_tensor(values: Any, tensor: Tensor, giver: str) -> Array:
    """What a user's function has returned for a tensor, in that tensor's type."""
    array = np.asarray(values)
    if array.size * tensor.dtype.size != tensor.size_bytes or array.dtype.kind in "OUSc":
        given = (
            f"shape {list(array.shape)}" if array.dtype.kind not in "OUSc" else repr(values)[:60]
        )
        message = f"{giver} gives {given} for {tensor.name}, which has shape {list(tensor.shape)}"
        raise Refusal(Code.INVALID_CASE, message, fix="make the two agree")
    with np.errstate(all="ignore"):
        array = np.ascontiguousarray(array.astype(tensor.dtype.numpy, copy=False))
    mask = getattr(values, "mask", False) if isinstance(values, np.ndarray) else False
    return np.ma.array(array, mask=mask) if np.any(mask) else array
