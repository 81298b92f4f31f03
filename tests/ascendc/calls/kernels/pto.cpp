// Runs one case for each tilingKey, from a and b into out, which starts as 0. Each has N floats.
// The comment after a case is the same in NumPy, with the names of ../tiles.py.
#include <pto/pto-inst.hpp>

using namespace pto;

constexpr int N = 256;

#define CASE(...) if (TILING_KEY_IS(__LINE__)) { __VA_ARGS__; }
#define BAR pipe_barrier(PIPE_V)
#define DRAIN pipe_barrier(PIPE_ALL)

template <int R, int C, int VR = R, int VC = C, typename T = float, PadValue kPad = PadValue::Null>
using Rows = Tile<TileType::Vec, T, R, C, BLayout::RowMajor, VR, VC, SLayout::NoneBox, 512, kPad>;
template <int R, int C, int VR = R, int VC = C>
using Ints = Rows<R, C, VR, VC, int32_t>;
template <int VR, typename T = float>
using Column = Tile<TileType::Vec, T, 8, 1, BLayout::ColMajor, VR, 1>;
template <int VR = 16, int VC = 16>
using Stripes = Tile<TileType::Vec, float, 16, 16, BLayout::ColMajor, VR, VC, SLayout::RowMajor>;
template <int R, int C, int kPitch = C>
using Matrix = GlobalTensor<float, Shape<1, 1, 1, R, C>, Stride<1, 1, 1, kPitch, 1>>;

template <typename View, typename Whole>
View& As(Whole& whole, int first = 0)
{
    static View views[8];
    static int made = 0;
    View& view = views[made++ % 8];
    TSUBVIEW(view, whole, 0, first);
    return view;
}

