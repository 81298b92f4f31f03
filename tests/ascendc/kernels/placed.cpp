// z = 2 x + x in PTO, with tiles at addresses that the launch gives.
#include <pto/pto-inst.hpp>

using namespace pto;

__global__ AICORE void placed(__gm__ float* x, __gm__ float* z, int twiceAt, int sumAt, int rows,
                              int waits, int multiplies) {
    using Row = Tile<TileType::Vec, float, 2, 64, BLayout::RowMajor, DYNAMIC, 64>;
    using Rows = GlobalTensor<float, Shape<1, 1, 1, DYNAMIC, 64>, Stride<1, 1, 1, 64, 1>>;
    Row in(rows), twice(rows), sum(rows);
    TASSIGN(in, 0);
    TASSIGN(twice, twiceAt);
    TASSIGN(sum, sumAt);
    Rows source(x, rows), target(z, rows);
    TLOAD(in, source);
    if (waits) set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0), wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
    TMULS(twice, in, 2.0f);
    pipe_barrier(PIPE_V);
    TADD(sum, twice, in);
    if (multiplies) {
        TileLeft<half, 16, 16> left;
        TileRight<half, 16, 16> right;
        TileAcc<float, 16, 16> product;
        TMATMUL(product, left, right);
    }
    pipe_barrier(PIPE_ALL);
    TSTORE(target, sum);
}
