#include "harness.h"

void Compute(OPERANDS)
{
    CASE(SetMaskCount(), SetVectorMask<float>(0, 70), Abs<float, false>(out, a, MASK_PLACEHOLDER, 1, {}), SetMaskNorm(), ResetMask())  // abs(a[:70])
    CASE(SetVectorMask<float>(5), Abs<float, false>(out, a, MASK_PLACEHOLDER, 1, {}), ResetMask())  // abs(a[:5])
    CASE(SetVectorMask<float>(0, 6), Abs<float, false>(out, a, MASK_PLACEHOLDER, 1, {}), ResetMask())  // put([1, 2], abs(a[1:3]))
    CASE(set_mask_count(), set_vector_mask(0, 70), Abs<float, false>(out, a, MASK_PLACEHOLDER, 1, {}), set_mask_norm(), ResetMask())  // abs(a[:70])
    CASE(SetMaskCount(), SetVectorMask<float, MaskMode::COUNTER>(70), Adds<float, false>(out, a, 1, 3), SetMaskNorm(), ResetMask())  // a[:70] + 1
    CASE(SetVectorMask<float>(5), Adds<float, false>(out, a, 1, 200), ResetMask())  // a[:5] + 1
    CASE(SetVectorMask<half>(100), Abs<float, false>(out, a, MASK_PLACEHOLDER, 1, {}), ResetMask())  // abs(a[:64])
    CASE(SetMaskCount(), SetVectorMask<float>(0, 200), Add<float, false>(out, a, out, MASK_PLACEHOLDER, 1, {1, 1, 1, 0, 8, 0}), SetMaskNorm(), ResetMask())  // (a * (i < 200)).reshape(4, 64).sum(0)
}
