"""Runs a compiled kernel in a process of its own, and listens to it."""

import os
import select
import signal
import struct
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from tiletune.ascendc.calls.declaring.registry import OVERLOADS
from tiletune.ascendc.device.budget import Meter, timeout
from tiletune.ascendc.device.protocol import FAULT_FRAMES, WIDEST_WINDOW_BITS, Message, Settings
from tiletune.ascendc.device.tables import NewTable
from tiletune.ascendc.device.trace import Piece, Place, Trace
from tiletune.ascendc.toolchain.diagnostics import unsupported
from tiletune.ascendc.toolchain.source_lines import quoted
from tiletune.ascendc.toolchain.symbols import symbols_of
from tiletune.chips import Chip
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Refusal, code_named
from tiletune.program.memory import Tensor

MAX_CALLS = 20_000_000
MAX_MEMORY_BYTES = 4 << 30

_WALL_FACTOR = 5  # the child limits its own CPU time; this catches one that sleeps


class Launch(NamedTuple):
    """One run of a compiled kernel. Undefined bits read as those of `poison_bits`.

    With `guesses`, the child asks only for what nothing has written. Any other read takes the guess
    at its position in the trace, or past their end is undefined.
    """

    block_dim: int
    tiling_key: int
    chip: Chip
    auto_sync: bool
    time_limit_s: float
    tiling: bytes
    gm_window_bits: int = WIDEST_WINDOW_BITS
    pointers: Sequence[int] = ()  # the entry's, before that to the workspace
    tables: Sequence[int] = ()  # the addresses of those that follow the workspace as tensors
    poison_bits: int = 0
    guesses: Array | tuple[()] | None = None
    only_core: int | None = None
    descending: bool = False  # the order in which the cores start
    max_calls: int | None = None
    max_printed_bytes: int = 0

    @property
    def offsets_are_values(self) -> bool:
        """Whether scalar accesses fold into loops however their offsets vary."""
        return self.auto_sync and self.only_core is None

    def packed(self, tensors: Sequence[Tensor], limit_s: float) -> bytes:
        guesses = np.asarray(() if self.guesses is None else self.guesses, np.int64)
        settings = Settings(
            block_dim=self.block_dim,
            tiling_key=self.tiling_key,
            ub_bytes=self.chip.ub_bytes,
            chip_cores=self.chip.vector_cores,
            only_core=-1 if self.only_core is None else self.only_core,
            descending=self.descending,
            offsets_are_values=self.offsets_are_values,
            guesses=self.guesses is not None,
            guess_count=guesses.size,
            poison_bits=self.poison_bits,
            max_calls=self.max_calls or MAX_CALLS,
            max_milliseconds=max(round(1000 * limit_s), 1),
            max_memory_bytes=MAX_MEMORY_BYTES,
            max_printed_bytes=self.max_printed_bytes,
            gm_window_bits=self.gm_window_bits,
            tensor_count=len(tensors),
            table_count=len(self.tables),
            pointer_count=len(self.pointers),
            tiling_size_bytes=len(self.tiling),
        )
        return settings.packed(
            tensors, [*self.pointers, *self.tables], guesses.tobytes() + self.tiling
        )


class Reader(Protocol):
    """What answers the kernel's reads of memory."""

    def advance(self, core: int, piece: Piece, is_last: bool) -> None:
        """Learns of calls that a core has made, and whether it has ended."""

    def read(self, core: int, written: bool, place: Place, start: int, size_bytes: int) -> bytes:
        """The values, and then their undefined bits."""

    def read_result(self, core: int, register: int) -> bytes:
        """The same, of a result register."""


