// WaitPreBlock and NotifyNextBlock: the cores take turns in the order of their numbers.
//
// Each core has a 32 B block in GM, which holds the number of the round once it has had its turn.
// The UB has a copy of them all, and after that the present round, from 1.
#pragma once

#include "handshake.h"

namespace tiletune {

constexpr int kTurnWords = 8;

TILETUNE_CALL int64_t turn_words() { return kTurnWords * block_count(); }

// Stores so many words of one value, from the same place in the UB as in GM.
TILETUNE_CALL void publish(const AscendC::GlobalTensor<int32_t>& turns,
                           const AscendC::LocalTensor<int32_t>& work, int64_t first, int64_t count,
                           int32_t value) {
    AscendC::Duplicate(work[first], value, count);
    set_and_await<AscendC::HardEvent::V_MTE3>();
    AscendC::DataCopy(turns[first], work[first], count);
}

TILETUNE_CALL bool is_own_turn(const AscendC::LocalTensor<int32_t>& work) {
    int32_t round = work.GetValue(turn_words());
    for (int64_t core = 0; core < block_count(); ++core) {
        if (work.GetValue(kTurnWords * core) != (core < block_index() ? round : 0)) return false;
    }
    return true;
}

}  // namespace tiletune

namespace AscendC {

TILETUNE_CALL void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& turns,
                                                 const LocalTensor<int32_t>& work) {
    pipe_barrier(PIPE_ALL);
    if (GetBlockIdx() == 0) tiletune::publish(turns, work, 0, tiletune::turn_words(), 0);
    work.SetValue(tiletune::turn_words(), 1);
    pipe_barrier(PIPE_ALL);
}

TILETUNE_CALL void WaitPreBlock(const GlobalTensor<int32_t>& turns,
                                const LocalTensor<int32_t>& work) {
    pipe_barrier(PIPE_ALL);
    for (bool has_turn = false; !has_turn; tiletune::set_and_await<HardEvent::S_MTE2>()) {
        tiletune::next_load_polls();
        DataCopy(work, turns, tiletune::turn_words());
        tiletune::set_and_await<HardEvent::MTE2_S>();
        has_turn = tiletune::is_own_turn(work);
    }
    pipe_barrier(PIPE_ALL);
}

// The last core clears all blocks, for the next round.
TILETUNE_CALL void NotifyNextBlock(const GlobalTensor<int32_t>& turns,
                                   const LocalTensor<int32_t>& work) {
    using namespace tiletune;
    pipe_barrier(PIPE_ALL);
    int32_t round = work.GetValue(turn_words());
    if (GetBlockIdx() + 1 == GetBlockNum()) {
        publish(turns, work, 0, turn_words(), 0);
    } else {
        set_and_await<HardEvent::S_V>();
        publish(turns, work, kTurnWords * GetBlockIdx(), kTurnWords, round);
    }
    work.SetValue(turn_words(), round + 1);
    pipe_barrier(PIPE_ALL);
}

}  // namespace AscendC
