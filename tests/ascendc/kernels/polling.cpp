// Cores that hand a tile on through the workspace, each adding 1. The last one stores it.
#include "kernel_operator.h"

using namespace AscendC;

enum Way { SCALAR, COPY, RAW, HANDSHAKE, COUNTER, TALLY };
enum Fault { NONE, EARLY_FLAG, NO_WAIT, NO_FLUSH, NO_SIGNAL, EARLY_LOAD, SHARED_LINE, ONE_SHORT };
struct Tiling { int32_t way, fault, backwards, rounds; };

constexpr int N = 64, LINE = 16;

struct Relay {
    Tiling t;
    GlobalTensor<int32_t> flags;
    LocalTensor<int32_t> word;

    GlobalTensor<int32_t> Flag(int core) { return flags[core * (t.fault == SHARED_LINE ? 1 : LINE)]; }
    void Flush(const GlobalTensor<int32_t>& flag) { DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flag); }

    void Signal(int core, int round) {
        if (t.way == HANDSHAKE) return IBSet(flags, word, core, 0);
        if (t.way == SCALAR || t.way == RAW) return Flag(core).SetValue(0, round + 1), Flush(Flag(core));
        Duplicate(word, t.way == COUNTER ? 1 : round + 1, 8);
        SetFlag<HardEvent::V_MTE3>(0), WaitFlag<HardEvent::V_MTE3>(0);
        if (t.way == COUNTER) SetAtomicAdd<int32_t>();
        DataCopy(Flag(core), word, 8);
        SetAtomicNone(), PipeBarrier<PIPE_ALL>();
    }

    void Wait(int core, int round) {
        if (t.way == HANDSHAKE) return IBWait(flags, word, core, 0);
        for (int32_t seen = 0; seen <= round;) {
            if (t.way == SCALAR || t.way == RAW) {
                if (t.fault != NO_FLUSH) Flush(Flag(core));
                seen = t.way == RAW ? *(volatile __gm__ int32_t*)Flag(core).GetPhyAddr() : Flag(core).GetValue(0);  // poll
            } else {
                DataCopy(word, Flag(core), 8), PipeBarrier<PIPE_ALL>();
                seen = word.GetValue(0);
            }
        }
    }
};

extern "C" __global__ __aicore__ void polling(GM_ADDR x, GM_ADDR zeros, GM_ADDR z, GM_ADDR work, GM_ADDR tiling)
{
    GET_TILING_DATA(t, tiling);
    TPipe pipe;
    TBuf<> tileBuffer, wordBuffer;
    pipe.InitBuffer(tileBuffer, N * 4), pipe.InitBuffer(wordBuffer, 32);
    auto tile = tileBuffer.Get<float>();
    GlobalTensor<float> xGm, zGm, relayed;
    xGm.SetGlobalBuffer((__gm__ float*)x), zGm.SetGlobalBuffer((__gm__ float*)z), relayed.SetGlobalBuffer((__gm__ float*)work);
    Relay relay = {t, {}, wordBuffer.Get<int32_t>()};
    relay.flags.SetGlobalBuffer((__gm__ int32_t*)zeros);
    int cores = GetBlockNum(), place = t.backwards ? cores - 1 - GetBlockIdx() : GetBlockIdx();
    if (t.way == TALLY) {  // all count up one word, and the first then takes the last one's tiles
        relay.t.way = COUNTER;
        for (int round = 0; round < t.rounds; ++round) {
            DataCopy(tile, xGm[round * N], N), PipeBarrier<PIPE_ALL>();
            Adds(tile, tile, float(cores), N), PipeBarrier<PIPE_ALL>();
            DataCopy(relayed[(place * t.rounds + round) * N], tile, N), PipeBarrier<PIPE_ALL>();
        }
        relay.Signal(0, 0);
        if (!place) relay.Wait(0, cores - 1 - (t.fault == ONE_SHORT));
        for (int round = 0; !place && round < t.rounds; ++round) {
            for (int core = 0; core < cores; ++core)
                DataCopy(tile, relayed[(core * t.rounds + round) * N], N), PipeBarrier<PIPE_ALL>();
            DataCopy(zGm[round * N], tile, N), PipeBarrier<PIPE_ALL>();
        }
        return;
    }
    for (int round = 0; round < t.rounds; ++round) {
        auto from = place ? relayed[(round * cores + place - 1) * N] : xGm[round * N];
        if (t.fault == EARLY_LOAD) DataCopy(tile, from, N), PipeBarrier<PIPE_ALL>();
        if (place && t.fault != NO_WAIT) relay.Wait(place - 1, round);
        DataCopy(tile, from, N), PipeBarrier<PIPE_ALL>();
        Adds(tile, tile, 1.0f, N), PipeBarrier<PIPE_ALL>();
        DataCopy(place < cores - 1 ? relayed[(round * cores + place) * N] : zGm[round * N], tile, N);
        if (t.fault != EARLY_FLAG) PipeBarrier<PIPE_ALL>();
        if (place < cores - 1 && t.fault != NO_SIGNAL) relay.Signal(place, round);
        PipeBarrier<PIPE_ALL>();
    }
}
