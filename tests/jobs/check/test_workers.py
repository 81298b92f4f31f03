import os
import signal

from tiletune.jobs.check.workers import Job, run_apart


def test_a_job_that_dies_costs_only_itself():
    def sound(step):
        step()
        return "done"

    runs = [lambda _: os.kill(os.getpid(), signal.SIGKILL), lambda _: 1 // 0, sound]
    steps, outcomes = [], {}
    run_apart([Job(each, str) for each in runs], 2, steps.append, outcomes.__setitem__)
    assert "was killed" in outcomes[0] and "ZeroDivisionError" in outcomes[1]
    assert (outcomes[2], steps) == ("done", [2])
