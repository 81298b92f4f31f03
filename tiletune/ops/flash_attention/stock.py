"""The vendor's choice of sizes, and the fields that follow from any choice."""

from tiletune.kernel import SYSTEM_WORKSPACE_BYTES, Chip, Tiling, align_up, ceil_div
from tiletune.ops.flash_attention import pse
from tiletune.ops.flash_attention.problem import AttentionProblem
from tiletune.ops.flash_attention.rules import (
    BAND,
    CAUSAL,
    DENSE,
    has_empty_rows,
    modelled_template,
    sparsity,
)
from tiletune.ops.flash_attention.schedule import MAX_CORES, Grid, uses_start_list
from tiletune.ops.flash_attention.split import stock_starts, stock_weights

NO_STARTS = (0,) * MAX_CORES


def usable_cores(chip: Chip) -> int:
    return min(chip.mixed_vector_cores, MAX_CORES)


def stock_sizes(p: AttentionProblem, chip: Chip) -> Tiling:
    all_rows = align_up(max(p.s1, 1), 16)
    if p.is_tnd:
        height = 128
        if sum(p.q_lens) > 10000 and p.s2 < 1024:
            medium = sum(512 <= kv_len < 1024 for kv_len in p.kv_lens)
            height = 256 if p.b >= 5 or 2 * medium >= p.b or p.has_mask else 512
        base = min(128, align_up(max(p.s2, 1), 16))
        ratio = min(8, max(ceil_div(p.s2, base), 1))
    else:
        # The host counts the heads of a group twice.
        blocks = p.b * p.n1 * p.g * ceil_div(p.s1, min(64, all_rows))
        height, base, ratio = 128 if blocks > chip.vector_cores else 64, 128, 8
        if 1024 < p.s2 <= 1040:
            ratio = 5
        elif 2048 < p.s2 <= 2304 and p.d == 64 and p.layout == "BNSD":
            ratio = 6
    return {"s1BaseSize": min(height, all_rows), "s2BaseSize": base, "nRatio": ratio}


def grid_of(p: AttentionProblem, fields: Tiling) -> Grid:
    """The grid of a tiling's `fields`. Its sizes must be at least 1."""
    return Grid(p, sparsity(p)._asdict() | fields)


def reuses_l1(grid: Grid) -> bool:
    """Whether the two vector cores of a cube share their work, and with it K and V."""
    p, kind = grid.problem, grid.tiling["sparseType"]
    if "enableL1Reuse" in grid.tiling:
        return bool(grid.tiling["enableL1Reuse"]) and not p.is_tnd
    if p.is_tnd or not p.is_16bit or p.d > 128:
        return False
    if p.d == 64 and p.layout == "BNSD" and all(p.s2 % each for each in (256, 4032, 42192)):
        return False
    if kind == DENSE:
        return True
    if p.layout in ("BSH", "BSND") and p.s2 <= 2048 and p.d <= 64 and p.b * p.n1 <= 10:
        return False
    few_heads = p.b * p.n1 * p.g <= 10
    if kind == BAND:
        widest = grid.height * max(stock_weights(grid, p.s1, p.s2), default=0)
        return widest > (2048 if few_heads else 1024)
    return kind == CAUSAL and not (few_heads and p.s2 <= 2048)


def even_share(grid: Grid, cores: int) -> int:
    """The stock splitFactorSize: the items of a core, or with L1 reuse of a pair."""
    return ceil_div(grid.first_items[-1], cores) * (1 + reuses_l1(grid))


def most_cores(grid: Grid, chip: Chip) -> int:
    launched = 2 * grid.tiling.get("blockDim", MAX_CORES)
    return max(min(grid.first_items[-1], usable_cores(chip), launched), 1)


