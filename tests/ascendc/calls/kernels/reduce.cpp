#include "harness.h"

void Compute(OPERANDS)
{
    CASE(ReduceSum(out, a, t, 200))  // [a[:200].sum()]
    CASE(ReduceMax(t, a, t, N, true), out.SetValue(0, t.GetValue(0)), out.SetValue(1, As<int32_t>(t).GetValue(1)))  // [a.max(), a.argmax()]
    CASE(ReduceMin(out, a, t, 10, 3, 8))  // [a.reshape(4, 64)[:3, :10].min()]
    CASE(WholeReduceSum(out, a, 50, 4, 1, 1, 8))  // a.reshape(4, 64)[:, :50].sum(1)
    CASE(WholeReduceMax(out, a, 64, 4, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE))  // a.reshape(4, 64).max(1)
    CASE(SetMaskCount(), SetVectorMask<float, MaskMode::COUNTER>(150), WholeReduceSum<float, false>(out, a, 0, 1, 1, 1, 8), SetMaskNorm(), ResetMask())  // add.reduceat(a[:150], [0, 64, 128])
    CASE(BlockReduceMin(out, a, 4, 64, 1, 1, 8))  // a.reshape(32, 8).min(1)
    CASE(PairReduceSum(out, a, 4, 64, 1, 1, 8))  // a[::2] + a[1::2]
    CASE(WholeReduceSum(out, a, 12, 2, 3, 4, 5))  // put([0, 3], a[at(12, 2, 4, 5)].reshape(2, 12).sum(1))
    CASE(BlockReduceMax(out, a, 2, 16, 3, 4, 5))  // put([0, 1, 24, 25], a[at(16, 2, 4, 5)].reshape(4, 8).max(1))
    CASE(PairReduceSum(out, a, 2, 12, 3, 4, 5))  // put(r_[0:6, 96:102], a[at(12, 2, 4, 5)].reshape(12, 2).sum(1))
    CASE(ReduceRepeat<ReduceType::SUM>(out, a, 12, 2, 3, 4, 5))  // put([0, 3], a[at(12, 2, 4, 5)].reshape(2, 12).sum(1))
    CASE(ReduceRepeat<ReduceType::MIN, float, float, false>(out, a, 0, 4, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE))  // a.reshape(4, 64).min(1)
    CASE(ReduceDataBlock<ReduceType::MAX, float>(out, a, 16, 2, 3, 4, 5))  // put([0, 1, 24, 25], a[at(16, 2, 4, 5)].reshape(4, 8).max(1))
    CASE(ReducePairElem<ReduceType::SUM>(out, a, 12, 2, 3, 4, 5))  // put(r_[0:6, 96:102], a[at(12, 2, 4, 5)].reshape(12, 2).sum(1))
    CASE(ReduceSum(out, a, t, 12, 2, 5))  // [a[at(12, 2, 1, 5)].sum()]
    CASE(ReduceMax(b, a, t, 64, 3, 8, true), out.SetValue(0, As<int32_t>(b).GetValue(1)))  // [a[:192].argmax()]
    CASE(ReduceMax(out, a, t, 100), out.SetValue(1, As<int32_t>(out).GetValue(1)))  // [a[:100].max()]
    CASE(ReduceMin(b, a, t, 12, 3, 5, true), out.SetValue(0, As<int32_t>(b).GetValue(1)))  // [at(12, 3, 1, 5)[a[at(12, 3, 1, 5)].argmin()]]
    CASE(ReduceMax(b, a, t, 200, true), out.SetValue(0, As<int32_t>(b).GetValue(1)))  // [a[:200].argmax()]
    CASE(ReduceMax(out, a, a, N), Adds(out[8], a[8], 0, 8))  // r_[a.max(), zeros(7), a[8:16]]
    CASE(ReduceSum(out, a, a, N), Adds(out[8], a, 0, 8))  // r_[a.sum(), zeros(7), a[:8]]
    CASE(ReduceSum(out, a, t, 8, 100, 0))  // [100 * a[:8].sum()]
    CASE(SetMaskCount(), SetVectorMask<float>(0, 150), ReduceSum<float, false>(out, a, t, 1), SetMaskNorm(), ResetMask())  // [a[:150].sum()]
    CASE(RepeatReduceSum(out, a, 2, 12, 9, 4, 3, 5))  // put([0, 3], a[at(12, 2, 4, 5)].reshape(2, 12).sum(1))
}
