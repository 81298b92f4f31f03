"""Reading an operator's own tests, and naming the sizes in them."""

import pytest

import tiletune
from tests.ops.folder.support import REPOSITORIES
from tiletune.ascendc.framework.folders import operators_in
from tiletune.jobs.check.examples import families_of
from tiletune.jobs.check.examples.sizes import sized
from tiletune.jobs.check.examples.unit_tests import Seen, calls_in

PARAMETERS = """
const int64_t kWidth = 4 * 16;  // {9, 9}
TEST_F(Pad, works) {
    std::vector<int64_t> pads = {1, -2};
    gert::TilingContextPara call("Pad",
        {{{{3, kWidth}, {3, kWidth}}, ge::DT_BF16, ge::FORMAT_ND},
         {{{2}, {2}}, ge::DT_INT64, ge::FORMAT_ND, true, pads.data()}},
        {{{{3, kWidth - 1}, {3, kWidth - 1}}, ge::DT_BF16, ge::FORMAT_ND}},
        {gert::TilingContextPara::OpAttr("mode", AnyValue::CreateFrom<std::string>("edge")),
         {"axes", AnyValue::CreateFrom<std::vector<int64_t>>({0, 1})}}, &info);
    ExecuteTestCase(call, ge::GRAPH_SUCCESS);
}
TEST_F(Pad, is_refused) {
    gert::TilingContextPara call("Pad", {{{{7}, {7}}, ge::DT_BF16, ge::FORMAT_ND}}, {}, &info);
    ExecuteTestCase(call, ge::GRAPH_FAILED);
}
"""
FAKER = """
namespace {
void Run(gert::StorageShape x, ge::DataType type, float epsilon = 1e-6f) {
    gert::StorageShape y = {{1}, {1}};
    auto holder = gert::TilingContextFaker().IrInstanceNum({1, 0}).InputShapes({&x, nullptr})
        .OutputShapes({&y}).NodeInputTd(0, type, ge::FORMAT_ND, ge::FORMAT_ND)
        .NodeAttrs({{"epsilon", AnyValue::CreateFrom<float>(epsilon)}}).Build();
}
}
TEST_F(Norm, works) { Run({{24, 1 << 10}, {24, 1 << 10}}, ge::DT_FLOAT); }
"""
SAMPLE = """
int main() {
    std::vector<int64_t> shape = {2, 2}, other;
    std::vector<int64_t> both = {4};
    std::vector<float> data(4, 1);
    aclTensor* x = nullptr;
    aclTensor* y = nullptr;
    ret = CreateAclTensor(data, both, &address, aclDataType::ACL_FLOAT, &y);
    ret = CreateAclTensor(data, {2, 2}, &address, aclDataType::ACL_FLOAT16, &x);
    ret = aclnnFlatGetWorkspaceSize(x, nullptr, true, y, &size, &executor);
}
"""


def read(folder, name, text):
    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_text(text)
    return [call for _, call in calls_in(folder)]


def test_reads_a_test_with_parameters_and_leaves_out_one_that_fails(tmp_path):
    (call,) = read(tmp_path, "tests/ut/test_pad_tiling.cpp", PARAMETERS)
    assert call.inputs == [Seen((3, 64), "BF16"), Seen((2,), "INT64", [1, -2])]
    assert (call.outputs, call.attrs) == ([Seen((3, 63), "BF16")], ["edge", [0, 1]])


def test_follows_a_test_into_its_helper(tmp_path):
    (call,) = read(tmp_path, "tests/ut/test_norm_tiling.cpp", FAKER)
    assert call.inputs == [Seen((24, 1024), "FLOAT"), None]
    assert (call.instances, call.attrs) == ([1, 0], [1e-6])


def test_reads_a_sample_in_the_order_of_its_call(tmp_path):
    (call,) = read(tmp_path, "examples/test_aclnn_flat.cpp", SAMPLE)
    assert [each.shape for each in call.inputs] == [(2, 2), (4,)]
    assert (call.instances, call.attrs) == ([1, 0, 1], [True])


@pytest.mark.parametrize(
    "text",
    [
        "TEST(a, b) {" + "({[" * 5000,
        "TEST(a, b) { int x = " + "1 + " * 5000 + "1; }",
        "TEST(a, b) { int x = 1 << (1 << 40); f(1 / 0, -, 09, [); }}}",
        "void f() { f(); f(); } TEST(a, b) { f(); TilingContextPara p(1, 2, 3); }",
        'TEST(a, b) { "unclosed',
    ],
    ids=range(5),
)
def test_odd_text_gives_no_call(tmp_path, text):
    assert read(tmp_path, "tests/test_tiling.cpp", text) == []


