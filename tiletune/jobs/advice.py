"""Turns the general fix of an error into changes to the very tiling that has it."""

from dataclasses import replace
from typing import Any

from tiletune.ground.errors import InputError
from tiletune.ground.findings import Code, Finding, Refusal, errors
from tiletune.jobs.evaluate import Evaluation, complete, evaluate
from tiletune.jobs.explore import distance, near, objection, offers
from tiletune.jobs.repair import spelled
from tiletune.jobs.values import check_values
from tiletune.operator.space import Illegal, Tiling
from tiletune.spec.case import Case


class _Adviser:
    """Tries changes to a tiling. With `by_values`, one must pass the emulator too to be advised."""

    def __init__(self, case: Case, tiling: Tiling, by_values: bool) -> None:
        self._case, self._tiling, self._by_values = case, tiling, by_values
        self._knobs = {name: tiling[name] for name in case.operator.knobs}

    def _derived(self, knobs: Tiling) -> Tiling:
        """The tiling for these knobs. A field that no rule derives stays as it was given."""
        operator = self._case.operator
        kept = {name: self._tiling[name] for name in operator.ruleless_fields()}
        return complete(operator, knobs, kept)

    def _passes(self, knobs: Tiling) -> bool:
        try:
            evaluation = evaluate(self._case, self._derived(knobs))
            if not evaluation.prediction:
                return False
            found = []
            if self._by_values:
                values = check_values(self._case, evaluation)
                found = values.findings + (values.whole.faults if values.whole else [])
        except (Refusal, InputError):
            return False
        return not errors(self._case.with_allowed(found))

    def _one_change(self, name: str) -> str | None:
        operator, knobs = self._case.operator, self._knobs

        def legal(value: Any) -> bool:
            return objection(operator, knobs | {name: value}) is None

        closest = near(operator, {}, knobs)
        only = () if isinstance(closest, Illegal) else (closest[name],)
        current, offered = knobs[name], offers(operator, {}, knobs).get(name, only)
        by_distance = sorted(offered, key=lambda value: distance(value, current))
        value = next(filter(legal, by_distance), None)
        if value is None:
            return None
        is_limit = len(offered) > 2 and isinstance(value, int) and value < current
        is_limit = is_limit and all(legal(each) for each in offered if each < value)
        too_large = current
        while is_limit and too_large - value > 1:
            middle = (value + too_large) // 2
            value, too_large = (middle, too_large) if legal(middle) else (value, middle)
        if not self._passes(knobs | {name: value}):
            return None
        return f"{name} <= {value}" if is_limit else f"{name}: {value}"

    def advice(self, code: Code) -> str | None:
        operator = self._case.operator
        if illegal := objection(operator, self._knobs):
            free = [name for name in self._knobs if name not in operator.variant_knobs]
            free.sort(key=lambda name: name == "blockDim")
            changes = [each for name in free if (each := self._one_change(name))]
            if changes and code in (Code.UB_OVERFLOW, Code.DIV_BY_ZERO):
                return ", or ".join(changes)
            return f"{', or '.join(changes)} ({illegal})" if changes else str(illegal)
        derived = self._derived(self._knobs)
        changed = {name: value for name, value in derived.items() if self._tiling[name] != value}
        if changed and self._passes(self._knobs):
            return f"{spelled(changed)} (as tiletune derives from the knobs)"
        return None


def with_advice(case: Case, evaluation: Evaluation, findings: list[Finding]) -> list[Finding]:
    """Replaces the general fix of each error with changes that are seen to remove it."""
    advice: dict[tuple[Code, bool], str | None] = {}
    advised = []
    for each in findings:
        traits = each.code.traits
        if each.severity == "error" and each.fix == traits.fix and not traits.for_every_tiling:
            by_values = all(static.code is not each.code for static in evaluation.findings)
            if (key := (each.code, by_values)) not in advice:
                advice[key] = _Adviser(case, evaluation.tiling, by_values).advice(each.code)
            each = replace(each, fix=advice[key] or each.fix)
        advised.append(each)
    return advised
