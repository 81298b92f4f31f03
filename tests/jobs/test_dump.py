"""`verify --dump` and `verify --jobs`."""

import json

import numpy as np

import tiletune
from tests.ascendc.support import needs_compiler
from tests.support import ROOT, case_of, cli


def test_a_built_in_operators_tensors_are_written_in_types_that_numpy_reads(tmp_path):
    case = case_of(op="transpose", name="../a b", shape=[3, 5, 7], perm=[1, 0, 2], dtype="bfloat16")
    assert tiletune.verify(case, dump=tmp_path / "new").ok
    files = {each.name.split(".", 1)[1]: np.load(each) for each in (tmp_path / "new").iterdir()}
    assert sorted(files) == ["x.input.npy", "y.expected.npy", "y.output.npy"]
    for name in "y.expected.npy", "y.output.npy":
        np.testing.assert_array_equal(files[name], files["x.input.npy"].transpose(1, 0, 2))


@needs_compiler
def test_a_dump_flags_what_is_undefined_and_keeps_nothing_of_an_earlier_one(tmp_path):
    case = tiletune.load(ROOT / "specs" / "custom_add.yaml")[0]
    case.tiling.update(blockDim=1, tileLength=256, bufferNum=1, totalLength=512)
    assert not tiletune.verify(case, dump=tmp_path).ok
    (flags,) = tmp_path.glob("*.z.undefined.npy")
    assert np.load(flags).argmax() == 512
    assert "add_custom.cpp" in next(tmp_path.glob("*.compiler.log")).read_text()
    case.tiling.clear()
    assert (tiletune.verify(case, dump=tmp_path).ok, flags.exists()) == (True, False)


def test_jobs_change_no_result_and_a_file_is_no_folder(tmp_path):
    cases = [{"shape": [n, 5, 7]} for n in range(1, 5)]
    spec = json.dumps({"op": "transpose", "perm": [1, 0, 2], "dtype": "float16", "cases": cases})
    one, two = (cli("verify", "-", "--json", "-j", n, stdin=spec) for n in (1, 2))
    assert (two.returncode, two.stdout) == (0, one.stdout)
    (tmp_path / "file").touch()
    ran = cli("verify", "-", "-j", 2, "--dump", tmp_path / "file", stdin=spec)
    assert (ran.returncode, "cannot make this folder" in ran.stderr) == (2, True)
