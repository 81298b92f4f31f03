#include "harness.h"

void Compute(OPERANDS)
{
    TBuf<> large;
    GetTPipePtr()->InitBuffer(large, 8192);
    LocalTensor<uint8_t> work = large.Get<uint8_t>();
    SliceInfo whole[] = {{0, 31, 0, 2, 32}, {0, 1, 0, 1, 2}}, part[] = {{3, 39, 5, 2, 50}, {1, 3, 1, 1, 5}};
    SliceInfo spread[] = {{8, 47, 8, 2, 56}, {0, 1, 0, 1, 2}};

    CASE(Transpose(out, a, work, {3, 5, 2, 8, TransposeType::TRANSPOSE_NCHW2NHWC}))  // a[:240].reshape(3, 5, 16).transpose(0, 2, 1).ravel()
    CASE(Transpose(out, a, work, {3, 5, 2, 4, TransposeType::TRANSPOSE_NHWC2NCHW}))  // a[:120].reshape(3, 8, 5).transpose(0, 2, 1).ravel()
    CASE(Transpose(out, a, work, {3, 1, 2, 4, TransposeType::TRANSPOSE_NHWC2NCHW}))  // a[:24]
    CASE(Transpose(As<half>(out), As<half>(a), work, {0, 0, 16, 16, TransposeType::TRANSPOSE_ND2ND_B16}))  // a[:128].view(uint16).reshape(16, 16).T.ravel().view(float32)
    CASE(Drain(), DataCopy(out, x, Nd2NzParams{1, 3, 40, 0, 50, 7, 2, 0}), Drain())  // put(r_[bursts(2, 48, 8), 112 + bursts(3, 8, 8)], a[r_[bursts(3, 16, 34), 16 + bursts(3, 16, 34), 32 + bursts(3, 8, 42)]])
    CASE(Drain(), DataCopy(z, large.Get<float>(), Nz2NdParamsFull{0, 3, 32, 1, 4, 40, 120}), DataCopy(z, b, Nz2NdParamsFull{1, 3, 32, 2, 4, 40, 120}), Drain())  // put(r_[bursts(3, 16, 24), 16 + bursts(3, 16, 24)], b[bursts(2, 48, 16)])
    CASE(DataCopy(large.Get<float>(), a, N), DataCopy(large.Get<float>()[5 * N], b, N), Drain(), DataCopy(z, large.Get<float>(), Nz2NdParamsFull{2, 3, 32, 5, 4, 40, 120}), Drain())  // put(r_[bursts(6, 16, 24), 16 + bursts(6, 16, 24)], r_[a[:48], b[:48], a[64:112], b[64:112]])
    CASE(Drain(), DataCopy(out, x, spread, part, 2), Drain())  // put(r_[8 + bursts(2, 16, 8), 64 + bursts(2, 16, 8)], a[r_[53 + bursts(2, 16, 5), 153 + bursts(2, 16, 5)]])
    CASE(Drain(), DataCopy(z, b, part, whole, 2), Drain())  // put(r_[53 + bursts(2, 16, 5), 153 + bursts(2, 16, 5)], b[:64])
    CASE(DataCopy(out, a, DataCopyParams(4, 1, 1, 0), DataCopyEnhancedParams()))  // a.reshape(16, 16)[:4, :8].ravel()
}
