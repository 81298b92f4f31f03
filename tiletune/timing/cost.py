"""The price of one instruction."""

from typing import NamedTuple


class Cost(NamedTuple):
    """`issue_ns` holds the scalar unit and `busy_ns` the pipe. Only a wait feels `latency_ns`."""

    issue_ns: float
    busy_ns: float = 0.0
    latency_ns: float = 0.0
