// GetValue, SetValue and raw pointers.
//
// An address only names a memory and an offset; nothing lives there. The kernel is compiled with
// -fsanitize=thread, which calls a hook before each access. The hooks here put the value in place
// just before a load, and pick it up after a store.
#pragma once

#include <sys/mman.h>

#include <unordered_set>
#include <utility>

#include "polling.h"
#include "raw_kinds.h"

namespace tiletune {

// Each memory has a window, with room on both sides, so that a stray address still names it.
// They all lie below where Linux maps anything, whatever the stack limit.
constexpr uint64_t kUbBase = 1ull << 40;
constexpr int kUbWindowBits = 24;
inline uint64_t hooked_bytes =
    kEnd - kUbBase;  // none in a program's host, which has to fault there

uint64_t address_of(View view) {
    if (!view.memory) return view.offset_bytes;
    if (view.memory < 0 && memory_of(view).table_address)
        return memory_of(view).table_address + view.offset_bytes;
    if (view.memory < 0)
        return kGmBase + (uint64_t(-view.memory) << launch.gm_window_bits) + view.offset_bytes;
    int64_t address = core->slots.at(view.memory - 1).address + view.offset_bytes;
    return kUbBase + (uint64_t(view.memory) << kUbWindowBits) + address;
}

// The linker's names for the parts of the executable: constants, and then variables.
extern "C" char __executable_start[], __data_start[], _end[];

inline bool lies_in(uint64_t address, const void* start, const void* end) {
    return address >= reinterpret_cast<uint64_t>(start) &&
           address < reinterpret_cast<uint64_t>(end);
}

// The table that holds an address of this process, or 0. tiletune has to learn of a new one.
inline int32_t table_at(uint64_t address) {
    for (int64_t n = launch.tensor_count - launch.table_count; n < launch.tensor_count; ++n) {
        if (address - tensors[n].table_address < uint64_t(tensors[n].size_bytes)) return -n - 1;
    }
    bool is_tiling = lies_in(address, tiling.data(), tiling.data() + launch.tiling_size_bytes);
    if (is_tiling || lies_in(address, __executable_start, __data_start)) {
        send(Message::TABLE, {static_cast<int64_t>(is_tiling ? kTilingAddress : address)});
        flush();
        _exit(0);
    }
    if (lies_in(address, __data_start, _end))
        fail("unsupported-call", "a tensor on an array of the kernel's that is not const");
    return 0;
}

View view_at(uint64_t address, int32_t type) {
    View view = {0, type, 0};
    if (address < kUbBase || address >= kEnd) {
        view.memory = table_at(address);
    } else if (address >= kGmBase) {
        int bits = launch.gm_window_bits;
        uint64_t window = (address - kGmBase + (1ull << (bits - 2))) >> bits;
        view.memory =
            window <= tensors.size() - launch.table_count ? -static_cast<int32_t>(window) : 0;
    } else {
        uint64_t window = (address - kUbBase + (1ull << (kUbWindowBits - 1))) >> kUbWindowBits;
        view.memory = window <= core->slots.size() ? window : 0;
    }
    view.offset_bytes = address - address_of(view);
    return view;
}

View first_block(const uint64_t* list, int32_t type) {
    constexpr int kListLength = 16;
    View first = view_at(list[0], type);
    for (int n = 0; n < kListLength; ++n) {
        int32_t memory = view_at(list[n], type).memory;
        if (memory <= 0) fail("crash", "TransDataTo5HD is given an address outside the UB");
        if (memory != first.memory)
            fail("unsupported-call", "TransDataTo5HD with a list that spans buffers");
    }
    return first;
}

inline int64_t undefined_read_site = 0, undefined_read_core = 0;
inline Words guesses;  // for each read, by the position of its value in the journal

// Undefined bits read as the launch's poison. tiletune runs again with another, and compares.
inline uint64_t poisoned(uint64_t bits, uint64_t undefined, Site site) {
    if (undefined && !undefined_read_site)
        undefined_read_site = site, undefined_read_core = core->number;
    return (bits & ~undefined) | (launch.poison_bits & undefined);
}

// What the kernel gets, without asking, for the read that it has just made.
inline uint64_t guess(int size_bytes, Site site) {
    size_t position = journal.last_position();
    uint64_t all_bits = ~uint64_t{0} >> (64 - 8 * size_bytes);
    return position < guesses.size() ? guesses[position] : poisoned(0, all_bits, site);
}

// Puts a guess on record, where the emulator can hold the real value against it.
inline uint64_t on_record(uint64_t bits) {
    if (launch.guesses && !journal.values.empty())
        journal.values.back() = static_cast<int64_t>(bits);
    return bits;
}

inline bool is_guessed(View view) { return launch.guesses && memory_of(view).written; }

inline Page& page_of(View view, int64_t number) {
    Memory& memory = memory_of(view);
    auto [entry, is_new] = memory.pages.try_emplace(number);
    if (is_new) {
        if (view.memory > 0 && memory.pages.size() == 1)
            core->cached_slots.push_back(&core->slots[view.memory - 1]);
        if (memory.written) journal.send_progress();
        Words place = {core->number, memory.written};
        Journal::name_memory(view, place);
        int64_t size_bytes = std::min(kPageBytes, memory.size_bytes - number * kPageBytes);
        send(Message::READ, place, {number * kPageBytes, size_bytes});
        flush();
        receive(entry->second.values, size_bytes);
        receive(entry->second.undefined, size_bytes);
    }
    return entry->second;
}

inline uint64_t peek(View view, int size_bytes, Site site) {
    uint64_t bits = 0, undefined = 0;
    const Page* page = nullptr;
    bool is_known = !is_guessed(view);
    for (int n = 0; n < size_bytes; ++n) {
        int64_t offset = view.offset_bytes + n;
        bool is_there = is_known && offset >= 0 && offset < memory_of(view).size_bytes;
        if (is_there && (!page || offset % kPageBytes == 0))
            page = &page_of(view, offset / kPageBytes);
        bits |= uint64_t(is_there ? page->values[offset % kPageBytes] : 0) << 8 * n;
        undefined |= uint64_t(is_there ? page->undefined[offset % kPageBytes] : 0xFF) << 8 * n;
    }
    return poisoned(bits, undefined, site);
}

inline void poke(View view, int size_bytes, uint64_t bits) {
    Memory& memory = mark_written(view);
    if (Core* waiter = waiter_for(view)) core->signalled_in_cache = waiter;
    for (int64_t n = 0, offset = view.offset_bytes; n < size_bytes; ++n, ++offset) {
        auto page = memory.pages.find(offset / kPageBytes);
        if (offset < 0 || page == memory.pages.end()) continue;
        page->second.values[offset % kPageBytes] = bits >> 8 * n;
        page->second.undefined[offset % kPageBytes] = 0;
    }
}

inline uint64_t load(View view, int size_bytes, Site site) {
    ScalarRead read = {site, view.offset_bytes};
    give_way_if_polling(read);
    note::GetValue(site, view);
    loaded(site, view);
    uint64_t bits = is_guessed(view) ? guess(size_bytes, site) : peek(view, size_bytes, site);
    note_what_was_read(read, bits);
    return on_record(bits);
}

inline void store(View view, int size_bytes, uint64_t bits, Site site) {
    note::SetValue(site, view, bits);
    poke(view, size_bytes, bits);
}

uint64_t get_value(View view, int size_bytes) {
    settle_raw_store();
    return load(view, size_bytes, CALLER);
}

void set_value(View view, int size_bytes, uint64_t bits) {
    settle_raw_store();
    give_way_if_signalled();
    store(view, size_bytes, bits, CALLER);
}

int64_t count_set_bits(View view, int64_t bits) {
    settle_raw_store();
    Journal::check_memory(view);
    int64_t count = 0;
    for (; bits > 0; bits -= 8, ++view.offset_bytes) {
        count += __builtin_popcount(peek(view, 1, CALLER) & (bits < 8 ? (1 << bits) - 1 : 0xFF));
    }
    return count;
}

uint64_t read_result(ResultRegister which) {
    note::ReadResult(CALLER, which);
    if (launch.guesses) return on_record(guess(sizeof(uint64_t), CALLER));
    journal.send_progress();
    send(Message::READ_RESULT, {core->number, static_cast<int64_t>(which)});
    flush();
    uint64_t bits, undefined;
    receive(&bits, sizeof bits), receive(&undefined, sizeof undefined);
    return poisoned(bits, undefined, CALLER);
}

inline std::unordered_set<uint64_t> mapped;

// Calls `visit(view, size_bytes, place)` for each naturally aligned piece of a raw access.
template <typename Visit>
void for_pieces(uint64_t address, size_t size_bytes, Visit visit) {
    constexpr uint64_t kChunkBytes = 1 << 20;
    int32_t kind = raw_kind(address, size_bytes);
    for (uint64_t end = address + size_bytes; address < end;) {
        int size = 8;
        while (address % size || address + size > end) size /= 2;
        void* chunk = reinterpret_cast<void*>(address / kChunkBytes * kChunkBytes);
        if (mapped.insert(address / kChunkBytes).second &&
            mmap(chunk, kChunkBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
                chunk) {
            fail("too-large", "the kernel's raw pointers reach more memory than its limit");
        }
        int32_t unsigned_type = kind << 8 | size;
        visit(view_at(address, unsigned_type), size, reinterpret_cast<void*>(address));
        address += size;
    }
}

inline struct {
    uint64_t address;
    size_t size_bytes;
    Site site;
} raw_store;

void settle_raw_store() {
    if (!raw_store.size_bytes) return;
    size_t size_bytes = std::exchange(raw_store.size_bytes, 0);
    for_pieces(raw_store.address, size_bytes, [](View view, int size, void* place) {
        uint64_t bits = 0;
        memcpy(&bits, place, size);
        store(view, size, bits, raw_store.site);
    });
}

inline void before_raw_load(uint64_t address, size_t size_bytes, Site site) {
    // A struct's assignment announces its store, then its load, and only then does both.
    bool apart = address + size_bytes <= raw_store.address ||
                 raw_store.address + raw_store.size_bytes <= address;
    if (!apart) settle_raw_store();
    for_pieces(address, size_bytes, [site](View view, int size, void* place) {
        uint64_t bits = load(view, size, site);
        memcpy(place, &bits, size);
    });
}

inline void before_raw_store(uint64_t address, size_t size_bytes, Site site) {
    settle_raw_store();
    for_pieces(address, size_bytes, [](View, int, void*) {});
    raw_store = {address, size_bytes, site};
}

inline bool is_device(const void* pointer) {
    return reinterpret_cast<uint64_t>(pointer) - kUbBase < hooked_bytes;
}

}  // namespace tiletune

#define HOOK(name, before, size_bytes, ...)                                            \
    extern "C" void __tsan_##name(void* pointer, ##__VA_ARGS__) {                      \
        if (tiletune::is_device(pointer)) {                                            \
            tiletune::before(reinterpret_cast<uint64_t>(pointer), size_bytes, CALLER); \
        }                                                                              \
    }
