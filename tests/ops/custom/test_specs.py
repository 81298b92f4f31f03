"""The keys of `op: custom`, builds and their errors, and the example from plan to gate."""

import shutil

import numpy as np
import pytest
import yaml

import tiletune
from tests.ascendc.support import arg, needs_compiler, program_of, verify_source
from tests.ops.test_python_operators import cli
from tests.support import ROOT, case_of, codes
from tiletune.ascendc.toolchain import build
from tiletune.timing import predict

EXAMPLE = ROOT / "specs" / "custom_add.yaml"


@pytest.fixture
def folder(tmp_path):
    """A copy of the example, at a path that a shell or a make rule would trip over."""
    place = tmp_path / "my kernels #1 $HOME"
    shutil.copytree(EXAMPLE.with_suffix(""), place / "custom_add")
    return place


def load(folder, **changes):
    spec = yaml.safe_load(EXAMPLE.read_text()) | {"cases": None, "vars": {"n": 5000}} | changes
    spec = {key: value for key, value in spec.items() if value is not None}
    (folder / "op.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
    (case,) = tiletune.load(folder / "op.yaml")
    return case


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("align_up(ceil_div(n, blockDim), 16)", 1680),
        ("align_down(n, 64) - min(1, 2, -3) * max(2, 1)", 4998),
        ("n / 3 + n // 3 + n % 3", 3334),
        ("totalLength + vector_cores + 0x10", 5064),
    ],
)
def test_an_expression(folder, text, value):
    case = load(folder, derive={"perCore": text, "totalLength": "n"})
    assert case.operator.derive({"blockDim": 3})["perCore"] == value


def one_arg(**more):
    return [arg("x", "int8", 4) | more, arg("z", "float16", 4, output=True)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"derive": {"perCore": "__import__('os').getcwd()"}}, "more than arithmetic"),
        ({"derive": {"perCore": "9 ** 9 ** 9"}}, "more than arithmetic"),
        ({"derive": {"perCore": "'a' * n"}}, "more than arithmetic"),
        ({"derive": {"perCore": "n.__class__"}}, "unknown name"),
        ({"derive": {"perCore": "ceil(n, 2)"}}, "did you mean 'ceil_div'"),
        ({"derive": {"perCore": "ceil_div(n)"}}, "two arguments"),
        ({"derive": {"perCore": "n +"}}, "not an expression"),
        ({"derive": {"perCore": "(" * 400 + "1" + ")" * 400}}, "not an expression"),
        ({"derive": {"perCore": "blockDims"}}, "did you mean 'blockDim'"),
        ({"derive": {"perCore": "totalLength", "totalLength": "perCore"}}, "derived from itself"),
        ({"derive": {"tileLength": 16}}, "in space too"),
        ({"derive": {"perCore": [1, 2]}}, "not an array"),
        ({"space": {"blockDim": {"range": [1]}}}, r"\[first, last\]"),
        ({"vars": {"n": "1 / 0"}}, "divides by zero"),
        ({"vars": {"n": 2.5}}, "not a whole number"),
        ({"vars": {"n": -1}}, "negative"),
        ({"vars": {"n": 1 << 60}}, "past the limit"),
        ({"source": "absent.cpp"}, "no file 'absent.cpp'"),
        ({"include": ["absent"]}, "no folder 'absent'"),
        ({"entry": "f(); int g"}, "not a name"),
        ({"defines": {"A B": 1}}, "not a name"),
        ({"reference": "custom_add/reference.py:ad"}, "did you mean 'add'"),
        ({"tiling": {"tileLenght": 1}}, "did you mean 'tileLength'"),
        ({"args": one_arg()[:1]}, "output: true"),
        ({"args": one_arg(name="z")}, "two arguments"),
        ({"args": one_arg(values=[1, 2])}, "4 elements, but 2"),
        ({"args": one_arg(values={"min": 0, "max": 200})}, "200 does not fit"),
        ({"args": one_arg(values={"min": 3, "max": 2})}, "min above max"),
    ],
)
def test_a_bad_key_is_refused_with_its_line(folder, changes, message):
    with pytest.raises(tiletune.InputError, match=rf"op\.yaml:\d+: .*{message}"):
        load(folder, **changes)


