// The library's fills of GM.
#pragma once

#include "generated/calls.h"
#include "pipe.h"

namespace AscendC {

// Fills GM from the free end of the UB, and returns when that is done.
template <typename T>
TILETUNE_CALL void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count,
                                    tiletune::Given<T> value) {
    if (!count) return;
    LocalTensor<T> source;
    PopStackBuffer<T, TPosition::LCM>(source);
    uint64_t chunk = min(source.GetSize(), count);
    PipeBarrier<PIPE_ALL>();
    Duplicate(source, value, chunk);
    PipeBarrier<PIPE_ALL>();
    for (uint64_t done = 0; done < count; done += chunk) {
        DataCopyPad(dst[done], source,
                    DataCopyExtParams(1, min(chunk, count - done) * sizeof(T), 0, 0, 0));
    }
    PipeBarrier<PIPE_ALL>();
}

template <typename T>
TILETUNE_CALL void Fill(const GlobalTensor<T>& dst, uint64_t count, tiletune::Given<T> value) {
    InitGlobalMemory(dst, count, value);
}

template <typename T>
TILETUNE_CALL void InitOutput(const GlobalTensor<T>& dst, uint32_t count,
                              tiletune::Given<T> value = 0) {
    InitGlobalMemory(dst, count, value);
}

}  // namespace AscendC
