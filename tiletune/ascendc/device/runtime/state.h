// The launch, the cores and their buffers.
#pragma once

#include <ucontext.h>

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "fold.h"
#include "generated/notes.h"

namespace tiletune {

// Values that tiletune has handed over, good until something writes their memory.
constexpr int64_t kPageBytes = 8192;
struct Page {
    uint8_t values[kPageBytes], undefined[kPageBytes];
};

struct Memory {
    int64_t size_bytes = 0;
    bool written = false;
    std::unordered_map<int64_t, Page> pages;
};

// An id that a slot has from the pool of an event: from set to wait, or at depth 0 for good.
struct HeldId {
    AscendC::HardEvent event;
    int id = -1;
};

// A held slot goes by the lowest lease number that was free, so that like passes look alike.
struct Slot {
    int buffer = 0, lease = -1;
    int64_t address = 0;
    bool held = false;
    Memory memory;
    HeldId ready, freed;
};

struct Buffer {
    int first_slot = 0, slots = 0, cursor = 0;
    std::deque<int> fifo;
    std::vector<int> slot_of_lease;
    AscendC::HardEvent ready_event, free_event;
    int depth = 0;
};

struct Core {
    int64_t number = 0, used_ub_bytes = 0;
    bool done = false;
    void *stack = nullptr, *pipe = nullptr;
    ucontext_t context;
    std::deque<Slot> slots;
    std::vector<Buffer> buffers;
    std::vector<Slot*> cached_slots;  // those that may hold pages
    std::map<std::pair<int64_t, int64_t>, int> placed;
    std::map<AscendC::HardEvent, uint64_t> occupied_events;
    Site destroyed_at = 0;  // of a Destroy that is not written down yet
    bool destroy_drains = false;
};

inline Settings launch;
inline std::vector<Memory> tensors;
inline Core* core = nullptr;
inline ucontext_t scheduler;

inline Memory& memory_of(View view) {
    return view.memory < 0 ? tensors[-view.memory - 1] : core->slots[view.memory - 1].memory;
}

}  // namespace tiletune
