#include "harness.h"

void Compute(OPERANDS)
{
    CASE(SetFlag<HardEvent::V_MTE2>(3), WaitFlag<HardEvent::V_MTE2>(3), DataCopy(out, x, N), SetFlag<HardEvent::MTE2_V>(2), WaitFlag<HardEvent::MTE2_V>(2))  // a
    CASE(set_flag(PIPE_V, PIPE_MTE2, EVENT_ID3), wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID3), DataCopy(out, x, N), pipe_barrier(PIPE_ALL))  // a
    CASE(SyncAll(), DataCopy(out, x, N), Drain())  // a
}
