"""Runs a program's host code in a process of its own, and listens to it."""

import codecs
import os
import select
import signal
import socket
import struct
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from tiletune.ascendc.device.protocol import FAULT_FRAMES, Message, Order
from tiletune.ascendc.toolchain.diagnostics import unsupported
from tiletune.ascendc.toolchain.source_lines import Source, quoted
from tiletune.ascendc.toolchain.symbols import symbols_of
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Refusal, code_named

_WALL_FACTOR = 5  # the host limits its own CPU time; this catches one that waits
_GRACE_S = 2
_FIXES = {
    Code.CRASH: "correct the host code at that line",
    Code.TIMEOUT: "look for a loop or a wait that never ends, or raise --time-limit",
}


class Ended(Exception):
    """The host's process has ended."""


class Place(NamedTuple):
    """A call stack in the host code. Finding its line is slow, so that waits until it is needed."""

    executable: Path
    stack: tuple[int, ...]

    @property
    def source(self) -> Source:
        return symbols_of(self.executable).source(*self.stack)

    def __str__(self) -> str:
        return f"host, {quoted(self.source)}".removesuffix(", ")


class Request(NamedTuple):
    """A call that the host waits in."""

    name: str
    words: list[int]
    place: Place


class _Output:
    """Passes what comes through one of the host's pipes on to a stream."""

    def __init__(self, pipe: int, stream: TextIO) -> None:
        self.pipe, self.stream, self.is_open = pipe, stream, True
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        os.set_blocking(pipe, False)

    def drain(self) -> None:
        with suppress(BlockingIOError):
            content = os.read(self.pipe, 1 << 20)
            self.is_open = bool(content)
            self.stream.flush()
            if hasattr(self.stream, "buffer"):
                self.stream.buffer.write(content)
            else:
                self.stream.write(self._decoder.decode(content))
            self.stream.flush()


def _text(words: Array) -> str:
    return words.tobytes().partition(b"\0")[0].decode(errors="replace")


class Host:
    """The running host. Each method raises Ended once it is gone, or Refusal if it has crashed."""

    def __init__(
        self,
        executable: Path,
        process: subprocess.Popen[bytes],
        channel: socket.socket,
        outputs: list[_Output],
        limit_s: float,
    ) -> None:
        self.executable, self._process = executable, process
        self._channel, self._outputs = channel, outputs
        self._left_s, self._is_overdue = _WALL_FACTOR * limit_s + 1, False

    def _wait(self) -> None:
        """Until there is a message, or none can come. Meanwhile the host's output is passed on."""
        while True:
            if self._left_s < 0:
                if self._is_overdue:
                    message = "the host code does not end within the time limit"
                    raise Refusal(Code.TIMEOUT, message, fix=_FIXES[Code.TIMEOUT])
                self._process.send_signal(signal.SIGPROF)  # so that it tells where it is
                self._left_s, self._is_overdue = _GRACE_S, True
            pipes, started_s = [x.pipe for x in self._outputs if x.is_open], time.monotonic()
            ready = select.select([self._channel.fileno(), *pipes], [], [], self._left_s)[0]
            self._left_s -= time.monotonic() - started_s
            for each in self._outputs:
                if each.pipe in ready:
                    each.drain()
            if self._channel.fileno() in ready:
                return

    def _take(self, size_bytes: int) -> Array:
        content, done = np.empty(size_bytes, np.uint8), 0
        while done < size_bytes:
            self._wait()
            try:
                count = self._channel.recv_into(content.data[done:])
            except ConnectionError:
                count = 0
            if not count:
                raise Ended
            done += count
        return content

    def _message(self) -> Array:
        kind, length = self._take(16).view(np.int64).tolist()
        words = self._take(8 * length).view(np.uint64)
        if kind == Message.FAULT:
            name, _, message = _text(words[1 + FAULT_FRAMES :]).partition(": ")
            code, place = code_named(name), str(self._place(words[1:]))
            if code is Code.UNSUPPORTED_CALL:
                raise unsupported(message, place)
            message = message.replace("the kernel", "the host code", 1)
            raise Refusal(code, message, place, fix=_FIXES.get(code, ""))
        return words

    def _place(self, words: Array) -> Place:
        return Place(self.executable, tuple(words[:FAULT_FRAMES].tolist()))

    def _order(self, order: Order, word: int, size_bytes: int = 0, content: bytes = b"") -> None:
        with suppress(ConnectionError):  # the next message tells why
            self._channel.sendall(struct.pack("=qQq", order, word, size_bytes))
            self._channel.sendall(content)

    def request(self) -> Request:
        words = self._message()
        count, first = int(words[FAULT_FRAMES]), FAULT_FRAMES + 1
        name = _text(words[first + count :])
        return Request(name, words[first : first + count].tolist(), self._place(words))

    def answer(self, result: int) -> None:
        self._order(Order.RETURN, result)

    def load(self, address: int, size_bytes: int) -> Array:
        self._order(Order.SEND, address, size_bytes)
        return self._take(int(self._message()[0]))

    def text(self, address: int) -> str:
        self._order(Order.SEND_TEXT, address)
        return _text(self._take(int(self._message()[0])))

    def store(self, address: int, values: Array) -> None:
        self._order(Order.STORE, address, values.nbytes, values.tobytes())

    def print(self, text: str) -> None:
        """Adds a kernel's output to the host's."""
        self._outputs[0].stream.write(text)
        self._outputs[0].stream.flush()

    def exit_status(self) -> int:
        """Of a host that has closed its channel. Raises Refusal if a signal has ended it."""
        try:
            status = self._process.wait(max(self._left_s, _GRACE_S))
        except subprocess.TimeoutExpired:
            raise Refusal(Code.TIMEOUT, "the host's process does not end") from None
        if status < 0:
            message = f"the host's process ends early: {signal.strsignal(-status)}"
            raise Refusal(Code.CRASH, message, fix="see what the program printed last")
        return status


@contextmanager
def started(
    executable: Path, arguments: Sequence[str], limit_s: float, output: TextIO, errors: TextIO
) -> Iterator[Host]:
    """Starts `main` in the current folder. `arguments` begin with the program's own name."""
    ours, theirs = socket.socketpair()
    setting = f"{theirs.fileno()} {max(round(1000 * limit_s), 1)}"
    with ours:
        try:  # in a session of its own, so that Ctrl-C is ours to handle
            process = subprocess.Popen(
                arguments,
                executable=executable,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "TILETUNE_HOST": setting},
                start_new_session=True,
            )
        except OSError as error:
            message = f"cannot run the program in {executable.parent}: {error.strerror}"
            fix = "set XDG_CACHE_HOME to another folder"
            raise Refusal(Code.BUILD_FAILED, message, fix=fix) from None
        finally:
            theirs.close()
        with process:
            assert process.stdout and process.stderr
            pairs = (process.stdout, output), (process.stderr, errors)
            outputs = [_Output(pipe.fileno(), stream) for pipe, stream in pairs]
            try:
                yield Host(executable, process, ours, outputs, limit_s)
            finally:
                with suppress(OSError):  # with whatever it has started
                    os.killpg(process.pid, signal.SIGKILL)
                for each in outputs:
                    each.drain()
