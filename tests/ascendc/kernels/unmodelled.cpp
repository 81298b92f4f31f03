// Names that are not modelled. tilingKey 0 reaches none of them, and any other the one on its line.
#include "kernel_operator.h"
#include "impl/dav_c220/kernel_operator_reg_others_impl.h"
#include "lib/hccl/hccl.h"
#include "lib/matmul_intf.h"
#include "pad/broadcast.h"

#define REACH(words, ...) if TILING_KEY_IS(__LINE__) { __VA_ARGS__; }

// With no using-directive, a call is found by its arguments.
[aicore] inline void Twice(const AscendC::LocalTensor<float>& tile) { Muls<float>(tile, tile, 2, 64); }

using namespace AscendC;
using namespace matmul;
using AscendC::InitDump;

// The kernel's own names, which a later toolkit has too.
#ifndef FORMAT_FRACTAL_NZ
#define FORMAT_FRACTAL_NZ
#endif
constexpr int HALF_FACTOR = 3, VA0 = 1;
constexpr int64_t INT_MAX = 2147483647;
struct Where { int n = 1; };
namespace inner { constexpr int ONE_BLK_FLOAT_NUM = 5; }
static_assert(HALF_FACTOR + inner::ONE_BLK_FLOAT_NUM + ONE_BLK_FLOAT_NUM + Where().n == 17);

using Matrix = MatmulType<TPosition::GM, CubeFormat::ND, half>;
constexpr MatmulConfig kConfig = GetBasicConfig(16, 32, 64, true);
constexpr auto kTiling = GetMatmulApiTiling<Matrix, Matrix, Matrix, Matrix>(kConfig);
static_assert(kTiling.baseN == 32 && FORMAT_FRACTAL_NZ == 29);
static_assert(sizeof(TCubeTiling) == 200 && CeilDiv(65536 + 9, 4) == 3 && Ceil(1l << 40, 2l) == 1l << 39);

constexpr MicroAPI::CastTrait kTrait = {MicroAPI::RegLayout::ZERO, MicroAPI::SatMode::SAT, MicroAPI::MaskMergeMode::ZEROING, RoundMode::UNKNOWN};
__simd_vf__ inline void Widen(__local_mem__ half* from)
{
    MicroAPI::RegTensor<half> narrow;
    MicroAPI::RegTensor<float> wide;
    MicroAPI::DataCopy<half, MicroAPI::LoadDist::DIST_UNPACK_B16>(narrow, from);
    MicroAPI::MaskReg all = MicroAPI::CreateMask<float, MicroAPI::MaskPattern::ALL>();
    MicroAPI::Cast<float, half, kTrait>(wide, narrow, all);
}
__simt_vf__ __aicore__ LAUNCH_BOUND(512) inline void Thread(__gm__ float* out) { out[Simt::GetThreadIdx() + threadIdx.x] = 0; }

extern "C" __global__ __aicore__ void unmodelled(GM_ADDR x, GM_ADDR y)
{
    TPipe pipe;
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer((__gm__ float*)x), out.SetGlobalBuffer((__gm__ float*)y);
    LocalTensor<float> tile(TPosition::VECCALC, 32, 64);
    Matmul<Matrix, Matrix, Matrix, Matrix, kTiling> mm;
    Hccl<HCCL_SERVER_TYPE_AICPU> hccl;
    TBuf<TPosition::A1> l1;
    static constexpr TQueConfig kLooping = {.enableLoopQueue = true};
    TQue<TPosition::VECIN, 1, &kLooping> looping;
    TQue<TPosition::VECIN, 1> plain;
    pipe.InitBuffer(plain, 1, 32);
    Nd2NzParams layout{1, 16, 64, 0, 64, 16, 1, 0};
    FixpipeParamsV220 fix;

    REACH("Mmad is", Mmad(tile, tile, tile, {16, 16, 16, 0, false, true}))
    REACH("Fixpipe is", fix.quantPre = QuantMode_t::F322F16, Fixpipe<float, float, CFG_ROW_MAJOR>(out, tile, fix))
    REACH("a buffer of the cube core is", pipe.InitBuffer(l1, 512))
    REACH("REGIST_MATMUL_OBJ is", REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm))
    REACH("MatmulImpl::Iterate is", while (mm.template Iterate<false>()) mm.GetTensorC(tile))
    REACH("Hccl::AllReduce is", hccl.Wait(hccl.AllReduce<true>(x, y, 64, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM)))
    REACH("a queue with enableStaticEvtId or enableLoopQueue is", pipe.InitBuffer(looping, 1, 32))
    REACH("CrossCoreSetFlag other than <0, PIPE_MTE3> is", CrossCoreSetFlag<2, PIPE_MTE3>(1))
    REACH("Abs with these arguments is", Abs(tile, in, 64))
    REACH("Frobnicate is", LocalTensor<half> result = AscendC::Frobnicate<half>(tile, 1 + AscendC::Frobnicate(x)))
    REACH("load_gm_to_ca is", load_gm_to_ca(x, y, 0, 1, 1, 0, 0, addr_cal_mode_t::inc))
    REACH("LocalTensor::SetUserTag is", tile.SetUserTag(1))
    REACH("the Ascend 950 chip, which Reg::DataCopy needs, is", Widen(nullptr))
    REACH("the Ascend 950 chip, which __VEC_SCOPE__ needs, is", __VEC_SCOPE__ { Widen(nullptr); })
    REACH("the Ascend 950 chip, which Simt::VF_CALL needs, is", Simt::VF_CALL<Thread>(Simt::Dim3{32}, (__gm__ float*)y))

    DataCopy(tile, in, layout.dValue);
    PipeBarrier<PIPE_ALL>(), Twice(tile), PipeBarrier<PIPE_ALL>();
    DataCopy(out, tile, 64);
}
