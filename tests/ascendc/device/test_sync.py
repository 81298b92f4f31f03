"""Event ids, TPipe and SyncAll: each story of sync.cpp, sound and with its fault."""

import re

import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, kernel_case, needs_compiler
from tests.support import codes

pytestmark = needs_compiler

CORES = 4
LINES = {
    match[1]: number
    for number, line in enumerate((KERNELS / "sync.cpp").read_text().split("\n"), 1)
    if (match := re.match(r" +STORY\((\w+)\)", line))
}

# The errors of each faulty story, and words that one of its findings has.
FAULTS = {
    "FetchSkipsHeldIds": ({"crash"}, "FetchEventID"),
    "FixedIdTakesTheQueuesSignal": ({"race"}, "id 0 of MTE2_V is set while it is in use"),
    "AllocatedIdIsKeptFromQueues": (set(), "id 0 of MTE2_V is set while it is in use"),
    "LibraryCallSharesAnId": ({"sync"}, "id 0 of S_V is set while it is in use"),
    "AllocatedIdsRunOut": ({"sync"}, "all 8 ids of the event V_S"),
    "QueueIdsRunOut": ({"param-range"}, "all 8 ids of the event V_MTE2"),
    "FreeAllEventWaits": ({"race"}, "before V has written"),
    "VecCalcQueueOrdersNoVectorWork": ({"race"}, "before MTE2 has written"),
    "DeQueOfAnotherEvent": ({"queue-misuse"}, "waits for MTE2_MTE3, but EnQue set MTE2_V"),
    "DepthZeroKeepsItsIds": ({"race"}, "before MTE2 has written"),
    "NeverDequeued": ({"queue-misuse"}, "never dequeued"),
    "FreedSlotIsKeptLong": ({"uninitialized"}, ""),
    "ResetWaitsOnlyForFreedTensors": ({"race"}, "before V has written"),
    "DestroyIsABarrier": ({"race"}, "before V has written"),
    "DestructorIsABarrier": ({"race"}, "before V has written"),
    "ResetEndsAtomics": ({"unwritten-output"}, ""),
    "ConstructorRestoresTheMask": ({"uninitialized"}, ""),
    "MixedSyncAll": ({"sync"}, "waits for cube cores"),
    "CrossCoreFlagsDiffer": ({"sync"}, "different counters or flags"),
    "CrossCoreFlagIsSkipped": ({"sync"}, "calls CrossCoreWaitFlag 1 times and core 2 only 0"),
    "CrossCoreFlagDrainsOnlyStores": ({"race"}, "before V has written"),
    "CrossCoreFlagAroundWork": ({"unsupported-call"}, "does not follow at once"),
    "CrossCoreFlagNeverAwaited": ({"unsupported-call"}, "does not follow at once"),
    "CountersOfTheHost": ({"sync"}, "are not all 0"),
    "CountersInAPlainKernel": ({"ub-overflow"}, ""),
    "CountersTooShort": ({"sync"}, "past the end of zeros"),
    "LandingTooShort": ({"ub-overflow"}, ""),
    "CountersNotZero": ({"sync"}, "are not all 0"),
    "EachClearsOnlyItsOwnCounter": ({"race"}, "before another core has cleared them"),
    "EachClearsAllCounters": ({"race"}, "before another core has cleared them"),
    "TwoKindsOfSyncAll": ({"sync"}, "different kinds of SyncAll"),
    "UsedCoresTooMany": ({"sync"}, "usedCores = 5"),
    "UsedCoresTooFew": ({"race"}, "waits for only 3 cores"),
    "IdleCoresStayAway": ({"sync"}, "core 2 only 0"),
    "NegativeBufferBeforeACrash": ({"ub-overflow"}, "a negative size"),
    "OneFaultHidesNoOther": ({"queue-misuse", "sync", "race", "uninitialized"}, ""),
}
# Sound stories that break a rule with no effect.
WARNINGS = {"FreedSlotIsKeptLong": {"queue-misuse"}, "EachClearsAllCounters": {"core-overlap"}}


def verify(story, fault):
    case = kernel_case(
        "sync",
        [
            arg("x", "float32", 64 * CORES),
            arg("zeros", "int32", 8 * CORES, values=[0]),
            arg("z", "float32", 64 * CORES, output=True),
        ],
        struct={"file": str(KERNELS / "sync.cpp"), "name": "Tiling"},
        reference=f"{KERNELS}/reference.py:first",
        workspace_bytes=(256 + 32) * CORES,
        tiling={"blockDim": CORES, "story": LINES[story], "fault": fault},
    )
    return tiletune.verify(case)


@pytest.mark.parametrize("story", LINES)
def test_the_sound_story_passes(story):
    result = verify(story, 0)
    assert {each.code for each in result.findings} == WARNINGS.get(story, set())
    assert (result.ok, result.checked) == (True, "full")


@pytest.mark.parametrize("story", LINES)
def test_the_fault_is_found(story):
    result, (errors, words) = verify(story, 1), FAULTS[story]
    assert codes(result) >= errors if errors else result.ok
    assert any(words in " ".join([each.message, *each.where]) for each in result.findings)
