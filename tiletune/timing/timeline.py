"""Where the slowest core's time goes, and what its pipes do when."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from tiletune.chips import Chip
from tiletune.program.program import CoreGroup, Program
from tiletune.program.steps import EventFlag, Instruction, Pipe, QueueCall, Step
from tiletune.timing.cost import Cost
from tiletune.timing.costs import Costs
from tiletune.timing.model import Prediction
from tiletune.timing.pipeline import Pipeline
from tiletune.timing.schedule import Scheduler, Stretch
from tiletune.timing.traffic import Traffic, measure_traffic

MAX_SPANS = 3000  # after these, steady passes are skipped


class Span(NamedTuple):
    pipe: str
    label: str
    start_us: float
    duration_us: float


def slowest_group(program: Program, prediction: Prediction) -> CoreGroup:
    return program.groups[prediction.group_us.index(max(prediction.group_us))]


def busy_us(program: Program, group: CoreGroup, chip: Chip, warm: bool) -> dict[str, float]:
    """How long each pipe of one core works, with memory to itself."""
    costs = Costs(chip, measure_traffic(program, chip, warm))

    def busy_ns(pipe: Pipe, step: Step) -> float:
        if isinstance(step, Instruction):
            cost = costs.of(step)
            return cost.issue_ns if pipe == Pipe.S else cost.busy_ns * (step.pipe == pipe)
        if pipe == Pipe.S and isinstance(step, EventFlag | QueueCall):
            return costs.issue_ns if isinstance(step, EventFlag) else costs.queue_call_ns
        return 0.0

    number = program.groups.index(group)
    pipes = [pipe for pipe in Pipe if program.block_kind.cores[pipe.core_kind]]
    return {pipe.name: program.per_core(partial(busy_ns, pipe))[number] / 1000 for pipe in pipes}


class _Contended(Costs):
    """Transfers take `factor` times as long as they would alone."""

    def __init__(self, chip: Chip, traffic: Traffic, factor: float) -> None:
        super().__init__(chip, traffic)
        self._factor = factor

    def _price(self, instruction: Instruction) -> Cost:
        cost = super()._price(instruction)
        is_transfer = instruction.pipe in (Pipe.MTE2, Pipe.MTE3)
        return cost._replace(busy_ns=cost.busy_ns * self._factor) if is_transfer else cost


class _Recording(Pipeline):
    follows_every_call = True

    def __init__(self, costs: Costs) -> None:
        super().__init__(costs, extrapolate=False)
        self.spans: list[Span] = []

    def _add(self, pipe: Pipe, label: str, end_ns: float, length_ns: float) -> None:
        if length_ns and len(self.spans) < 2 * MAX_SPANS:
            self.spans.append(Span(pipe.name, label, (end_ns - length_ns) / 1000, length_ns / 1000))

    def _stretch(self, stretch: Stretch) -> None:
        super()._stretch(stretch)
        self._add(Pipe.S, "issue and scalar work", self.free_ns[Pipe.S], stretch.issue_ns)
        for pipe, work in stretch.work.items():
            self._add(pipe, work.label.describe(), self.free_ns[pipe], work.busy_ns)
        if len(self.spans) > MAX_SPANS:
            self._extrapolate, self.follows_every_call = True, False

    def _advance(self, gains_ns: list[float], passes: int) -> None:
        before_ns = self.free_ns[:]
        super()._advance(gains_ns, passes)
        for pipe, start_ns, end_ns in zip(Pipe, before_ns, self.free_ns, strict=True):
            self._add(pipe, f"{passes} more passes like these", end_ns, end_ns - start_ns)


def _run(pipeline: Pipeline, costs: Costs, program: Program, group: CoreGroup) -> float:
    scheduler = Scheduler(costs, program.auto_sync)
    for phase in group.phases:
        pipeline.run(scheduler.events(phase))
    return pipeline.end_ns / 1000


def timeline(program: Program, prediction: Prediction, chip: Chip, warm: bool) -> Sequence[Span]:
    """The slowest core, after the launch. Its transfers are slowed until it ends as predicted."""
    group, traffic = slowest_group(program, prediction), measure_traffic(program, chip, warm)
    slowdown = (prediction.time_us - prediction.launch_us) / (prediction.core_us or 1)
    low, high = 1.0, 64.0
    for _ in range(14):
        costs = _Contended(chip, traffic, middle := (low * high) ** 0.5)
        too_slow = _run(Pipeline(costs), costs, program, group) > slowdown * max(
            prediction.group_us
        )
        low, high = (low, middle) if too_slow else (middle, high)
    costs = _Contended(chip, traffic, low)
    recording = _Recording(costs)
    _run(recording, costs, program, group)
    return [
        span._replace(start_us=span.start_us + prediction.launch_us) for span in recording.spans
    ]