template <typename T>
__global__ AICORE void calls(__gm__ T* x, __gm__ T* y, __gm__ T* z)
{
    Rows<1, N> a, b, out;
    Ints<1, N> ia, ib, k, whole;  // 100 * a, 100 * b, 37 * n % 64, and a result that starts as 0
    Rows<1, 4 * N> t, u;
    TASSIGN(a, 0), TASSIGN(b, 1024), TASSIGN<2048>(out), TASSIGN(ia, 3072), TASSIGN(ib, 4096);
    TASSIGN(k, 5120), TASSIGN(whole, 6144), TASSIGN(t, 8192), TASSIGN(u, 16384);
    Matrix<1, N> xAll(x), yAll(y), zAll(z);
    TLOAD(a, xAll), TLOAD(b, yAll), TEXPANDS(out, 0), TEXPANDS(whole, 0), TCI<decltype(k), int32_t, 0>(k, 0), DRAIN;
    TSTORE(zAll, out), TMULS(As<Rows<1, N>>(t), a, 100), TMULS(As<Rows<1, N>>(u), b, 100), TMULS(k, k, 37), BAR;
    TCVT(ia, As<Rows<1, N>>(t), RoundMode::CAST_TRUNC), TCVT(ib, As<Rows<1, N>>(u), RoundMode::CAST_TRUNC), BAR;
    TANDS(As<Ints<1, N>>(t), k, 63), BAR, TMOV(k, As<Ints<1, N>>(t)), DRAIN;

    // One valid region, with a pitch of its own for each.
    auto A = As<Rows<3, 32, 3, 20>>(a);
    auto B = As<Rows<3, 64, 3, 20>>(b);
    auto O = As<Rows<3, 24, 3, 20>>(out);
    auto W = As<Rows<4, 40, 3, 20>>(t);
    auto IA = As<Ints<3, 32, 3, 20>>(ia);
    auto IB = As<Ints<3, 64, 3, 20>>(ib);
    auto IO = As<Ints<3, 24, 3, 20>>(whole);
    auto IW = As<Ints<3, 40, 3, 20>>(t);
    auto V = As<Column<3>>(b);
    auto first = As<Rows<3, 8, 3, 1>>(out);
    auto top = As<Rows<1, 24, 1, 20>>(out);
    auto bits = As<Rows<4, 32, 3, 3, uint8_t>>(u);
    auto halves = As<Rows<3, 48, 3, 20, half>>(u);
    auto bytes = As<Rows<3, 32, 3, 20, int8_t>>(u, 512);
    auto pairs = As<Rows<1, N>>(t);
    auto Widen = [&] { BAR, TCVT(halves, bytes, RoundMode::CAST_NONE), BAR, TCVT(O, halves, RoundMode::CAST_NONE); };
    auto Sort = [&] { TSORT32(pairs, As<Rows<1, 128>>(a), As<Rows<1, 128, 1, 128, uint32_t>>(b)); };
    MrgSortExecutedNumList counts;
    using Two = Rows<1, 8, 1, 4>;
    using Three = Rows<1, 8, 1, 6>;
    using Five = Rows<1, 16, 1, 10>;
    using Seven = Rows<1, 16, 1, 14>;
    using Spare = decltype(u);

    CASE(TLOAD(As<Rows<3, 24, 3, 16>>(out), Matrix<3, 16, 50>(x + 7)))  // laid(window(a[7:], 3, 50, 16))
    CASE(TLOAD(As<Rows<3, 24, 3, 13, float, PadValueCustom(2.5f)>>(out), Matrix<3, 13, 50>(x)))  // laid(over(full((3, 16), 2.5), window(a, 3, 50, 13)))
    CASE(TLOAD(As<Rows<12, 8>>(out), GlobalTensor<float, Shape<2, 1, -1, 2, 8>, Stride<-1, 1, -1, 9, 1>>(x, {3}, {100, 20})))  // a[100 * arange(2)[:, None, None, None] + 20 * arange(3)[:, None, None] + 9 * arange(2)[:, None] + arange(8)]
    CASE(TLOAD(As<Tile<TileType::Vec, float, 16, 3, BLayout::ColMajor, 8, 3>>(out), GlobalTensor<float, TileShape2D<float, 8, 3, Layout::DN>, BaseShape2D<float, 11, 3, Layout::DN>, Layout::DN>(x)))  // laid(window(a, 3, 11, 8), 16)
    CASE(TLOAD(As<Stripes<>>(out), GlobalTensor<float, TileShape2D<float, 16, 16, Layout::NZ>, BaseShape2D<float, 16, 16, Layout::NZ>, Layout::NZ>(x)))  // a
    CASE(TPREFETCH(As<Rows<2, 8>>(out), Matrix<4, 16, 20>(x)))  // window(a[48:], 2, 20, 8)
    CASE(TSTORE(Matrix<3, 20, 21>(z + 5), A))  // r_[zeros(5), laid(A, 21).ravel()]
    CASE(TSTORE(Matrix<3, 20>(z), A), DRAIN, TSTORE<decltype(B), Matrix<3, 20>, AtomicType::AtomicAdd>(Matrix<3, 20>(z), B))  // A + B
    CASE(MGATHER(As<Rows<3, 8>>(out), Matrix<64, 4>(x), k))  // a[4 * k[:3, None] + arange(8)]
    CASE(MGATHER<Coalesce::Row, GatherOOB::Zero>(As<Rows<5, 8>>(out), Matrix<21, 8>(x), k))  // [a[8 * n :][:8] if n < 21 else zeros(8) for n in k[:5]]
    CASE(MGATHER<Coalesce::Elem, GatherOOB::Clamp>(O, Matrix<5, 8>(x), As<Ints<3, 32, 3, 20>>(k)))  // laid(a[minimum(window(k, 3, 32, 20), 39)])
    CASE(MSCATTER<Coalesce::Row, ScatterAtomicOp::Add, ScatterOOB::Wrap>(Matrix<5, 20>(z), A, k))  // [A[0] + A[2], 0 * A[0], A[1]]
    CASE(MSCATTER<Coalesce::Elem, ScatterAtomicOp::None, ScatterOOB::Skip>(Matrix<5, 8>(z), As<Rows<1, 64>>(a), k), dcci(z, 1))  // put(k[:64], a[:64])[:40]

    CASE(TADD(O, A, B))  // laid(A + B)
    CASE(TSUB(O, A, B))  // laid(A - B)
    CASE(TMUL(O, A, B))  // laid(A * B)
    CASE(TDIV<DivAlgorithm::HIGH_PRECISION>(O, A, B))  // laid(A / B)
    CASE(TMAX(O, A, B))  // laid(maximum(A, B))
    CASE(TMIN(O, A, B))  // laid(minimum(A, B))
    CASE(TSUBRELU(O, A, B))  // laid(maximum(A - B, 0))
    CASE(TEXPANDS(O, 3), BAR, TMULADDDST(O, A, B))  // laid(A * B + 3)
    CASE(TEXPANDS(O, 3), BAR, TFUSEDMULADD(O, A, B))  // laid(3 * A + B)
    CASE(TEXPANDS(O, 3), BAR, TFUSEDMULADDRELU(O, A, B))  // laid(maximum(3 * A + B, 0))
    CASE(TEXPANDS(O, 3), BAR, TAXPY(O, A, 5))  // laid(5 * A + 3)
    CASE(TABS(O, A))  // laid(abs(A))
    CASE(TNEG(O, A))  // laid(-A)
    CASE(TRELU(O, A))  // laid(maximum(A, 0))
    CASE(TEXP(O, A))  // laid(exp(A))
    CASE(TABS(W, A), BAR, TLOG(O, W))  // laid(log(abs(A)))
    CASE(TABS(W, A), BAR, TSQRT(O, W))  // laid(sqrt(abs(A)))
    CASE(TABS(W, A), BAR, TRSQRT(O, W))  // laid(abs(A) ** -0.5)
    CASE(TABS(W, A), BAR, TRSQRT(O, W, u))  // laid(abs(A) ** -0.5)
    CASE(TRECIP(O, A))  // laid(1 / A)
    CASE(TADDS(O, A, 3))  // laid(A + 3)
    CASE(TSUBS(O, A, 3))  // laid(A - 3)
    CASE(TMULS(O, A, 3))  // laid(A * 3)
    CASE(TDIVS(O, A, 3))  // laid(A / 3)
    CASE(TDIVS(O, 3, A))  // laid(3 / A)
    CASE(TDIVS(IO, IA, 7))  // laid(trunc(IA / 7))
    CASE(TMAXS(O, A, 0.25))  // laid(maximum(A, 0.25))
    CASE(TMINS(O, A, 0.25))  // laid(minimum(A, 0.25))
    CASE(TLRELU(O, A, 0.25))  // laid(where(A > 0, A, A / 4))
    CASE(TPRELU(O, A, B, bits))  // laid(where(A > 0, A, A * B))
    CASE(TFMOD(O, A, B))  // laid(A - trunc(A / B) * B)
    CASE(TFMODS(O, A, 0.25))  // laid(fmod(A, 0.25))
    CASE(TREM(O, A, B, u))  // laid(A - floor(A / B) * B)
    CASE(TREMS(O, A, -0.25, u))  // laid(A % -0.25)
    CASE(TREMS(IO, IA, 7, u))  // laid(IA % 7)
    CASE(TABS(W, A), BAR, TPOW(O, W, B, As<Rows<3, 56, 3, 20>>(u)))  // laid(abs(A) ** B)
    CASE(TPOWS(O, A, 3, W))  // laid(A**3)
    CASE(TPOWS(IO, IA, 2, IW))  // laid(IA**2)
    CASE(TAND(IO, IA, IB))  // laid(IA & IB)
    CASE(TOR(IO, IA, IB))  // laid(IA | IB)
    CASE(TOR(O, A, A))  // laid(A)
    CASE(TXOR(IO, IA, IB, IW))  // laid(IA ^ IB)
    CASE(TNOT(IO, IA))  // laid(~IA)
    CASE(TANDS(IO, IA, 44))  // laid(IA & 44)
    CASE(TORS(IO, IA, 44))  // laid(IA | 44)
    CASE(TXORS(IO, IA, 44, IW))  // laid(IA ^ 44)
    CASE(TSHLS(IO, IA, 3))  // laid(IA << 3)
    CASE(TSHRS(IO, IA, 3))  // laid(IA >> 3)
    CASE(TANDS(IW, IB, 3), BAR, TSHL(IO, IA, IW))  // laid(IA << (IB & 3))
    CASE(TANDS(IW, IB, 3), BAR, TSHR(IO, IA, IW))  // laid(IA >> (IB & 3))
    CASE(TPARTADD(O, A, As<Rows<3, 64, 2, 20>>(b)))  // r_[laid(A + B)[:2], a[None, 64:88]]
    CASE(TPARTMUL(As<Rows<3, 24>>(out), As<Rows<3, 32, 2, 9>>(a), As<Rows<3, 64, 3, 24>>(b)))  // over(window(b, 3, 64, 24), (A * B)[:2, :9])
    CASE(TPARTMAX(O, A, B))  // laid(maximum(A, B))
    CASE(TPARTMIN(O, A, B))  // laid(minimum(A, B))

    CASE(TCMP(bits, A, B, CmpMode::LT), BAR, TSEL(O, bits, A, B, t))  // laid(minimum(A, B))
    CASE(TCMPS(bits, A, 0.25, CmpMode::GE), BAR, TSELS(O, bits, B, t, 7))  // laid(where(A >= 0.25, B, 7))
    CASE(TCMPS(bits, A, B, CmpMode::NE), BAR, TCMPS(bits, A, B, CmpMode::GT), BAR, TSEL(IO, bits, IA, IB, t))  // laid(where(A > b[0], IA, IB))
    CASE(TCMPS(bits, IA, ia.GetValue(1), CmpMode::NE), BAR, TSELS(O, bits, B, t, 7))  // laid(where(IA != ia[1], B, 7))

    CASE(TMULS(W, A, 9), BAR, TCVT(IO, W, RoundMode::CAST_CEIL))  // laid(ceil(9 * A))
    CASE(TMULS(W, A, 900), BAR, TCVT(halves, W, RoundMode::CAST_RINT), BAR, TCVT(bytes, halves, RoundMode::CAST_FLOOR, SaturationMode::ON), Widen())  // laid(floor(float16(900 * A)).clip(-128, 127))
    CASE(TMULS(W, A, 900), BAR, TCVT(halves, W, RoundMode::CAST_RINT), BAR, TCVT(bytes, halves, t, RoundMode::CAST_FLOOR), Widen())  // laid(int8(int32(floor(float16(900 * A)))))
    CASE(auto nibbles = As<Rows<3, 32, 3, 20, int4b_t>>(t); TCVT(halves, A, RoundMode::CAST_RINT), BAR, TCVT(nibbles, halves, RoundMode::CAST_FLOOR), BAR, TCVT(halves, nibbles, RoundMode::CAST_NONE), BAR, TCVT(O, halves, RoundMode::CAST_NONE))  // laid(floor(float16(A)))
    CASE(TADDRELUCONV(halves, A, B), BAR, TCVT(O, halves, RoundMode::CAST_NONE))  // laid(float16(maximum(A + B, 0)))
    CASE(TSUBRELUCONV(halves, A, B), BAR, TCVT(O, halves, RoundMode::CAST_NONE))  // laid(float16(maximum(A - B, 0)))
    CASE(TADDDEQRELU(halves, IA, IB, 0.25, IW), TCVT(O, halves, RoundMode::CAST_NONE))  // laid(maximum(IA + IB, 0) / 4)
    CASE(TMULS(A, A, 50), BAR, TQUANT<QuantType::INT8_SYM>(bytes, A, V, t), Widen())  // laid(rint(A * 50 * V).clip(-128, 127))
    CASE(auto to = As<Rows<3, 32, 3, 20, uint8_t>>(u, 512); TMULS(A, A, 50), TMULS(As<Rows<1, 8>>(b, 8), As<Rows<1, 8>>(b, 8), 30), BAR, TQUANT<QuantType::INT8_ASYM>(to, A, V, t, &As<Column<3>>(b, 8)), Widen())  // laid(int8(uint8(rint(A * 50 * V + b[8:11, None] * 30).clip(0, 255))))
    CASE(auto from = As<Rows<3, 48, 3, 20, int16_t>>(u); TCVT(from, IA, RoundMode::CAST_NONE), BAR, TDEQUANT(O, from, V, As<Column<3>>(a)))  // laid((IA - a[:3, None]) * V)

    CASE(TROWSUM(As<Rows<2, 8, 2, 1>>(out), As<Rows<2, 128, 2, 100>>(a), As<Rows<2, 64>>(t)))  // column(window(a, 2, 128, 100).sum(1))
    CASE(TROWMAX(As<Column<3>>(out), A, W))  // A.max(1)
    CASE(TROWMIN(first, A, W))  // column(A.min(1))
    CASE(TROWPROD(first, As<Rows<3, 32, 3, 9>>(a), W))  // column(A[:, :9].prod(1))
    CASE(TCOLSUM(As<Rows<1, 24>>(out), As<Rows<5, 32, 5, 24>>(a)))  // window(a, 5, 32, 24).sum(0)
    CASE(TCOLSUM(As<Rows<1, 24>>(out), As<Rows<5, 32, 5, 24>>(a), W, true))  // window(a, 5, 32, 24).sum(0)
    CASE(TCOLMAX(As<Rows<1, 24>>(out), As<Rows<5, 32, 5, 24>>(a)))  // window(a, 5, 32, 24).max(0)
    CASE(TCOLMIN(As<Rows<1, 24>>(out), As<Rows<5, 32, 5, 24>>(a)))  // window(a, 5, 32, 24).min(0)
    CASE(TCOLPROD(As<Rows<1, 24>>(out), As<Rows<5, 32, 5, 24>>(a)))  // window(a, 5, 32, 24).prod(0)
    CASE(TPAIRREDUCESUM(O, A))  // laid(A[:, ::2] + A[:, 1::2])
    CASE(TROWARGMAX(As<Ints<3, 8, 3, 1>>(whole), A, W))  // column(A.argmax(1))
    CASE(TROWARGMIN(As<Ints<2, 8, 2, 1>>(whole), As<Rows<2, 128, 2, 100>>(a), W))  // column(window(a, 2, 128, 100).argmin(1))
    CASE(TROWARGMAX(As<Rows<3, 8, 3, 1>>(out, 8), As<Column<3, int32_t>>(whole), A, W))  // r_[A.argmax(1), zeros(5), column(A.max(1)).ravel()]
    CASE(TCOLARGMAX(As<Ints<1, 24, 1, 20>>(whole), A, W))  // A.argmax(0)
    CASE(TCOLARGMIN(top, As<Ints<1, 24, 1, 20>>(whole, 24), A, W))  // laid([A.min(0), A.argmin(0)])
    CASE(TPARTARGMAX(O, A, B, As<Ints<3, 24, 3, 20>>(whole, 72), IA, IB))  // laid(r_[maximum(A, B), where(A >= B, IA, IB)])
    CASE(TPARTARGMIN(O, A, B, As<Ints<3, 24, 3, 20>>(whole, 72), IA, IB))  // laid(r_[minimum(A, B), where(A <= B, IA, IB)])

    CASE(TROWEXPAND(O, A))  // laid(A[:, :1] + 0 * A)
    CASE(TROWEXPAND(As<Rows<8, 8>>(out), As<Column<8>>(a)))  // a[:8].repeat(8)
    CASE(TCOLEXPAND(As<Rows<3, 24, 3, 16>>(out), A))  // laid(tile(a[:16], (3, 1)))
    CASE(TROWEXPANDADD(O, A, V))  // laid(A + V)
    CASE(TROWEXPANDSUB(O, V, A))  // laid(V - A)
    CASE(TROWEXPANDSUB(O, A, V, t))  // laid(A - V)
    CASE(TROWEXPANDMUL(O, A, As<Rows<3, 8>>(b)))  // laid(A * tile(window(b, 3, 8, 8), 3)[:, :20])
    CASE(TROWEXPANDDIV(O, A, V, t))  // laid(A / V)
    CASE(TROWEXPANDMAX(O, A, V))  // laid(maximum(A, V))
    CASE(TROWEXPANDMIN(O, A, V))  // laid(minimum(A, V))
    CASE(TROWEXPANDEXPDIF(O, A, V))  // laid(exp(A - V))
    CASE(TCOLEXPANDADD(O, A, As<Rows<1, 24, 1, 20>>(b)))  // laid(A + B[0])
    CASE(TCOLEXPANDSUB(O, As<Rows<1, 24, 1, 20>>(b), A))  // laid(B[0] - A)
    CASE(TCOLEXPANDMUL(O, A, B))  // laid(A * B[0])
    CASE(TCOLEXPANDDIV(O, A, B))  // laid(A / B[0])
    CASE(TCOLEXPANDMAX(O, A, B))  // laid(maximum(A, B[0]))
    CASE(TCOLEXPANDMIN(O, A, B))  // laid(minimum(A, B[0]))
    CASE(TCOLEXPANDEXPDIF(O, A, B))  // laid(exp(A - B[0]))

    CASE(TMOV(O, As<Rows<3, 32, 2, 16>>(a)))  // laid(A[:2, :16])
    CASE(Rows<8, 32> again; TRESHAPE(again, a), TMOV(As<Rows<8, 32>>(out), again))  // a
    CASE(Rows<3, 32, 2, 8> part; TSUBVIEW(part, A, 1, 8), TNEG(As<Rows<2, 8>>(out), part))  // -A[1:, 8:16]
    CASE(TEXTRACT(O, As<Rows<8, 32>>(a), 2, 8))  // laid(a.reshape(8, 32)[2:5, 8:28])
    CASE(TEXTRACT(As<Rows<1, 8, 1, 1>>(out), A, 2, 5))  // A[2, 5]
    CASE(TINSERT(As<Rows<8, 32>>(out), A, 2, 8))  // pad(A, ((2, 3), (8, 4)))
    CASE(TEXTRACT(As<Stripes<2, 8>>(out), As<Stripes<3, 4>>(out, 64), As<Rows<8, 32>>(a), 1, 8, 4, 3))  // r_[a[40:48], a[72:80], zeros(48), laid(window(a[131:], 3, 32, 4), 8).ravel()]
    CASE(TFILLPAD(As<Rows<4, 32, 4, 32, float, PadValueCustom(2.5f)>>(out), As<Rows<4, 32, 3, 20>>(a)))  // over(full((4, 32), 2.5), A)
    CASE(TFILLPAD_EXPAND(As<Rows<5, 40, 5, 40, float, PadValue::Min>>(out), A))  // over(full((5, 40), -inf), A)
    CASE(TADDS(O, A, 1), BAR, TFILLPAD_INPLACE(As<Rows<3, 24, 3, 24, float, PadValue::Max>>(out), O))  // over(full((3, 24), inf), A + 1)
    CASE(TCI<Ints<1, 24, 1, 20>, int32_t, 1>(As<Ints<1, 24, 1, 20>>(whole), 7))  // 7 - arange(20)
    CASE(TCI<Ints<1, 128>, Spare, int32_t, 0>(As<Ints<1, 128>>(whole), 7, u))  // 7 + arange(128)
    CASE(TTRI<decltype(O), 0>(O, 4))  // laid(tri(3, 20, 4))
    CASE(TTRI<decltype(O), 1>(O, 4))  // laid(1 - tri(3, 20, 3))
    CASE(TCONCAT(As<Rows<3, 48, 3, 40>>(out), A, B))  // laid(c_[A, B], 48)
    CASE(k.SetValue(0, 4 * 3), k.SetValue(8, 4 * 5), DRAIN, TCONCAT(top, A, B, As<Ints<1, 8, 1, 1>>(whole, 24), k, As<Ints<1, 8>>(k, 8)))  // r_[a[:3], b[:5], zeros(16), 32]
    CASE(TTRANS(As<Rows<8, 16>>(out), As<Rows<16, 16, 16, 8>>(a), t))  // window(a, 16, 16, 8).T
    CASE(TTRANS(As<Rows<20, 8, 20, 3>>(out), A, t))  // laid(A.T, 8)

    CASE(TGATHER(O, a, As<Ints<3, 32, 3, 20>>(k), IW))  // laid(a[window(k, 3, 32, 20)])
    CASE(TGATHER<Rows<1, 16>, decltype(A), MaskPattern::P0100>(As<Rows<1, 16>>(out), A))  // A[:, 2::4]
    CASE(TGATHER<decltype(O), Rows<6, 32, 6, 20>, MaskPattern::P1010, GatherAxis::GATHER_COL>(O, As<Rows<6, 32, 6, 20>>(a)))  // laid(window(a, 6, 32, 20)[1::2])
    CASE(TGATHER<decltype(IO), decltype(A), Ints<1, 8>, Ints<1, 8>, decltype(bits), CmpMode::GT>(IO, A, As<Ints<1, 8>>(whole, 80), As<Ints<1, 8>>(whole, 72), bits, 5))  // r_[concatenate([laid(5 + 32 * n + flatnonzero(A[n] > 0))[0] for n in range(3)]), (A > 0).sum(1)]
    CASE(TANDS(As<Ints<1, 8>>(t), As<Ints<1, 8>>(k), 32), BAR, TGATHERB(As<Rows<1, 64>>(out), a, As<Ints<1, 8>>(t)))  // a[(k[:8, None] & 32) // 4 + arange(8)]
    CASE(TSCATTER(As<Rows<8, 8>>(out), A, As<Ints<2, 24, 2, 20>>(k)))  // put(window(k, 2, 24, 20), A[:2])
    CASE(TSCATTER<MaskPattern::P1010>(As<Rows<3, 40>>(out), A))  // spread(A, 2, 1, 1)
    CASE(TSCATTER<MaskPattern::P1010, ScatterAxis::SCATTER_COL>(As<Rows<6, 24, 6, 20>>(out), A))  // laid(spread(A, 2, 1, 0))

    CASE(TSORT32(As<Rows<1, 64>>(out), As<Rows<1, 32>>(a), As<Rows<1, 32, 1, 32, uint32_t>>(b)))  // pairs(a[:32], b[:32])
    CASE(TSORT32(As<Rows<1, 64>>(u), As<Rows<1, 32, 1, 20>>(a), As<Rows<1, 32, 1, 20, uint32_t>>(b), t), TMOV(As<Rows<1, 40>>(out), As<Rows<1, 40>>(u)))  // pairs(a[:20], b[:20])
    CASE(Sort(), TMRGSORT(out, pairs, 64))  // pairs(a[:128], b[:128])
    CASE(Sort(), TMRGSORT<Rows<1, 16>, Spare, Three, Five, false>(As<Rows<1, 16>>(out), counts, u, As<Three>(t), As<Five>(t, 64)))  // merged(a, b, [3, 5])
    CASE(Sort(), TMRGSORT<Rows<1, 24>, Spare, Two, Three, Seven, false>(As<Rows<1, 24>>(out), counts, u, As<Two>(t), As<Three>(t, 64), As<Seven>(t, 128)))  // merged(a, b, [2, 3, 7])
    CASE(Sort(), TMRGSORT<Rows<1, 32>, Spare, Two, Five, Seven, Three, true>(As<Rows<1, 32>>(t, 512), counts, u, As<Two>(t), As<Five>(t, 64), As<Seven>(t, 128), As<Three>(t, 192)); for (int n = 0; n < 4; ++n) whole.SetValue(n, (&counts.mrgSortList0)[n]))  // taken(a, [2, 5, 7, 3])

    DRAIN, TCVT(As<Rows<1, N>>(t), whole, RoundMode::CAST_NONE), BAR, TADD(out, out, As<Rows<1, N>>(t)), DRAIN;
    TSTORE<decltype(out), decltype(zAll), AtomicType::AtomicAdd>(zAll, out);
}
