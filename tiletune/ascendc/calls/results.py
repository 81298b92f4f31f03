"""Results in registers."""

from tiletune.ascendc.calls.declaring.registry import cpp_enum, note, written_in_cpp
from tiletune.program.builder import Core
from tiletune.program.isa.results import ReadResult, ResultRegister

written_in_cpp(
    __name__,
    *("GetAccVal", "GetReduceRepeatSumSpr", "GetReduceMaxMinCount", "GetReduceRepeatMaxMinSpr"),
    *("get_acc_val", "get_max_min_cnt", "get_vms4_sr"),
)
cpp_enum("tiletune")(ResultRegister)


@note("ReadResult")
def read_result(core: Core, which: ResultRegister) -> None:
    core._emit(ReadResult(which))
