"""The state of a core's flags, and the pool of ids that queues and library calls draw from."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import count
from typing import Generic, NamedTuple

from tiletune.ground.findings import Code, Finding, Hang, finding
from tiletune.program.memory import Buffer
from tiletune.program.program import Program, cite
from tiletune.program.queues import Queues, Token
from tiletune.program.steps import (
    EVENT_IDS,
    LIBRARY_EVENT_ID,
    Event,
    EventFlag,
    EventIdCall,
    Pipe,
    QueueCall,
    Step,
    event_name,
)

_Flag = tuple[Pipe, Pipe, int]
_Slot = tuple[Buffer, int, Event]

_KERNEL, _LIBRARY = "the kernel", "a library call"
_FREE_ID = "take the id from AllocEventID, or from FetchEventID just before a SetFlag and WaitFlag"


class _Raised(NamedTuple):
    """One setting of a flag. `owner` is who will wait for it: the kernel, a call or a slot."""

    owner: Hashable
    step: Step


def contested_events(program: Program) -> set[Event]:
    """The events for which a queue's ids matter: flags use them too, or they may run out."""
    contested: set[Event] = set()
    queues: dict[tuple[object, Event], set[Buffer]] = defaultdict(set)
    for site in program.sites:
        if isinstance(step := site.step, QueueCall):
            queues[site.group, step.event].add(step.queue)
            if step.name == "InitBuffer":  # takes ids of both directions
                queues[site.group, (step.event[1], step.event[0])].add(step.queue)
        elif isinstance(step, EventFlag | EventIdCall) and step.event:
            contested.add(step.event)
    return contested | {
        event
        for (_, event), users in queues.items()
        if sum([each.slots for each in users]) > EVENT_IDS
    }


