"""What the instructions of a mixed kernel cost: the matrix multiply, and the row-wise calls."""

from tiletune.chips import Chip
from tiletune.ground.arith import ceil_div
from tiletune.program.isa.matmul import FRACTAL, Matrix, Multiply
from tiletune.program.isa.softmax import RowWise
from tiletune.program.steps import Instruction
from tiletune.timing.cost import Cost


def cube_cost(instruction: Instruction, chip: Chip) -> Cost:
    if isinstance(instruction, Multiply):
        return _multiply(instruction, chip)
    if isinstance(instruction, RowWise):
        return _row_wise(instruction, chip)
    raise NotImplementedError(f"{instruction.name} has no timing")


def _transfer_cycles(matrix: Matrix, bytes_per_cycle: float, row_cycles: float) -> float:
    region = matrix.region()
    return region.runs * max(region.run_bytes / bytes_per_cycle, row_cycles)


def _multiply(multiply: Multiply, chip: Chip) -> Cost:
    """Loading, multiplying and storing overlap, so the slowest sets the pace.

    The cube serves its vector cores in turn, so each also waits out the other's multiply.
    """
    constants, cycle_ns = chip.timing, 1000 / chip.clock_mhz
    a, b, c = multiply.a, multiply.b, multiply.c
    blocks = ceil_div(a.rows, FRACTAL) * ceil_div(a.columns, FRACTAL) * ceil_div(c.columns, FRACTAL)
    mmad = blocks * constants[f"mmad_{8 * multiply.dtype.size}bit_cycles"]
    row_cycles = constants["l1_load_row_ns"] / cycle_ns
    load = sum(
        share * _transfer_cycles(matrix, constants["l1_load_bytes_per_cycle"], row_cycles)
        for share, matrix in zip(multiply.read_shares, (a, b), strict=True)
    )
    store = _transfer_cycles(c, constants["fixpipe_bytes_per_cycle"], row_cycles)
    own_ns = cycle_ns * (constants["matmul_startup_cycles"] + max(mmad, load, store))
    return Cost(
        cycle_ns * constants["matmul_issue_cycles"],
        multiply.sharing.vector_cores * own_ns,
        constants["matmul_latency_ns"],
    )


def _row_wise(call: RowWise, chip: Chip) -> Cost:
    constants, cycle_ns = chip.timing, 1000 / chip.clock_mhz
    startup_cycles = constants["vector_startup_cycles"]
    cycles = (
        call.rows.repeats * constants[f"{call.unit}_cycles"]
        + constants[f"{call.unit}_barriers"] * startup_cycles
    )
    if call.unit.endswith("softmax"):
        cycles += call.rows.rows * constants["softmax_row_cycles"]
    issue_cycles = (constants[f"{call.unit}_barriers"] + 1) * 2 * constants["issue_cycles"]
    return Cost(cycle_ns * issue_cycles, cycle_ns * cycles, cycle_ns * startup_cycles)
