import random
import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tiletune.ascendc.toolchain.headers import parser, read_struct
from tiletune.ground.errors import InputError

needs_gxx = pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")

PLAIN = """\
#ifndef TILES_H
#define TILES_H
#include <cstdint>
#include "sizes.h"
#define TWICE(n) (2 * (n))
#define PAIR(type, name) type name##Lo; type name##Hi;
namespace ops { namespace detail {
constexpr uint32_t kDims = 0x3U, kMore = kDims + 010;
enum Limits { kFirst = 2, kSecond };
enum class Mode : uint8_t { a, b };
using Index = long long;
typedef struct { uint16_t a; uint8_t b; } Small;
}
using namespace detail;
inline int helper(int x) { struct Local { int y; }; return x > 0 ? '}' : 1; }
struct Base { uint64_t first; };
#pragma pack(push, 2)
struct Packed { uint8_t a; uint64_t b; Small c; };
#pragma pack(pop)
struct __attribute__((packed)) Tight { uint8_t a; uint32_t b; };
struct alignas(32) Wide { uint8_t a; };
class AllTilingData : public Base {
public:
    static constexpr int kOwn = sizeof(Small) << 1;
    uint8_t flag = 1;  // 标志 };
    /* a comment; with { braces */ float scale{1.0f};
    unsigned short a, b[kSecond] = {1, 2}, c;
    Mode mode;
    Index grid[kDims][TWICE(1)];
    PAIR(int16_t, span)
#if defined(WIDE) && WIDE > 1
    double extra;
#else
    bool extra;
#endif
    Packed packed;
    Tight tight;
    struct Inner { int8_t x; int32_t y[kOwn]; } inner[2];
    alignas(16) uint8_t aligned;
    Wide wide;
    std::uint32_t cores[static_cast<int>(MAX_CORES / 8) + (kMore > 10 ? 1 : 2)];
    uint32_t get() const { return cores[0]; }
    AllTilingData() : a{1}, c(2) {}
    uint8_t last;
};
}
#endif
"""
MACRO = """\
#include "register/tilingdata_base.h"
namespace optiling {
const int N = 3;
BEGIN_TILING_DATA_DEF(Inner)
  TILING_DATA_FIELD_DEF(uint32_t, x);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)
BEGIN_TILING_DATA_DEF(Outer)
  TILING_DATA_FIELD_DEF(uint32_t, a);  // 核数
  TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
  TILING_DATA_FIELD_DEF(uint8_t, b)
  TILING_DATA_FIELD_DEF_ARR(int16_t, N, c);
  TILING_DATA_FIELD_DEF(float, d);
END_TILING_DATA_DEF
REGISTER_TILING_DATA_CLASS(Op, Outer)
}
"""


@pytest.fixture
def header(tmp_path):
    (tmp_path / "sizes.h").write_text("#pragma once\n#define MAX_CORES 48\n")

    def write(text, encoding="utf-8"):
        (tmp_path / "t.h").write_bytes(text.encode(encoding))
        return tmp_path / "t.h"

    return write


