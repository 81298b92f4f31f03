"""Resuming and sharing a search: after Ctrl-C, after kill -9, and between workers."""

import json
import os
import signal
import subprocess
import time
import uuid

import optuna
import pytest
import yaml
from optuna.trial import TrialState

import tiletune
from tests.support import ENVIRONMENT, case_of, cli, command
from tiletune.jobs.search.storage import open_storage

KEYS = {"op": "transpose", "dtype": "fp32", "shape": "100x64x9", "perm": "102"}
POSTGRES_URL = os.environ.get("TILETUNE_TEST_POSTGRES")


@pytest.fixture
def start(tmp_path):
    """Starts a search in the background."""
    (tmp_path / "op.yaml").write_text(json.dumps(KEYS))
    processes = []

    def started(*options):
        processes.append(
            subprocess.Popen(
                command("search", "--json", *options),
                cwd=tmp_path,
                env=ENVIRONMENT,
                start_new_session=True,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
        )
        return processes[-1]

    yield started
    for process in processes:
        process.kill()
        process.communicate()


def outcome(process):
    stdout, stderr = process.communicate(timeout=300)
    assert stderr == ""
    return json.loads(stdout)["cases"][0]


def finished(location):
    storage = open_storage(str(location))
    names = optuna.get_all_study_names(storage)
    trials = [
        trial
        for name in names
        for trial in optuna.load_study(study_name=name, storage=storage).trials
    ]
    return [trial for trial in trials if trial.state == TrialState.COMPLETE]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_trials_are_the_studys_total_and_a_new_chip_starts_anew(tmp_path):
    journal = tmp_path / "journal"
    runs = [tiletune.search(case_of(**KEYS), trials=n, storage=journal) for n in (10, 25, 25)]
    assert [(each.trials, each.trials_run) for each in runs] == [(10, 10), (25, 15), (25, 0)]
    slower = case_of(**KEYS, chip={"timing": {"launch_us": 9}})
    assert tiletune.search(slower, trials=10, storage=journal).trials_run == 10


def test_a_changed_kernel_or_model_never_reuses_costs(tmp_path, monkeypatch):
    case, journal = case_of(**KEYS), tmp_path / "journal"
    for changed in (
        "",
        "tiletune.ops.transpose.Transpose.fingerprint",
        "tiletune.jobs.tables.table.timing_fingerprint",
    ):
        if changed:
            monkeypatch.setattr(changed, lambda *_: "other")
        assert tiletune.search(case, trials=5, storage=journal).trials_run == 5


def test_after_kill_9_the_same_command_ends_as_if_undisturbed(tmp_path, start):
    journal, options = tmp_path / "journal", ("--storage", "journal", "--trials", 300)
    first = start(*options)
    wait_until(lambda: journal.exists() and len(finished(journal)) >= 20)
    first.kill()
    first.wait()
    kept = len(finished(journal))
    with journal.open("a") as file:
        file.write('{"op_code": 4, "worker_id": "torn')
    resumed = outcome(start(*options))
    assert (resumed["trials"], resumed["trials_run"], resumed["partial"]) == (
        300,
        300 - kept,
        False,
    )
    assert len({str(trial.params) for trial in finished(journal)}) == 300
    assert resumed["tiling"] == tiletune.search(case_of(**KEYS), trials=300).tiling


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_writes_the_best_so_far_marked_partial(tmp_path, start, jobs):
    journal = tmp_path / "journal"
    options = "--trials", 3000, "--jobs", jobs, "--nominal"  # or a sturdier near-tie may win
    process = start("--storage", journal, *options, "-o", "table.yaml")
    wait_until(lambda: journal.exists() and len(finished(journal)) >= 20)
    os.killpg(process.pid, signal.SIGINT)
    result = outcome(process)
    (entry,) = yaml.safe_load((tmp_path / "table.yaml").read_text())["cases"]
    assert (process.returncode, result["partial"], entry["result"]["partial"]) == (130, True, True)
    assert entry["tiling"] == result["tiling"]
    assert result["time_us"] == round(min(trial.value for trial in finished(journal)), 4)


@pytest.fixture
def database():
    if not POSTGRES_URL:
        pytest.skip("no PostgreSQL server: .ci/run starts one, and sets TILETUNE_TEST_POSTGRES")
    import psycopg

    name = f"tiletune_{uuid.uuid4().hex}"
    with psycopg.connect(POSTGRES_URL, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield f"{POSTGRES_URL.rpartition('/')[0]}/{name}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def test_two_workers_share_a_study_on_postgresql_and_one_is_killed(tmp_path, start, database):
    options = "--storage", database, "--trials", 120, "-o", "table.yaml"
    doomed, survivor = start(*options), start(*options)
    wait_until(lambda: len({trial.user_attrs["worker"][1] for trial in finished(database)}) == 2)
    doomed.kill()
    doomed.wait()
    result, trials = outcome(survivor), finished(database)
    assert (survivor.returncode, result["trials"], len(trials)) == (0, 120, 120)
    assert 0 < result["trials_run"] < 120
    assert len({str(sorted(trial.params.items())) for trial in trials}) == 120
    assert "postgresql" not in (tmp_path / "table.yaml").read_text()


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@/db?host={socket}",
        "postgresql://me@/db?host={socket}&password=hunter2",
        "nosuchdb://me:hunter2@/db",
    ],
)
def test_a_password_never_reaches_a_message(tmp_path, url):
    done = cli("search", "-", "--storage", url.format(socket=tmp_path), stdin=json.dumps(KEYS))
    assert (done.returncode, "hunter2" in done.stderr + done.stdout) == (2, False)
    assert "--storage" in done.stderr
