"""Plan, verify and search Ascend kernel tilings, with no NPU and no CANN.

The names in `__all__`, and those of `tiletune.kernel`, are the public interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = [
    "Case",
    "Finding",
    "InputError",
    "Result",
    "check",
    "load",
    "plan",
    "rule",
    "run",
    "search",
    "verify",
]

if TYPE_CHECKING:
    from tiletune.ground.errors import InputError
    from tiletune.ground.findings import Finding
    from tiletune.jobs.check import check
    from tiletune.jobs.plan import plan
    from tiletune.jobs.result import Result
    from tiletune.jobs.rule import rule
    from tiletune.jobs.run import run
    from tiletune.jobs.search import search
    from tiletune.jobs.verify import verify
    from tiletune.spec.case import Case
    from tiletune.spec.loader import load

_HOMES = {
    "Case": "spec.case",
    "Finding": "ground.findings",
    "InputError": "ground.errors",
    "Result": "jobs.result",
    "check": "jobs.check",
    "load": "spec.loader",
    "plan": "jobs.plan",
    "rule": "jobs.rule",
    "run": "jobs.run",
    "search": "jobs.search",
    "verify": "jobs.verify",
}


def __getattr__(name: str) -> Any:
    """Imports late, so that `tiletune --help` starts at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'tiletune' has no attribute {name!r}")
    return getattr(import_module(f"tiletune.{_HOMES[name]}"), name)
