// Writes the calls down, and hands them to tiletune folded.
#pragma once

#include <ctime>
#include <string>
#include <utility>

#include "state.h"

#define CALLER reinterpret_cast<int64_t>(__builtin_return_address(0))

namespace tiletune {

void settle_raw_store();
Core* waiter_for(View view);
void give_way_if_signalled();

inline int64_t cpu_microseconds() { return clock() / (CLOCKS_PER_SEC / 1'000'000); }

// Scalar operands are kept apart, in `values`. A call holds only its position there, which is
// affine however the values vary.
class Journal {
public:
    Words values;
    int64_t calls = 0;
    bool has_touched_memory = false;

    void add(Site site, const char* key, Operands operands, Numbers numbers, Scalars scalars) {
        // Past the limit the core runs on, since it may turn out never to end.
        if (++calls > launch.max_calls) return;
        has_touched_memory |= operands.size() > 0;
        Words& addresses = core->phase.addresses;
        uint64_t digest = 0;
        words_.assign({name_id(key), site, static_cast<int64_t>(operands.size())});
        for (auto [view, use] : operands) {
            name_memory(view, words_);
            words_.push_back(view.type), words_.push_back(static_cast<int64_t>(use));
            bool is_value = use == Use::ONE_ELEMENT && launch.offsets_are_values;
            if (is_value) steered_by(view.offset_bytes);
            addresses.push_back(is_value ? keep(view.offset_bytes) : view.offset_bytes);
            digest = mixed(digest, view.offset_bytes);
        }
        for (uint64_t bits : scalars) {
            addresses.push_back(keep(static_cast<int64_t>(bits)));
            digest = mixed(digest, bits);
        }
        for (int64_t number : numbers) words_.push_back(number);
        int32_t shape = shapes_.intern(words_, operands.size() + scalars.size());
        core->phase.shapes.push_back(shape);
        core->spins.called(mixed(digest, shape + 1));
    }

    size_t last_position() const { return sent_values_ + values.size() - 1; }

    // Ends the run unless the view is of a live buffer or of an argument.
    static void check_memory(View view) {
        if (!view.memory || view.memory > static_cast<int>(core->slots.size()) ||
            -view.memory > launch.tensor_count) {
            fail("crash",
                 "a tensor points at no buffer and no argument: InitBuffer, AllocTensor "
                 "or SetGlobalBuffer is missing, or was given a null or stray pointer");
        }
    }

    // A freed slot whose lease has gone to another goes by its place in the queue, from -2 down.
    static int lease_of(int slot_number) {
        const Slot& slot = core->slots[slot_number - 1];
        const Buffer& buffer = core->buffers[slot.buffer];
        if (slot.lease < 0 || buffer.slot_of_lease[slot.lease] == slot_number) return slot.lease;
        return -2 - (slot_number - buffer.first_slot);
    }

    // Adds a buffer's number and a lease, or the negative number of an argument.
    static void name_memory(View view, Words& words) {
        check_memory(view);
        if (view.memory < 0) {
            words.insert(words.end(), {view.memory, -1});
        } else {
            words.insert(words.end(), {core->slots[view.memory - 1].buffer, lease_of(view.memory)});
        }
    }

    // What tiletune has to run before it can answer a read.
    void send_progress() {
        const Trace& all = core->phase;
        Trace rest = {{all.shapes.begin() + core->sent_calls, all.shapes.end()},
                      {all.addresses.begin() + core->sent_addresses, all.addresses.end()}};
        core->sent_calls = all.shapes.size(), core->sent_addresses = all.addresses.size();
        send_folded(Message::PROGRESS, rest, true);
    }

    void end_phase() {
        bool is_news = !core->sent_calls;
        if (!is_news) send_progress();
        send_folded(Message::PHASE, core->phase, is_news);
        core->phase.shapes.clear(), core->phase.addresses.clear();
        core->sent_calls = core->sent_addresses = 0;
    }

private:
    int64_t keep(int64_t value) {
        values.push_back(value);
        return static_cast<int64_t>(last_position());
    }

    int64_t name_id(const char* name) {
        auto [entry, is_new] = names_.try_emplace(name, names_.size());
        if (is_new) send(Message::NAME, as_words(name));
        return entry->second;
    }

    void send_folded(Message kind, Trace& trace, bool is_news) {
        if (calls > launch.max_calls) {
            std::string limit = std::to_string(launch.max_calls);
            fail("too-large", ("the kernel makes more than " + limit + " calls").c_str());
        }
        send(Message::VALUES, values);
        sent_values_ += values.size();
        values.clear();
        Folder(shapes_, trace).fold();
        Words head = {core->number,
                      is_news,
                      core->state == CoreState::DONE,
                      calls,
                      cpu_microseconds(),
                      static_cast<int64_t>(trace.shapes.size())};
        head.insert(head.end(), trace.shapes.begin(), trace.shapes.end());
        send(kind, head, trace.addresses);
    }

    Shapes shapes_;
    Words words_;
    std::unordered_map<const char*, int64_t> names_;
    size_t sent_values_ = 0;
};

inline Journal journal;

// Drops the pages of other slots that a write to `written` may change. Those are the slots that
// share its bytes, and those in the free end of the UB, which calls use as scratch unasked.
inline void forget_aliases(const Slot& written) {
    constexpr int64_t kScratchAddress = 184 << 10;
    auto is_forgotten = [&](Slot* slot) {
        int64_t end = slot->address + slot->memory.size_bytes;
        bool shares =
            written.address < end && slot->address < written.address + written.memory.size_bytes;
        if (slot != &written && (shares || end > std::min(core->used_ub_bytes, kScratchAddress))) {
            slot->memory.pages.clear();
        }
        return slot->memory.pages.empty();
    };
    auto& slots = core->cached_slots;
    slots.erase(std::remove_if(slots.begin(), slots.end(), is_forgotten), slots.end());
}

inline Memory& mark_written(View view) {
    if (view.memory > 0) {
        forget_aliases(core->slots[view.memory - 1]);
    } else {
        ++news, core->spins.forget();
    }
    Memory& memory = memory_of(view);
    memory.written = true;
    return memory;
}

inline void overwritten(View view) {
    Memory& memory = mark_written(view);
    if (!memory.pages.empty()) memory.pages.clear();
    if (Core* waiter = waiter_for(view)) core->signalled = waiter;
}

inline void loaded(Site site, View view) {
    if (view.memory >= 0) return;
    core->spins.loaded({site, view.memory, view.offset_bytes});
    if (std::exchange(core->next_load_polls, false)) send(Message::POLL, {site, view.memory});
}

void record(Site site, const char* key, Operands operands, Numbers numbers, Scalars scalars) {
    // A scalar access settles for itself, since a struct's assignment has to wait.
    if (operands.size() == 0 || operands.begin()->use != Use::ONE_ELEMENT) {
        settle_raw_store();
        if (operands.size() > 1) give_way_if_signalled();
    }
    // Most kernels end with a Destroy, which matters only if another call follows.
    if (Site earlier = std::exchange(core->destroyed_at, 0))
        note::Destroy(earlier, core->destroy_drains);
    if (site == kCaller) site = CALLER;
    journal.add(site, key, operands, numbers, scalars);
    for (auto [view, use] : operands) {
        if (use == Use::WRITTEN) overwritten(view);
        if (use == Use::READ) loaded(site, view);
    }
}

}  // namespace tiletune
