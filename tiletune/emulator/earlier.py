"""The first of the two accesses that make a fault in GM, which the emulator meets at the second."""

from itertools import islice
from typing import NamedTuple

from tiletune.emulator.locate import accesses_to
from tiletune.emulator.owners import READS, WRITES, Access
from tiletune.program.memory import Tensor
from tiletune.program.program import Program
from tiletune.program.steps import Step

_MOST_PLACES = 64


class EarlierAccess(NamedTuple):
    tensor: Tensor
    offset_bytes: int
    core: int
    access: Access = WRITES

    def places(self, program: Program, later: Step) -> list[str]:
        """Its call, unless that is the `later` one on another core."""
        found = accesses_to(program, self.tensor, self.offset_bytes, reads=self.access == READS)
        is_atomic = self.access not in (READS, WRITES)
        places = [
            each
            for each in islice(found, _MOST_PLACES)
            if each.site.step is not later and each.is_atomic == is_atomic
        ]
        own = [each for each in places if each.core == self.core] or places
        return [f"the other: {each.where()}" for each in own[-1:]]
