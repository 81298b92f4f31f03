"""Calls that are not modelled. They compile, so that a kernel's other branches can still run."""

from tiletune.ascendc.calls.declaring.cpp import header
from tiletune.ascendc.calls.declaring.registry import ASCENDC, OVERLOADS, WRITTEN_IN_CPP

_VENDOR_NAMES = (
    *("Sort", "Sort32", "MrgSort", "Concat", "Extract", "TopK", "Scatter", "Gatherb", "CumSum"),
    *("GetCmpMask", "SetCmpMask", "GetAccVal", "CastDeq", "MulCast", "AddReluCast"),
    *("SoftMax", "LayerNorm", "RmsNorm", "Mmad", "LoadData", "Fixpipe"),
    *("CrossCoreSetFlag", "CrossCoreWaitFlag", "IBSet", "IBWait", "GetSystemCycle"),
    *("SetSaturationFlag", "SetCtrlSpr", "GetCtrlSpr"),
)


def refused_names() -> list[str]:
    """A name leaves this list by being declared as a call."""
    declared = {each.name for each in OVERLOADS.values()}.union(*WRITTEN_IN_CPP.values())
    return [name for name in _VENDOR_NAMES if name not in declared]


def refused_header() -> str:
    stubs = " ".join(f"TILETUNE_UNSUPPORTED({name})" for name in refused_names())
    return header(["tiletune/unsupported.h"], [f"namespace {ASCENDC} {{ {stubs} }}"])
