"""Whole programs. programs/scenes.asc is built once, and its argument picks a scene."""

import io
import json
from pathlib import Path

import pytest

import tiletune
from tests.ascendc.support import arg, needs_compiler
from tests.support import case_of, cli

pytestmark = needs_compiler

FOLDER = Path(__file__).with_name("programs")
FILES = [FOLDER / "scenes.asc", FOLDER / "total.cpp"]


def play(*arguments, **options):
    output = io.StringIO()
    result = tiletune.run(
        FILES, defines={"FACTOR": 2.5}, arguments=arguments, output=output, **options
    )
    return result, output.getvalue()


def findings(result):
    return [*(each for case in result.cases for each in case.findings), *result.findings]


def verdicts(result):
    return {f"{each.code}{'?' * (each.severity == 'warning')}" for each in findings(result)} - {
        "weak-check?"
    }


def command(*arguments):
    return cli("run", *FILES, "-DFACTOR=2.5", *arguments)


@pytest.mark.parametrize(
    ("scene", "printed", "names"),
    [
        ("plain", "0 320\n", ["scale<float>"]),
        ("chain", "0 1344\n", ["scale", "deep::power<(4 >> 1)>", "scale#2"]),
        ("pointer", "0 256\n", ["kernel"]),
        ("workspace", "0 768\n", ["by_workspace", "by_workspace#2"]),
        ("reads back", "0 512\n", ["reads_back"]),
        ("filled", "0 256\n", ["scale"]),
        ("captured", "0 512\n", ["scale", "scale#2"]),
        ("tail unused", "0 112\n", ["scale"]),
        ("half set unused", "0 0\n", ["scale"]),
        ("two halves", "0 384\n", ["scale", "scale#2"]),
        ("event", "0 768\n", ["scale", "scale#2"]),
        ("maths", "1.414213562 0.5 1\n", []),
        ("async", "5 1\n", []),
        ("platform", "48 196352 Ascend910B2 7 15 0.5\n", []),
    ],
)
def test_a_sound_program_gets_its_values(scene, printed, names):
    result, output = play(scene)
    assert (verdicts(result), output, result.ok, result.exit_status) == (set(), printed, True, 0)
    assert [each.name for each in result.cases] == names
    assert all(each.checked == "full" for each in result.cases)
    assert all(each.time_us > 1.1 for each in result.cases)  # a direct launch, and its entry


@pytest.mark.parametrize(
    ("scene", "expected", "words"),
    [
        ("race", {"race"}, "kernels.h"),
        ("past", {"gm-out-of-bounds"}, "of y"),
        ("asserts", {"crash"}, "kFault != Fault::ASSERTS: core 0 has factor 2.000000"),
        ("no blocks", {"launch"}, "blockDim = 0"),
        ("host pointer", {"crash", "acl-misuse?"}, "argument 1 points to no device memory"),
        ("freed", {"gm-out-of-bounds", "acl-misuse?"}, "the freed x"),
        ("not copied", {"uninitialized", "uninitialized?"}, "reads blank, which nothing has"),
        ("not launched", {"unwritten-output"}, "512 of the 512 B that the host copies from y"),
        ("stale result", {"uninitialized"}, "28 of the 32 B"),
        ("stale", {"uninitialized"}, "the first is byte 0"),
        ("half set", {"uninitialized"}, "the first is byte 256"),
        ("branch on unset", {"uninitialized"}, "a branch"),
        ("no wait", {"race"}, "aclrtMemcpy uses y while scale may still"),
        ("two streams", {"race"}, "order them with an event"),
        ("async freed", {"race"}, "without having waited"),
        ("long copy", {"gm-out-of-bounds"}, "512 B at byte 4 of y"),
        ("small limit", {"acl-misuse"}, "above its limit of 4"),
        ("small buffer", {"acl-misuse"}, "a host buffer of 512 B"),
        ("freed twice", {"acl-misuse"}, "freed already"),
        ("dead stream", {"acl-misuse"}, "no stream"),
        ("unknown", {"main-failed"}, "main returns 3"),
    ],
)
def test_a_fault_is_named_whatever_main_returns(scene, expected, words):
    result, _ = play(scene)
    assert (verdicts(result), result.ok) == (expected, False)
    assert words in str(findings(result))


