"""The free memory of the machine that tiletune runs on."""

import re
from contextlib import suppress
from pathlib import Path


def _numbers(path: str, pattern: str = r"^(\d+)$") -> list[int]:
    try:
        return [int(each) for each in re.findall(pattern, Path(path).read_text(), re.MULTILINE)]
    except OSError:
        return []


def free_memory_bytes() -> int | None:
    """The least of what the system, the container and this process's limit leave, if known."""
    limits = [1024 * kib for kib in _numbers("/proc/meminfo", r"^MemAvailable:\s+(\d+)")]
    limits += _numbers("/sys/fs/cgroup/memory.max")
    limits += _numbers("/sys/fs/cgroup/memory/memory.limit_in_bytes")
    with suppress(ImportError):  # not on Windows
        import resource

        cap_bytes, _ = resource.getrlimit(resource.RLIMIT_AS)
        if cap_bytes != resource.RLIM_INFINITY:
            used_kib = sum(_numbers("/proc/self/status", r"^VmSize:\s+(\d+)"))
            limits.append(max(cap_bytes - 1024 * used_kib, 0))
    return min(limits, default=None)
