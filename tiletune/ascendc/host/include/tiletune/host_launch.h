// What `kernel<<<blocks, ub, stream>>>(arguments)` is rewritten to, by toolchain/launches.py.
//
// The call is bound to its arguments, and tiletune is given its bytes. The kernel then runs in
// another process of the same executable, where code has the same addresses.
#pragma once

#include "tiletune/host.h"
#include "tiletune/no_type_macros.h"

namespace tiletune::host {

// A host pointer means nothing on the device, so the kernel gets one that faults.
uint64_t for_device(uint64_t pointer);

// Readies an argument for the device. Returns the address that it held, or 0.
template <typename T>
uint64_t hand_over(T& argument) {
    uint64_t address = 0;
    if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) {
        address = (uint64_t)argument;
        argument = (T)for_device(address);
    }
    return address;
}

template <typename Bound>
struct BoundCall {
    void (*run)(void*);
    Bound bound;

    static void run_at(void* bytes) { static_cast<BoundCall*>(bytes)->bound(); }
};

template <typename Call>
struct Launch {
    const char* name;
    Call call;
    uint32_t blocks;
    uint64_t ub_bytes;
    void* stream;

    template <typename... Arguments>
    void operator()(Arguments... arguments) const {
        constexpr size_t count = sizeof...(Arguments);
        uint64_t pointers[count + 1] = {hand_over(arguments)...};
        auto bound = [call = call, arguments...]() mutable { call(arguments...); };
        BoundCall<decltype(bound)> whole = {BoundCall<decltype(bound)>::run_at, bound};
        ask("launch", name, blocks, ub_bytes, stream, &whole, sizeof whole, &pointers, count);
    }
};

template <typename Call, typename Size = int>
Launch<Call> launch(const char* name, Call call, uint32_t blocks, Size ub_bytes = 0,
                    void* stream = nullptr) {
    return {name, call, blocks, (uint64_t)ub_bytes, stream};
}

}  // namespace tiletune::host
