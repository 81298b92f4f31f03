"""What the tests of the index operators share."""

import tiletune
from tests.support import case_of
from tiletune.program.builder import Core


def verified(**keys):
    return tiletune.verify(case_of(**keys))


def program_of(**keys):
    case = case_of(**keys)
    return case.operator.program(tiletune.plan(case).tiling)


def calls(program, name):
    """The instructions of this name or kind, each with how often it runs."""
    return [
        (step, site.runs) for step, site in program.instructions if name in (step.name, step.kind)
    ]


def count(program, name):
    return sum(runs for _, runs in calls(program, name))


def without(monkeypatch, method, *arguments):
    """Takes the calls of a Core method that start with these arguments out of every kernel."""
    real = getattr(Core, method)

    def patched(core, *given):
        if given[: len(arguments)] != arguments:
            real(core, *given)

    monkeypatch.setattr(Core, method, patched)
