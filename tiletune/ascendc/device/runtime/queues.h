// Buffers, queues and event ids: only what a kernel needs to go on. tiletune judges the calls.
#pragma once

#include "journal.h"

namespace tiletune {

inline int add_buffer(int64_t address, int slots, int64_t size_bytes) {
    int number = core->buffers.size();
    core->buffers.push_back({static_cast<int>(core->slots.size()) + 1, slots, 0, {}, {}});
    for (int n = 0; n < slots; ++n) {
        core->slots.push_back(
            {number, -1, address + n * size_bytes, false, {size_bytes, true, {}}});
    }
    return number + 1;
}

inline int64_t whole_blocks(int64_t size_bytes) {
    return (static_cast<uint32_t>(size_bytes) + int64_t{31}) / 32 * 32;
}

int init_buffer(BufferKind kind, int64_t slots, int64_t size_bytes, int depth) {
    note::InitBuffer(CALLER, core->buffers.size(), kind, slots, size_bytes, depth);
    int count = std::max<int>(static_cast<uint8_t>(slots), 1);
    int buffer = add_buffer(core->used_ub_bytes, count, whole_blocks(size_bytes));
    core->used_ub_bytes += count * whole_blocks(size_bytes);
    return buffer;
}

View placed_buffer(int64_t address, int64_t size_bytes, int32_t type) {
    int& buffer = core->placed[{address, size_bytes}];
    if (!buffer) {
        note::PlaceBuffer(CALLER, core->buffers.size(), address, size_bytes);
        buffer = add_buffer(address, 1, whole_blocks(size_bytes));
    }
    return plain_buffer(buffer, type);
}

int64_t used_ub_bytes() { return core->used_ub_bytes; }
int64_t ub_bytes() { return launch.ub_bytes; }

void reset_pipe() {
    if (core->used_ub_bytes) note::Reset(CALLER);
    core->used_ub_bytes = 0;
    core->occupied_events.clear();
}

View plain_buffer(int buffer, int32_t type) {
    return {buffer ? core->buffers.at(buffer - 1).first_slot : 0, type, 0};
}

inline Buffer& queue_numbered(int queue) {
    if (!queue) fail("queue-misuse", "a queue is used before its InitBuffer");
    return core->buffers.at(queue - 1);
}

// The call that cannot be served is on record, and tiletune's own check will name it.
[[noreturn]] inline void hang() {
    core->done = true;
    setcontext(&scheduler);
    __builtin_unreachable();
}

View alloc_tensor(int queue, int32_t type) {
    Buffer& buffer = queue_numbered(queue);
    for (int turn = 0; turn < buffer.slots; ++turn) {
        int place = (buffer.cursor + turn) % buffer.slots, number = buffer.first_slot + place;
        Slot& slot = core->slots[number - 1];
        if (slot.held) continue;
        auto& leases = buffer.slot_of_lease;
        size_t lease = 0;
        for (; lease < leases.size(); ++lease) {
            const Slot& holder = core->slots[leases[lease] - 1];
            if (!holder.held || holder.lease != static_cast<int>(lease)) break;
        }
        leases.resize(std::max(leases.size(), lease + 1));
        leases[lease] = number, slot.lease = lease, slot.held = true;
        buffer.cursor = (place + 1) % buffer.slots;
        note::AllocTensor(CALLER, queue - 1, queue - 1, slot.lease);
        overwritten({number, type, 0});
        return {number, type, 0};
    }
    note::AllocTensor(CALLER, queue - 1, queue - 1, 0);
    hang();
}

// The slot of a tensor that a queue is given.
inline Slot& given_slot(int queue, View tensor) {
    queue_numbered(queue);
    if (tensor.memory <= 0)
        fail("queue-misuse", "a queue is given a tensor that was never allocated");
    Journal::check_memory(tensor);
    return core->slots[tensor.memory - 1];
}

inline void require_held(const Slot& slot, int queue) {
    if (slot.buffer != queue - 1 || !slot.held) hang();
}

void en_que(int queue, View tensor, const AscendC::HardEvent* event) {
    const Slot& slot = given_slot(queue, tensor);
    if (event) {
        note::EnQue(CALLER, queue - 1, slot.buffer, slot.lease, *event);
    } else {
        note::EnQue(CALLER, queue - 1, slot.buffer, slot.lease);
    }
    require_held(slot, queue);
    queue_numbered(queue).fifo.push_back(tensor.memory);
}

void free_tensor(int queue, View tensor) {
    Slot& slot = given_slot(queue, tensor);
    note::FreeTensor(CALLER, queue - 1, slot.buffer, slot.lease);
    require_held(slot, queue);
    slot.held = false;
}

View de_que(int queue, int32_t type, const AscendC::HardEvent* event) {
    auto& fifo = queue_numbered(queue).fifo;
    int number = fifo.empty() ? 0 : fifo.front();
    int lease = number ? core->slots[number - 1].lease : 0;
    if (event) {
        note::DeQue(CALLER, queue - 1, queue - 1, lease, *event);
    } else {
        note::DeQue(CALLER, queue - 1, queue - 1, lease);
    }
    if (!number) hang();
    fifo.pop_front();
    return {number, type, 0};
}

int enqueued_count(int queue) { return queue_numbered(queue).fifo.size(); }

int idle_count(int queue) {
    const Buffer& buffer = queue_numbered(queue);
    auto first = core->slots.begin() + buffer.first_slot - 1;
    return std::count_if(first, first + buffer.slots, [](const Slot& slot) { return !slot.held; });
}

int fetch_event(AscendC::HardEvent event, bool occupy) {
    unsigned& occupied = core->occupied_events[event];
    int id = __builtin_ctz(~occupied);
    if (id > 7)
        fail("sync", "all eight ids of this event are taken; ReleaseEventID gives one back");
    occupied |= unsigned{occupy} << id;
    return id;
}

void release_event(AscendC::HardEvent event, int id) {
    core->occupied_events[event] &= ~(1u << (id & 7));
}

}  // namespace tiletune
