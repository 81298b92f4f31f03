// Buffers, queues and event ids: only what a kernel needs to go on. tiletune judges the calls.
#pragma once

#include "journal.h"

namespace tiletune {

using AscendC::HardEvent;

// Past the chip's eight ids, tiletune reports that they have run out.
inline int lowest_free_id(HardEvent event) {
    return __builtin_ctzll(~core->occupied_events[event] | uint64_t{1} << 63);
}

inline void take_id(HeldId& held, HardEvent event) {
    if (held.id >= 0) return;
    held = {event, lowest_free_id(event)};
    core->occupied_events[event] |= uint64_t{1} << held.id;
}

inline void give_back(HeldId& held) {
    if (held.id >= 0) core->occupied_events[held.event] &= ~(uint64_t{1} << held.id);
    held.id = -1;
}

inline void set_up_events(Buffer& queue, BufferKind kind, int depth) {
    bool loads = kind == BufferKind::VECIN, stores = kind == BufferKind::VECOUT;
    queue.ready_event = loads    ? HardEvent::MTE2_V
                        : stores ? HardEvent::V_MTE3
                                 : HardEvent::MTE2_MTE3;
    queue.free_event = loads    ? HardEvent::V_MTE2
                       : stores ? HardEvent::MTE3_V
                                : HardEvent::MTE3_MTE2;
    queue.depth = depth;
    for (int n = 0; n < queue.slots && !depth; ++n) {
        Slot& slot = core->slots[queue.first_slot - 1 + n];
        take_id(slot.ready, queue.ready_event), take_id(slot.freed, queue.free_event);
    }
}

inline int add_buffer(int64_t address, int slots, int64_t size_bytes) {
    int number = core->buffers.size();
    core->buffers.push_back(
        {static_cast<int>(core->slots.size()) + 1, slots, 0, {}, {}, {}, {}, 0});
    for (int n = 0; n < slots; ++n) {
        core->slots.push_back(
            {number, -1, address + n * size_bytes, false, {size_bytes, true, {}}, {}, {}});
    }
    return number + 1;
}

inline int64_t whole_blocks(int64_t size_bytes) {
    return (static_cast<uint32_t>(size_bytes) + int64_t{31}) / 32 * 32;
}

int init_buffer(BufferKind kind, int64_t slots, int64_t size_bytes, int depth) {
    // Said at once, since such a kernel often crashes later, which would hide the cause.
    if (static_cast<int32_t>(size_bytes) < 0)
        fail("ub-overflow", "InitBuffer is given a negative size, or one of over 2 GiB");
    note::InitBuffer(CALLER, core->buffers.size(), kind, slots, size_bytes, depth);
    int count = std::max<int>(static_cast<uint8_t>(slots), 1);
    int buffer = add_buffer(core->used_ub_bytes, count, whole_blocks(size_bytes));
    if (kind != BufferKind::PLAIN) set_up_events(core->buffers.back(), kind, depth);
    core->used_ub_bytes += count * whole_blocks(size_bytes);
    return buffer;
}

int64_t init_pool(int64_t size_bytes) {
    note::InitBufPool(CALLER, core->used_ub_bytes, size_bytes);
    return std::exchange(core->used_ub_bytes, core->used_ub_bytes + whole_blocks(size_bytes));
}

int init_pooled(BufferKind kind, int64_t slots, int64_t size_bytes, int depth, int64_t address) {
    note::InitBuffer(CALLER, core->buffers.size(), kind, slots, size_bytes, depth, address);
    int buffer = add_buffer(address, std::max<int>(slots, 1), whole_blocks(size_bytes));
    if (kind != BufferKind::PLAIN) set_up_events(core->buffers.back(), kind, depth);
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

inline void start_anew() {
    core->used_ub_bytes = 0;
    core->occupied_events.clear();
    for (Slot& slot : core->slots) slot.ready = slot.freed = {};
}

void init_pipe(bool constructs) { note::InitPipe(CALLER, constructs), start_anew(); }
void reset_pipe() { note::Reset(CALLER), start_anew(); }

void destroy_pipe(bool drains) {
    for (Slot& slot : core->slots) {
        if (core->buffers[slot.buffer].depth) give_back(slot.freed);
    }
    core->destroy_drains = drains || (core->destroyed_at && core->destroy_drains);
    core->destroyed_at = CALLER;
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
    core->state = CoreState::DONE;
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
        if (buffer.depth) give_back(slot.freed);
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

void en_que(int queue, View tensor, const HardEvent* event) {
    Slot& slot = given_slot(queue, tensor);
    int lease = Journal::lease_of(tensor.memory);
    if (event) {
        note::EnQue(CALLER, queue - 1, slot.buffer, lease, *event);
    } else {
        note::EnQue(CALLER, queue - 1, slot.buffer, lease);
    }
    if (slot.buffer != queue - 1) hang();
    Buffer& buffer = queue_numbered(queue);
    take_id(slot.ready, event ? *event : buffer.ready_event);
    if (!std::count(buffer.fifo.begin(), buffer.fifo.end(), tensor.memory))
        buffer.fifo.push_back(tensor.memory);
}

void free_tensor(int queue, View tensor) {
    Slot& slot = given_slot(queue, tensor);
    note::FreeTensor(CALLER, queue - 1, slot.buffer, Journal::lease_of(tensor.memory));
    if (slot.lease >= 0) take_id(slot.freed, queue_numbered(queue).free_event);
    slot.held = false;
}

void free_all_events(int queue) {
    const Buffer& buffer = queue_numbered(queue);
    note::FreeAllEvent(CALLER, queue - 1);
    for (int n = 0; n < buffer.slots && buffer.depth; ++n)
        give_back(core->slots[buffer.first_slot - 1 + n].freed);
}

View de_que(int queue, int32_t type, const HardEvent* event) {
    Buffer& buffer = queue_numbered(queue);
    int number = buffer.fifo.empty() ? 0 : buffer.fifo.front();
    int lease = number ? Journal::lease_of(number) : 0;
    if (event) {
        note::DeQue(CALLER, queue - 1, queue - 1, lease, *event);
    } else {
        note::DeQue(CALLER, queue - 1, queue - 1, lease);
    }
    if (!number) hang();
    buffer.fifo.pop_front();
    if (buffer.depth) give_back(core->slots[number - 1].ready);
    return {number, type, 0};
}

void de_que_in_place(int queue, View tensor) {
    const Slot& slot = given_slot(queue, tensor);
    note::DeQue(CALLER, queue - 1, slot.buffer, Journal::lease_of(tensor.memory));
    auto& fifo = queue_numbered(queue).fifo;
    auto place = std::find(fifo.begin(), fifo.end(), tensor.memory);
    if (place == fifo.end()) hang();
    fifo.erase(place);
}

int enqueued_count(int queue) { return queue_numbered(queue).fifo.size(); }

int idle_count(int queue) {
    const Buffer& buffer = queue_numbered(queue);
    auto first = core->slots.begin() + buffer.first_slot - 1;
    return std::count_if(first, first + buffer.slots, [](const Slot& slot) { return !slot.held; });
}

int fetch_event(HardEvent event, bool occupy) {
    constexpr int kEventIds = 8;
    int id = std::min(lowest_free_id(event), kEventIds);
    if (occupy) note::AllocEventID(CALLER, event, id), core->occupied_events[event] |= 1u << id;
    return id;
}

void release_event(HardEvent event, int id) {
    note::ReleaseEventID(CALLER, event, id);
    HeldId held = {event, id < 64 ? id : -1};
    give_back(held);
}

}  // namespace tiletune
