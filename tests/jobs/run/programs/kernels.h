// The kernels of scenes.asc, and launches that a header and a macro make.
#pragma once
#include "kernel_operator.h"

constexpr uint32_t N = 64;

enum class Fault { NONE, RACE, PAST_THE_END, ASSERTS, SPINS };

// y = factor * x, for N floats on each core, of which `stored` are stored.
template <typename T, Fault kFault = Fault::NONE>
__global__ __vector__ void scale(T* x, T* y, float factor, uint32_t stored = N) {
    using namespace AscendC;
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, N * sizeof(T));
    LocalTensor<T> tile = buffer.Get<T>();
    GlobalTensor<T> in, out;
    in.SetGlobalBuffer(x + N * GetBlockIdx()), out.SetGlobalBuffer(y + N * GetBlockIdx());
    assert(kFault != Fault::ASSERTS, "core %d has factor %f\n", GetBlockIdx(), factor);
    while (kFault == Fault::SPINS) {}
    DataCopy(tile, in, N);
    if (kFault != Fault::RACE) PipeBarrier<PIPE_ALL>();
    Muls(tile, tile, T(factor), N);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out[kFault == Fault::PAST_THE_END ? 16 : 0], tile, stored);  // store
}

// It stores 8 floats, of which it has set `count`.
__global__ __aicore__ void ones_first(float* y, int count) {
    AscendC::LocalTensor<float> tile(AscendC::TPosition::VECOUT, 0, 8);
    AscendC::GlobalTensor<float> out;
    out.SetGlobalBuffer(y);
    if (count > 0) Duplicate(tile, 1.f, count);
    if (count < 0) tile.SetValue(-count, 1.f);  // only that element
    AscendC::PipeBarrier<PIPE_ALL>();
    DataCopy(out, tile, 8);
}

// y = 6 * x, by way of the workspace's own part.
__global__ __aicore__ void by_workspace(float* x, float* y, GM_ADDR workspace, bool is_second) {
    auto own = reinterpret_cast<float*>(AscendC::GetUserWorkspace(workspace));
    is_second ? scale(own, y, 3) : scale(x, own, 2);
}

// Each of many values that it reads back scales the next tile.
__global__ __aicore__ void reads_back(float* x, float* y) {
    using namespace AscendC;
    LocalTensor<float> tile(TPosition::VECIN, 0, N);
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer(x), out.SetGlobalBuffer(y);
    for (int n = 0; n < 40; ++n) {
        DataCopy(tile, in, N), PipeBarrier<PIPE_ALL>();
        Adds(tile, tile, 1.f, N), Muls(tile, tile, tile.GetValue(n), N), PipeBarrier<PIPE_ALL>();
    }
    DataCopy(out[N * GetBlockIdx()], tile, N);
}

struct Plan {
    float* x;
    uint32_t index;
};

// It branches on x[index], which it reaches through a pointer in a struct.
__global__ __aicore__ void peek(Plan plan, GM_ADDR y) {
    if (plan.x[plan.index] > 0) printf("x[%d] is %.1f\n", plan.index, half(plan.x[plan.index]));
    *reinterpret_cast<__gm__ float*>(y) = 1;
}

namespace deep {
template <int kPower>
__global__ __aicore__ void power(float* x, float* y) { scale(x, y, 1 << kPower); }
}  // namespace deep

#define LAUNCH_POWER(n, stream, ...) deep::pow##er<(n >> 1)><<<1, nullptr, stream>>>(__VA_ARGS__)

inline void triple(float* x, float* y, void* stream) { scale<<<1, 0, stream>>>(x, y, 3); }
