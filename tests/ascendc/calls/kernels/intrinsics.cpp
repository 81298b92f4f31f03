#include "harness.h"

template <typename T = float>
__ubuf__ T* At(const LocalTensor<float>& tensor) { return (__ubuf__ T*)tensor.GetPhyAddr(); }

void Compute(OPERANDS)
{
    __ubuf__ float *po = At(out), *pa = At(a), *pb = At(b), *pt = At(t);
    __gm__ float *px = x.GetPhyAddr(0), *pz = z.GetPhyAddr(0);
#define MASKED(lanes, ...) set_vector_mask(0, (1ull << lanes) - 1), __VA_ARGS__, ResetMask()

    CASE(MASKED(12, vabs(po, pa, 2, 3, 4, 5, 7)))  // put(at(12, 2, 3, 5), abs(a[at(12, 2, 4, 7)]))
    CASE(MASKED(12, vsub(po, pa, pb, 2, 3, 4, 5, 6, 7, 9)))  // put(at(12, 2, 3, 6), a[at(12, 2, 4, 7)] - b[at(12, 2, 5, 9)])
    CASE(MASKED(12, vmla(po, pa, pb, 2, 3, 4, 5, 6, 7, 9)))  // put(at(12, 2, 3, 6), a[at(12, 2, 4, 7)] * b[at(12, 2, 5, 9)])
    CASE(MASKED(12, vmuls(po, pa, 11, 2, 3, 4, 5, 7)))  // put(at(12, 2, 3, 5), 11 * a[at(12, 2, 4, 7)])
    CASE(MASKED(12, vaxpy(po, pa, 11, 2, 3, 4, 5, 7)))  // put(at(12, 2, 3, 5), 11 * a[at(12, 2, 4, 7)])
    CASE(MASKED(12, vector_dup(po, 11, 2, 3, 1, 5, 0)))  // put(at(12, 2, 3, 5), 11)
    CASE(MASKED(12, vcopy(po, pa, 2, 3, 4, 5, 7)))  // put(at(12, 2, 3, 5), a[at(12, 2, 4, 7)])
    CASE(MASKED(12, vconv_f322f32f(po, pa, 2, 3, 4, 5, 7)))  // put(at(12, 2, 3, 5), floor(a[at(12, 2, 4, 7)]))
    CASE(vconv_f322s32c(At<int32_t>(t), pa, 4, 1, 1, 8, 8), vconv_s322f32(po, At<int32_t>(t), 4, 1, 1, 8, 8))  // ceil(a)
    CASE(vconv_f322f16(At<half>(t), pa, 4, 1, 1, 4, 8), vconv_f162f32(po, At<half>(t), 4, 1, 1, 8, 4))  // a.astype(float16)
    CASE(set_mask_count(), set_vector_mask(0, 100), vmax(po, pa + 8, pb, 0, 1, 1, 1, 8, 8, 8), set_mask_norm(), ResetMask())  // maximum(a[8:108], b[:100])
    CASE(vshl(At<uint32_t>(t), At<uint32_t>(a), 1, 4, 1, 1, 8, 8), vshr(At<uint32_t>(out), At<uint32_t>(t), 1, 4, 1, 1, 8, 8, false))  // abs(a)
    CASE(MASKED(12, vcadd(po, pa, 2, 3, 4, 5, 0)))  // put([0, 3], a[at(12, 2, 4, 5)].reshape(2, 12).sum(1))
    CASE(MASKED(12, vcmin(po, pa, 2, 3, 4, 5, Order_t::ONLY_VALUE)))  // put([0, 3], a[at(12, 2, 4, 5)].reshape(2, 12).min(1))
    CASE(MASKED(16, vcgmax(po, pa, 2, 3, 4, 5)))  // put([0, 1, 24, 25], a[at(16, 2, 4, 5)].reshape(4, 8).max(1))
    CASE(vbrcb(po, pa, 3, 1, 2))  // put((8 * add.outer(arange(2), 3 * arange(8))[..., None] + arange(8)).ravel(), repeat(a[:16], 8))
    CASE(ArithProgression<int32_t>(As<int32_t>(t), 1020, -4, N), MASKED(12, vgather(po, At<uint32_t>(t), uint32_t(a.GetPhyAddr()), 5, 2)))  // put(at(12, 2, 1, 5), a[255 - at(12, 2, 1, 8)])
    CASE(vcmp_lt(pa, pb, 1, 1, 1, 1, 8, 8, 8), vsel(po, pa, pb, 1, 1, 1, 1, 8, 8, 8))  // minimum(a, b)[:64]
    CASE(vcmpvs_gt(At<uint8_t>(t), pa, 1, 4, 1, 1, 8, 8), Duplicate(b, 7, 8), set_cmpmask(pb), vsel(po, pa, At<uint8_t>(t), 4, 1, 1, 1, 8, 8, 8, 1))  // where(a > 1, a, 7)
    CASE(vcmpv_ge(At<uint8_t>(t), pa, pb, 4, 1, 1, 1, 8, 8, 8), Duplicate(As<uint32_t>(t[64]), t.GetPhyAddr(), 8), set_cmpmask(pt + 64), vsel(po, pa, pb, 4, 1, 1, 1, 8, 8, 8, 2))  // maximum(a, b)
    CASE(Drain(), copy_gm_to_ubuf(po, px, 0, 2, 3, 4, 5), Drain())  // put(bursts(2, 24, 40), a[bursts(2, 24, 32)])
    CASE(copy_ubuf_to_ubuf((__ubuf__ void*)po, (__ubuf__ void*)pa, 0, 2, 3, 4, 5))  // put(bursts(2, 24, 40), a[bursts(2, 24, 32)])
    CASE(Drain(), copy_ubuf_to_gm(pz, pa, 0, 2, 3, 4, 5), Drain())  // put(bursts(2, 24, 40), a[bursts(2, 24, 32)])
    CASE(Drain(), set_mov_pad_val(GetScalarBitcodeValue(7.0f)), copy_gm_to_ubuf_align_b32(po, px, 0, 2, 20, 1, 2, 4, 3), Drain())  // r_[7, a[:5], 7, 7, zeros(24), 7, a[6:11], 7, 7]
    CASE(Drain(), copy_ubuf_to_gm_align_b32(pz, pa, 0, 2, 20, 0, 0, 3, 4), Drain())  // r_[a[:5], 0, a[32:37]]
    CASE(Drain(), set_atomic_f32(), set_atomic_max(), copy_ubuf_to_gm((__gm__ void*)pz, (__ubuf__ void*)pa, 0, 1, 32, 0, 0), set_atomic_none(), Drain())  // maximum(a, 0)
    CASE(Drain(), set_atomic_min(), set_atomic_f32(), copy_ubuf_to_gm(pz, pa, 0, 1, 32, 0, 0), set_atomic_none(), Drain())  // minimum(a, 0)
    CASE(vabs(po, (__ubuf__ float*)get_imm(32), 1, 1, 1, 8, 8), vabs(po + 64, (__ubuf__ float*)(N * 4), 1, 1, 1, 8, 8))  // abs(r_[a[8:72], b[:64]])
    CASE(out.SetValue(0, sbitset0(sbitset1(5, 3), 0)), out.SetValue(1, bcnt1(14)), out.SetValue(2, sff1(8)), out.SetValue(3, conv_f322s32f(-1.5f)))  // [12, 3, 3, -2]

    CASE(SubImpl(po, pa, pb, 100))  // (a - b)[:100]
    CASE(MulsImpl<float, true>(po, pa, 11, 12, 2, {3, 4, 5, 7}))  // put(at(12, 2, 3, 5), 11 * a[at(12, 2, 4, 7)])
    CASE(AscendCUtils::SetMask<float>(12), CastIntrinsicsImpl(po, pa, RoundMode::CAST_CEIL, 2, {3, 4, 5, 7}), AscendCUtils::ResetMask())  // put(at(12, 2, 3, 5), ceil(a[at(12, 2, 4, 7)]))
    CASE(MASKED(12, DuplicateIntrinsicsImpl(po, 11.0f, 2, 3, 5)))  // put(at(12, 2, 3, 5), 11)
    CASE(MASKED(16, BlockReduceMaxIntrinsicsImpl(po, pa, 2, 3, 4, 5)))  // put([0, 1, 24, 25], a[at(16, 2, 4, 5)].reshape(4, 8).max(1))
    CASE(WholeReduceSumImpl(po, pa, 12, 2, 3, 4, 5))  // put([0, 3], a[at(12, 2, 4, 5)].reshape(2, 12).sum(1))
    CASE(Drain(), DataCopyPadGm2UBImpl(po, px, DataCopyExtParams{1, 20, 0, 0, 0}, {true, 1, 2, 7}), DataCopyUB2GMImpl(pz + 8, pb, {1, 1, 0, 0}), Drain())  // r_[7, a[:5], 7, 7, b[:8]]
    CASE(float *to[16], *from[16]; for (int n = 0; n < 16; ++n) to[n] = po + 8 * n, from[n] = pa + 8 * n; TransDataTo5HDImpl(to, from, {false, false, 1, 0, 0}))  // a[:128].reshape(16, 8).T.ravel()

    CASE(AscendCUtils::SetMask<float>(0, 5), AscendCUtils::SetMask<float, false>(64), Abs<float, false>(out, a, MASK_PLACEHOLDER, 1, {}), ResetMask())  // put([0, 2], abs(a[[0, 2]]))
    CASE(uint64_t kept; GatherMask(t, a, 1, true, 50, {1, 1, 8, 8}, kept), ResetMask(), out.SetValue(0, AscendCUtils::GetRsvdCnt()), out.SetValue(1, AscendCUtils::GetC0Count(2)))  // [25, 16]
    CASE(auto parts = AscendCUtils::CalIntriInfo(4, 20000); out.SetValue(0, parts.repeatRounding), out.SetValue(1, parts.repeatRemaining), out.SetValue(2, parts.tail))  // [1, 57, 32]
    CASE(AscendCUtils::SetOverflow(0), Duplicate(As<half>(t), 6e4f, 16), Muls(As<half>(t), As<half>(t), 2, 16), AscendCUtils::SetOverflow(1), Cast(out, As<half>(t), RoundMode::CAST_NONE, 1))  // [65504]
    CASE(LocalTensor<float> same; TBuffAddr place; place.bufferAddr = reinterpret_cast<uint64_t>(pb + 8); same.SetAddr(place), Abs(out, same, 8))  // abs(b[8:16])
    CASE(LocalTensor<float> same; same.InitBuffer(32, 8), same.address_.logicPos = uint8_t(TPosition::VECIN), Abs(out, same, same.GetSize()))  // abs(a[8:16])
}
