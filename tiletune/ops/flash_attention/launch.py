"""Records the kernel: on all its items, on a sample of them, or on single blocks to time them."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import combinations

from tiletune.kernel import (
    SYSTEM_WORKSPACE_BYTES,
    Chip,
    Code,
    Core,
    Field,
    Program,
    Refusal,
    Struct,
    Tensor,
    Tiling,
    build,
    int32,
    int64,
    uint8,
    uint32,
)
from tiletune.ops.flash_attention.kernel import AttentionKernel
from tiletune.ops.flash_attention.memory import Workspace
from tiletune.ops.flash_attention.problem import AttentionProblem
from tiletune.ops.flash_attention.rules import modelled_template
from tiletune.ops.flash_attention.schedule import MAX_CORES, Block, Run, Schedule

_TILING_BYTES = 1400  # about: the struct also holds two cube tilings, which only CANN can fill
_SAMPLE_SCORES = 24 << 20
_MAX_CORE_BYTES = 16 << 20

_FIELD_TYPES = {
    uint8: "sparseType pseShapeType pseEncodeType needL1Carry",
    int32: "coreNum s1BaseSize s2BaseSize nRatio",
    uint32: "pseBSize",
    int64: """preTokens nextTokens pseS1Size pseS2Size totalSize splitFactorSize s1OuterSize
        s1SparseValidSize s2SparseValidSize pseAlibiBaseS1 pseAlibiBaseS2""",
}
# Only the fields that the kernel reads, and only for their widths.
_STRUCT = Struct(
    "FlashAttentionScoreGeneralTilingData",
    (
        *(Field(name, dtype, 0) for dtype, names in _FIELD_TYPES.items() for name in names.split()),
        Field("sparseStartIdx", int64, 0, MAX_CORES),
    ),
    _TILING_BYTES,
)

RunsOfCore = Callable[[int], Iterable[Run]]


def _require_modelled(p: AttentionProblem, tiling: Tiling) -> None:
    """Refuses the tilings on which this model cannot tell what the vendor's kernel does."""
    if tiling["template"] != modelled_template(p):
        message = f"the {tiling['template']} template cannot run layout {p.layout}"
        raise Refusal(Code.LAUNCH, message)
    for name in ("s1BaseSize", "s2BaseSize", "nRatio", "vec2S1BaseSize"):
        if tiling[name] < 0:
            raise Refusal(Code.PARAM_RANGE, f"{name} = {tiling[name]} is negative")
    if tiling["sparseType"] not in (0, 1, 3, 4, 6, 7):
        raise Refusal(Code.PARAM_RANGE, f"sparseType = {tiling['sparseType']} is not modelled")
    count, height = tiling["s1OuterSize"], tiling["s1BaseSize"]
    if not p.is_tnd and count and (count - 1) * height >= p.s1:
        message = f"s1OuterSize = {count} blocks of {height} rows reach past the queries"
        raise Refusal(Code.GM_OUT_OF_BOUNDS, message)


def _assert_sizes(core: Core, schedule: Schedule) -> None:
    """Asserts that the list of starts and each core's workspace are within their limits."""
    cores = schedule.tiling["coreNum"]
    message = f"coreNum = {cores}, but sparseStartIdx has {MAX_CORES} entries"
    core.Assert(cores <= MAX_CORES, Code.PARAM_RANGE, message)
    core_bytes = Workspace(schedule.problem, schedule.tiling).core_bytes
    limit = f"no legal tile needs more than {_MAX_CORE_BYTES} B"
    message = f"each core would use {core_bytes} B of workspace; {limit}"
    core.Assert(core_bytes <= _MAX_CORE_BYTES, Code.PARAM_RANGE, message)


