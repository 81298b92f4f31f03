// Events between tile operations, and the waits of cores for each other.
#pragma once

#include "types.h"

namespace pto {

// In the order of their pipes. `tiletune::pipe_of` knows the first of each.
// clang-format off
enum class Op : uint16_t {
    SCALAR, TRESHAPE, TCI, SETFMATRIX, SET_IMG2COL_RPT, SET_IMG2COL_PADDING,
    TLOAD, TPREFETCH, TEXPANDS_MAT, TFILLPAD_MAT, MGATHER_MAT,
    TSTORE_VEC, TSTORE_MAT,
    TMATMUL, TGEMV,
    TMOV_M2B, TMOV_M2L, TMOV_M2R, TEXTRACT_M2LR, TIMG2COL,
    TSTORE_ACC, TMOV_V2M, TMOV_M2S, TMOV_A2V, TMOV_A2M, TEXTRACT_V2M, TEXTRACT_A2M, TINSERT_A2M,
    VECTOR, MGATHER_VEC, MSCATTER, TABS, TADD, TADDDEQRELU, TADDRELUCONV, TADDS, TAND, TANDS, TAXPY,
    TCMP, TCMPS, TCOLARGMAX, TCOLARGMIN, TCOLEXPAND, TCOLEXPANDADD, TCOLEXPANDDIV, TCOLEXPANDEXPDIF,
    TCOLEXPANDMAX, TCOLEXPANDMIN, TCOLEXPANDMUL, TCOLEXPANDSUB, TCOLMAX, TCOLMIN, TCOLPROD, TCOLSUM,
    TCONCAT, TCVT, TDEINTERLEAVE, TDEQUANT, TDIV, TDIVS, TEXP, TEXPANDS, TFILLPAD_VEC, TFMOD, TFMODS,
    TFUSEDMULADD, TFUSEDMULADDRELU, TGATHER, TGATHERB, THISTOGRAM, TINTERLEAVE, TLOG, TLRELU, TMAX,
    TMAXS, TMIN, TMINS, TMOV_V2V, TMRGSORT, TMUL, TMULADDDST, TMULS, TNEG, TNOT, TOR, TORS,
    TPAIRREDUCESUM, TPARTADD, TPARTARGMAX, TPARTARGMIN, TPARTMAX, TPARTMIN, TPARTMUL, TPOW, TPOWS,
    TPRELU, TQUANT, TRANDOM, TRECIP, TRELU, TREM, TREMS, TROWARGMAX, TROWARGMIN, TROWEXPAND,
    TROWEXPANDADD, TROWEXPANDDIV, TROWEXPANDEXPDIF, TROWEXPANDMAX, TROWEXPANDMIN, TROWEXPANDMUL,
    TROWEXPANDSUB, TROWMAX, TROWMIN, TROWPROD, TROWSUM, TRSQRT, TSCATTER, TSEL, TSELS, TSHL, TSHLS,
    TSHR, TSHRS, TSORT32, TSQRT, TSUB, TSUBRELU, TSUBRELUCONV, TSUBS, TTRANS, TTRI, TXOR, TXORS,
    OP_COUNT
};
// clang-format on

using RecordEvent = tiletune::TileEvent;

}  // namespace pto

namespace tiletune {

constexpr pipe_t pipe_of(pto::Op operation) {
    using pto::Op;
    if (operation < Op::TLOAD) return PIPE_S;
    if (operation < Op::TSTORE_VEC) return PIPE_MTE2;
    if (operation < Op::TMATMUL) return PIPE_MTE3;
    if (operation < Op::TMOV_M2B) return PIPE_M;
    if (operation < Op::TSTORE_ACC) return PIPE_MTE1;
    return operation < Op::VECTOR ? PIPE_FIX : PIPE_V;
}

// The scalar unit does its work in order anyway.
TILETUNE_CALL void drain(pipe_t pipe) {
    if (pipe != PIPE_S) pipe_barrier(pipe);
}

struct AnyEvent {};

// The events of a pair of pipes take the ids in turn.
__BLOCK_LOCAL__ inline uint8_t events_made[PIPE_ALL][PIPE_ALL] = {};

}  // namespace tiletune

namespace pto {

template <typename... Events>
constexpr bool all_events_v = (std::is_base_of_v<tiletune::AnyEvent, Events> && ...);

template <Op kFrom, Op kTo, bool kTakesNextId = true, event_t kId = EVENT_ID0>
struct Event : tiletune::AnyEvent {
    static constexpr pipe_t srcPipe = tiletune::pipe_of(kFrom), dstPipe = tiletune::pipe_of(kTo);
    const event_t token =
        kTakesNextId ? event_t(tiletune::events_made[srcPipe][dstPipe]++ % EVENT_ID_MAX) : kId;

    Event() = default;
    TILETUNE_CALL Event(RecordEvent) { Record(); }
    TILETUNE_CALL Event& operator=(RecordEvent) { return Record(); }

    template <int = 0>
    TILETUNE_CALL Event& Record() {
        if (srcPipe != dstPipe) set_flag(srcPipe, dstPipe, token);
        return *this;
    }
    template <int = 0>
    TILETUNE_CALL Event& Init() {
        return Record();
    }
    template <int = 0>
    TILETUNE_CALL Event& Wait() {
        srcPipe == dstPipe ? tiletune::drain(srcPipe) : wait_flag(srcPipe, dstPipe, token);
        return *this;
    }
    TILETUNE_REFUSED_AS(Event&, InitAddr, "an event between cores", auto...)
};

template <typename... Events>
TILETUNE_CALL void TSYNC(Events&... events) {
    (events.Wait(), ...);
}
template <Op kOperation>
TILETUNE_CALL void TSYNC() {
    tiletune::drain(tiletune::pipe_of(kOperation));
}
template <typename... Events>
TILETUNE_CALL void WaitAllEvents(Events&... events) {
    TSYNC(events...);
}

template <pipe_t kFrom, pipe_t kTo>
TILETUNE_CALL void PtoSetWaitFlag(event_t set_id = EVENT_ID0, event_t wait_id = EVENT_ID0) {
    set_flag(kFrom, kTo, set_id);
    wait_flag(kFrom, kTo, wait_id);
}

template <SyncCoreType kCores = SyncCoreType::AIVOnly>
TILETUNE_CALL void SYNCALL() {
    if (kCores != SyncCoreType::AIVOnly)
        tiletune::fail("unsupported-call", "SYNCALL with cube cores");
    AscendC::SyncAll();
}
template <SyncAllMode kMode, SyncCoreType kCores = SyncCoreType::AIVOnly, typename Counters>
TILETUNE_CALL void SYNCALL(Counters&, int32_t = 0) {
    if (kMode == SyncAllMode::Soft) tiletune::fail("unsupported-call", "SYNCALL in software");
    SYNCALL<kCores>();
}

}  // namespace pto
