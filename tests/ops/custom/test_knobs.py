"""Conditions in expressions, `stock`, compile-time knobs, and knobs that reach nothing."""

import pytest

import tiletune
from tests.ascendc.support import arg, needs_compiler
from tests.support import ROOT, case_of, cli, codes
from tiletune.ascendc.toolchain import build
from tiletune.operator.expressions import Expression
from tiletune.text.tree import Node

COPY = """\
#include "kernel_operator.h"
using namespace AscendC;
template <int TILE>
__global__ __aicore__ void copy(GM_ADDR x, GM_ADDR z, uint32_t n, uint32_t spare) {
    static_assert(TILE != 512, "no such tile");
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
    pipe.InitBuffer(queue, BUFFERS, TILE * 4);
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer((__gm__ float*)x);
    to.SetGlobalBuffer((__gm__ float*)z);
    for (uint32_t at = 0; at < n; at += TILE) {
        auto tile = queue.AllocTensor<float>();
        DataCopy(tile, from[at], TILE);
        queue.EnQue(tile);
        tile = queue.DeQue<float>();
        DataCopy(to[at], tile, TILE);
        queue.FreeTensor(tile);
    }
}
"""


@pytest.mark.parametrize(
    "text",
    [
        "a < b",
        "0 < a <= b < 9",
        "b < a < 1 // 0",
        "a == 3 and b != 3",
        "a > 3 or b",
        "z or a",
        "z and 1 // z",
        "not z",
        "1 // z if z else a",
        "(a >= b) + 2 * (a < b)",
    ],
)
def test_conditions_mean_what_they_do_in_python(text):
    values = {"a": 3, "b": 7, "z": 0}
    value = Expression(Node(text)).value(values.__getitem__)
    assert (value, type(value)) == (eval(text, values), int)


@pytest.mark.parametrize("text", ["a in b", "a is b", "a && b", "a ? 1 : 2"])
def test_other_conditions_are_refused(text):
    with pytest.raises(tiletune.InputError, match="a if c else b"):
        Expression(Node(text))


def add_case(**keys):
    folder = ROOT / "specs" / "custom_add"
    spec = {
        "op": "custom",
        "source": str(folder / "add_custom.cpp"),
        "entry": "add_custom",
        "struct": str(folder / "add_tiling.h"),
        "vars": {"n": 100000},
        "args": [arg(name, "float16", "n", output=name == "z") for name in "xyz"],
        "space": {"blockDim": [4, 8], "tileLength": [256, 4096], "bufferNum": [1, 2]},
        "derive": {"totalLength": "n", "perCore": "align_up(ceil_div(n, blockDim), 16)"},
    }
    return case_of(**spec | keys)


STOCK = {"tileLength": "min(perCore, 256)", "blockDim": "8 if n > 4096 else 1", "bufferNum": 1}


@needs_compiler
def test_stock_gives_a_gain():
    result = tiletune.search(add_case(stock=STOCK))
    assert result.stock_tiling.items() >= {"blockDim": 8, "tileLength": 256}.items()
    assert result.time_us < result.stock_time_us
    assert result.gain_range[0] <= result.stock_time_us / result.time_us <= result.gain_range[1]
    small = tiletune.plan(add_case(stock=STOCK, vars={"n": 100}))
    assert small.tiling.items() >= {"blockDim": 1, "tileLength": 112}.items()


@needs_compiler
def test_stock_follows_a_given_knob():
    result = tiletune.plan(add_case(stock=STOCK, vars={"n": 100}, tiling={"blockDim": 2}))
    assert result.tiling["tileLength"] == 64


@pytest.mark.parametrize(
    ("stock", "message"),
    [
        ({"blockDim": 8}, "lacks tileLength"),
        (STOCK | {"tileLenght": 1}, "did you mean 'tileLength'"),
        (STOCK | {"blockDim": "m"}, "unknown name"),
        (STOCK | {"blockDim": "perCore"}, "derived from itself"),
    ],
)
def test_a_faulty_stock_is_bad_input(stock, message):
    with pytest.raises(tiletune.InputError, match=message):
        add_case(stock=stock)


@pytest.fixture(scope="module")
def copy_case(tmp_path_factory):
    source = tmp_path_factory.mktemp("knobs") / "copy.cpp"
    source.write_text(COPY)
    spec = {
        "op": "custom",
        "source": str(source),
        "entry": "copy<tile>",
        "defines": {"BUFFERS": "buffers", "UNUSED": "macro"},
        "vars": {"n": 65536},
        "args": [arg("x", "float32", "n"), arg("z", "float32", "n", output=True)],
    }
    space = {"tile": [64, 512, 8192], "buffers": [2], "spare": [0], "macro": [1]}
    return lambda **more: case_of(**spec, space=space | more)


@needs_compiler
def test_each_value_of_a_compile_time_knob_is_built_once(copy_case, monkeypatch):
    built, compile_unit = [], build.compile_unit

    def noted(recipe, *rest):
        built.append((recipe.entry, recipe.defines["BUFFERS"], recipe.target.unset))
        return compile_unit(recipe, *rest)

    monkeypatch.setattr(build, "compile_unit", noted)
    result = tiletune.search(copy_case(buffers=[1, 2]), nominal=True)
    assert result.ok
    assert result.tiling.items() >= {"tile": 8192, "buffers": 2}.items()
    assert result.ub_bytes == 2 * 8192 * 4
    assert len(built) == len(set(built))
    assert ("copy<64>", "1", "pattern") in built


@needs_compiler
def test_a_value_that_does_not_build_is_passed_over(copy_case):
    assert tiletune.plan(copy_case()).tiling["tile"] != 512
    assert codes(tiletune.plan(copy_case(tile=[512]))) == {"build-failed"}


@needs_compiler
def test_knobs_that_reach_nothing_are_named(copy_case):
    case = copy_case(tile=[8192], spare=[0, 1], macro=[1, 2], lost=[3, 4])
    named = [x.message for x in tiletune.search(case).findings if x.code == "idle-knob"]
    assert len(named) == 3
    for name, message in zip(("macro", "lost", "spare"), named, strict=True):
        assert name in message


def test_a_sweeps_name_selects_its_entries_in_a_table(tmp_path):
    (tmp_path / "op.yaml").write_text(
        "op: elementwise\nfunction: add\ncases:\n"
        "- {name: decode, dtype: {each: [fp16, fp32]}, shape: [{range: [1, 2]}, 64]}\n"
        "- {name: decode-long, dtype: fp16, shape: [9]}\n"
    )
    cli("plan", "-o", "table.yaml", cwd=tmp_path)
    for _ in range(2):  # also once the table has been written from itself
        gate = cli("gate", "table.yaml", "--case", "decode", cwd=tmp_path)
        assert "4 ok, 0 failed" in gate.stdout
        cli("plan", "table.yaml", "-o", "table.yaml", cwd=tmp_path)
