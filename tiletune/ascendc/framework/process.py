"""Keeps a host's program running, and exchanges requests and replies with it."""

import json
import os
import select
import signal
import subprocess
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any

from tiletune.ground.findings import Code, Refusal

_WALL_FACTOR = 20  # the program keeps its own limits; this is for one that is stuck before main


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner and process.returncode is None:
        with suppress(ProcessLookupError), process:
            os.killpg(process.pid, signal.SIGKILL)


class HostProcess:
    """It starts on first use, and anew in a forked worker."""

    def __init__(self, executable: Path, *arguments: str) -> None:
        self._command = [str(executable), *arguments]
        self._owner = 0

    def _start(self) -> None:
        pipe = subprocess.PIPE
        try:  # in a session of its own, so that Ctrl-C is not taken for a crash
            self._process = subprocess.Popen(
                self._command,
                stdin=pipe,
                stdout=pipe,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,
            )
        except OSError as error:
            message = f"cannot run the compiled host {self._command[0]}: {error.strerror}"
            fix = "set XDG_CACHE_HOME to another folder"
            raise Refusal(Code.BUILD_FAILED, message, fix=fix) from None
        self._owner = os.getpid()
        self._end = weakref.finalize(self, _end, self._process, self._owner)

    def _exchange(self, request: bytes, limit_s: float) -> dict[str, Any]:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):  # the reply says why
            while request:
                request = request[os.write(self._process.stdin.fileno(), request) :]
        line, replies = b"", select.poll()
        replies.register(self._process.stdout, select.POLLIN)
        while not line.endswith(b"\n"):
            if not replies.poll(1000 * _WALL_FACTOR * (limit_s + 1)):
                return {"fault": "timeout", "what": "", "stage": "registration", "stack": []}
            if not (more := os.read(self._process.stdout.fileno(), 1 << 16)):
                return {
                    "fault": "crash",
                    "what": "ends its process",
                    "stage": "registration",
                    "stack": [],
                }
            line += more
        return dict(json.loads(line.decode(errors="replace")))

    def ask(self, request: str, limit_s: float) -> dict[str, Any]:
        """The reply. It has a `fault` where the host did not come to its end."""
        if self._owner != os.getpid():
            self._start()
        reply = None
        try:
            reply = self._exchange(f"{max(round(1000 * limit_s), 1)} {request}\n".encode(), limit_s)
            return reply
        finally:
            if reply is None or ("fault" in reply and reply["stage"] == "registration"):
                self._owner = 0
                self._end()
