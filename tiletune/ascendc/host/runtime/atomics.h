// The atomic operations of host code, which -fsanitize=thread turns into calls.
#pragma once

#include <cstdint>

#define ATOMIC_UPDATE(bits, name, builtin)                                                 \
    extern "C" uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t* place, \
                                                           uint##bits##_t value, int) {    \
        return builtin(place, value, __ATOMIC_SEQ_CST);                                    \
    }
#define ATOMIC_SWAP(bits, name)                                                                    \
    extern "C" int __tsan_atomic##bits##_compare_exchange_##name(volatile uint##bits##_t* place,   \
                                                                 uint##bits##_t* expected,         \
                                                                 uint##bits##_t value, int, int) { \
        return __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_SEQ_CST,        \
                                           __ATOMIC_SEQ_CST);                                      \
    }
#define ATOMIC_LOAD(bits)                                                                      \
    extern "C" uint##bits##_t __tsan_atomic##bits##_load(const volatile uint##bits##_t* place, \
                                                         int) {                                \
        return __atomic_load_n(place, __ATOMIC_SEQ_CST);                                       \
    }
#define ATOMICS(bits)                                                                              \
    ATOMIC_UPDATE(bits, exchange, __atomic_exchange_n)                                             \
    ATOMIC_UPDATE(bits, store, __atomic_exchange_n)                                                \
    ATOMIC_UPDATE(bits, fetch_add, __atomic_fetch_add)                                             \
    ATOMIC_UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                             \
    ATOMIC_UPDATE(bits, fetch_and, __atomic_fetch_and)                                             \
    ATOMIC_UPDATE(bits, fetch_or, __atomic_fetch_or)                                               \
    ATOMIC_UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                             \
    ATOMIC_SWAP(bits, strong)                                                                      \
    ATOMIC_SWAP(bits, weak)                                                                        \
    extern "C" uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                          \
        volatile uint##bits##_t* place, uint##bits##_t expected, uint##bits##_t value, int, int) { \
        return __sync_val_compare_and_swap(place, expected, value);                                \
    }

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)
ATOMIC_LOAD(16)  // the device's runtime has the one for 8 bits
ATOMIC_LOAD(32)
ATOMIC_LOAD(64)

extern "C" void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
extern "C" void __tsan_atomic_signal_fence(int) {}