def run_core(core: Core, schedule: Schedule, only: RunsOfCore | None = None) -> None:
    """The kernel's entry. The core does its whole share, or only the runs that `only` gives it."""
    p, tiling, shares = schedule.problem, schedule.tiling, schedule.shares
    _assert_sizes(core, schedule)
    table_cores = min(tiling["coreNum"], len(shares)) * p.has_slopes
    busy_cores = next((n + 1 for n in reversed(range(len(shares))) if any(schedule.runs(n))), 0)
    owners = max(table_cores, busy_cores, 1)
    kernel = AttentionKernel(core, schedule, owners)
    if core.GetBlockIdx() < owners and shares:
        number = int(core.GetBlockIdx())
        runs = list((only or schedule.runs)(number))
        kernel.run(number, runs, creates_table=number < table_cores and (bool(runs) or not only))


def _record(schedule: Schedule, only: RunsOfCore | None = None, *, unroll: bool = False) -> Program:
    p, tiling = schedule.problem, schedule.tiling
    # No core reaches further than this, so the emulator need not hold the rest.
    in_reach = (schedule.core_count + 1) * Workspace(p, tiling).core_bytes
    size_bytes = min(max(tiling["workspace"] - SYSTEM_WORKSPACE_BYTES, 0), in_reach)
    program = build(
        partial(run_core, schedule=schedule, only=only),
        [*p.tensors, Tensor("workspace", uint8, (size_bytes,), "workspace")],
        tiling["blockDim"],
        auto_sync=False,
        mixed=True,
        unroll=unroll,
    )
    program.tiling_bytes = _TILING_BYTES
    return program


def record(p: AttentionProblem, chip: Chip, tiling: Tiling, *, unroll: bool = False) -> Program:
    seen, flaws = _STRUCT.narrow(tiling)
    _require_modelled(p, seen)
    schedule = Schedule(p, seen, chip.vector_cores)
    program = _record(schedule, unroll=unroll)
    program.flaws += flaws
    kinds = _one_of_each_kind(program)
    program.excerpt = cache(lambda: _record(schedule, _only(schedule, _sample(schedule, kinds))))
    return program


def _one_of_each_kind(program: Program) -> set[int]:
    """The items for which a stage had to be recorded anew."""
    tiles = (loop.tile for site in program.sites for loop in site.loops[:1])
    return {tile if isinstance(tile, int) else tile.first for tile in tiles if tile is not None}


def _sample(schedule: Schedule, kinds: set[int]) -> set[int]:
    """The items to verify: the ends, the middle, one that two cores share, and some `kinds`."""

    def scores(item: int) -> int:
        sequence, _, number = schedule.locate(item)
        block = schedule.blocks(sequence.q_len, sequence.kv_len)[number]
        return block.rows * (block.end - block.start)

    shares = [each for each in schedule.shares[:: 1 + schedule.paired] if each]
    if not shares:
        return set()
    items = {shares[0][0], shares[len(shares) // 2][0], shares[-1][-1]}
    shared = (max(a[0], b[0]) for a, b in combinations(shares, 2) if a[0] in b or b[0] in a)
    items.add(next(shared, shares[0][0]))
    left = _SAMPLE_SCORES
    for item in sorted(kinds, key=lambda item: (scores(item), item)):
        if left > 0:
            items.add(item)
            left -= scores(item)
    return items


def _only(schedule: Schedule, items: set[int]) -> RunsOfCore:
    def runs_of(core: int) -> Iterator[Run]:
        for run in schedule.runs(core):
            rows = {(item - run.first_item) * schedule.height for item in items}
            for block in run.blocks if any(0 <= row < run.sequence.q_len for row in rows) else ():
                if block.row in rows:
                    yield run._replace(blocks=(block,))

    return runs_of


def record_probes(schedule: Schedule, probes: list[tuple[Run, Block]], repeats: int) -> Program:
    """A Program for timing single blocks: each has a core, which runs it `repeats` times."""
    runs = [[run._replace(blocks=(block,))] * repeats for run, block in probes]
    return _record(schedule, lambda core: runs[core] if core < len(runs) else ())
