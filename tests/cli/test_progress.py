"""Progress where standard error is no terminal."""

import pytest

from tiletune.cli import common


@pytest.mark.parametrize(("logs", "shown"), [(True, "[ 25%] tuning\n"), (False, "")])
def test_a_long_job_may_log_its_stage(logs, shown, monkeypatch, capsys):
    monkeypatch.setattr(common, "_LOG_PERIOD_S", -1)
    with common.stages(logs=logs) as show:
        show("tuning", 0.25)
    assert capsys.readouterr().err == shown
