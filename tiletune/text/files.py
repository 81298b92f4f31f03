"""Reading text in whatever encoding it was saved, and writing files whole or not at all."""

import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tiletune.ground.errors import InputError, Problem
from tiletune.text.encodings import decode

MAX_FILE_BYTES = 64 << 20
STDIN = "-"


def display_name(path: Path) -> str:
    return "<stdin>" if str(path) == STDIN else str(path)


@contextmanager
def _explained(action: str, path: Path) -> Iterator[None]:
    if str(path) != STDIN and os.path.isdir(path):  # noqa: PTH112 (never raises)
        advice = ". For an operator's folder, tiletune init writes a spec" * (action == "read")
        raise InputError(Problem(f"cannot {action} a folder; name a file{advice}", str(path)))
    try:
        yield
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(Problem(f"cannot {action}: {reason}", display_name(path))) from None


def read_bytes(path: Path, limit_bytes: int = MAX_FILE_BYTES) -> bytes:
    with _explained("read", path):
        if str(path) == STDIN:
            content = sys.stdin.buffer.read(limit_bytes + 1)
        else:
            with path.open("rb") as file:
                content = file.read(limit_bytes + 1)
    if len(content) > limit_bytes:
        message = f"larger than the limit of {limit_bytes >> 20} MiB; split it"
        raise InputError(Problem(message, display_name(path)))
    return content


def read_text(path: Path, limit_bytes: int = MAX_FILE_BYTES) -> str:
    """The text of a file, with plain line ends."""
    text = decode(read_bytes(path, limit_bytes))
    if text is None:
        message = "not a text file; save it as UTF-8, UTF-16 or GBK text"
        raise InputError(Problem(message, display_name(path)))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which cannot be replaced."""
    return path.exists() and not path.is_file()


def _draft_of(path: Path) -> Path:
    return path.resolve().with_name(f".tiletune-{uuid.uuid4().hex}.tmp")


def check_writable(path: Path) -> None:
    """Fails now where `write_whole` would fail after the work."""
    with _explained("write", path):
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError("the file is read-only")
        if not _is_stream(path):
            draft = _draft_of(path)
            draft.touch()
            draft.unlink()


def write_whole(path: Path, content: str | bytes) -> None:
    """Replaces `path` in one step, so that a full disk or a kill leaves the old file."""
    data = content.encode() if isinstance(content, str) else content
    with _explained("write", path):
        if _is_stream(path):
            path.write_bytes(data)
            return
        draft = _draft_of(path)
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path.resolve())
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other runs from updating a file at the same time. It leaves nothing behind."""
    from filelock import FileLock

    if _is_stream(path):
        yield
        return
    lock_file = path.resolve().with_name(".tiletune.lock")
    with _explained("write", path):
        lock = FileLock(lock_file).acquire()
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # filelock makes a waiter try again on a new file
                lock_file.unlink()


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(Problem(f"cannot make this folder: {error.strerror}", str(path))) from None
