"""TransposeV2's tiling struct and the constants that its host and kernel share."""

from tiletune.kernel import Struct, int64, uint64

MAX_UB_BYTES = 196352  # fixed in the kernel, whatever the chip
ROWS = 16  # of the matrix that one TransDataTo5HD repeat transposes

_UNSIGNED = """dim1Len dim2Len dim3Len dim3LenAlign tasksPerCore tailCore subMode
    dim1OnceMax dim2OnceMax doubleBuffer"""
_SIGNED = """tasksTail inputH inputW inputH16Align inputWAlign hOnce tasksOnceMax
    transLoop repeatH"""

STRUCT = Struct.of(
    "TransposeV2TilingData",
    [(name, uint64) for name in _UNSIGNED.split()] + [(name, int64) for name in _SIGNED.split()],
)
FIELDS = [field.name for field in STRUCT.fields]

# A tilingKey is one of these, plus ten times the element size.
KEY_021, KEY_102_TRANS, KEY_102_COPY, KEY_0213 = 0, 100, 101, 201


def buffer_bytes(buffer_count: int) -> int:
    """The size of one buffer. The kernel halves the UB between its queues, whatever the tile."""
    return MAX_UB_BYTES // 2 // buffer_count
