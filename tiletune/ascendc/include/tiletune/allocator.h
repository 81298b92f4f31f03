// Tensors that a kernel places in the UB itself, with no TPipe.
#pragma once

#include "tensors.h"

namespace AscendC {

// Each tensor starts where the last one ends. Nothing is rounded up to a block.
template <Hardware kMemory = Hardware::UB>
class LocalMemAllocator {
public:
    TILETUNE_CALL uint32_t GetCurAddr() const { return next_address_; }

    template <TPosition kPosition, typename T>
    TILETUNE_CALL LocalTensor<T> Alloc(uint32_t count) {
        static_assert(GetPhyType(kPosition) == kMemory, "the position lies in another memory");
        LocalTensor<T> tensor(kPosition, next_address_, count);
        next_address_ += tensor.GetLength();
        return tensor;
    }
    template <TPosition kPosition, typename T, uint32_t kCount>
    TILETUNE_CALL LocalTensor<T> Alloc() {
        return Alloc<kPosition, T>(kCount);
    }
    template <typename T>
    TILETUNE_CALL LocalTensor<T> Alloc(uint32_t count) {
        return Alloc<GetDefaultPosition(kMemory), T>(count);
    }
    template <typename T, uint32_t kCount>
    TILETUNE_CALL LocalTensor<T> Alloc() {
        return Alloc<T>(kCount);
    }

private:
    uint32_t next_address_ = 0;
};

}  // namespace AscendC
