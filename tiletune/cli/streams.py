"""Standard output and error, made safe against odd characters and against a reader that leaves."""

import io
import os
import sys
from typing import Any, TextIO


class _Pipe(io.FileIO):
    """Drops what nobody reads any more. Libraries would exit with 1, which means a finding."""

    is_broken = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            self.is_broken = True
            return len(data)


def _tolerant(stream: TextIO | None, original: TextIO | None) -> TextIO:
    if stream is None:  # the shell has closed it
        return open(os.devnull, "w", errors="backslashreplace")  # noqa: PTH123
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(errors="backslashreplace")
    if stream is not original or stream.isatty():
        return stream
    buffer = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    is_prompt = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=is_prompt)


def prepare_streams() -> None:
    sys.stdout = _tolerant(sys.stdout, sys.__stdout__)
    sys.stderr = _tolerant(sys.stderr, sys.__stderr__)


def is_output_lost() -> bool:
    """Whether standard output is a pipe that was closed before all was written."""
    raw = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return isinstance(raw, _Pipe) and raw.is_broken
