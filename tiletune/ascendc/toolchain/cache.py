"""The folder in which builds are kept, each under a digest of what went into it."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from tiletune.ground.findings import Code, Refusal

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_MAX_VERSIONS = 24


@cache
def _temporary_cache() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="tiletune-")


def cache_folder() -> Path:
    """The user's cache, or where that cannot be written, one that lasts as long as this run."""
    with suppress(OSError, RuntimeError):
        folder = user_cache_path("tiletune", appauthor=False, ensure_exists=True)
        if os.access(folder, os.W_OK):
            return folder.resolve()
    return Path(_temporary_cache().name)


def build_digest(files: Iterable[Path], *facts: object) -> str:
    digest = hashlib.sha256(repr(facts).encode(errors="replace"))
    for path in files:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:24]


@contextmanager
def draft_folder(folder: Path) -> Iterator[Path]:
    """A folder in which files are made and then moved, so that no other run sees half of one."""
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix="draft-") as draft:
            yield Path(draft)
    except OSError as error:
        message = f"cannot build in {folder}: {error.strerror}"
        raise Refusal(
            Code.BUILD_FAILED, message, fix="set XDG_CACHE_HOME to another folder"
        ) from None


def keep(path: Path, content: bytes) -> None:
    """Stores a file in the cache, with a checksum at its end, which linkers and loaders ignore."""
    with draft_folder(path.parent) as draft:
        (draft / "kept").write_bytes(content + hashlib.sha256(content).digest())
        (draft / "kept").chmod(0o755)
        (draft / "kept").replace(path)


def kept_texts(make: Callable[[], dict[str, str]]) -> dict[str, str]:
    """What `make` gives, kept until one of tiletune's own files changes."""
    states = [
        (path, (state := os.stat(path)).st_size, state.st_ctime_ns)  # noqa: PTH116
        for folder, _, names in os.walk(Path(__file__).parents[2])
        for path in (f"{folder}/{name}" for name in names if not name.endswith(".pyc"))
    ]
    path = cache_folder() / f"texts-{build_digest([], make.__qualname__, sorted(states))}"
    if (content := read_kept(path)) is None:
        keep(path, content := json.dumps(make()).encode())
        drop_all_but_latest(path.parent, "texts-*")
    return dict(json.loads(content))


def drop_all_but_latest(folder: Path, pattern: str) -> None:
    """For large files, which each release makes anew. Another run may be dropping them too."""
    with suppress(OSError):
        for each in sorted(folder.glob(pattern), key=os.path.getmtime)[:-_MAX_VERSIONS]:
            each.unlink()


def read_kept(path: Path) -> bytes | None:
    """What `keep` stored, or None if it is gone or damaged."""
    with suppress(OSError):
        stored = path.read_bytes()
        content, checksum = stored[:-_CHECKSUM_BYTES], stored[-_CHECKSUM_BYTES:]
        if hashlib.sha256(content).digest() == checksum:
            return content
    return None
