"""Results in registers."""

from tiletune.ascendc.calls.buffers import NumberedBuffers
from tiletune.ascendc.calls.declaring.parameters import ReadPosition
from tiletune.ascendc.calls.declaring.registry import cpp_enum, note, written_in_cpp
from tiletune.program.isa.results import ReadResult, ResultRegister

written_in_cpp(
    __name__,
    *("GetAccVal", "GetReduceRepeatSumSpr", "GetReduceMaxMinCount", "GetReduceRepeatMaxMinSpr"),
    *("get_acc_val", "get_max_min_cnt", "get_vms4_sr"),
)
cpp_enum("tiletune")(ResultRegister)


@note("ReadResult")
def read_result(core: NumberedBuffers, which: ResultRegister, position: ReadPosition) -> None:
    core._emit(ReadResult(which))
    core.has_read(which, position)
