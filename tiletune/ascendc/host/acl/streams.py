"""ACL's streams and events, and tasks that are captured to be run later."""

import numpy as np

from tiletune.ascendc.host.acl.base import AclBase, Event, Model, Stream
from tiletune.ascendc.host.streams import Timeline
from tiletune.ground.findings import Code


class StreamCalls(AclBase):
    """Each method is the call of its name."""

    def aclrtCreateStream(self, place: int) -> None:
        self._create(place, Stream())

    def aclrtDestroyStream(self, stream: int) -> None:
        self.aclrtSynchronizeStream(stream)
        if stream:
            del self._handles[stream]

    def aclrtSynchronizeStream(self, stream: int) -> int:
        self._device.streams.wait(self._get(stream, Stream))
        return self._status()

    def aclrtSynchronizeDevice(self) -> int:
        self._device.streams.wait_for_all()
        return self._status()

    def aclrtCreateEvent(self, place: int) -> None:
        self._create(place, Event())

    def aclrtDestroyEvent(self, event: int) -> None:
        self._get(event, Event)
        del self._handles[event]

    def aclrtRecordEvent(self, event: int, stream: int) -> None:
        own = self._get(event, Event)
        own.model = self._get(stream, Stream).model

        def record(timeline: Timeline) -> None:
            timeline.wait_for(self._device.streams.host)
            own.done, own.time_us = dict(timeline.done), timeline.time_us

        self._submit(stream, record)

    def aclrtResetEvent(self, event: int, stream: int) -> None:
        own = self._get(event, Event)
        self._submit(stream, lambda _: own.done.clear())

    def aclrtStreamWaitEvent(self, stream: int, event: int) -> None:
        own, waiting = self._get(event, Event), self._get(stream, Stream)
        if own.model and own.model.streams[0].model and not waiting.model:
            waiting.model = own.model
            own.model.streams.append(waiting)
        self._submit(stream, lambda timeline: timeline.wait_for(own))

    def aclrtSynchronizeEvent(self, event: int) -> int:
        self._device.streams.wait(self._get(event, Event))
        return self._status()

    def aclrtEventElapsedTime(self, place: int, first: int, last: int) -> None:
        time_us = self._get(last, Event).time_us - self._get(first, Event).time_us
        self._host.store(place, np.array([time_us / 1000], np.float32))

    # Captured tasks

    def aclmdlRICaptureBegin(self, stream: int) -> None:
        own = self._get(stream, Stream)
        own.model = Model(streams=[own])

    def aclmdlRICaptureEnd(self, stream: int, place: int) -> None:
        if not (model := self._get(stream, Stream).model):
            raise self._fault("aclmdlRICaptureEnd is given a stream that is not being captured")
        for each in model.streams:
            each.model = None
        self._create(place, model)

    def aclmdlRIExecuteAsync(self, model: int, stream: int) -> None:
        own = self._get(model, Model)

        def execute(timeline: Timeline) -> None:
            for each in own.streams:
                each.wait_for(timeline)
            for task in own.tasks:
                task()
            for each in own.streams:
                timeline.wait_for(each)

        self._submit(stream, execute)

    def aclmdlRIDestroy(self, model: int) -> None:
        self._get(model, Model)
        del self._handles[model]

    def aclmdlRIDebugJsonPrint(self) -> None:
        message = "aclmdlRIDebugJsonPrint is not modelled, and writes no file"
        self._fault(message, Code.UNSUPPORTED_CALL, "do not count on that file", warning=True)
