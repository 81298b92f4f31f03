// Calls the kernel's entry with whatever its parameters ask for.
#pragma once

#include <utility>

#include "tiling.h"

// These may be given raw pointers, and clang before 15 assigns a struct with them.
asm(".set memcpy, __tsan_memmove; .set memmove, __tsan_memmove; .set memset, __tsan_memset");

namespace tiletune {

// Pointers are the spec's arguments, then the workspace and the tiling; a lone further pointer is
// the tiling if there is one. Parameters passed by value take the tiling's bytes in order.
class Parameters {
public:
    Parameters(int pointers, [[maybe_unused]] bool by_value) : pointers_(pointers) {
#ifdef TILETUNE_STRUCT
        last_is_tiling_ = !by_value || pointers == argument_count() + 2;
#else
        last_is_tiling_ = pointers == argument_count() + 2;
#endif
        if (pointers < argument_count() || pointers > argument_count() + 2) {
            char message[160];
            __builtin_snprintf(message, sizeof message,
                               "the entry takes %d pointers, but args lists %d, and only the "
                               "workspace and the tiling may follow those",
                               pointers, argument_count());
            fail("launch", message);
        }
    }

    template <typename T>
    T next() {
        if constexpr (std::is_pointer_v<T>) {
            int index = taken_++;
            bool is_tiling = last_is_tiling_ && taken_ == pointers_ && index >= argument_count();
            return (T)(is_tiling ? tiling_bytes() : argument(index));
        } else {
            size_t offset = (read_bytes_ + alignof(T) - 1) / alignof(T) * alignof(T);
            read_bytes_ = offset + sizeof(T);
            return read_tiling<T>(tiling_bytes() + offset);
        }
    }

private:
    int pointers_, taken_ = 0;
    bool last_is_tiling_;
    size_t read_bytes_ = 0;
};

template <typename... Types>
void launch_entry(void (*entry)(Types...)) {
    struct InOrder {  // braces evaluate from left to right, and a plain call need not
        InOrder(void (*entry)(Types...), std::decay_t<Types>... values) { entry(values...); }
    };
    constexpr int pointers = (0 + ... + std::is_pointer_v<Types>);
    Parameters parameters(pointers, pointers < sizeof...(Types));
    InOrder{entry, parameters.next<std::decay_t<Types>>()...};
}

}  // namespace tiletune
