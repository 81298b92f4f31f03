"""printf, DumpTensor and assert."""

import json

import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, cited, kernel_case, marked, needs_compiler
from tests.support import cli, codes

pytestmark = needs_compiler

ARGS = [arg("x", "float32", 64, values=list(range(64))), arg("z", "float32", 64, output=True)]


def verify(key, **options):
    return tiletune.verify(kernel_case("printing", ARGS, tiling={"tilingKey": key}), **options)


def test_printf_goes_by_its_arguments_types():
    result = verify(0)
    line = "-1099511627776 4294967295 ff   1.5 text c 7% %d"
    assert (result.findings, result.printed) == ([], f"plain\n{line}\n6.000000\n")


def test_a_dump_shows_what_is_undefined():
    assert verify(1).printed.split("\n") == [
        "DumpTensor: desc=7, addr=0x0, data_type=float32, position=GM, dump_size=2, core=0",
        "[0.000000, 1.000000]",
        "DumpTensor: desc=8, addr=0x13c, data_type=float32, position=UB, dump_size=2, core=0",
        "[126.000000, ?]",
        "DumpTensor: desc=9, addr=0x40, data_type=int16, position=UB, dump_size=4, core=0",
        "[[0, 0],",
        " [0, 16384]]",
        "",
    ]


def test_output_is_cut_at_its_limit():
    result = verify(2)
    assert (result.ok, len(result.printed) // 1024) == (True, 64)
    assert result.printed.endswith("cut at its limit: 64 KiB]\n")


def test_a_failed_assertion_has_its_message_and_what_came_before():
    result = verify(3)
    assert result.findings[0].message.endswith("tile.GetValue(3) < 0: it is 6.000000 on core 0")
    assert (result.printed, marked("printing", "fails") in cited(result, "crash")) == (
        "so far\n",
        True,
    )


@pytest.mark.parametrize("static", [False, True])
def test_only_real_values_are_printed_and_only_once(static):
    assert verify(4, static=static).printed == "sum 4032\n"


def test_printing_hides_no_race():
    assert codes(verify(5)) == {"race"}


@pytest.mark.parametrize("command", ["verify", "search"])
def test_a_command_prints_on_standard_error_for_one_tiling(tmp_path, command):
    source = str(KERNELS / "printing.cpp")
    spec = {"op": "custom", "source": source, "entry": "printing", "args": ARGS}
    (tmp_path / "op.yaml").write_text(json.dumps(spec | {"space": {"blockDim": [1, 2, 4]}}))
    ran = cli(command, "--json", cwd=tmp_path)
    (case,) = json.loads(ran.stdout)["cases"]
    assert (ran.stderr.count("plain\n"), "plain" in ran.stdout) == (
        case["tiling"]["blockDim"],
        False,
    )
