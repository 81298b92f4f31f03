// y = 2 x, on three cores, in a way for each tilingKey. An odd key has a fault that the even one below it lacks.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int kCount = 64;

struct Kernel {
    TPipe pipe;
    GlobalTensor<float> x, y;
    bool fault;

    void Through(TQue<TPosition::VECIN, 1>& in, TQue<TPosition::VECOUT, 1>& out, int start) {
        LocalTensor<float> given = in.AllocTensor<float>();
        DataCopy(given, x[start], kCount / 2), in.EnQue(given), given = in.DeQue<float>();
        LocalTensor<float> result = out.AllocTensor<float>();
        Add(result, given, given, kCount / 2), in.FreeTensor(given), out.EnQue(result);
        result = out.DeQue<float>();
        DataCopy(y[start], result, kCount / 2), out.FreeTensor(result);
    }

    void Pools(int first_bytes, bool resets) {
        TBufPool<TPosition::VECCALC> first, second;
        TQue<TPosition::VECIN, 1> in[2];
        TQue<TPosition::VECOUT, 1> out[2];
        pipe.InitBufPool(first, first_bytes), pipe.InitBufPool(second, 128, first);
        first.InitBuffer(in[0], 1, 128), first.InitBuffer(out[0], 1, 128);
        Through(in[0], out[0], 0);
        if (resets) first.Reset();
        second.InitBuffer(in[1], 1, 128), second.InitBuffer(out[1], 1, 128);
        Through(in[1], out[1], kCount / 2);
    }

    LocalTensor<float> Loaded() {
        TBuf<> buffer;
        pipe.InitBuffer(buffer, 4096);
        DataCopy(buffer.Get<float>(), x, kCount), PipeBarrier<PIPE_ALL>();
        return buffer.Get<float>();
    }

    // The factor is the sum of two ones.
    void BySum() {
        LocalTensor<float> row = Loaded(), ones = row[kCount];
        Duplicate(ones, 1.f, 2);
        fault ? WholeReduceSum(ones, ones, 2, 1, 1, 1, 8) : ReduceSum(ones, ones, ones, 2);
        Muls(row, row, GetAccVal<float>(), kCount), PipeBarrier<PIPE_ALL>();
        DataCopy(y, row, kCount);
    }

    // The factor is how many pairs a merge takes of its first list.
    void ByMerge() {
        LocalTensor<float> row = Loaded(), lists = row[kCount];
        Duplicate(lists, 1.f, 8), Duplicate(lists[8], 0.f, 8);
        uint16_t lengths[] = {2, 2, 0, 0}, taken[4];
        MrgSort(row[256], {lists, lists[8], lists, lists}, {lengths, !fault, 0b11, 1});
        GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
        Muls(row, row, taken[0], kCount), PipeBarrier<PIPE_ALL>();
        DataCopy(y, row, kCount);
    }

    // Each core stores all rows. The last one's values are the right ones.
    void InTurns(GM_ADDR zeros) {
        TBuf<> buffer, rows;
        pipe.InitBuffer(buffer, 4 * ONE_BLK_SIZE), pipe.InitBuffer(rows, 3 * 4 * kCount);
        LocalTensor<int32_t> work = buffer.Get<int32_t>();
        GlobalTensor<int32_t> turns;
        turns.SetGlobalBuffer((__gm__ int32_t*)zeros);
        InitDetermineComputeWorkspace(turns, work);
        LocalTensor<float> all = rows.Get<float>();
        DataCopy(all, x[-kCount * GetBlockIdx()], 3 * kCount), PipeBarrier<PIPE_ALL>();
        Muls(all, all, GetBlockIdx(), 3 * kCount), PipeBarrier<PIPE_ALL>();
        if (!fault) WaitPreBlock(turns, work);
        DataCopy(y[-kCount * GetBlockIdx()], all, 3 * kCount);
        if (fault) WaitPreBlock(turns, work);
        NotifyNextBlock(turns, work);
    }
};

extern "C" __global__ __aicore__ void special(GM_ADDR x, GM_ADDR zeros, GM_ADDR y)
{
    Kernel k;
    k.x.SetGlobalBuffer((__gm__ float*)x + kCount * GetBlockIdx());
    k.y.SetGlobalBuffer((__gm__ float*)y + kCount * GetBlockIdx());
    int way = 0;
    while (!TILING_KEY_IS(way)) ++way;
    k.fault = way % 2;
    if (way / 2 == 0) k.Pools(k.fault ? 224 : 256, true);
    if (way / 2 == 1) k.Pools(256, !k.fault);
    if (way / 2 == 2) k.BySum();
    if (way / 2 == 3) k.ByMerge();
    if (way / 2 == 4) k.InTurns(zeros);
}
