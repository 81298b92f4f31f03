// Tensors for the raw pointers that intrinsics and the toolkit's inner calls take.
#pragma once

namespace tiletune {

// A pointer to void points at bytes.
template <typename T>
using Pointee = std::conditional_t<std::is_void_v<T>, uint8_t, std::remove_cv_t<T>>;

template <typename T>
TILETUNE_CALL AscendC::LocalTensor<Pointee<T>> local(T* pointer) {
    return {ub_view_at(reinterpret_cast<uint64_t>(pointer), kType<Pointee<T>>), 0};
}

template <typename T>
TILETUNE_CALL AscendC::GlobalTensor<Pointee<T>> global(T* pointer) {
    AscendC::GlobalTensor<Pointee<T>> tensor;
    tensor.SetGlobalBuffer((Pointee<T>*)pointer);
    return tensor;
}

}  // namespace tiletune
