"""Hunts for the shapes on which operators fail, with their stock tilings as they are.

`survey` probes the tiling rule, `coverage` picks the kernel's runs, `doubts` and `shrink` follow up
what fails, and `hunt` leads them. A `domain` comes from a spec, or from `examples`.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from os import PathLike
from pathlib import Path

from tiletune.ground.errors import InputError
from tiletune.ground.findings import Refusal
from tiletune.jobs.check.hunt import Hunt
from tiletune.jobs.check.outcome import Check, OperatorCheck
from tiletune.jobs.check.summary import summarise
from tiletune.jobs.check.targets import Target, Targets
from tiletune.jobs.check.workers import Job, Step, run_apart
from tiletune.spec.loader import chip_option

DEFAULT_SHAPES = 200


def _skipped(target: Target, reason: str) -> OperatorCheck:
    return OperatorCheck(target.name, "skipped", reason, target=target.path)


def _checked(target: Target, shapes: int, seed: int, folder: Path, step: Step) -> OperatorCheck:
    try:
        plan = target.plan()
    except Refusal as refusal:
        return _skipped(target, f"{refusal.finding.code}: {refusal.finding.message}")
    except InputError as error:
        return _skipped(target, str(error.problems[0]))
    hunt = Hunt(plan.domains, shapes, seed, step)
    hunt.run()
    made = summarise(hunt, target.name, folder)
    made.target, made.domain = target.path, [*dict.fromkeys(plan.origins)]
    return made


def _named_apart(operators: list[OperatorCheck]) -> None:
    """Two operators may share a name, but the cases of one spec may not."""
    taken = Counter[str]()
    for operator in operators:
        for witness in operator.witnesses:
            taken[operator.name] += 1
            witness.name = witness.case["name"] = f"{operator.name}-{taken[operator.name]}"


def check(
    *targets: str | PathLike[str],
    shapes: int = DEFAULT_SHAPES,
    seed: int = 0,
    jobs: int = 1,
    chip: str | PathLike[str] | None = None,
    defines: Mapping[str, str] | None = None,
    user_code: bool = True,
    changed: bool = False,
    folder: str | PathLike[str] = ".",
    on_progress: Callable[[float, OperatorCheck | None], None] = lambda share, finished: None,
) -> Check:
    """Hunts in each target: a spec, an operator's folder, or a folder that holds many.

    `shapes` bounds each operator's kernel runs. With `changed`, the targets are files, and stand
    for the operators that they belong to. Paths in the failing cases are relative to `folder`.
    `on_progress` gets the share that is done, and each verdict. Bad input raises InputError.
    """
    if shapes < 1 or jobs < 1:
        raise InputError("shapes and jobs have to be at least 1")
    paths = [Path(each) for each in targets]
    found = Targets(chip_option(chip), defines or {}, user_code, shapes).of(paths, changed=changed)
    verdicts: dict[int, OperatorCheck] = {}
    steps = Counter[int]()

    def on_step(number: int, finished: OperatorCheck | None = None) -> None:
        steps[number] = shapes if finished else steps[number] + 1
        if finished:
            verdicts[number] = finished
        on_progress(steps.total() / shapes / len(found), finished)

    work = [
        Job(partial(_checked, each, shapes, seed, Path(folder)), partial(_skipped, each))
        for each in found
    ]
    run_apart(work, jobs, on_step, on_step)
    operators = [verdicts[number] for number in range(len(found))]
    _named_apart(operators)
    return Check(operators)
