"""Opens where trials are kept: an Optuna journal file, or a database."""

import json
import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from filelock import FileLock
from optuna.exceptions import StorageInternalError
from optuna.storages import BaseStorage, JournalStorage, get_storage
from optuna.storages.journal import JournalFileBackend

from tiletune.ground.errors import InputError, Problem
from tiletune.text.files import check_writable

_SCHEMA_ATTEMPTS = 5


def is_url(location: str) -> bool:
    return "://" in location


def without_password(text: str, url: str) -> str:
    """`text` less every piece of the URL's password, however a driver has cut or decoded it."""
    from urllib.parse import unquote

    secrets = re.findall(r"://[^:/]*:(.*)@", url) + re.findall(r"password=([^&]*)", url)
    pieces = {
        piece for each in secrets for piece in (each, unquote(each), *re.split("[@:/?#]", each))
    }
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(piece)}(?![A-Za-z0-9])", "***", text)
    return text


@contextmanager
def explained(location: str | None) -> Iterator[None]:
    """Turns a database's failure into an InputError that holds no password."""
    if location is None or not is_url(location):
        yield
        return
    from sqlalchemy.exc import SQLAlchemyError

    try:
        yield
    except (SQLAlchemyError, StorageInternalError) as error:
        raise _unusable(location, error) from None


def _unusable(url: str, error: Exception) -> InputError:
    reason = (
        str(getattr(error, "orig", None) or error.__cause__ or error).strip().partition("\n")[0]
    )
    if isinstance(error, ImportError) and url.startswith("postgres"):
        reason = "the PostgreSQL driver is missing; install tiletune's [postgres] extra"
    return InputError(without_password(f"--storage {url}: {reason}", url))


class _JournalLock:
    """Unlike Optuna's own, the system releases it when its holder dies."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._lock = FileLock(self._path.with_name(f".{self._path.name}.lock"))

    def acquire(self) -> bool:
        self._lock.acquire(poll_interval=0.002)
        self._drop_torn_line()
        return True

    def _drop_torn_line(self) -> None:
        """What a kill or a full disk left of a record would spoil the next one."""
        with self._path.open("r+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            if file.read(1) not in (b"", b"\n"):
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)

    def release(self) -> None:
        self._lock.release()


def _journal(path: Path) -> BaseStorage:
    check_writable(path)
    damaged = Problem("not an Optuna journal, or a damaged one; name a new file", str(path))
    with path.open("a+b") as file:
        file.seek(0)
        opening = file.read(11)
    if not b'{"op_code":'.startswith(opening):
        raise InputError(damaged)
    try:
        return JournalStorage(JournalFileBackend(str(path), _JournalLock(path)))  # type: ignore[arg-type]
    except (json.JSONDecodeError, KeyError, ValueError):
        raise InputError(damaged) from None


def _database(url: str) -> BaseStorage:
    from sqlalchemy.exc import IntegrityError, OperationalError, ProgrammingError

    logging.getLogger("alembic").setLevel(logging.WARNING)
    with_driver = re.sub(r"^postgres(ql)?://", "postgresql+psycopg://", url)
    for attempt in range(1, _SCHEMA_ATTEMPTS + 1):
        try:
            return get_storage(with_driver)  # which caches finished trials
        except Exception as error:
            # Workers that start together on an empty database collide in making its tables.
            collided = isinstance(
                error, IntegrityError | ProgrammingError | RuntimeError | AssertionError
            ) or (isinstance(error, OperationalError) and "already exists" in str(error))
            if not collided or attempt == _SCHEMA_ATTEMPTS:
                raise _unusable(url, error) from None
            time.sleep(0.3 * attempt)
    raise AssertionError


@cache
def _opened(location: str, process: int) -> BaseStorage:
    return _database(location) if is_url(location) else _journal(Path(location))


def open_storage(location: str) -> BaseStorage:
    """One for each process: a forked worker must not share its parent's connection."""
    if not is_url(location) and not Path(location).exists():
        _opened.cache_clear()
    return _opened(location, os.getpid())
