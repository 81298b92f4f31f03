// IBSet and IBWait: one core signals to another through a word in GM.
#pragma once

#include "pipe.h"

namespace tiletune {

// Polls until the word is `awaited`, and flips it. Each event has a 32 B block for each core.
TILETUNE_CALL void flip_when(int32_t awaited, const AscendC::GlobalTensor<int32_t>& words,
                             const AscendC::LocalTensor<int32_t>& work, int64_t block) {
    constexpr int kBlockWords = 8;
    pipe_barrier(PIPE_ALL);
    do {
        next_load_polls();
        AscendC::DataCopy(work, words[kBlockWords * block], kBlockWords);
        set_and_await<AscendC::HardEvent::MTE2_S>();
    } while (work.GetValue(0) != awaited);
    work.SetValue(0, 1 - awaited);
    set_and_await<AscendC::HardEvent::S_MTE3>();
    AscendC::DataCopy(words[kBlockWords * block], work, kBlockWords);
    pipe_barrier(PIPE_ALL);
}

}  // namespace tiletune

namespace AscendC {

template <bool kVectorCoresOnly = true>
TILETUNE_CALL void IBSet(const GlobalTensor<int32_t>& words, const LocalTensor<int32_t>& work,
                         int32_t core, int32_t event) {
    int64_t cores = tiletune::block_count() * (kVectorCoresOnly ? 1 : 2);
    tiletune::flip_when(0, words, work, cores * event + core);
}

template <bool kVectorCoresOnly = true>
TILETUNE_CALL void IBWait(const GlobalTensor<int32_t>& words, const LocalTensor<int32_t>& work,
                          int32_t core, int32_t event) {
    int64_t cores = tiletune::block_count() * (kVectorCoresOnly ? 1 : 2);
    tiletune::flip_when(1, words, work, cores * event + core);
}

}  // namespace AscendC