def test_values_come_from_bounds_a_list_or_a_file(folder):
    np.save(folder / "x.npy", np.arange(4).reshape(2, 2))
    for values, expected in [({"min": 2, "max": 2}, [2] * 4), ([7], [7] * 4), ("x.npy", range(4))]:
        assert list(load(folder, args=one_arg(values=values)).operator.inputs(0)["x"]) == [
            *expected
        ]


def test_no_user_code_refuses_before_running_any(folder):
    load(folder)
    (folder / "custom_add" / "reference.py").write_text("raise SystemExit")
    with pytest.raises(tiletune.InputError, match="--no-user-code"):
        tiletune.load(folder / "op.yaml", user_code=False)


def test_a_missing_compiler_says_what_to_install(folder, monkeypatch):
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.delenv("CXX", raising=False)
    (found,) = tiletune.plan(load(folder)).findings
    assert found.code == "build-failed" and "install g++" in found.fix


@needs_compiler
def test_the_example_is_searched_with_one_build_and_gated(folder, monkeypatch):
    builds, link = [], build._link
    monkeypatch.setattr(build, "_link", lambda *given: builds.append(given) or link(*given))
    best = tiletune.search(load(folder), trials=20)
    assert (best.ok, best.checked, best.kernel, len(builds)) == (True, "full", "source", 1)

    (folder / "tables").mkdir()
    assert cli(folder, "plan", "-o", "tables/t.yaml").returncode == 0
    assert str(folder.parent) not in (folder / "tables" / "t.yaml").read_text()
    assert cli(folder.parent, "gate", folder / "tables" / "t.yaml").returncode == 0
    assert cli(folder, "export", "tables/t.yaml", "--to", "bin", "-o", "out").returncode == 0

    source = folder / "custom_add" / "add_custom.cpp"
    source.write_text(source.read_text().replace("Add(z,", "Sub(z,"))
    gated = cli(folder, "gate", "tables/t.yaml")
    assert gated.returncode == 1 and "wrong-result" in gated.stdout and "stale" in gated.stdout


@needs_compiler
def test_folded_loops_and_cores_mean_what_the_calls_do():
    case = tiletune.load(EXAMPLE)[0]
    case.tiling.update(blockDim=7, tileLength=496, bufferNum=2)
    folded, unrolled = program_of(case), program_of(case, unroll=True)
    assert len(folded.groups) == 2 and len(folded.sites) <= 64
    assert sum(site.runs for site in folded.sites) == len(unrolled.sites) == 203 * 16
    times = [predict(each, case.chip, False).time_us for each in (folded, unrolled)]
    assert times[0] == pytest.approx(times[1], rel=0.02)


@needs_compiler
@pytest.mark.parametrize(
    ("function", "code", "place"),
    [
        ("def add(x, y):\n    return x + w", "crash", "reference.py:2"),
        ("def add(x, y):\n    return x, y", "invalid-case", ""),
        ("def add(x, y):\n    return x[1:]", "invalid-case", ""),
        (
            "def add(x, y, n):\n    return {'z': x + y + (n == 5000)}",
            "wrong-result",
            "add_custom.cpp",
        ),
    ],
)
def test_a_faulty_reference_is_a_finding(folder, function, code, place):
    (folder / "reference.py").write_text(function)
    keys = {"source": str(EXAMPLE.with_suffix("") / "add_custom.cpp")}
    keys["struct"] = str(EXAMPLE.with_suffix("") / "add_tiling.h")
    (found,) = tiletune.verify(load(folder, reference="reference.py:add", **keys)).findings
    assert found.code == code and place in "".join(found.where)


HEAD = '#include "kernel_operator.h"\nusing namespace AscendC;\nvoid k(GM_ADDR x, GM_ADDR z) {\n'


