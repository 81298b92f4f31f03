"""What a search is asked, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tiletune.jobs.result import Result


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `tiletune search`. `stopped` is asked between trials."""

    trials: int = 200
    timeout_s: float | None = None
    seed: int = 0
    exhaustive: bool = False
    nominal: bool = False
    top: int = 0
    retune: bool = False
    storage: str | None = None
    measure: str | None = None
    measure_top: int = 5
    measure_timeout_s: float = 60
    stopped: Callable[[], bool] = lambda: False
    on_progress: Callable[[float], None] = lambda share: None
    filled: bool = False  # other processes have spent the time


@dataclass
class SearchResult(Result):
    """A Result with the figures of the search that found it."""

    trials: int = 0
    trials_run: int = 0
    partial: bool = False
    top: list[dict[str, Any]] = field(default_factory=list)
    gain_within_model_error: bool = False
    gain_range: list[float] | None = None
    gain_rests_on: str | None = None
    coverage: dict[str, int] | None = None
    measured_us: float | None = None
    measurements: list[dict[str, Any]] = field(default_factory=list)
