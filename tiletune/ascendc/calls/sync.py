"""Flags and barriers."""

from enum import IntEnum
from typing import Annotated

from tiletune.ascendc.calls.declaring.parameters import (
    AnyView,
    CallName,
    Use,
    operand,
)
from tiletune.ascendc.calls.declaring.registry import GLOBAL, call, cpp_enum, note, written_in_cpp
from tiletune.ground.findings import Code, Refusal
from tiletune.program.builder import Core
from tiletune.program.isa.sync import event_named
from tiletune.program.steps import EventIdCall, Turn
from tiletune.program.tensors import View

written_in_cpp(__name__, "IBSet", "IBWait", "CrossCoreSetFlag", "CrossCoreWaitFlag")
written_in_cpp(__name__, "InitDetermineComputeWorkspace", "WaitPreBlock", "NotifyNextBlock")
written_in_cpp(__name__, "SyncAll", "FetchEventID", "AllocEventID", "ReleaseEventID", "TQueSync")


@cpp_enum(GLOBAL)
class pipe_t(IntEnum):
    PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_M, PIPE_MTE1, PIPE_FIX, PIPE_ALL = range(8)


@cpp_enum()
class HardEvent(IntEnum):
    """From one pipe to another."""

    S_V, V_S, S_MTE2, MTE2_S, S_MTE3, MTE3_S, V_V = range(7)
    V_MTE2, MTE2_V, V_MTE3, MTE3_V, MTE2_MTE3, MTE3_MTE2 = range(7, 13)
    M_V, V_M, M_MTE1, MTE1_M, M_MTE2, MTE2_M, M_FIX, FIX_M = range(13, 21)
    MTE1_MTE2, MTE2_MTE1, MTE1_MTE3, MTE3_MTE1 = range(21, 25)
    FIX_MTE2, MTE2_FIX, FIX_MTE3, MTE3_FIX, FIX_S, S_FIX = range(25, 31)
    MTE1_V, V_MTE1, M_S, MTE1_FIX, FIX_MTE1, FIX_FIX, MAX = range(31, 38)


_VECTOR_PIPES = {"S", "V", "MTE2", "MTE3"}


def _pipe_name(pipe: pipe_t) -> str:
    return pipe.name.removeprefix("PIPE_")


def vector_event(name: str) -> str:
    """The event's name, such as "MTE2_V". Raises Refusal for an event of the cube core."""
    if not {*name.split("_")} <= _VECTOR_PIPES:
        raise Refusal(Code.UNSUPPORTED_CALL, f"the event {name}")
    return name


def _flag(core: Core, event: str, event_id: int, *, wait: bool) -> None:
    source, target = vector_event(event).split("_")
    if source != target:
        (core.WaitFlag if wait else core.SetFlag)(event, event_id)
    elif not wait:
        core.PipeBarrier(source)


@call("SetFlag", "WaitFlag")
def flag(core: Core, name: CallName, eventID: int, *, event: HardEvent) -> None:
    _flag(core, event.name, eventID, wait=name == "WaitFlag")


@call("set_flag", "wait_flag", namespace=GLOBAL)
def flag_of_pipes(core: Core, name: CallName, source: pipe_t, target: pipe_t, eventID: int) -> None:
    _flag(core, f"{_pipe_name(source)}_{_pipe_name(target)}", eventID, wait=name == "wait_flag")


@call("pipe_barrier", namespace=GLOBAL)
def barrier(core: Core, pipe: pipe_t) -> None:
    if _pipe_name(pipe) not in {*_VECTOR_PIPES, "ALL"}:
        raise Refusal(Code.UNSUPPORTED_CALL, f"a barrier on {pipe.name}")
    core.PipeBarrier(_pipe_name(pipe))


@call("PipeBarrier")
def barrier_by_template(core: Core, *, pipe: pipe_t) -> None:
    barrier(core, pipe)


@note("AllocEventID", "ReleaseEventID")
def event_id(core: Core, name: CallName, event: HardEvent, eventID: int) -> None:
    """The ids of V_V and of the cube core's events are never a queue's or a library call's."""
    source, target = event.name.split("_")
    if source != target and {source, target} <= _VECTOR_PIPES:
        core._emit(EventIdCall(name, event_named(event.name), eventID))


def _warn_of_kernel_type(core: Core, is_type_aiv_only: bool) -> None:
    if is_type_aiv_only:
        message = "the manual says that cores cannot wait for each other in KERNEL_TYPE_AIV_ONLY"
        core._flaw(Code.SYNC, message, warning=True, fix="declare KERNEL_TYPE_MIX_AIV_1_0")


@note("CrossCoreWaitFlag")
def cross_core_flag(core: Core, flagId: int, is_type_aiv_only: bool) -> None:
    _warn_of_kernel_type(core, is_type_aiv_only)
    core._meet_after_stores(flagId)


@note("SyncAll")
def sync_all(core: Core, isAIVOnly: bool, is_type_aiv_only: bool) -> None:
    _warn_of_kernel_type(core, is_type_aiv_only)
    if not isAIVOnly:
        message = "SyncAll<false> waits for cube cores, which a vector kernel lacks, so it hangs"
        core._flaw(Code.SYNC, message, fix="call SyncAll<true>")
    core.SyncAll()


@note("Turn")
def turn(core: Core, number: int) -> None:
    core._emit(Turn(number))


Landing = Annotated[View, operand("tiletune::View $", "$", Use.WRITTEN)]


@note("SyncAll")
def software_sync_all(core: Core, counters: AnyView, work: Landing, usedCores: int) -> None:
    """In a vector kernel, its `isAIVOnly` changes nothing."""
    cores = core.GetBlockNum()
    if not 0 <= usedCores <= cores:
        message = f"usedCores = {usedCores} is outside 0 to blockDim = {cores}, so SyncAll hangs"
        core._flaw(Code.SYNC, message, fix="pass the number of cores that take part")
    core._software_sync_all(counters, work, usedCores if 0 < usedCores < cores else cores)
