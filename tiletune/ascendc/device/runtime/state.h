// The launch, the cores and their buffers.
#pragma once

#include <ucontext.h>

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "fold.h"
#include "generated/notes.h"
#include "spins.h"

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
    bool is_input = false;
    uint64_t table_address = 0;  // where the kernel itself has the bytes, if it is a table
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

enum class CoreState : uint8_t { AT_BARRIER, POLLING, DONE };

constexpr int kNoFlag = -1;

struct Core {
    int64_t number = 0, used_ub_bytes = 0;
    CoreState state = CoreState::AT_BARRIER;
    void *stack = nullptr, *pipe = nullptr;
    ucontext_t context;
    std::deque<Slot> slots;
    std::vector<Buffer> buffers;
    std::vector<Slot*> cached_slots;  // those that may hold pages
    std::map<std::pair<int64_t, int64_t>, int> placed;
    std::map<std::pair<Site, int32_t>, int32_t> placements;  // of tiles, by TASSIGN and memory
    std::map<AscendC::HardEvent, uint64_t> occupied_events;
    Site destroyed_at = 0;  // of a Destroy that is not written down yet
    bool destroy_drains = false;
    std::vector<char> block_locals;

    Trace phase;  // its calls since the last SyncAll, of which some may have been sent
    size_t sent_calls = 0, sent_addresses = 0;
    int raised_flag = kNoFlag;  // of a CrossCoreSetFlag whose wait is still to come
    size_t calls_when_raised = 0;

    SpinDetector spins;
    Round awaited;  // the round in which it last gave way
    int fruitless_turns = 0;
    bool next_load_polls = false;
    Core *signalled = nullptr,
         *signalled_in_cache = nullptr;  // polling cores that it has stored for
};

inline Settings launch;
inline std::vector<Memory> tensors;
inline std::vector<uint8_t> tiling;
inline Core* core = nullptr;
inline ucontext_t scheduler;
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): with no memory, it may as well end
inline std::deque<Core*> polling;  // those that have given way, in the order that they go on

inline int64_t news = 0;  // counts what may end a wait: stores to GM, and cores that start

// A digest of all that the kernel has compared, and of where its scalar accesses went.
inline uint64_t steering = 0;

inline uint64_t mixed(uint64_t digest, uint64_t word) {
    return ((digest << 27 | digest >> 37) + word) * 0x9E3779B97F4A7C15;
}

inline void steered_by(uint64_t word) { steering = mixed(steering, word); }

inline Memory& memory_of(View view) {
    return view.memory < 0 ? tensors[-view.memory - 1] : core->slots[view.memory - 1].memory;
}

}  // namespace tiletune
