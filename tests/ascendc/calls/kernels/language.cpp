#include "harness.h"

using Floats = const LocalTensor<float>&;
template <void (*call)(Floats, Floats, Floats, const int32_t&)>
void Apply(Floats out, Floats a, Floats b) { call(out, a, b, 100); }

void Compute(OPERANDS)
{
    CASE(Apply<Sub>(out, a, b))  // (a - b)[:100]
    CASE(void (*call)(Floats, Floats, const float&, uint64_t, uint8_t, const UnaryRepeatParams&) = Muls<float, true>; call(out, a, 11, 12, 2, {3, 4, 5, 7}))  // put(at(12, 2, 3, 5), 11 * a[at(12, 2, 4, 7)])
    CASE(void (*call)(Floats, Floats, const RoundMode&, uint32_t) = &Cast; call(out, a, RoundMode::CAST_FLOOR, 9))  // floor(a[:9])
    CASE(void (*call)(Floats, Floats, uint32_t) = Sign<float, false>; call(out, a, 9))  // sign(a[:9])
    CASE(void (*call)(Floats, Floats, const LocalTensor<uint8_t>&) = Sign<float>; call(out, a, bits))  // sign(a)
    CASE(NumericLimits<float>::Min(out, 2), Muls(out, out, 1e38f, 2), out.SetValue(2, NumericLimits<half>::Lowest()), out.SetValue(3, NumericLimits<int8_t>::Max()))  // [1.1754944, 1.1754944, -65504, 127]
    CASE(auto pair = Std::make_tuple(3, 4.5f); out.SetValue(0, Std::get<1>(pair)), out.SetValue(1, Std::is_tuple_v<decltype(pair)> + Std::is_floating_point_v<half>), out.SetValue(2, Std::ceil_align(17, 8)))  // [4.5, 2, 24]
    CASE(TQue<TPosition::VECIN, 1> queue; GetTPipePtr()->InitBuffer(queue, 1, 32); for (int n : {0, 8}) { auto in = queue.AllocTensor<float>(); DataCopy(in, x[n], 8), queue.EnQue(in.GetBufferHandle()); TBufHandle handle = queue.DeQue(); Abs(out[n], in, 8), queue.FreeBuffer(handle); })  // abs(a[:16])
    CASE(LocalMemAllocator<> ub; auto first = ub.Alloc<float, 8>(); auto second = ub.Alloc<TPosition::VECIN, half>(48); Abs(out, ub.Alloc<float>(8), 8), out.SetValue(8, ub.GetCurAddr()), out.SetValue(9, second.GetSize()))  // r_[abs(a[32:40]), 160, 48]
    CASE(out.SetValue(0, block_idx + 2), out.SetValue(1, max(block_num, 0)))  // [2, 1]
    CASE(a.SetShapeInfo(ShapeInfo(ASCENDC_SHAPE(2, 4, 64))), b.SetShapeInfo(ShapeInfo(ASCENDC_SHAPE(2, 4, 32))), out.SetValue(0, a[8].GetShapeInfo().shape[1]), out.SetValue(1, GetShapeSize(b.GetShapeInfo())))  // [64, 128]
    CASE(Drain(), out.SetValue(0, *(__ubuf__ float*)(a.GetPhyAddr() + 8)), out.SetValue(1, *(__ubuf__ float*)a.GetPhyAddr(8)))  // a[[2, 8]]
}