def assert_gxx_agrees(path, structs, *flags):
    checks = [f'#include <cstddef>\n#include <cstdint>\n#include "{path.name}"']
    for struct in structs:
        name = "::".join((*struct.scope, struct.name))
        checks.append(f"static_assert(sizeof({name}) == {struct.size_bytes});")
        for each in struct.fields:
            size_bytes = each.dtype.size * (each.length or 1)
            checks.append(f"static_assert(offsetof({name}, {each.name}) == {each.offset_bytes});")
            checks.append(f"static_assert(sizeof((({name}*)0)->{each.name}) == {size_bytes});")
    path.with_name("check.cpp").write_text("\n".join(checks))
    command = ["g++", "-std=c++17", "-fsyntax-only", "-w", *flags, path.with_name("check.cpp")]
    compiled = subprocess.run(command, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr[:2000]


@needs_gxx
@pytest.mark.parametrize("wide", ["1", "2"])
def test_plain_layout_agrees_with_gxx(header, wide):
    struct = read_struct(header(PLAIN), None, defines={"WIDE": wide})
    assert (struct.name, struct.macro, len(struct.fields)) == ("AllTilingData", False, 25)
    assert_gxx_agrees(header(PLAIN), [struct], f"-DWIDE={wide}")


@needs_gxx
def test_random_plain_layouts_agree_with_gxx(header):
    rng, text = random.Random(0), ""
    types = ["uint8_t", "int16_t", "float", "uint64_t", "bool", "double", "unsigned"]
    for number in range(60):
        choices = types + [f"S{each}" for each in range(min(number, 12))]
        members = "".join(
            f"{rng.choice(['', '', '', 'alignas(16) '])}{rng.choice(choices)} "
            f"m{at}{rng.choice(['', '', '[3]'])};"
            for at in range(rng.randint(1, 4))
        )
        after = rng.choice(["", "", " __attribute__((packed))", " __attribute__((aligned(16)))"])
        pack = rng.choice(["", "", "1", "2", "4", "8"])
        text += f"#pragma pack({pack})\nstruct S{number} {{ {members} }}{after};\n"
    path = header(text)
    assert_gxx_agrees(path, [read_struct(path, f"S{number}") for number in range(60)])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_macro_layout_in_any_encoding(header, encoding):
    struct = read_struct(header(MACRO.replace("\n", "\r\n"), encoding), None)
    offsets = {each.name: each.offset_bytes for each in struct.fields}
    assert offsets == {"a": 0, "inner.x": 8, "b": 16, "c": 18, "d": 24}
    assert (struct.name, struct.macro, struct.size_bytes) == ("Outer", True, 32)


def test_a_struct_is_found_among_kernel_code(header):
    kernel = """
        #include "kernel_operator.h"
        template <typename T, class U = int> class Kernel {
            __aicore__ inline void Run() { x<T>(); } };
        ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_BOOL_DECL(a, 0, 1))
        struct AddTiling { uint32_t n; uint8_t k; };
        extern "C" __global__ __aicore__ void add(GM_ADDR x, struct AddTiling t) { run<<<1>>>(); }
    """
    assert read_struct(header(kernel), None).size_bytes == 8


def test_a_struct_in_macros_is_the_tiling_among_the_hosts_others(header):
    text = """
        BEGIN_TILING_DATA_DEF(AddData) TILING_DATA_FIELD_DEF(uint64_t, n); END_TILING_DATA_DEF;
        struct Tiling4AddCompileInfo { uint32_t coreNum; };
    """
    assert read_struct(header(text), None).name == "AddData"


@pytest.mark.parametrize(
    ("member", "cause"),
    [
        ("int* p;", "pointer"),
        ("int (*f)(int);", "pointer"),
        ("int bits : 3;", "bit-field"),
        ("RowTiling rows;", "unknown type 'RowTiling'"),
        ("int a[COUNT];", "unknown name 'COUNT'"),
        ("int a[0];", "0 elements"),
        ("int a[1.5];", "double"),
        ("int a[1 << 30];", "limit"),
        ("std::array<int, 2> a;", "'array'"),
        ("union { int a; float b; };", "union"),
        ("virtual void f();", "virtual"),
        ("fields(a, b);", "unknown type"),
        ("FIELDS(a) int b;", "unknown macro 'FIELDS'"),
        ("COMMON_FIELDS static const int n = 1;", "COMMON_FIELDS"),
        ("COMMON_FIELDS void f() {}", "COMMON_FIELDS"),
        ("COMMON_FIELDS public: int b;", "COMMON_FIELDS"),
        ("} PACKED; struct U {", "PACKED"),
        ("char c;", "sign"),
        ("int first;", "duplicate member"),
        ("#if 1", "unterminated conditional"),
        ("#pragma pack(3)", "pack"),
        ("/* open", "unterminated /* comment"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line(header, member, cause):
    with pytest.raises(InputError) as refusal:
        read_struct(header(f"struct T {{\n  int first;\n{member}\n}};\n"), "T")
    (problem,) = refusal.value.problems
    assert problem.line == 3
    assert cause in problem.message


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("struct A { int a; }; struct B { int b; };", None, "name one of these structs: A, B"),
        ("struct AddTiling { int a; };", "AddTilling", "did you mean 'AddTiling'"),
        ("", None, "no struct"),
        ("struct A { A a; };", "A", "incomplete type"),
        ('#include "t.h"', "A", "nested too deeply"),
        ("struct B { int b; }; struct A : B { int b; };", "A", "two members"),
        ("struct B { long a; int b; }; struct A : B { int c; };", "A", "padding"),
        ("struct A : Missing { int a; };", "A", "class name"),
        ("using Index = Missing; struct A { Index a; };", "A", "unknown type"),
        ("typedef Missing Index; struct A { Index a[2]; };", "A", "unknown type 'Missing'"),
        ("struct B { Missing b; }; struct A { B b; };", "A", "unknown type 'Missing'"),
        ("enum { B = MISSING, C }; struct A { int a[C + 1]; };", "A", "MISSING"),
        ("enum E : Missing { B }; struct A { E a; };", "A", "Missing"),
        ("const Missing N = 300; struct A { int a[N], b; };", "A", "cannot be read"),
        ("struct A { alignas(MISSING) int a; };", "A", "MISSING"),
        ("struct alignas(MISSING) A { int a; };", "A", "MISSING"),
        ("struct A { int a; } __attribute__((aligned(MISSING)));", "A", "MISSING"),
        ("struct A { int a; } PACKED;", "A", "PACKED"),
        ("typedef struct { int a; } PACKED A;", "A", "after struct|PACKED"),
        ("struct A { std::vector<int> v; void f(); int a; };", "A", "vector"),
        ("#if AT_LEAST(2)\n#endif\nstruct A { int a; };", "A", "AT_LEAST"),
        (
            "BEGIN_TILING_DATA_DEF(A) TILING_DATA_FIELD_DEF_STRUCT(Cube, c)\n"
            "TILING_DATA_FIELD_DEF(int, a) END_TILING_DATA_DEF",
            "A",
            "unknown type 'Cube'",
        ),
        ("template <int N> struct A { int a[N]; };", "A", "template"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_file_that_gives_no_one_struct_says_why(header, text, name, cause):
    with pytest.raises(InputError, match=cause):
        read_struct(header(text), name)


def test_a_runaway_macro_is_stopped(header, monkeypatch):
    monkeypatch.setattr(parser, "MAX_PARSE_SECONDS", 1)
    text = "".join(f"#define M{n} M{n + 1} M{n + 1}\n" for n in range(40)) + "M0"
    with pytest.raises(InputError, match="limit"):
        read_struct(header(text), "A")


def test_errors_that_leave_the_layout_alone_are_passed_over(header):
    text = """
        #include <vector>
        #include "exe_graph/runtime/tiling_context.h"
        #error for the host only
        namespace optiling {
        REG_OP(Add).INPUT(x, TensorType({DT_FLOAT})).OP_END_FACTORY_REG(Add)
        const std::map<ge::DataType, int> kSizes = {{ge::DT_FLOAT, 4}};
        class Host : public Ops::Base { gert::TilingContext* context; ge::graphStatus Run(); };
        enum Limits { kRank = 2, kOther = ge::kMost };
        IMPL_OP(Add)
        struct AddTiling {
            uint8_t a = ge::DT_FLOAT;
            static const std::string kName;
            using Shape = gert::Shape;
            explicit AddTiling(gert::TilingContext* context) : a(context->Get()) {}
            ge::graphStatus Fill(const gert::Shape& shape, GM_ADDR x) const;
            std::vector<int> Sizes() const { return {}; }
            template <typename T> void Set(Span<T> values) {}
            __aicore__ inline void Clear() { Unknown(); }
            half b[kRank]{UNSET};
            uint64_t c;
        };
        }
    """
    struct = read_struct(header(text), None)
    layout = [(each.name, each.dtype.name, each.offset_bytes) for each in struct.fields]
    assert layout == [("a", "uint8", 0), ("b", "float16", 2), ("c", "uint64", 8)]


def test_the_vendors_own_macros_on_the_include_path_change_nothing(header, tmp_path):
    (tmp_path / "cann/register").mkdir(parents=True)
    (tmp_path / "cann/register/tilingdata_base.h").write_text(
        "#define BEGIN_TILING_DATA_DEF(Name) class Name : public TilingDef {\n"
        "#define TILING_DATA_FIELD_DEF(Type, name) Type name##_;\n"
    )
    assert read_struct(header(MACRO), None, [tmp_path / "cann"]) == read_struct(header(MACRO), None)


@needs_gxx
def test_a_template_and_a_base_agree_with_gxx(header):
    path = header(
        "template <typename T, int N> struct A { uint8_t a; T b[N]; };\n"
        "struct B { long a; int b[2]; }; struct C : B { int c; A<short, 2> d; };\n"
    )
    struct = read_struct(path, "A<float, 3>")
    assert (struct.size_bytes, struct.fields[1].length) == (16, 3)
    assert_gxx_agrees(path, [read_struct(path, "C")])


def test_a_changed_include_is_read_again(header, tmp_path):
    path = header('#include "sizes.h"\nstruct A { uint8_t a[MAX_CORES]; };')
    assert read_struct(path, None).size_bytes == 48
    (tmp_path / "sizes.h").write_bytes("#define MAX_CORES 40 // 核数\n".encode("utf-16"))
    assert read_struct(path, None).size_bytes == 40


WORDS = "struct enum typedef using const 0 -1 sizeof alignas __attribute__ defined _Pragma :: ## 中"
PIECES = [*"(){}[];,:=<>#*\"'\\\n ", *(f" {word} " for word in WORDS.split())]
PIECES += ["\n#if ", "\n#define ", "\n#include ", "BEGIN_TILING_DATA_DEF", "static_cast"]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(PIECES)), min_size=1, max_size=3
)


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(text=st.sampled_from([PLAIN, MACRO, ""]), edits=EDITS, noise=st.text(max_size=3))
def test_any_header_gives_a_struct_or_a_clean_error(header, text, edits, noise):
    for share, removed, piece in edits:
        at = int(share * len(text))
        text = text[:at] + piece + text[at + removed :]
    try:
        struct = read_struct(header(text + noise), None)
    except InputError as error:
        assert error.problems[0].file
    else:
        assert len(struct.unpack(bytes(struct.size_bytes))) == len(struct.fields)
