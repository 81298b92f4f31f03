// Writes the calls down, and hands them to tiletune folded.
#pragma once

#include <string>

#include "state.h"

#define CALLER reinterpret_cast<int64_t>(__builtin_return_address(0))

namespace tiletune {

void settle_raw_store();

// Scalar operands are kept apart, in `values`. A call holds only its position there, which is
// affine however the values vary.
class Journal {
public:
    Words values;
    bool has_touched_memory = false;

    void add(const char* name, int64_t site, Views views, const int64_t* numbers, size_t count,
             const uint64_t* scalar = nullptr, bool offset_is_value = false) {
        if (++calls_ > launch.max_calls) {
            std::string limit = std::to_string(launch.max_calls);
            fail("timeout", ("the kernel makes more than " + limit + " calls").c_str());
        }
        has_touched_memory |= views.size() > 0;
        words_.assign({name_id(name), site, static_cast<int64_t>(views.size())});
        for (View view : views) {
            name_memory(view, words_);
            words_.push_back(view.type);
            trace_.addresses.push_back(offset_is_value ? keep(view.offset_bytes) : view.offset_bytes);
        }
        if (scalar) trace_.addresses.push_back(keep(*scalar));
        words_.insert(words_.end(), numbers, numbers + count);
        trace_.shapes.push_back(shapes_.intern(words_, views.size() + (scalar != nullptr)));
    }

    void add(const char* name, int64_t site, Views views, Numbers numbers) {
        settle_raw_store();
        add(name, site, views, numbers.begin(), numbers.size());
    }

    // A buffer's number and a lease, or the negative number of an argument.
    static void name_memory(View view, Words& words) {
        if (!view.memory || view.memory > static_cast<int>(core->slots.size()) ||
            -view.memory > launch.tensor_count) {
            fail("crash", "a tensor points at no buffer and no argument: InitBuffer, AllocTensor "
                          "or SetGlobalBuffer is missing, or was given a stray pointer");
        }
        if (view.memory < 0) {
            words.push_back(view.memory), words.push_back(-1);
            return;
        }
        const Slot& slot = core->slots[view.memory - 1];
        if (slot.lease >= 0 && core->buffers[slot.buffer].slot_of_lease[slot.lease] != view.memory) {
            fail("queue-misuse", "a tensor is used after FreeTensor");
        }
        words.push_back(slot.buffer), words.push_back(slot.lease);
    }

    // What tiletune has to run before it can answer a read.
    void send_progress() {
        Trace rest = {{trace_.shapes.begin() + sent_calls_, trace_.shapes.end()},
                      {trace_.addresses.begin() + sent_addresses_, trace_.addresses.end()}};
        sent_calls_ = trace_.shapes.size(), sent_addresses_ = trace_.addresses.size();
        send_folded(kProgress, rest, true);
    }

    void end_phase() {
        bool is_news = !sent_calls_;
        if (!is_news) send_progress();
        send_folded(kPhase, trace_, is_news);
        trace_.shapes.clear(), trace_.addresses.clear();
        sent_calls_ = sent_addresses_ = 0;
    }

private:
    int64_t keep(int64_t value) {
        values.push_back(value);
        return sent_values_ + values.size() - 1;
    }

    int64_t name_id(const char* name) {
        auto [entry, is_new] = names_.try_emplace(name, names_.size());
        if (is_new) send(kName, as_words(name));
        return entry->second;
    }

    void send_folded(Message kind, Trace& trace, bool is_news) {
        send(kValues, values);
        sent_values_ += values.size();
        values.clear();
        Folder(shapes_, trace).fold();
        Words head = {core->number, is_news, static_cast<int64_t>(trace.shapes.size())};
        head.insert(head.end(), trace.shapes.begin(), trace.shapes.end());
        send(kind, head, trace.addresses);
    }

    Shapes shapes_;
    Trace trace_;
    Words words_;
    std::unordered_map<const char*, int64_t> names_;
    size_t sent_calls_ = 0, sent_addresses_ = 0, sent_values_ = 0;
    int64_t calls_ = 0;
};

inline Journal journal;

inline void overwritten(View view) {
    Memory& memory = memory_of(view);
    memory.written = true;
    if (!memory.pages.empty()) memory.pages.clear();
}

void record(const char* name, Views views, Numbers numbers) {
    journal.add(name, CALLER, views, numbers);
    if (views.size()) overwritten(*views.begin());
}

void record(const char* name, Views views, Numbers numbers, uint64_t scalar_bits) {
    settle_raw_store();
    journal.add(name, CALLER, views, numbers.begin(), numbers.size(), &scalar_bits);
    if (views.size()) overwritten(*views.begin());
}

void record_transpose(int32_t type, const uint64_t* dst, const uint64_t* src, Numbers numbers) {
    constexpr int kListLength = 16;
    int64_t words[2 * kListLength + 8], *end = words;
    for (const uint64_t* list : {dst, src}) {
        int32_t memory = view_at(list[0], type).memory;
        for (int n = 0; n < kListLength; ++n) {
            int32_t own = view_at(list[n], type).memory;
            if (own <= 0) fail("crash", "TransDataTo5HD is given an address outside the UB");
            if (own != memory) fail("unsupported-call", "TransDataTo5HD with a list that spans buffers");
            *end++ = list[n] - list[0];
        }
    }
    end = std::copy(numbers.begin(), numbers.end(), end);
    settle_raw_store();
    View written = view_at(dst[0], type);
    journal.add("TransDataTo5HD", CALLER, {written, view_at(src[0], type)}, words, end - words);
    overwritten(written);
}

}  // namespace tiletune