#define HOOKS(size)                                   \
    HOOK(read##size, before_raw_load, size)           \
    HOOK(write##size, before_raw_store, size)         \
    HOOK(unaligned_read##size, before_raw_load, size) \
    HOOK(unaligned_write##size, before_raw_store, size)

HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)
HOOK(read_range, before_raw_load, size, size_t size)
HOOK(write_range, before_raw_store, size, size_t size)

extern "C" {
void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_vptr_update(void**, void*) {}
void __tsan_vptr_read(void**) {}
uint8_t __tsan_atomic8_load(const volatile uint8_t* guard, int) { return *guard; }

// clang's spelling of a struct's assignment.
void* __tsan_memmove(void* dst, const void* src, size_t size) {
    using namespace tiletune;
    if (is_device(src))
        settle_raw_store(), before_raw_load(reinterpret_cast<uint64_t>(src), size, CALLER);
    if (is_device(dst)) before_raw_store(reinterpret_cast<uint64_t>(dst), size, CALLER);
    return memmove(dst, src, size);
}
void* __tsan_memcpy(void*, const void*, size_t) __attribute__((alias("__tsan_memmove")));
void* __tsan_memset(void* dst, int byte, size_t size) {
    if (tiletune::is_device(dst))
        tiletune::before_raw_store(reinterpret_cast<uint64_t>(dst), size, CALLER);
    return memset(dst, byte, size);
}
}
