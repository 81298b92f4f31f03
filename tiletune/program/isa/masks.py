"""The mask register: which lanes of a vector instruction are active."""

from collections.abc import Sequence
from functools import lru_cache

from tiletune.ground.arith import INT32, UINT64
from tiletune.ground.findings import Code
from tiletune.program.index import Int
from tiletune.program.program import cite
from tiletune.program.recorder import Recorder
from tiletune.program.registers import FULL_MASK

Mask = Int | tuple[int, int] | None
"""How many lanes are active, or two words with a bit for each. None is the mask register."""

_MASK_BITS = 128
_MOST_COUNTED = 1 << 20  # far more than any UB holds


def mask_words(bits: int) -> tuple[int, int]:
    return bits & UINT64.high, bits >> 64


def leading_lanes(count: int) -> tuple[int, int]:
    """The words of a mask in which the first `count` lanes are active."""
    return mask_words((1 << min(count, _MASK_BITS)) - 1)


@lru_cache(maxsize=1024)
def _lanes_of(words: tuple[int, int], per_repeat: int) -> Sequence[int]:
    bits = words[0] | words[1] << 64
    lanes = [lane for lane in range(per_repeat) if bits >> lane & 1]
    return lanes if lanes != list(range(len(lanes))) else range(len(lanes))


class Masks(Recorder):
    def SetVectorMask(self, mask: Int | tuple[int, int]) -> None:
        """The mask of later calls whose own is None."""
        value = mask if isinstance(mask, tuple) else self._param("mask", mask, INT32)
        self._set_mask(value)
        self._set_by_hand["mask", value] = self._source()

    def SetMaskCount(self) -> None:
        """Makes the mask an element count; repeatTime is then ignored."""
        self._set_counter_mode(True)
        self._forget_lost_counter_mode()
        self._set_by_hand["counter_mode", True] = self._source()

    def SetMaskNorm(self) -> None:
        self._set_counter_mode(False)
        self._forget_lost_counter_mode()

    def ResetMask(self) -> None:
        self._set_mask(FULL_MASK)
        self._forget_lost_counter_mode()

    def _forget_lost_counter_mode(self) -> None:
        if self._registers.counter_mode_lost_at:
            self._registers = self._registers._replace(counter_mode_lost_at=None)

    def _note_lost_counter_mode(self) -> None:
        """For a call that obeys the mask register, and may have been meant to find a count."""
        if source := self._registers.counter_mode_lost_at:
            self._flaw(
                Code.PARAM_RANGE,
                f"counter mode is off here: an earlier call{cite(source)} reset it and the mask, "
                "as library calls and calls with a count do",
                fix="call SetMaskCount and SetVectorMask again after it, or SetMaskNorm if "
                "normal mode is meant",
                warning=True,
            )

    def _require_normal_mode(self) -> None:
        """For a call that turns a length into mask bits, and trusts the caller's mode."""
        if self._registers.counter_mode:
            self._flaw(
                Code.PARAM_RANGE,
                "the call sets a bit for each lane, but counter mode takes those bits as a count",
                fix="call SetMaskNorm first, or set the count with SetVectorMask<T, COUNTER> "
                "and pass isSetMask = false",
            )

    def _expect_normal_mode(self, name: str) -> None:
        """For a call that counts repeats, and has no use for a mask."""
        if self._registers.counter_mode:
            message = f"counter mode is still on, and the manual does not say what {name} does then"
            self._flaw(Code.PARAM_RANGE, message, fix="call SetMaskNorm first", warning=True)

    def _active_lanes(self, mask: Mask, per_repeat: int) -> Sequence[int]:
        """The lanes of each repeat in normal mode. A call's own mask stays in the register."""
        if mask is None:
            self._note_lost_counter_mode()
            held = self._read_registers().mask
            return _lanes_of(held if isinstance(held, tuple) else leading_lanes(held), per_repeat)
        if not isinstance(mask, tuple):
            count = self._param("mask", mask, INT32, per_repeat)
            self._set_mask(leading_lanes(count))
            return range(min(count, per_repeat))
        if (mask[0] | mask[1] << 64) >> per_repeat:
            message = f"the mask has bits beyond the {per_repeat} lanes, which have no effect"
            self._flaw(Code.PARAM_RANGE, message, warning=True, fix="clear those bits")
        self._set_mask(mask)
        return _lanes_of(mask, per_repeat)

    def _mask_count(self, mask: Mask) -> int:
        """The elements that a mask stands for in counter mode."""
        if mask is None:
            mask = self._read_registers().mask
        elif isinstance(mask, tuple):
            self._set_mask(mask)
        else:
            length = self._param("mask", mask, INT32)
            if length > 1:  # the bits of 0 and 1 are the same count
                self._require_normal_mode()
            self._set_mask(leading_lanes(length))
            return length
        count = mask[0] if isinstance(mask, tuple) else mask
        if count > _MOST_COUNTED:
            self._flaw(
                Code.PARAM_RANGE,
                f"in counter mode the mask is a count, but it holds {count:#x}",
                fix="set the count with SetVectorMask<T, MaskMode::COUNTER>, after any call "
                "that changes the mask",
            )
            return 0
        return count
