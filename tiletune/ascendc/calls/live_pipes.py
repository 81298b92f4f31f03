"""The manual's rule that only one TPipe may exist at a time."""

from tiletune.ground.findings import Code
from tiletune.program.recorder import Recorder
from tiletune.program.steps import Setup


class LivePipes:
    """A core's TPipes. Shipped kernels leave an idle one about, so that is only a warning."""

    def __init__(self, core: Recorder) -> None:
        self._core = core
        self._count = 0
        self._with_buffers: set[bool] = set()  # for each such TPipe, whether it is an older one
        self.next_is_older = False

    def start(self, *, constructs: bool) -> None:
        if constructs and self._count and self._with_buffers:
            self._report("a second TPipe starts while the first has buffers, which may hang")
        elif constructs and self._count:
            message = "a second TPipe starts beside an idle one; the manual says that may hang"
            self._report(message, warning=True)
        self._count = self._count + 1 if constructs else max(self._count, 1)
        self.reset()

    def init_buffer(self) -> None:
        self._with_buffers.add(self.next_is_older and self._count > 1)
        self.next_is_older = False
        if len(self._with_buffers) > 1:
            self._report("two TPipes give out buffers, and both start at byte 0 of the UB")

    def reset(self) -> None:
        self._with_buffers.clear()

    def destroy(self) -> None:
        self._count = max(self._count - 1, 0)
        self.reset()

    def _report(self, message: str, *, warning: bool = False) -> None:
        fix = "pass one TPipe around, or call Destroy on the first before you make another"
        self._core._flaw(Code.SYNC, message, fix=fix, warning=warning)
        self._core._emit(Setup("TPipe"))
