"""Kernels that read values back, at sizes where those are guessed, or only some cores run."""

import re

import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, cited, kernel_case, marked, needs_compiler
from tests.support import codes
from tiletune.ascendc.device import child, guessing, record
from tiletune.jobs.values import emulate
from tiletune.ops.custom import Custom

pytestmark = needs_compiler

STORIES = re.search(r"enum Story { (.*) }", (KERNELS / "large.cpp").read_text())[1].split(", ")
PAST_2_31 = 2**21 + 1000  # rows


def rows_case(story, rows, cores=8, shift=0, **keys):
    return kernel_case(
        "large",
        [
            arg("x", "float32", rows, 1024),
            arg("shifts", "int32", 8, values=[shift]),
            arg("z", "float32", rows, 1024, output=True),
        ],
        struct={"file": str(KERNELS / "large.cpp"), "name": "Tiling"},
        reference=f"{KERNELS}/reference.py:scaled_rows",
        vars={"rows": rows, "story": STORIES.index(story)},
        derive={"perCore": "ceil_div(rows, blockDim)"},
        tiling={"blockDim": cores},
        **keys,
    )


@pytest.fixture
def no_tensors(monkeypatch):
    whole = Custom.input_values

    def only_small(operator, tensor, seed):
        assert tensor.size_bytes < 1 << 20, f"{tensor.name} is held"
        return whole(operator, tensor, seed)

    monkeypatch.setattr(Custom, "input_values", only_small)


@pytest.fixture
def few_calls(monkeypatch):
    """So that a case of a moment counts as too long for all its cores."""
    for module in (guessing, record):
        monkeypatch.setattr(module, "MOST_CALLS", 20_000)


@pytest.mark.parametrize(
    ("story", "settles"),
    [("OWN_SUM", True), ("TWO_READS", True), ("GUARDED", True), ("RUNNING_SUM", False)],
)
def test_guessed_values_end_up_as_the_real_ones(story, settles, monkeypatch):
    monkeypatch.setattr(record, "MANY_READS", 20)
    case = rows_case(story, 99, cores=8 if settles else 1)
    operator, tiling = case.operator, tiletune.plan(case).tiling
    assert operator.outline(tiling).is_outline
    _, emulated = operator.emulated_program(tiling, lambda x: emulate(x, operator.inputs(0)))
    assert (emulated is not None) == settles
    quick = tiletune.verify(case)
    assert (quick.findings, quick.checked) == ([], "full")
    monkeypatch.setattr(record, "FEW_READS", 10**6)
    assert tiletune.verify(rows_case(story, 99, cores=8 if settles else 1)) == quick


def test_a_static_check_says_when_the_kernel_has_branched_on_guesses(monkeypatch):
    assert tiletune.plan(rows_case("GUARDED", 99)).findings == []
    monkeypatch.setattr(record, "MANY_READS", 20)
    (found,) = tiletune.plan(rows_case("GUARDED", 99)).findings
    assert (found.code, found.severity) == ("weak-check", "warning")
    assert tiletune.plan(rows_case("OWN_SUM", 99)).findings == []


@pytest.mark.parametrize(("story", "rows"), [("STEERED", 999), ("STEERED_ONCE", PAST_2_31)])
def test_a_value_that_steers_is_the_real_one(story, rows, no_tensors):
    assert tiletune.plan(rows_case(story, rows, 48, shift=2)).findings == []
    assert codes(tiletune.plan(rows_case(story, rows, 48, shift=3))) == {"gm-out-of-bounds"}


def test_the_last_core_wraps(no_tensors):
    result = tiletune.verify(rows_case("WRAPS", PAST_2_31, 48), static=True)
    assert "gm-out-of-bounds" in codes(result)
    assert "core 47" in cited(result, "gm-out-of-bounds")
    assert any("only cores 0, 1, 46, 47 ran" in each for each in result.notes)


def test_some_cores_give_the_counts_and_the_time_of_all(request):
    whole = tiletune.plan(rows_case("OWN_SUM", 9999, 48))
    request.getfixturevalue("few_calls")
    sampled = tiletune.plan(rows_case("OWN_SUM", 9999, 48))
    assert (sampled.counts, sampled.core_split) == (whole.counts, whole.core_split)
    assert sampled.time_us == pytest.approx(whole.time_us, rel=1e-3)
    assert len(sampled.notes) == len(whole.notes) + 1


def test_all_cores_run_once_values_are_checked(few_calls):
    result = tiletune.verify(rows_case("OWN_SUM", 2400, 48))
    assert (result.findings, result.checked) == ([], "full")
    assert not any("only cores" in each for each in result.notes)


def test_each_kind_of_core_runs(few_calls):
    result = tiletune.plan(rows_case("ODD_CORE", 9600, 48))
    assert codes(result) == {"gm-out-of-bounds"}
    assert any(" 12, 13, " in each for each in result.notes)


def test_a_fault_that_every_guess_leads_to_is_real(few_calls, monkeypatch):
    monkeypatch.setattr(record, "MANY_READS", 20)
    result = tiletune.plan(rows_case("DIVIDES", 9600, 48))
    assert marked("large", "divides") in cited(result, "div-by-zero")


def test_too_many_calls_are_no_timeout(monkeypatch):
    monkeypatch.setattr(child, "MAX_CALLS", 1000)
    assert codes(tiletune.plan(rows_case("STEERED_ONCE", 999, 1))) == {"too-large"}


def test_the_time_of_the_emulator_counts_towards_the_limit():
    case = rows_case("RUNNING_SUM", 20_000, 1, time_limit=0.5)
    assert codes(tiletune.verify(case)) == {"timeout"}
