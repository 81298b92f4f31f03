"""The few tilings worth pricing, where pricing is slow and the operator can estimate."""

from collections.abc import Iterator
from heapq import nsmallest

from tiletune.chips.cores import BlockKind
from tiletune.jobs.evaluate import complete
from tiletune.jobs.explore import largest, near, offers, walk
from tiletune.jobs.search.history import Key, Trial, key_of
from tiletune.operator.space import Illegal, Tiling
from tiletune.spec.case import Case
from tiletune.timing.launch import launch_us

_CENTRES = 3, 2  # from which each round sweeps


def _estimate_us(case: Case, knobs: Tiling) -> float | None:
    operator = case.operator
    tiling = complete(operator, knobs, case.tiling)
    if (core_us := operator.estimate_us(tiling)) is None:
        return None
    cores = BlockKind.of(mixed=operator.mixed).vector_cores(tiling["blockDim"])
    return core_us + launch_us(case.chip, cores, 0, case.direct)


def _sweep(case: Case, centre: Tiling, name: str) -> Iterator[Tiling | Illegal]:
    """One knob takes each value. Later ones stay near the centre's, or take their largest."""
    names = list(centre)
    earlier = case.tiling | {each: centre[each] for each in names[: names.index(name)]}
    for value in offers(case.operator, case.tiling, centre).get(name, ()):
        yield near(case.operator, case.tiling, centre | {name: value})
        yield walk(case.operator, earlier | {name: value}, largest)


def shortlist(case: Case, start: Tiling, count: int) -> list[Tiling]:
    """The best by their estimates, found by sweeping one knob after another. Empty with none."""
    estimated: dict[Key, Trial] = {}

    def best(count: int) -> list[Tiling]:
        return [x.knobs for x in nsmallest(count, estimated.values(), key=lambda x: x.time_us)]

    def note(knobs: Tiling | Illegal) -> None:
        if isinstance(knobs, Illegal) or key_of(knobs) in estimated:
            return
        if (time_us := _estimate_us(case, knobs)) is not None:
            estimated[key_of(knobs)] = Trial(knobs, time_us)

    note(near(case.operator, case.tiling, start))
    for centres in _CENTRES:
        for name in case.operator.knobs:
            for centre in best(centres):
                for each in _sweep(case, centre, name):
                    note(each)
    return best(count)
