#include "harness.h"

void Compute(OPERANDS)
{
    CASE(SetMaskCount(), SetVectorMask<float>(0, 70), Abs<float, false>(out, a, MASK_PLACEHOLDER, 1, {}), SetMaskNorm())  // abs(a[:70])
    CASE(SetVectorMask<float>(5), Abs<float, false>(out, a, MASK_PLACEHOLDER, 1, {}), ResetMask())  // abs(a[:5])
    CASE(SetVectorMask<float>(0, 6), Abs<float, false>(out, a, MASK_PLACEHOLDER, 1, {}), ResetMask())  // put([1, 2], abs(a[1:3]))
    CASE(set_mask_count(), set_vector_mask(0, 70), Abs<float, false>(out, a, MASK_PLACEHOLDER, 1, {}), set_mask_norm(), ResetMask())  // abs(a[:70])
}