class _Child:
    def __init__(self, executable: Path, process: subprocess.Popen[bytes], limit_s: float) -> None:
        assert process.stdin and process.stdout
        self._executable, self._process, self._limit_s = executable, process, limit_s
        self._input, self._output = process.stdin.fileno(), process.stdout.fileno()
        self._unread = bytearray()
        self._started_s = time.monotonic()

    def tell(self, content: bytes) -> None:
        with suppress(BrokenPipeError):  # the next read finds out why
            rest = memoryview(content)
            while rest:
                rest = rest[os.write(self._input, rest) :]

    def _take(self, size_bytes: int) -> bytes:
        while len(self._unread) < size_bytes:
            left_s = self._started_s + _WALL_FACTOR * (self._limit_s + 1) - time.monotonic()
            if left_s < 0 or not select.select([self._output], [], [], left_s)[0]:
                raise timeout()
            if not (more := os.read(self._output, 1 << 20)):
                status = self._process.wait()
                how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
                raise Refusal(Code.CRASH, f"the kernel's process ends early: {how}")
            self._unread += more
        taken = bytes(self._unread[:size_bytes])
        del self._unread[:size_bytes]
        return taken

    def message(self) -> tuple[int, Array]:
        kind, length = struct.unpack("=qq", self._take(16))
        words = np.frombuffer(self._take(8 * length), np.int64)
        if kind == Message.FAULT:
            raise self._refusal(words)
        return kind, words

    def _refusal(self, words: Array) -> Refusal:
        core, *stack = words[: 1 + FAULT_FRAMES].tolist()
        name, _, message = _text(words[1 + FAULT_FRAMES :]).partition(": ")
        code, (message, _, fix) = code_named(name), message.partition("\v")
        line = quoted(symbols_of(self._executable).source(*stack))
        where = [f"core {core}, {line}".removesuffix(", ")] if core >= 0 else []
        if code == Code.UNSUPPORTED_CALL:
            return unsupported(message, *where)
        return Refusal(code, message, *where, fix=fix)


def _text(words: Array) -> str:
    return words.tobytes().partition(b"\0")[0].decode(errors="replace")


def _listen(child: _Child, launch: Launch, trace: Trace, memory: Reader, meter: Meter) -> None:
    while True:
        kind, words = child.message()
        if kind == Message.VALUES:
            trace.add_values(words)
        elif kind == Message.SHAPE:
            trace.add_shape(words.tolist())
        elif kind == Message.NAME:
            trace.overloads.append(OVERLOADS[_text(words)])
        elif kind == Message.READ:
            core, written, number, lease, start, size_bytes = words.tolist()
            child.tell(memory.read(core, written, Place(number, lease), start, size_bytes))
        elif kind == Message.READ_RESULT:
            child.tell(memory.read_result(*words.tolist()))
        elif kind == Message.POLL:
            site, argument = words.tolist()
            trace.polls.add((site, argument))
            trace.waits += 1
        elif kind == Message.PRINT:
            trace.printed.append(_text(words))
        elif kind == Message.TABLE:
            raise NewTable(int(words[0]))
        elif kind == Message.DONE:
            site, core, trace.steering, *trace.telling_poisons = words.tolist()
            trace.undefined_read = (site, core) if site else None
            return
        else:
            core, is_news, has_ended, trace.calls, child_us, length, *rest = words.tolist()
            meter.check(child_us / 1e6)
            piece = Piece(tuple(rest[:length]), tuple(rest[length:]))
            if is_news:
                memory.advance(core, piece, has_ended)
            if kind == Message.PHASE:
                trace.cores.setdefault(core, []).append(piece)
                meter.end_phase(trace.calls, launch.block_dim - 1 - core)


def run(
    executable: Path,
    launch: Launch,
    tensors: Sequence[Tensor],
    trace: Trace,
    memory: Reader,
    meter: Meter,
) -> None:
    """Fills `trace`. Raises Refusal where the kernel does not come to its end."""
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    try:  # in a session of its own, so that Ctrl-C is ours to handle and is not taken for a crash
        process = subprocess.Popen(
            [executable], stdin=pipe, stdout=pipe, stderr=nowhere, start_new_session=True
        )
    except OSError as error:
        message = f"cannot run the compiled kernel in {executable.parent}: {error.strerror}"
        raise Refusal(
            Code.BUILD_FAILED, message, fix="set XDG_CACHE_HOME to another folder"
        ) from None
    with process:
        try:
            child = _Child(executable, process, launch.time_limit_s)
            child.tell(launch.packed(tensors, meter.limit_s))
            _listen(child, launch, trace, memory, meter)
        except Refusal as refusal:
            if refusal.finding.code is Code.TIMEOUT:
                meter.spend_all()
            raise
        finally:
            process.kill()
            meter.close()
