"""What tiletune and the child process say to each other. The child's side is made from this."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from tiletune.ascendc.calls.declaring.cpp import header
from tiletune.ascendc.calls.declaring.registry import cpp_enum
from tiletune.ascendc.device.tables import TILING_ADDRESS
from tiletune.program.memory import Tensor

LOOP = -1  # in the place of a call's name, in a shape
FAULT_FRAMES = 32  # of the call stack, in a fault's message

# Where the arguments lie in the child. Each has a window of addresses, in which it starts at 1/4.
GM_BASE, GM_END = 1 << 42, 1 << 44
WIDEST_WINDOW_BITS = 38


def window_bits(count: int) -> int:
    """The widest windows of which there are enough for so many tensors."""
    return min(WIDEST_WINDOW_BITS, ((GM_END - GM_BASE) // (count + 1)).bit_length() - 1)


def argument_address(position: int, window_bits: int) -> int:
    return GM_BASE + ((position + 1) << window_bits)


@cpp_enum("tiletune")
class Message(IntEnum):
    """The kinds of message from the child. Each is its kind, its length, and so many int64."""

    NAME, SHAPE, VALUES, PHASE, PROGRESS, READ, FAULT, DONE, READ_RESULT, POLL, PRINT = range(11)
    TABLE = 11


@cpp_enum("tiletune")
class Order(IntEnum):
    """What a program's host is told while it waits in a call, each with a word and a size."""

    RETURN, SEND, SEND_TEXT, STORE = range(4)


class Settings(NamedTuple):
    """The first thing that the child is told: a `Launch`, as numbers."""

    block_dim: int
    tiling_key: int
    ub_bytes: int
    chip_cores: int
    only_core: int
    descending: bool
    offsets_are_values: bool
    guesses: bool
    guess_count: int
    poison_bits: int
    max_calls: int
    max_milliseconds: int
    max_memory_bytes: int
    max_printed_bytes: int
    gm_window_bits: int
    tensor_count: int
    table_count: int
    pointer_count: int
    tiling_size_bytes: int

    def packed(self, tensors: Sequence[Tensor], pointers: Sequence[int], rest: bytes) -> bytes:
        """Then each tensor's size and whether it is an input, the addresses, and the rest."""
        words = [*self, *(n for x in tensors for n in (x.size_bytes, x.role == "input")), *pointers]
        return struct.pack(f"={len(words)}Q", *(each % 2**64 for each in words)) + rest


def protocol_header() -> str:
    return header(
        ["cstdint", "generated/enums.h"],
        [
            "namespace tiletune {",
            f"constexpr int64_t kLoop = {LOOP}, kFaultFrames = {FAULT_FRAMES};",
            f"constexpr uint64_t kGmBase = {GM_BASE}, kEnd = {GM_END};",
            f"constexpr uint64_t kTilingAddress = {TILING_ADDRESS};",
            f"struct Settings {{ int64_t {', '.join(Settings._fields)}; }};",
            "}",
        ],
    )
