// Lets the other cores run while one polls, and tells tiletune which loads have waited for them.
#pragma once

#include <chrono>

#include "journal.h"

namespace tiletune {

// Rounds before a core gives way. To read one input over and over is mostly just a habit.
constexpr int64_t kPatience = 2, kPatienceWithInputs = 1024;
constexpr int64_t kLeastFruitlessTurns = 3, kMostFruitlessCalls = 2'000'000;

inline bool takes_turns = false;  // whether the cores' order is other than by number
inline int64_t turns = 0;

// A core that starts, or goes on, says when it does so.
inline void take_turn() {
    if (takes_turns) note::Turn(0, ++turns);
}

inline void end_if_all_are_stuck() {
    using Clock = std::chrono::steady_clock;
    static int64_t seen_news = -1, calls_then;
    static Clock::time_point then;
    if (std::exchange(seen_news, news) != news) calls_then = journal.calls, then = Clock::now();
    if (journal.calls - calls_then > kMostFruitlessCalls ||
        Clock::now() - then > std::chrono::milliseconds(launch.max_milliseconds / 4)) {
        fail("sync",
             "the kernel hangs: this core polls for a value that no core stores\v"
             "let every wait have its signal, and poll for a value that cannot be skipped");
    }
}

inline bool loads_only_inputs(const Round& round) {
    return std::all_of(round.loads.begin(), round.loads.end(), [](GmLoad load) {
        const Memory& tensor = tensors[-load.argument - 1];
        return tensor.is_input && !tensor.written;
    });
}

inline void give_way() {
    takes_turns = true, core->state = CoreState::POLLING;
    swapcontext(&core->context, &scheduler);
}

// The first core that may be polling for a store that starts here, if any is.
Core* waiter_for(View view) {
    constexpr int64_t kLineBytes = 64, kFlagBytes = 4096;
    if (view.memory > 0) return nullptr;
    for (Core* other : polling) {
        for (const GmLoad& load : other->awaited.loads) {
            int64_t gap = view.offset_bytes - load.offset_bytes;
            if (load.argument == view.memory && -kLineBytes < gap && gap < kFlagBytes) return other;
        }
    }
    return nullptr;
}

// A poll has to see each signal as early as it can, or later work would seem to come before it.
void give_way_if_signalled() {
    if (core->signalled) give_way();
}

void flushed_cache() {
    if (core->signalled_in_cache) core->signalled = std::exchange(core->signalled_in_cache, {});
}

// Called before each scalar read.
inline void give_way_if_polling(ScalarRead read) {
    if (launch.block_dim == 1) return;
    int64_t rounds = core->spins.rounds_before(read);
    if (rounds < kPatience) return;
    if (core->fruitless_turns >= kLeastFruitlessTurns) end_if_all_are_stuck();
    if (rounds < kPatience << core->fruitless_turns || rounds & (rounds - 1)) return;
    Round round = core->spins.last_round();
    bool runs_alone = launch.guesses || launch.only_core >= 0;
    if (rounds < kPatienceWithInputs && (runs_alone || loads_only_inputs(round))) return;
    if (runs_alone) fail("sync", "a core polls for the others");
    settle_raw_store();
    int64_t news_before = news;
    core->awaited = std::move(round);
    give_way();
    core->fruitless_turns = news == news_before ? core->fruitless_turns + 1 : 0;
    core->spins.forget();
}

// Called after each. A round that now reads something else did wait for another core.
inline void note_what_was_read(ScalarRead read, uint64_t bits) {
    core->spins.got(read, bits);
    Round& awaited = core->awaited;
    if (awaited.bits.empty()) return;
    auto earlier = awaited.bits.find(read);
    if (earlier != awaited.bits.end() && earlier->second == bits) return;
    if (earlier != awaited.bits.end()) {
        for (const GmLoad& load : awaited.loads) send(Message::POLL, {load.site, load.argument});
    }
    awaited = {}, core->fruitless_turns = 0;
}

void next_load_polls() { core->next_load_polls = true; }

}  // namespace tiletune
