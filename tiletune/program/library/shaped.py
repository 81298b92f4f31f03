"""A library call on a matrix, while it is being made: its checks, its scratch and its steps."""

from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise, product
from typing import Any

from tiletune.ground.arith import BLOCK_BYTES
from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code, Refusal
from tiletune.program.isa.scalar import Scalar
from tiletune.program.library.call import Calls, GivenScratch, LibraryCall, overlap_shift
from tiletune.program.library.computation import Computation, Formula, Operand
from tiletune.program.library.figures import Span
from tiletune.program.library.recipes import Pass, Passes, recipe_of, recipes_of, work_of
from tiletune.program.memory import Region
from tiletune.program.steps import Setup

FLOAT_BYTES = 4
RETILE = "make the tiling with the vendor's function, for this shape, type and scratch"
_WRONGLY_ALLOWED = {"SoftmaxFlashV3": ("mean=inMean", "max=inMax")}


class ShapedCall:
    """Set `whole` and `passes`, claim the scratch, and then `emit`.

    `options` pick the row of recipes.csv. What leaves the call without a meaning is a Refusal.
    """

    whole: Pass
    passes: Passes

    def __init__(
        self, core: Calls, name: str, dtype: DType, scratch: GivenScratch | None, **options: bool
    ) -> None:
        self.core, self.name, self.dtype = core, name, dtype
        self.require_dtype(name, dtype, tuple(recipes_of(name)))
        self.choose(**options)
        self.workspace = core._workspace(scratch)
        self._spans: list[Span] = []

    def choose(self, **options: bool) -> None:
        chosen = frozenset([option for option, is_on in options.items() if is_on])
        self.recipe = recipe_of(self.name, self.dtype, chosen)

    @property
    def room_bytes(self) -> int:
        return max(self.workspace.size_bytes, 0)

    @property
    def room_floats(self) -> int:
        return self.room_bytes // FLOAT_BYTES

    @property
    def largest_pass(self) -> Pass:
        return next((each for times, each in self.passes if times), self.whole)

    @property
    def pass_count(self) -> int:
        return sum([times for times, _ in self.passes])

    def require(self, condition: object, message: str, fix: str) -> None:
        if not condition:
            raise Refusal(Code.PARAM_RANGE, f"{self.name} {message}", fix=fix)

    def require_dtype(self, what: str, dtype: DType, allowed: Sequence[DType]) -> None:
        if dtype not in allowed:
            message = f"{what} does not take {dtype} here, only {', '.join(map(str, allowed))}"
            raise Refusal(Code.PARAM_RANGE, message, fix="cast to one of those types first")

    def flaw(self, message: str, fix: str, *, warning: bool = False) -> None:
        self.core._flaw(Code.PARAM_RANGE, f"{self.name} {message}", warning=warning, fix=fix)

    def check_blocks(self, what: str, count: int, dtype: DType) -> None:
        """For a length that takes the call from one operand's start to another's."""
        if count * dtype.size % BLOCK_BYTES:
            message = f"{self.name}'s {what} is {count} elements of {dtype}, not whole 32 B blocks"
            fix = f"make it a multiple of {BLOCK_BYTES // dtype.size}"
            self.core._flaw(Code.MISALIGNED, message, fix=fix)

    def check_tiling(self, tiling: Any, expected: Mapping[str, int], fix: str = RETILE) -> None:
        """The fields that the call reads have to agree with one another."""
        wrong = [
            f"{field} = {getattr(tiling, field)}, not {value}"
            for field, value in expected.items()
            if getattr(tiling, field) != value
        ]
        if wrong:
            shape = f"{self.whole.rows} x {self.whole.pitch}"
            self.flaw(f"has a tiling that does not fit {shape}: {'; '.join(wrong[:3])}", fix)

    def has_room(self, least_bytes: int) -> bool:
        return self.core._has_room(self.name, self.workspace, least_bytes)

    def claim(self, size_bytes: int) -> None:
        """The call writes so much from the start of its scratch."""
        self._spans = [Span(0, size_bytes)] if self.has_room(size_bytes) else []

    def claim_slices(self, count: int, pitch: int, used: int, *, after: int = 0) -> None:
        """The call writes `after` floats, then the start of so many slices of `pitch` floats."""
        start, run, step = [FLOAT_BYTES * each for each in (after, used, pitch)]
        self._spans = [Span(0, start), Span(start, run, count, step)]

    def claim_pieces(self, tiling: Any, floats: Mapping[str, int]) -> None:
        """The call writes so many floats at each position, which a field of the tiling holds."""
        pieces = sorted([(getattr(tiling, field), size, field) for field, size in floats.items()])
        for (start, size, field), (later, _, other) in pairwise(pieces):
            if start + size > later:
                place = f"{size} floats at {field} = {start}, which reach {other} = {later}"
                self.flaw(f"has a tiling whose pieces of scratch overlap: {place}", RETILE)
                break
        for start, _, field in pieces:
            if start * FLOAT_BYTES % BLOCK_BYTES:
                self.flaw(f"has a tiling with {field} = {start}, off the 32 B boundary", RETILE)
        spans = [Span(FLOAT_BYTES * start, FLOAT_BYTES * size) for start, size, _ in pieces]
        if self.has_room(max([each.offset_bytes + each.run_bytes for each in spans], default=0)):
            self._spans = spans

    def emit(
        self,
        formula: Formula,
        results: Sequence[Operand | None],
        sources: Sequence[Operand | None],
        scalars: Sequence[tuple[Scalar, DType]] = (),
        *,
        spoils: Sequence[Region] = (),
        spoils_last: Sequence[Region] = (),
    ) -> None:
        """What it `spoils` is undefined where no result lies, and `spoils_last` even there."""
        if not self.pass_count:
            self.core._emit(Setup(self.name))
            return
        self._check_overlaps([*filter(None, results)], [*filter(None, sources)])
        spoils = [each for each in spoils if each.size_bytes]
        effect = Computation(self.name, formula, results, sources, scalars, spoils)
        call = LibraryCall(effect, work_of(self.recipe, self.whole, self.passes))
        call.writes += tuple([each for each in spoils_last if each.size_bytes])
        self.core._emit_call(call, self.workspace, self._spans, flags=self.recipe.flags)

    def _check_overlaps(self, results: list[Operand], sources: list[Operand]) -> None:
        for result, other in [*product(results, sources), *combinations(results, 2)]:
            pair, shift = f"{result.name}={other.name}", overlap_shift(result.region, other.region)
            if shift is None or (not shift and pair in self.recipe.in_place):
                continue
            is_harmless = shift <= 0 and pair in self.recipe.in_place + self.recipe.tolerated
            harm = "" if is_harmless else "it overwrites what it still needs"
            if not shift and pair in _WRONGLY_ALLOWED.get(self.name, ()):
                harm += ", although the manual allows this"
            self.core._flaw_overlap(self.name, f"{result.name} and {other.name}", harm=harm)
