"""Runs each job in a process of its own, so that a crash or a leak costs only that one."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Generic, NamedTuple, TypeVar

from tiletune.jobs.parallel import end_with

T = TypeVar("T")
Step = Callable[[], None]


class Job(NamedTuple, Generic[T]):
    """`run` calls its argument after each step. `lost` makes an outcome from why there is none."""

    run: Callable[[Step], T]
    lost: Callable[[str], T]


def _outcome(job: Job[T], step: Step) -> T:
    try:
        return job.run(step)
    except MemoryError:
        return job.lost("tiletune ran out of memory")
    except Exception as error:
        return job.lost(f"tiletune itself failed on it, with {type(error).__name__}: {error}")


def _serve(job: Job[Any], pipe: Connection, parent: int) -> None:
    end_with(parent)
    pipe.send((_outcome(job, lambda: pipe.send(())),))


def _why_gone(process: BaseProcess) -> str:
    process.join()
    status = process.exitcode or 0
    if status >= 0:
        return f"its process exited with status {status}"
    hint = ", perhaps for lack of memory" * (status == -signal.SIGKILL)
    return f"its process was killed ({signal.strsignal(-status)}){hint}"


def run_apart(
    jobs: Sequence[Job[T]],
    processes: int,
    on_step: Callable[[int], None],
    on_outcome: Callable[[int, T], None],
) -> None:
    """Tells of each step and each outcome as it comes, with the number of its job."""
    if "fork" not in multiprocessing.get_all_start_methods():
        for number, job in enumerate(jobs):
            on_outcome(number, _outcome(job, partial(on_step, number)))
        return
    context, waiting = multiprocessing.get_context("fork"), list(enumerate(jobs))
    running: dict[Any, tuple[int, BaseProcess]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < processes:
                number, job = waiting.pop(0)
                ours, theirs = context.Pipe(duplex=False)
                child = context.Process(target=_serve, args=(job, theirs, os.getpid()))
                child.start()
                theirs.close()
                running[ours] = number, child
            ready: list[Any] = wait(list(running))
            for pipe in ready:
                number, process = running[pipe]
                message: tuple[T, ...] | None = None
                with suppress(EOFError, OSError):
                    message = pipe.recv()
                if message == ():
                    on_step(number)
                    continue
                del running[pipe]
                on_outcome(number, message[0] if message else jobs[number].lost(_why_gone(process)))
                process.join()
    finally:
        for _, process in running.values():
            process.kill()
            process.join()
