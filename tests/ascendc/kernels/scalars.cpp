// Kernels that read values back. x and z have ROWS x COLUMNS floats, and each core takes 4 rows.
#include <cstring>

#include "kernel_operator.h"

using namespace AscendC;

constexpr int ROWS = 12, COLUMNS = 64, SHARE = 4 * COLUMNS;

struct Pair {
    float first, second, third, fourth;
};

class Scalars {
public:
    __aicore__ inline Scalars(GM_ADDR x, GM_ADDR index, GM_ADDR z, GM_ADDR workspace)
        : rawX((__gm__ float*)x), rawZ((__gm__ float*)z), first(GetBlockIdx() * SHARE)
    {
        xGm.SetGlobalBuffer(rawX);
        zGm.SetGlobalBuffer(rawZ);
        indexGm.SetGlobalBuffer((__gm__ int32_t*)index);
        sumsGm.SetGlobalBuffer((__gm__ float*)GetUserWorkspace(workspace));
        pipe.InitBuffer(inBuf, SHARE * 4);
        pipe.InitBuffer(outBuf, SHARE * 4);
        pipe.InitBuffer(workBuf, SHARE * 4);
        in = inBuf.Get<float>(), out = outBuf.Get<float>(), work = workBuf.Get<float>();
        DataCopy(in, xGm[first], SHARE);
        PipeBarrier<PIPE_ALL>();
    }

    __aicore__ inline void Store()
    {
        PipeBarrier<PIPE_ALL>();
        DataCopy(zGm[first], out, SHARE);
    }

    __aicore__ inline void Normalise()
    {
        for (int row = 0; row < SHARE; row += COLUMNS) {
            WholeReduceSum(work, in[row], COLUMNS, 1, 1, 1, 8);
            Muls(out[row], in[row], 1 / work.GetValue(0), COLUMNS);
        }
        Store();
    }

    __aicore__ inline void Take()
    {
        for (int n = 0; n < SHARE; ++n) out.SetValue(n, xGm.GetValue(indexGm.GetValue(first + n)));  // take
        Store();
    }

    __aicore__ inline void RawDouble(int shift)
    {
        for (int n = first; n < first + SHARE; ++n) rawZ[n] = rawX[n + shift], rawZ[n] *= 2;  // raw
    }

    __aicore__ inline void RawStructs()
    {
        for (int n = first / 4; n < (first + SHARE / 2) / 4; ++n) ((__gm__ Pair*)rawZ)[n] = ((__gm__ Pair*)rawX)[n];
        memcpy(rawZ + first + SHARE / 2, rawX + first + SHARE / 2, SHARE / 2 * sizeof(float));
    }

    __aicore__ inline void RawUb()
    {
        __ubuf__ float* source = (__ubuf__ float*)in.GetPhyAddr();
        for (int n = 0; n < SHARE; ++n) out(n) = source[n] * 2;
        Store();
    }

    __aicore__ inline void Interleaved()
    {
        for (int n = GetBlockIdx(); n < ROWS * COLUMNS; n += GetBlockNum()) zGm.SetValue(n, xGm.GetValue(n));
    }

    __aicore__ inline void AddTotal(bool flushes, bool syncs, bool looksEarly)
    {
        ReduceSum(work, in, work, SHARE);
        GlobalTensor<float> mine = sumsGm[16 * GetBlockIdx()];
        if (looksEarly) {
            sumsGm.GetValue(16 * ((GetBlockIdx() + 1) % GetBlockNum()));
            SyncAll();
        }
        mine.SetValue(0, work.GetValue(0));
        if (flushes) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(mine);
        if (syncs) SyncAll();
        float total = 0;
        for (int core = 0; core < GetBlockNum(); ++core) total += sumsGm.GetValue(16 * core);  // total
        Adds(out, in, total, SHARE);
        Store();
    }

    // work[5] is undefined.
    __aicore__ inline void UseUndefined(int how)
    {
        Adds(out, in, 0, SHARE);
        float value = work.GetValue(5);  // undefined
        if (how == 1) out.SetValue(3, value);
        if (how == 2 && value > 1) Adds(out, in, 0, SHARE);
        if (how == 3) in.GetValue(value < 0);
        if (how == 4) Adds(out, in, value, SHARE);
        Store();
    }

    TPipe pipe;
    TBuf<> inBuf, outBuf, workBuf;
    LocalTensor<float> in, out, work;
    GlobalTensor<float> xGm, zGm, sumsGm;
    GlobalTensor<int32_t> indexGm;
    __gm__ float *rawX, *rawZ;
    int first;
};

extern "C" __global__ __aicore__ void scalars(GM_ADDR x, GM_ADDR index, GM_ADDR z, GM_ADDR workspace)
{
    Scalars kernel(x, index, z, workspace);
    if (TILING_KEY_IS(1)) kernel.Normalise();
    if (TILING_KEY_IS(2)) kernel.Take();
    if (TILING_KEY_IS(3)) kernel.RawDouble(0);
    if (TILING_KEY_IS(4)) kernel.RawDouble(1);
    if (TILING_KEY_IS(5)) kernel.RawStructs();
    if (TILING_KEY_IS(6)) kernel.RawUb();
    if (TILING_KEY_IS(7)) kernel.Interleaved();
    if (TILING_KEY_IS(10)) kernel.AddTotal(true, true, false);
    if (TILING_KEY_IS(11)) kernel.AddTotal(false, true, false);
    if (TILING_KEY_IS(12)) kernel.AddTotal(true, false, false);
    if (TILING_KEY_IS(13)) kernel.AddTotal(true, true, true);
    for (int how = 0; how < 5; ++how) {
        if (TILING_KEY_IS(20 + how)) kernel.UseUndefined(how);
    }
}