@needs_compiler
@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("LocalTensor<float> t; t.Frobnicate();", "unsupported-call", "Frobnicate"),
        ("int a = undeclared;", "build-failed", "undeclared"),
        ('#include "absent.h"', "build-failed", "absent.h"),
        ("GET_TILING_DATA(t, z);", "build-failed", "names no struct"),
    ],
)
def test_what_does_not_compile_is_named_at_its_line(tmp_path, line, code, words):
    (found,) = verify_source(tmp_path, f"{HEAD}{line}\n}}").findings
    assert (found.code, found.where[0]) == (code, f"{line} (k.cpp:4)")
    assert words in found.message


@needs_compiler
def test_an_entry_that_does_not_fit_the_spec(tmp_path):
    assert codes(verify_source(tmp_path, HEAD + "}", entry="absent")) == {"build-failed"}
    args = [arg(name, "int8", 1, output=True) for name in "abc"]
    assert codes(verify_source(tmp_path, HEAD + "}", args=args)) == {"launch"}


MACRO_HEADER = """
#include "register/tilingdata_base.h"
namespace optiling {
constexpr int COUNT = 3;
BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(float, scale);
END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(uint8_t, first);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF_ARR(int16_t, COUNT, items);
END_TILING_DATA_DEF;
}
"""
READS_TILING = """
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
template <int key> void k(GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(t, tiling);
    GET_TILING_DATA_MEMBER(Outer, inner, inner, tiling);
    DTYPE_Z* out = (DTYPE_Z*)z;
    AscendC::printf("this stays out of the results");
    if constexpr (TILING_KEY_IS(9)) out[0] = t.first, out[1] = inner.scale, out[2] = t.items[2];
    out[3] = key + EXTRA;
}
"""


@needs_compiler
def test_a_macro_struct_and_a_constant_key_reach_the_kernel(tmp_path):
    (tmp_path / "k.cpp").write_text(READS_TILING)
    (tmp_path / "tiling.h").write_text(MACRO_HEADER)
    (tmp_path / "r.py").write_text("def r():\n    return [200, 0.25, -8, 109]")
    case = case_of(
        op="custom",
        source=str(tmp_path / "k.cpp"),
        entry="k<tilingKey>",
        struct={"file": str(tmp_path / "tiling.h"), "name": "Outer"},
        defines={"EXTRA": 100},
        vars={"n": 4, "first": 200},
        args=[arg("z", "float32", "n", output=True)],
        reference=f"{tmp_path}/r.py:r",
        derive={"inner.scale": "1 / n", "items": [1, 2, "-2 * n"]},
        tiling={"tilingKey": 9},
    )
    result = tiletune.verify(case)
    assert (result.findings, result.checked) == ([], "full")


TWO_STRUCTS = """
namespace own { struct Main { int n; }; }
void k(GM_ADDR x, GM_ADDR z, GM_ADDR tiling) {
#if __CCE_AICORE__ == 310
    REGISTER_TILING_DEFAULT(OfAnotherChip);
#else
    REGISTER_TILING_DEFAULT(own::Main);
#endif
    GET_TILING_DATA(main, tiling);
    GET_TILING_DATA_WITH_STRUCT(Other, other, tiling);
    const own::Main& same = main;
    for (int n = 0; n < same.n + other.low; ++n) ((float*)z)[n] = 0;
}
"""


@needs_compiler
def test_the_kernel_gets_its_own_default_struct_and_the_hosts_others(tmp_path):
    (host := tmp_path / "op_host").mkdir()
    for name, field in ("Main", "int32_t, n"), ("Other", "uint8_t, low"):
        text = f"BEGIN_TILING_DATA_DEF({name}) TILING_DATA_FIELD_DEF({field}); END_TILING_DATA_DEF;"
        (host / f"{name}.h").write_text(text)
    assert verify_source(tmp_path, TWO_STRUCTS, struct=str(host / "Main.h"), tiling={"n": 32}).ok
    only_in_tests = "#ifdef __CCE_KT_TEST__\nstruct Main {};\n#endif\n"
    code = only_in_tests + TWO_STRUCTS.split("\n", 2)[2].replace("own::", "")
    assert verify_source(tmp_path, code, struct=str(host / "Main.h"), tiling={"n": 32}).ok
