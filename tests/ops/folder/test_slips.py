"""Everyday slips in an operator or its spec, each made in a copy of a sound folder."""

import shutil

import pytest

import tiletune
from tests.ascendc.support import needs_compiler
from tests.ops.folder.support import folder_cases, tensor
from tests.support import ROOT, cli

pytestmark = needs_compiler

HOST, KERNEL = "op_host/scaled_add.cpp", "op_kernel/scaled_add.cpp"
INPUTS = {"x": tensor("float32", 64), "y": tensor("float32", 64)}


@pytest.fixture
def edited(tmp_path):
    def edit(file, old, new, source=ROOT / "specs" / "scaled_add"):
        folder = shutil.copytree(source, tmp_path / source.name)
        text = (folder / file).read_text()
        assert old in text
        (folder / file).write_text(text.replace(old, new))
        return folder

    return edit


def verified(folder, inputs=INPUTS, **keys):
    return tiletune.verify(*folder_cases(str(folder), inputs=inputs, **keys), stock=True)


def test_a_refusal_with_no_log_has_the_line_of_its_return():
    result = verified(ROOT / "specs" / "scaled_add", INPUTS | {"y": tensor("float32", 8)})
    assert result.findings[0].where == ("return ge::GRAPH_FAILED; (scaled_add.cpp:17)",)


def test_a_dtype_that_is_always_refused_is_a_gap(edited):
    is_float = "context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT"
    folder = edited(HOST, "shape.GetShapeSize() == 0", is_float)
    (operator,) = tiletune.check(folder, shapes=2).operators
    assert any(x.startswith("every case with dtypes=float32 is refused") for x in operator.gaps)
    assert any("dtypes=float32, scaled_add.cpp:17)" in each for each in operator.refusals)


def test_an_attribute_that_is_read_as_another_type(edited):
    (found,) = verified(edited(HOST, "GetFloat(0)", "GetAttrPointer<double>(0)")).findings
    assert (found.severity, "attribute alpha as another type" in found.message) == ("warning", True)


def test_a_struct_that_is_saved_without_its_size(edited):
    source = ROOT / "tests" / "jobs" / "check" / "faulty" / "add_bias"
    size = "context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());"
    folder = edited("op_host/add_bias_tiling.cpp", size, "", source)
    result = verified(folder, {"x": tensor("float32", 4, 8), "bias": tensor("float32", 8)})
    assert not result.ok and "SetDataSize" in result.findings[0].fix


@pytest.mark.parametrize(
    ("parameters", "words"),
    [("x, y, alfa", "alfa is no input"), ("x, y, alfa=0.5", "alfa is no attribute or var")],
)
def test_a_parameter_of_the_reference_that_nothing_fills(parameters, words, tmp_path):
    (file := tmp_path / "own.py").write_text(f"def f({parameters}):\n    return x + alfa * y\n")
    result = verified(ROOT / "specs" / "scaled_add", reference=f"{file}:f")
    assert any(words in each for each in (*result.notes, *(x.message for x in result.findings)))
    assert result.ok == ("=" in parameters)


def test_strict_fails_on_a_kernel_that_does_not_build(edited):
    folder = edited(KERNEL, "length % tileLength", "lenght % tileLength")
    done = cli("check", folder, ROOT / "specs" / "transpose.yaml", "--shapes", 1, "--strict")
    assert (done.returncode, "not checked: scaled_add" in done.stderr) == (1, True)
    assert "(scaled_add.cpp:" in done.stdout
