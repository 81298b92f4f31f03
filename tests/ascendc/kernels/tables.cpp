// GM that is no argument, and variables that each core has for itself.
#include "kernel_operator.h"

using namespace AscendC;

struct Plan { float steps[8]; };

const __gm__ float kSquares[16] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225};
template <typename T>
struct Holder { constexpr static __gm__ T kOdd[8] = {1, 3, 5, 7, 9, 11, 13, 15}; };
__gm__ float scratch[8] = {1};

__BLOCK_LOCAL__ __inline__ int visits = 10;
__BLOCK_LOCAL__ int plain;

extern "C" __global__ __aicore__ void tables(GM_ADDR y, GM_ADDR tiling)
{
    GlobalTensor<float> out, squares, odd, other;
    out.SetGlobalBuffer((__gm__ float*)y + 16 * GetBlockIdx());
    squares.SetGlobalBuffer((__gm__ float*)kSquares + 4), odd.SetGlobalBuffer((__gm__ float*)Holder<float>::kOdd);
    LocalTensor<float> work(TPosition::VECCALC, 0, 64);
    if (TILING_KEY_IS(0)) DataCopy(work, squares[4], 8), DataCopy(work[8], odd, 8);
    if (TILING_KEY_IS(1)) Duplicate(work, squares.GetValue(1) + *odd.GetPhyAddr(2), 16);
    if (TILING_KEY_IS(2)) other.SetGlobalBuffer((__gm__ float*)tiling), DataCopy(work, other, 8), DataCopy(work[8], odd, 8);
    if (TILING_KEY_IS(3)) DataCopy(work, squares, 16);  // past its end
    if (TILING_KEY_IS(4)) other.SetGlobalBuffer(scratch);  // not const
    if (TILING_KEY_IS(5)) visits += 1 + GetBlockIdx(), ++plain, SyncAll(), Duplicate(work, float(visits + 100 * plain), 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, work, 16);
}
