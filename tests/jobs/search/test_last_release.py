"""A table, a chip and a study that release 0.1.0 wrote, under its cost model."""

import shutil

import optuna
import pytest
import yaml

import tiletune
from tests.support import DATA, cli
from tiletune.jobs.search.storage import open_storage


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(DATA / "release-0.1.0", tmp_path / "old")


def test_its_chip_keeps_its_constants_and_has_no_doubt_of_a_measured_one(folder):
    (case,) = tiletune.load(folder / "table.yaml")
    assert case.chip.dump() == yaml.safe_load((folder / "spec.yaml").read_text())["chip"]
    assert "launch_per_core_us" not in case.chip.ranges
    assert (case.launch, tiletune.plan(case).ok) == ("framework", True)


def test_its_table_is_searched_again_beside_its_study_and_keeps_its_measurements(folder):
    def stored():
        return yaml.safe_load((folder / "table.yaml").read_text())["cases"][0]["result"]

    before, options = stored(), ("--trials", 5, "--storage", "journal.log", "-o", "table.yaml")
    done = cli("search", "spec.yaml", *options, cwd=folder)
    assert (done.returncode, "5 trials, 5 of them now" in done.stdout) == (0, True)
    assert stored()["measurements"] == before["measurements"]
    assert len(stored()["gain_range"]) == 2
    studies = optuna.get_all_study_summaries(open_storage(str(folder / "journal.log")))
    assert [each.n_trials for each in studies] == [3, 5]