class Events(Generic[Token]):
    """Follows flags, queue calls and event ids. It notes each fault in `faults`, and goes on.

    Each setting of a flag carries a token to the wait that takes it. Where two owners share an
    id, the first wait takes the first setting, whoever made it.
    """

    def __init__(self, contested: set[Event]) -> None:
        self.queues: Queues[Token] = Queues(self._misused)
        self.faults: list[tuple[Finding, Step]] = []
        self.raised: dict[_Flag, tuple[_Raised, ...]] = {}
        self._tokens: dict[_Flag, list[Token]] = defaultdict(list)
        self._contested = contested
        self._taken: set[_Flag] = set()
        self._flag_of: dict[_Slot, _Flag] = {}

    def state(self) -> Hashable:
        """Equal whenever flags and queues will go on in the same way."""
        if not self._contested:
            return self.queues.state()
        ids = frozenset(self._taken), frozenset(self._flag_of.items())
        return self.queues.state(), ids, frozenset(self.raised.items())

    def left_by_the_kernel(self) -> list[Step]:
        """The kernel's own SetFlag calls that nothing has waited for."""
        return [step for each in self.raised.values() for owner, step in each if owner == _KERNEL]

    def flag(self, step: EventFlag, token: Token) -> Token | None:
        """Sets a flag, or returns the token that a wait takes."""
        owner = _LIBRARY if step.key[2] == LIBRARY_EVENT_ID else _KERNEL
        flag = self._lowest_free(step.event, step, Code.SYNC) if step.fetched else step.key
        if not step.wait:
            self._set(flag, _Raised(owner, step), token)
            return None
        if all(each.owner != owner for each in self.raised.get(flag, ())):
            self._fault(Code.SYNC, "a wait with no set before it, so the core hangs", step)
        return self._wait(flag, owner)

    def drain(self, barrier: Step) -> None:
        """A barrier on all pipes. The manual says that it hangs on a flag that is set twice."""
        for flag, settings in self.raised.items():
            if len(settings) > 1:
                name = f"id {flag[2]} of {event_name(flag[:2])}"
                message = f"a barrier on all pipes hangs while {name} is set twice"
                sets = [f"set by {step.describe()}{cite(step.source)}" for _, step in settings]
                self._fault(Code.SYNC, message, barrier, *sets, fix=_FREE_ID)

    def may_come_from_pool(self, step: EventFlag) -> bool:
        """Whether AllocEventID has given out this flag's id, or FetchEventID would."""
        lower = [(*step.event, n) for n in range(step.key[2])]
        return step.key in self._taken or self._taken.issuperset(lower)

    def id_call(self, step: EventIdCall) -> None:
        if step.event is None:
            self._taken.clear()
        elif step.name == "ReleaseEventID":
            self._taken.discard((*step.event, step.event_id))
        else:
            self._taken.add(self._lowest_free(step.event, step, Code.SYNC, most=EVENT_IDS))

    def queue_call(self, call: QueueCall, token: Token) -> Token | None:
        """Returns the token that the call has to wait for, if any."""
        awaited = self.queues.apply(call, token)
        if not self._contested:
            return awaited
        if call.name == "InitBuffer":
            self._keep_ids(call, token)
        elif call.event not in self._contested or self.queues.is_stuck:
            return awaited
        elif call.name in ("EnQue", "FreeTensor"):
            slot = call.lease.home, self.queues.slot(call.lease), call.event
            self._set(self._id_for(slot, call), _Raised(slot, call), token)
        elif call.name == "FreeAllEvent":
            taken = [self._slot_waits(n, call) for n in self.queues.free_slots(call.queue)]
            return max([each for each in taken if each is not None], default=None)  # type: ignore[type-var]
        else:
            return self._slot_waits(self.queues.slot(call.lease), call)
        return None

    def _keep_ids(self, call: QueueCall, token: Token) -> None:
        """Each slot of a queue of depth 0 has two ids for good, and starts with its flag set."""
        for event in self._contested & {call.event, (call.event[1], call.event[0])}:
            for number in range(call.queue.slots):
                flag = self._id_for(slot := (call.queue, number, event), call)
                if event == call.event:
                    self._set(flag, _Raised(slot, call), token)

    def _id_for(self, slot: _Slot, call: QueueCall) -> _Flag:
        if slot not in self._flag_of:
            self._flag_of[slot] = flag = self._lowest_free(slot[2], call, Code.PARAM_RANGE)
            self._taken.add(flag)
        return self._flag_of[slot]

    def _slot_waits(self, number: int, call: QueueCall) -> Token | None:
        slot = call.queue, number, call.event
        if (flag := self._flag_of.get(slot)) is None:
            return None
        if call.depth:
            del self._flag_of[slot]
            self._taken.discard(flag)
        return self._wait(flag, slot)

    def _lowest_free(self, event: Event, step: Step, code: Code, most: int | None = None) -> _Flag:
        """Once the ids have run out, further ones are made up, as far as `most`."""
        number = next(n for n in count() if n == most or (*event, n) not in self._taken)
        if number >= EVENT_IDS:
            message = f"all {EVENT_IDS} ids of the event {event_name(event)} are taken"
            fix = "use fewer buffers, or give ids back with FreeAllEvent or ReleaseEventID"
            self._fault(code, message, step, fix=fix)
        return (*event, number)

    def _set(self, flag: _Flag, setting: _Raised, token: Token) -> None:
        for owner, step in self.raised.get(flag, ()):
            first = f"first set by {step.describe()}{cite(step.source)}"
            if owner != setting.owner:
                name = f"id {flag[2]} of {event_name(flag[:2])}"
                message = f"{name} is set while it is in use, so each may take the other's signal"
                # Shipped kernels share ids with queues. But a library call waits at once, so it
                # surely takes the earlier signal, and reads its own results too soon.
                may_serve = setting.owner != _LIBRARY
                self._fault(
                    Code.SYNC, message, setting.step, first, fix=_FREE_ID, warning=may_serve
                )
                continue
            if owner == _KERNEL:  # a slot's is a misuse of its queue
                message = "a flag is set twice with no wait between, which may hang"
                self._fault(Code.SYNC, message, setting.step, f"first set{cite(step.source)}")
            self._wait(flag, owner)
        self.raised[flag] = (*self.raised.get(flag, ()), setting)
        self._tokens[flag].append(token)

    def _wait(self, flag: _Flag, owner: Hashable) -> Token | None:
        settings = self.raised.pop(flag, ())
        if others := tuple([each for each in settings if each.owner != owner]):
            self.raised[flag] = others
        tokens = self._tokens[flag]
        return tokens.pop(0) if tokens and len(others) < len(settings) else None

    def _misused(self, call: QueueCall, message: str) -> None:
        found = finding(Code.QUEUE_MISUSE, f"{call.describe()}: {message}")
        self.faults.append((Hang(**vars(found)) if self.queues.is_stuck else found, call))

    def _fault(
        self, code: Code, message: str, step: Step, *more: str, fix: str = "", warning: bool = False
    ) -> None:
        self.faults.append((finding(code, message, *more, fix=fix, warning=warning), step))