def stock_knobs(p: AttentionProblem, chip: Chip, given: Tiling) -> Tiling:
    """What the vendor's rule makes of the knobs that are not `given`."""
    sizes = stock_sizes(p, chip)
    sizes |= {name: max(given[name], 1) for name in sizes if name in given}
    if "s2BaseSize" in given and "nRatio" not in given:
        sizes["nRatio"] = max(min(sizes["nRatio"], 1024 // sizes["s2BaseSize"]), 1)
    kept = {name: given[name] for name in ("enableL1Reuse", "blockDim") if name in given}
    grid = grid_of(p, sizes | kept)
    cores = min(max(given.get("coreNum", most_cores(grid, chip)), 1), MAX_CORES)
    starts = stock_starts(grid, cores) if uses_start_list(p, grid.tiling) else NO_STARTS
    share = even_share(grid, cores)
    return sizes | {"coreNum": cores, "splitFactorSize": share, "sparseStartIdx": starts}


def _slope_table(grid: Grid) -> tuple[int, int]:
    """The shape of the slopes' table. Rows are added where the vendor's are too few."""
    p = grid.problem
    if not p.has_slopes:
        return 0, 0
    if p.is_tnd:
        return grid.height, min(1024, align_up(p.s2, 16))
    rows = grid.height
    if grid.tiling["sparseType"] == DENSE:
        tail = align_up(p.s2 % 1024, 16) or 1024
        needed = [grid.vec1_rows(*shape[:2]) for shape in grid.tile_shapes(paired=False)]
        rows = max([min(rows, 8192 // tail), *needed])
    return max(rows, 8192 // grid.height), 1024


def _vec2_rows(grid: Grid) -> int:
    p = grid.problem
    if p.d16 > 64:
        return 1024 // p.d16 * 8
    return min(128, grid.height) if p.is_tnd else grid.height


def _workspace_bytes(grid: Grid, chip: Chip, fields: Tiling) -> int:
    p, cores = grid.problem, fields["coreNum"]
    if p.is_tnd:
        holders, score_slots = cores, 3 if p.is_16bit else 5
    else:
        holders, score_slots = chip.vector_cores, (3 if p.s2 % 64 else 2) if p.is_16bit else 4
    tiles_bytes = 4 * grid.height * (score_slots * grid.width + 4 * p.d16)
    table_bytes = align_up(2 * fields["pseAlibiBaseS1"] * fields["pseAlibiBaseS2"], 512)
    return int(SYSTEM_WORKSPACE_BYTES + holders * tiles_bytes + cores * table_bytes)


def derive(p: AttentionProblem, chip: Chip, known: Tiling) -> Tiling:
    """Every derived field. Each follows from those before it, as they are `known`."""
    sizes = {name: max(known[name], 1) for name in ("s1BaseSize", "s2BaseSize", "nRatio")}
    sparse = {name: known.get(name, value) for name, value in sparsity(p)._asdict().items()}
    grid = Grid(p, sparse | sizes)
    blocks = known.get("s1OuterSize", grid.block_count(p.s1))
    total = known.get("totalSize", grid.first_items[-1] if p.is_tnd else p.b * p.n1 * blocks)
    table_rows, table_columns = _slope_table(grid)
    share = known["splitFactorSize"]
    fields = {
        **sparse,
        **pse.tiling_fields(p),
        "template": modelled_template(p),
        "implMode": 2 * has_empty_rows(p),
        "bmm1Nz": int(not p.is_tnd and p.s2 % 64 != 0 and p.d != 64),
        "enableL1Reuse": int(reuses_l1(grid)),
        "needL1Carry": int(p.is_tnd and p.is_16bit and grid.height <= 128 and p.d <= 256),
        "s1OuterSize": blocks,
        "s2OuterSize": ceil_div(p.s2, grid.width),
        "pseAlibiBaseS1": table_rows,
        "pseAlibiBaseS2": table_columns,
        "totalSize": total,
        "splitFactorTailSize": share and (total % share or share),
        "blockDim": ceil_div(known["coreNum"], 2),
        "vec1S1BaseSize": grid.vec1_rows(grid.height, grid.width),
        "vec2S1BaseSize": _vec2_rows(grid),
    } | known
    return fields | {"workspace": _workspace_bytes(grid, chip, fields)}
