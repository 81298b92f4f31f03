"""The launch and the tiling."""

from tiletune.ascendc.calls.declaring.registry import written_in_cpp

written_in_cpp(
    __name__,
    *("GetBlockIdx", "GetBlockNum", "GetSubBlockIdx", "GetSubBlockNum", "block_idx", "block_num"),
    *("GetUserWorkspace", "GetSysWorkSpacePtr", "SetSysWorkspace", "TILING_KEY_IS"),
    *("SetNextTaskStart", "WaitPreTaskEnd"),
    *("ListTensorDesc", "TensorDesc"),
    *("GET_TILING_DATA", "GET_TILING_DATA_WITH_STRUCT"),
    *("GET_TILING_DATA_PTR_WITH_STRUCT", "GET_TILING_DATA_MEMBER"),
)