def test_other_chips_tests_are_left_out(tmp_path):
    assert read(tmp_path, "tests/arch35/test_pad_tiling.cpp", PARAMETERS) == []


@pytest.mark.parametrize(
    ("inputs", "outputs", "expected"),
    [
        ([(24, 1, 2560), (2560,)], [(24, 1, 1)], [["a", 1, "b"], ["b"], ["a", 1, 1]]),
        ([(16, 64)], [(16, 32)], [["a", "2 * b"], ["a", "b"]]),
        ([(2, 64)], [(2, 32)], [["a", "2 * b"], ["a", "b"]]),
        ([(64, 64), (64, 64)], [], [["a", "b"], ["a", "b"]]),
        ([(4, 4)], [(4,)], [["a", "a"], ["a"]]),
        ([(1, 4096), (4096,)], [], [["a", "b"], ["b"]]),
        ([(30, 7, 11)], [(30, 77)], [["a", "b", "c"], ["a", "b * c"]]),
        ([(100, 300)], [(100, 306)], [["a", "b"], ["a", "b + 6"]]),
        ([(50,), (51,)], [], [["a"], ["a + 1"]]),
    ],
)
def test_sizes_that_may_belong_together_are_tied(inputs, outputs, expected):
    found = sized(inputs, outputs)
    assert [[term.spelled() for term in shape] for shape in found.shapes] == expected
    assert [tuple(x.at(found.sizes) for x in shape) for shape in found.shapes] == inputs + outputs


HALVING = """
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    const gert::Shape& x = *context->GetInputShape(0);
    *context->GetOutputShape(0) = {x[0], x[1] / 2};
    return ge::GRAPH_SUCCESS;
}
static ge::graphStatus Tile(gert::TilingContext* context) {
    *context->GetTilingData<int64_t>() = context->GetInputShape(0)->GetShape().GetShapeSize();
    return context->SetBlockDim(1);
}
namespace ops {
struct Halve : OpDef {
    explicit Halve(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").DataType({ge::DT_FLOAT});
        SetInferShape(Infer);
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Halve);
}
"""


def first_family(folder, host, test):
    files = {"op_host/halve.cpp": host, "op_kernel/halve.cpp": "", "tests/tiling.cpp": test}
    for name, text in files.items():
        (folder / name).parent.mkdir()
        (folder / name).write_text(text)
    return next(families_of(*operators_in(folder), runs_kernel=False))


def test_an_inferred_output_ties_no_sizes_but_makes_a_halved_one_even(tmp_path):
    tensors = ("{{{{2, %d}, {2, %d}}, ge::DT_FLOAT, ge::FORMAT_ND}}" % (n, n) for n in (4, 2))  # noqa: UP031
    test = f'TEST(a, b) {{ TilingContextPara call("Halve", {", ".join(tensors)}, &info); }}'
    family = first_family(tmp_path, HALVING, test)
    assert (family.outline, family.example.origin) == ("x[a, b]", "tests/tiling.cpp")
    assert [family.axes[n].values[:2] for n in family.sizes] == [range(1, 3), range(2, 6, 2)]


def test_a_value_that_follows_a_size_has_to_fit_its_type(tmp_path):
    count = 'Input("count").DataType({ge::DT_INT16}).ValueDepend(REQUIRED); Output("y")'
    test = """TEST(a, b) { std::vector<int16_t> count = {640}; TilingContextPara call("Halve",
        {{{{2, 640}, {2, 640}}, ge::DT_FLOAT, ge::FORMAT_ND},
         {{{1}, {1}}, ge::DT_INT16, ge::FORMAT_ND, true, count.data()}},
        {{{{2, 320}, {2, 320}}, ge::DT_FLOAT, ge::FORMAT_ND}}, &info); }"""
    family = first_family(tmp_path, HALVING.replace('Output("y")', count), test)
    with pytest.raises(tiletune.InputError, match="count would not fit"):
        family.sketch(family.with_sizes(family.start, 40_000))


def test_guessed_shapes_are_no_excuse_for_a_workspace_that_is_too_small():
    made = tiletune.check(REPOSITORIES / "plugin/csrc/lists/rotate", shapes=1)
    assert [len(each.domain) for each in made.operators] == [1]
    assert "past the end of workspace" in made.cases[0].findings[0].message


def test_an_output_with_no_input_tensor_keeps_its_size():
    found = sized([], [(8,)])
    assert (found.sizes, found.shapes[0][0].at({})) == ({}, 8)
