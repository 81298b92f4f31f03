#include "harness.h"

void Compute(OPERANDS)
{
    uint64_t kept, to[16], from[16];

    CASE(Copy(out, a, 64, 4, {1, 1, 8, 0}))  // tile(a[:64], 4)
    CASE(Brcb(out, a, 4, {1, 8}))  // repeat(a[:32], 8)
    CASE(ArithProgression<int32_t>(As<int32_t>(t), 4 * N - 4, -4, N), Gather(out, a, As<uint32_t>(t), 0, N))  // a[::-1]
    CASE(GatherMask(out, a, 2, false, 0, {1, 4, 8, 0}, kept), out.SetValue(kept, 5))  // r_[a[1::2], 5]
    CASE(GatherMask(out, a, 5, true, 99, {1, 1, 8, 0}, kept), out.SetValue(kept, 5))  // r_[a[2:99:4], 5]
    CASE(bits = a > b, GatherMask(out, a, As<uint32_t>(t), true, 250, {1, 1, 0, 0}, kept), out.SetValue(kept, 5))  // r_[a[:250][(a > b)[:250]], 5]
    CASE(for (int n = 0; n < 16; ++n) to[n] = (uint64_t)out[8 * n].GetPhyAddr(), from[n] = (uint64_t)a[8 * n].GetPhyAddr(); TransDataTo5HD<float>(to, from, {}))  // a[:128].reshape(16, 8).T.ravel()
    CASE(Copy(out, a, 12, 2, {3, 4, 5, 7}))  // put(at(12, 2, 3, 5), a[at(12, 2, 4, 7)])
    CASE(Brcb(out, a, 3, {2, 5}))  // put(at(64, 3, 2, 5), repeat(a[:24], 8))
    CASE(ArithProgression<int32_t>(As<int32_t>(t), 0, 4, N), Gather(out, a, As<uint32_t>(t), 32, 100))  // a[8:108]
    CASE(ArithProgression<int32_t>(As<int32_t>(t), 0, 4, N), Gather(out, a, As<uint32_t>(t), 32, 12, 2, 5))  // put(at(12, 2, 1, 5), a[8 + at(12, 2, 1, 8)])
    CASE(GatherMask(out, a, 4, false, 0, {2, 3, 5, 0}, kept))  // a[at(64, 3, 2, 5)][1::4]
    CASE(Duplicate(As<uint32_t>(t), 0x55555555, 8), Duplicate(As<uint32_t>(t)[8], 0xF0F0F0F0, 56), GatherMask(out, a, As<uint32_t>(t), false, 0, {2, 3, 5, 1}, kept))  // a[at(64, 3, 2, 5)][r_[i[:64] % 2 == 0, i[:128] % 8 > 3]]
    CASE(Transpose(As<half>(out), As<half>(a)))  // a[:128].view(uint16).reshape(16, 16).T.ravel().view(float32)
    CASE(for (int n = 0; n < 16; ++n) to[n] = (uint64_t)out[8 * n].GetPhyAddr(), from[n] = (uint64_t)a[8 * n].GetPhyAddr(); TransDataTo5HD<float>(to, from, {false, false, 2, 16, 3}))  // r_[a[:128].reshape(16, 8).T.ravel(), a[24:152].reshape(16, 8).T.ravel()]
    CASE(for (int n = 0; n < 16; ++n) to[n] = (uint64_t)out[8 * n].GetPhyAddr(), from[n] = (uint64_t)a[8 * n].GetPhyAddr(); TransDataTo5HD<uint8_t>(to, from, {true, false, 1, 0, 0}))  // c_[zeros((16, 16), uint8), a[:128].view(uint8).reshape(16, 32)[:, :16].T].ravel().view(float32)
    CASE(ArithProgression<int32_t>(As<int32_t>(t), 31 * 32, -32, 32), Gatherb(As<uint32_t>(out), As<uint32_t>(a), As<uint32_t>(t), 3, {2, 5}))  // put(at(64, 3, 2, 5), a.reshape(32, 8)[::-1].ravel()[:192])
    CASE(for (int n = 0; n < 16; ++n) As<uint64_t>(t).SetValue(n, out[8 * n].GetPhyAddr()), As<uint64_t>(t).SetValue(16 + n, a[8 * n].GetPhyAddr()); TransDataTo5HD<float>(As<uint64_t>(t), As<uint64_t>(t)[16], {}))  // a[:128].reshape(16, 8).T.ravel()
}
