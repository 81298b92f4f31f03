// Lists of tensors. A list is the offset of its addresses, each tensor's rank and shape, and the
// addresses, all in 64-bit words of GM. These classes read it as the kernel itself could.
#pragma once

#include "tensors.h"

namespace AscendC {

template <typename T>
class TensorDesc {
public:
    TILETUNE_CALL void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
    TILETUNE_CALL uint64_t GetDim() { return rank_; }
    TILETUNE_CALL uint64_t GetIndex() { return index_; }
    TILETUNE_CALL uint64_t GetShape(uint32_t axis) { return shape_[axis]; }
    TILETUNE_CALL T* GetDataPtr() { return data_; }

    // As on the chip, the tensor is told its size in bytes, where it expects one in elements.
    TILETUNE_CALL GlobalTensor<T> GetDataObj() {
        uint32_t size = sizeof(T);
        for (uint32_t axis = 0; axis < rank_; ++axis) size *= shape_[axis];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, size);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    uint32_t rank_ = 0, index_ = 0;
    uint64_t* shape_ = nullptr;
    T* data_ = nullptr;
};

class ListTensorDesc {
public:
    static constexpr uint32_t kNotGiven = 0xFFFFFFFF;

    ListTensorDesc() = default;
    TILETUNE_CALL ListTensorDesc(void* list, uint32_t bytes = kNotGiven,
                                 uint32_t count = kNotGiven) {
        Init(list, bytes, count);
    }

    // The size and the count serve only as a check.
    TILETUNE_CALL void Init(void* list, uint32_t bytes = kNotGiven, uint32_t count = kNotGiven) {
        if (!list) tiletune::fail("crash", "ListTensorDesc is given a null pointer");
        auto words = static_cast<uint64_t*>(list);
        uint64_t offset_bytes = words[0];
        shapes_ = next_ = words + 1, addresses_ = words + offset_bytes / 8, next_index_ = 0;
        uint64_t first = addresses_ > shapes_ ? *shapes_ : 0;
        uint32_t rank = first;
        count_ = first >> 32;
        if (!count_ && addresses_ > shapes_)
            count_ = (*(addresses_ - 1 - (rank ? rank : 1)) >> 32) + 1;
        if (bytes != kNotGiven && count != kNotGiven &&
            (count != count_ || bytes != offset_bytes + 8 * count_)) {
            tiletune::fail("crash", "ListTensorDesc is told a size or a count that the list lacks");
        }
    }

    TILETUNE_CALL uint32_t GetSize() { return count_; }

    template <typename T>
    TILETUNE_CALL T* GetDataPtr(uint32_t index) {
        if (index >= count_) tiletune::fail("crash", "an index is past the end of a list");
        return reinterpret_cast<T*>(addresses_[index]);
    }

    template <typename T>
    TILETUNE_CALL void GetDesc(TensorDesc<T>& tensor, uint32_t index) {
        tensor.data_ = GetDataPtr<T>(index), tensor.index_ = index;
        if (index < next_index_) next_ = shapes_, next_index_ = 0;
        for (; next_index_ < index; ++next_index_) next_ += 1 + static_cast<uint32_t>(*next_);
        tensor.rank_ = *next_;
        if (tensor.rank_ && !tensor.shape_) tiletune::fail("crash", "GetDesc needs SetShapeAddr");
        for (uint32_t axis = 0; axis < tensor.rank_; ++axis) tensor.shape_[axis] = next_[1 + axis];
    }

private:
    uint64_t *shapes_ = nullptr, *addresses_ = nullptr, *next_ = nullptr;
    uint32_t count_ = 0, next_index_ = 0;
};

}  // namespace AscendC
