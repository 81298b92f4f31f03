#include "harness.h"

void Compute(OPERANDS)
{
    CASE(LocalMemAllocator<> ub; auto first = ub.Alloc<float, 8>(); auto second = ub.Alloc<TPosition::VECIN, half>(48); Abs(out, ub.Alloc<float>(8), 8), out.SetValue(8, ub.GetCurAddr()), out.SetValue(9, second.GetSize()))  // r_[abs(a[32:40]), 160, 48]
    CASE(out.SetValue(0, block_idx + 2), out.SetValue(1, max(block_num, 0)))  // [2, 1]
    CASE(a.SetShapeInfo(ShapeInfo(ASCENDC_SHAPE(2, 4, 64))), b.SetShapeInfo(ShapeInfo(ASCENDC_SHAPE(2, 4, 32))), out.SetValue(0, a[8].GetShapeInfo().shape[1]), out.SetValue(1, GetShapeSize(b.GetShapeInfo())))  // [64, 128]
    CASE(out.SetValue(0, *(__ubuf__ float*)(a.GetPhyAddr() + 8)), out.SetValue(1, *(__ubuf__ float*)a.GetPhyAddr(8)))  // a[[2, 8]]
}