@pytest.mark.parametrize(
    ("scene", "code", "words"),
    [
        ("reads device", "crash", "device memory"),
        ("writes device", "crash", "device memory"),
        ("stray", "crash", "stray pointer"),
        ("host asserts", "crash", "count == 9"),
        ("throws", "crash", "aborts"),
        ("loops", "timeout", "host code does not end"),
        ("sleeps", "timeout", "host code does not end"),
    ],
)
def test_a_host_that_crashes_or_hangs_is_stopped_at_its_line(scene, code, words):
    result, _ = play(scene, time_limit=0.2 if code == "timeout" else 20)
    (found,) = result.findings
    lines = FILES[0].read_text().split("\n")
    (number,) = [n for n, line in enumerate(lines, 1) if line.endswith(f"// {scene}")]
    assert (found.code, words in found.message, result.exit_status) == (code, True, None)
    assert found.where[0].endswith(f"(scenes.asc:{number})")


def test_a_kernel_that_stops_fails_the_next_wait():
    assert play("asserts")[1].startswith("507035 ")
    assert verdicts(play("spins", time_limit=0.3)[0]) == {"timeout"}


def test_bytes_that_a_host_may_not_look_at_are_left_to_its_own_check():
    result, output = play("tail")
    assert (verdicts(result), output) == ({"unwritten-output?"}, "0 224\n")
    result, output = play("padding")
    assert (verdicts(result), float(output.split()[1]) > 1e30) == ({"uninitialized?"}, True)


def test_a_kernel_prints_once_for_each_core_among_the_hosts_lines():
    assert play("prints")[1] == "before\nx[3] is 1.0\nx[3] is 1.0\nafter\n"


def test_events_give_the_predicted_time_of_the_chosen_chip():
    result, output = play("timed", chip="Ascend910B4")
    assert (output, result.cases[0].chip) == (f"{result.cases[0].time_us:.2f}\n", "Ascend910B4")


def test_an_error_can_be_allowed():
    assert play("no wait", allow=["race"])[0].ok


def test_a_programs_kernel_can_be_verified_on_its_own():
    args = [arg("x", "float32", 64), arg("y", "float32", 64, output=True)]
    keys = {"vars": {"factor": 2, "stored": 64}, "defines": {"FACTOR": 1}, "args": args}
    case = case_of(op="custom", source=str(FILES[0]), entry="scale<float>", **keys)
    assert tiletune.verify(case).findings == []


def test_the_command_keeps_the_programs_output_out_of_its_json():
    ran = command("--json", "--", "plain")
    report = json.loads(ran.stdout)
    assert (ran.returncode, ran.stderr, report["ok"], report["exit_status"]) == (
        0,
        "0 320\n",
        True,
        0,
    )
    assert [each["tiling"] for each in report["cases"]] == [{"blockDim": 2}]


def test_the_command_passes_arguments_and_streams_on():
    ran = command("--", "words", "--json")
    assert (ran.stdout.split("\n")[0], ran.stderr) == ("--json <<< 3", "caught")
    assert "launches no kernel" in ran.stdout
    ran = command("--", "race")
    assert (ran.returncode, "error[race] launch scale<float, Fault::RACE>" in ran.stdout) == (
        1,
        True,
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.asc"], "absent.asc"),
        ([FOLDER / "kernels.h"], "is a header"),
        (["-I", "absent"], "no such folder"),
        (["-D", "1x=2"], "is not NAME=VALUE"),
        (["--allow", "races"], "race"),
        (["--time-limit", "0"], "time limit"),
        (["--no-user-code"], "--no-user-code"),
    ],
)
def test_bad_input_is_refused(arguments, words):
    ran = command(*arguments)
    assert (ran.returncode, words in ran.stderr, ran.stdout) == (2, True, "")


@pytest.mark.parametrize(
    ("code", "expected", "words"),
    [
        ("int main() { return missing; }", "build-failed", "missing"),
        ("int other() { return 0; }", "build-failed", "has no main"),
        ('#include "acl/acl.h"\nint main() { aclopAttr* a; }', "unsupported-call", "aclopAttr"),
        ('#include "aclnn_add.h"\nint main() {}', "unsupported-call", "aclnn_add.h"),
    ],
)
def test_a_program_that_does_not_build_says_why(tmp_path, code, expected, words):
    (tmp_path / "main.cpp").write_text(code)
    result = tiletune.run(tmp_path / "main.cpp")
    assert ([each.code for each in result.findings], result.cases) == ([expected], [])
    assert words in result.findings[0].message
