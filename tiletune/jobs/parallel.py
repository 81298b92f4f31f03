"""Runs one job on many items in several processes."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from tiletune.ground.errors import InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_task: Callable[[int], Any]


def end_with(parent: int) -> None:
    """Makes a worker's process end when its parent does, and not before."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _adopt(task: Callable[[int], Any], parent: int) -> None:
    global _task
    _task = task
    end_with(parent)


def _run(position: int) -> Any:
    return _task(position)


def map_parallel(
    job: Callable[[Item], Outcome], items: Sequence[Item], processes: int, chunk: int = 1
) -> Iterator[Outcome]:
    """Maps in forked processes, and keeps the order. Only the outcomes have to be picklable."""
    if min(processes, len(items)) <= 1 or "fork" not in multiprocessing.get_all_start_methods():
        yield from map(job, items)
        return
    pool = ProcessPoolExecutor(
        min(processes, len(items)),
        multiprocessing.get_context("fork"),
        _adopt,
        (lambda position: job(items[position]), os.getpid()),
    )
    try:
        yield from pool.map(_run, range(len(items)), chunksize=chunk)
    except BrokenProcessPool:
        raise InputError("a worker was killed, perhaps for lack of memory; lower --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)
