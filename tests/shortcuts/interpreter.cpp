// Runs the script that it is given as its tiling. scripts.py has its twin, and the format.
#include "kernel_operator.h"

using namespace AscendC;

enum Kind {
    LOOP, IF, BUFFERS, QUEUE, RESET, ALLOC, ENQUE, DEQUE, FREE, FREE_ALL, SET, WAIT, SYNC, BARRIER,
    SYNC_ALL, COPY, ADDS, ADD, FILL, MASKED, MASK, ATOMIC, SCALAR
};
constexpr int BLOCK = 8, BUFFER_BYTES = 1024, FIRST_BUFFER = 3, FIRST_TENSOR = 6, FETCHED = -1;
constexpr pipe_t PIPES[] = {PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_ALL};
using E = HardEvent;
constexpr E EVENTS[4][4] = {{E::V_V, E::S_V, E::S_MTE2, E::S_MTE3},
                            {E::V_S, E::V_V, E::V_MTE2, E::V_MTE3},
                            {E::MTE2_S, E::MTE2_V, E::V_V, E::MTE2_MTE3},
                            {E::MTE3_S, E::MTE3_V, E::MTE3_MTE2, E::V_V}};

struct Place { int32_t memory, first, perCore, perParity, perPass[3]; };
struct Op { int32_t kind, bodyWords, a, b, c, d; Place places[3]; };

struct Interpreter {
    TPipe pipe;
    GlobalTensor<int32_t> gm[FIRST_BUFFER];
    LocalTensor<int32_t> ub[32];
    TQue<TPosition::VECIN, 3> inputs[2];
    TQue<TPosition::VECOUT, 3> outputs[2];
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 3> throughs[2];
    int blocks = 0, depth = 0, passes[3] = {};

    int Offset(const Place& place) {
        int offset = place.first + place.perCore * GetBlockIdx();
        for (int n = 0; n < depth; ++n) offset += place.perPass[n] * passes[n];
        return offset + (depth ? place.perParity * (passes[0] % 2) : 0);
    }
    LocalTensor<int32_t> Local(const Place& place) { return ub[place.memory][BLOCK * Offset(place)]; }
    GlobalTensor<int32_t> Global(const Place& place) { return gm[place.memory][BLOCK * Offset(place)]; }

    void Run(const int32_t* word, int length) {
        for (const int32_t* end = word + length; word < end;) {
            const Op& op = *reinterpret_cast<const Op*>(word);
            word += sizeof(Op) / 4;
            if (op.kind == LOOP) {
                int count = GetBlockIdx() == GetBlockNum() - 1 ? op.b : op.a, own = depth++;
                for (passes[own] = 0; passes[own] < count; ++passes[own]) Run(word, op.bodyWords);
                --depth;
            } else if (op.kind == IF) {
                if (op.a <= Offset(op.places[0]) && Offset(op.places[0]) < op.b) Run(word, op.bodyWords);
            } else if (op.kind >= COPY) {
                Compute(op, op.places[0], op.places[1]);
            } else if (op.kind >= SET) {
                Synchronise(op);
            } else if (op.a % 3 == 0) {
                Manage(op, inputs[op.a / 3]);
            } else if (op.a % 3 == 1) {
                Manage(op, outputs[op.a / 3]);
            } else {
                Manage(op, throughs[op.a / 3]);
            }
            word += op.bodyWords;
        }
    }

    template <typename Queue>
    void Manage(const Op& op, Queue& queue) {
        for (int n = FIRST_BUFFER; op.kind == BUFFERS && n < FIRST_TENSOR; ++n) {
            TBuf<> buffer;
            pipe.InitBuffer(buffer, BUFFER_BYTES);
            ub[n] = buffer.Get<int32_t>();
        }
        if (op.kind == QUEUE) pipe.InitBuffer(queue, op.b, BUFFER_BYTES);
        if (op.kind == RESET) pipe.Reset();
        if (op.kind == ALLOC) ub[op.b] = queue.template AllocTensor<int32_t>();
        if (op.kind == ENQUE) queue.EnQue(ub[op.b]);
        if (op.kind == DEQUE) ub[op.b] = queue.template DeQue<int32_t>();
        if (op.kind == FREE) queue.FreeTensor(ub[op.b]);
        if (op.kind == FREE_ALL) queue.FreeAllEvent();
    }

    void Synchronise(const Op& op) {
        int id = Offset(op.places[0]);
        if (op.kind == SYNC && id == FETCHED) id = pipe.FetchEventID(EVENTS[op.a][op.b]);
        if (op.kind == SET || op.kind == SYNC) set_flag(PIPES[op.a], PIPES[op.b], id);
        if (op.kind == WAIT || op.kind == SYNC) wait_flag(PIPES[op.a], PIPES[op.b], id);
        if (op.kind == BARRIER) pipe_barrier(PIPES[op.a]);
        if (op.kind == SYNC_ALL) SyncAll();
    }

    int Length(const Op& op, const Place& inGm) {
        return BLOCK * (op.b ? max(min(op.a, blocks - Offset(inGm)), 1) : op.a);
    }

    void Compute(const Op& op, const Place& dst, const Place& src) {
        int count = BLOCK * op.a;
        if (op.kind == COPY && src.memory < FIRST_BUFFER) {
            DataCopy(Local(dst), Global(src), Length(op, src));
        } else if (op.kind == COPY && dst.memory < FIRST_BUFFER) {
            DataCopy(Global(dst), Local(src), Length(op, dst));
        } else if (op.kind == COPY) {
            DataCopy(Local(dst), Local(src), count);
        }
        if (op.kind == ADDS) Adds(Local(dst), Local(src), op.b, count);
        if (op.kind == ADD) Add(Local(dst), Local(src), Local(op.places[2]), count);
        if (op.kind == FILL) Duplicate(Local(dst), op.b, count);
        if (op.kind == MASKED && op.a) Adds(Local(dst), Local(src), op.b, uint64_t(op.a), 1, {1, 1, 8, 8});
        if (op.kind == MASKED && !op.a) Adds<int32_t, false>(Local(dst), Local(src), op.b, MASK_PLACEHOLDER, 1, {1, 1, 8, 8});
        if (op.kind == MASK && op.a) SetVectorMask<int32_t>(op.a);
        if (op.kind == MASK && !op.a) ResetMask();
        if (op.kind == ATOMIC && op.a == 0) SetAtomicNone();
        if (op.kind == ATOMIC && op.a == 1) SetAtomicAdd<int32_t>();
        if (op.kind == ATOMIC && op.a == 2) SetAtomicMax<int32_t>();
        if (op.kind == SCALAR) Local(dst).SetValue(op.b, Local(src).GetValue(op.c));
    }
};

extern "C" __global__ __aicore__ void interpret(GM_ADDR x, GM_ADDR y, GM_ADDR w, GM_ADDR tiling)
{
    Interpreter interpreter;
    const int32_t* words = reinterpret_cast<const int32_t*>(tiling);
    interpreter.blocks = words[1];
    int n = 0;
    for (GM_ADDR each : {x, y, w}) interpreter.gm[n++].SetGlobalBuffer((__gm__ int32_t*)each);
    interpreter.Run(words + 2, words[0]);
}
