"""What cores share, bank conflicts, dependent chains and the scalar unit."""

import pytest

import tiletune
from tests.support import CHIP, case_of
from tiletune import InputError
from tiletune.ground.dtypes import float32
from tiletune.program.builder import build
from tiletune.program.isa.copies import DataCopyExtParams
from tiletune.program.memory import Tensor
from tiletune.timing import bound_us, predict
from tiletune.timing.demand import demand_shown
from tiletune.timing.traffic import measure_traffic

LENGTH = 1 << 24
TENSORS = Tensor("x", float32, (LENGTH,), sparse=True), Tensor("y", float32, (LENGTH,), "output")


def program_of(body, cores=1, passes=256):
    def kernel(core):
        local = core.TBuf("local", 3 << 16, 0).Get(float32)
        for number in core.loop(passes):
            body(core, local, *map(core.GlobalTensor, "xy"), number)

    return build(kernel, TENSORS, cores, auto_sync=False)


def core_us(body):
    return predict(program_of(body), CHIP).core_us


def test_a_direct_launch_changes_only_the_time():
    keys = {"op": "row_expand", "dtype": "fp16", "shape": "4096x64"}
    cases = [case_of(**keys, **more) for more in ({}, {"launch": "direct"})]
    framework, direct = map(tiletune.plan, cases)
    assert framework.tiling == direct.tiling
    assert direct.bound_us < direct.time_us < framework.time_us - 1
    assert direct.bound_us < framework.bound_us
    assert case_of(**cases[1].spelled_out()).direct
    with pytest.raises(InputError, match="direct"):
        case_of(**keys, launch="directly")


@pytest.mark.parametrize("atomic", [False, True])
def test_cores_that_store_to_one_line_queue(atomic):
    def stores(core_pitch):
        def body(core, local, x, y, number):
            if atomic:
                core.SetAtomicAdd(float32)
            core.DataCopyPad(y[core.GetBlockIdx() * core_pitch], local, DataCopyExtParams(1, 4))

        return predict(program_of(body, cores=32), CHIP).time_us

    assert stores(1) == pytest.approx(32 * 256 * CHIP.timing["line_store_ns"] / 1000, rel=0.02)
    assert stores(128) < stores(1) / 10


def test_a_transfer_off_a_line_is_slower():
    def loads_us(pitch):
        return core_us(lambda core, t, x, y, n: core.DataCopy(t, x[n * pitch], 4096))

    assert 1.03 < loads_us(4096 + 8) / loads_us(4096) < 1.43


@pytest.mark.parametrize(
    ("dst", "src1", "cycles"),
    [
        (0x20000, 0x10100, 1),
        (0x20000, 0x10000, 2),
        (0x20000, 0x10020, 2),  # the windows overlap in part
        (0x4000, 0x10100, 1),
        (0x4020, 0x10100, 1.77),  # out of step in the first source's banks
        (0x20020, 0x10100, 1),
    ],
)
def test_cycles_of_a_repeat_by_where_its_operands_lie(dst, src1, cycles):
    time_us = core_us(lambda core, t, x, y, n: core.Add(t[dst // 4], t, t[src1 // 4], 4096))
    assert time_us * CHIP.clock_mhz / 256 / 64 == pytest.approx(cycles, rel=0.03)


def test_a_reduction_takes_long_to_give_its_result():
    def chain_us(issue):
        return core_us(lambda core, t, x, y, n: [issue(core, t), core.PipeBarrier("V")])

    reductions_us = chain_us(lambda core, t: core.WholeReduce("Max", t, t, 64, 1))
    assert 2 < reductions_us / chain_us(lambda core, t: core.Abs(t, t, 64)) < 5


def test_scalar_accesses_of_one_kind_overlap():
    def copies_us(unrolled):
        def body(core, t, x, y, n):
            for _ in core.loop(16 // unrolled):
                for place, value in enumerate([core.GetValue(t, k) for k in range(unrolled)]):
                    core.SetValue(t, 64 + place, value)

        return core_us(body)

    assert copies_us(16) < 0.65 * copies_us(1)


def test_the_scalar_cache_serves_neighbours_and_what_fits():
    def reads_us(count, stride):
        def body(core, t, x, y, n):
            for k in core.loop(count):
                core.GetValue(x, k * stride)

        return core_us(body) / count

    assert reads_us(64, 16) < reads_us(1 << 16, 1) < reads_us(1 << 16, 16) / 3


def test_each_pass_waits_for_its_loads_but_not_for_its_stores():
    def loop_us(access):
        return core_us(lambda core, t, x, y, n: access(core, t, n))

    loads_us = loop_us(lambda core, t, n: core.GetValue(t, n))
    assert loads_us > 3 * loop_us(lambda core, t, n: core.SetValue(t, n, 1.0))
    pairs_us = loop_us(lambda core, t, n: (core.GetValue(t, n), core.GetValue(t, n + 512)))
    assert loads_us < pairs_us < 1.4 * loads_us


@pytest.mark.parametrize(
    ("offsets", "lines"),
    [
        (lambda row, k: [4096 * row + k], 256 * 256),
        (lambda row, k: [4096 * row + k + side for side in (0, 11, 22, 33)], 256 * 259),
        (lambda row, k: [k, k], 256),  # it just fits
        (lambda row, k: [2 * k], 256 * 512),  # it does not
        (lambda row, k: [row + 1024 * k], 256 * 4096),
        (lambda row, k: [row + k // 4096], 16),
    ],
)
def test_the_scalar_caches_misses(offsets, lines):
    def body(core, t, x, y, row):
        for k in core.loop(4096):
            for offset in offsets(row, k):
                core.GetValue(x, offset)

    program = program_of(body)
    shares = measure_traffic(program, CHIP, False).scalar_miss_share
    misses = sum(site.runs * shares[each.reads[0]] for each, site in program.instructions)
    assert misses == pytest.approx(lines, rel=0.03)


def test_waits_for_hbm_hide_behind_enough_arithmetic():
    def body(core, t, x, y, n):
        core.DataCopy(t, x[(core.GetBlockIdx() * 32 + n) * 8192], 8192)
        core.SetWaitFlag("V_MTE2")
        for _ in range(12):
            core.Exp(t[16384], t[16384], 8192)

    prediction = predict(program_of(body, cores=48, passes=32), CHIP)
    assert prediction.hbm_us > 0.6 * prediction.core_us
    assert prediction.time_us - prediction.launch_us < 1.05 * prediction.core_us


@pytest.mark.parametrize("read_share", [1, 0.25])
def test_the_bound_counts_what_a_kernel_reads(read_share):
    def body(core, t, x, y, n):
        start = (core.GetBlockIdx() * 32 + n) * 16384
        core.DataCopy(t, x[start], int(16384 * read_share))
        core.DataCopy(y[start], t, 16384)

    program = program_of(body, cores=32, passes=32)
    demand = demand_shown(program)
    assert demand[:2] == (4 * LENGTH * read_share, 4 * LENGTH)
    assert 1 <= predict(program, CHIP).time_us / bound_us(demand, {}, CHIP, False) < 1.35
