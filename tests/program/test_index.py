"""A loop recorded once must mean what the same Python loop means."""

from hypothesis import given
from hypothesis import strategies as st

from tiletune.ground.dtypes import uint8
from tiletune.program.builder import build
from tiletune.program.index import evaluate
from tiletune.program.memory import Tensor
from tiletune.program.steps import Loop

X = Tensor("x", uint8, (1 << 40,))
EXPRESSIONS = [
    lambda c, i, j, n: c * 100 + i * 7 + j,
    lambda c, i, j, n: min(n, 40 - i * 3 - c),
    lambda c, i, j, n: (i * 5 + j) // n + (c + j) % n * 100,
    lambda c, i, j, n: 1 if i + j == n else c,
    lambda c, i, j, n: i * j + (c & 1),
    lambda c, i, j, n: max(j - i, c - n) if i else -j,
]


def starts(body, env):
    for node in body:
        if isinstance(node, Loop):
            for number in range(node.index.count):
                yield from starts(node.body, env | {node.index: number})
        else:
            yield evaluate(node.reads[0].start, env)


@given(st.sampled_from(EXPRESSIONS), *[st.integers(1, 7)] * 4, st.integers(1, 3))
def test_recorded_loops_equal_plain_ones(expression, cores, outer, inner, n, period):
    def kernel(core):
        for i in core.tiles(outer, period=period):
            for j in core.loop(inner):
                if j > n + 2:
                    break
                core.GetValue(core.GlobalTensor("x"), expression(core.GetBlockIdx(), i, j, n))

    recorded = [
        start
        for group in build(kernel, [X], cores).groups
        for core in range(group.index.count)
        for start in starts(group.phases[0], {group.index: core})
    ]
    passes = [
        (c, i, j) for c in range(cores) for i in range(outer) for j in range(min(inner, n + 3))
    ]
    assert recorded == [expression(*each, n) for each in passes]


def test_full_tiles_and_the_tail_are_recorded_once_each():
    def kernel(core):
        for i in core.tiles(10**9 + 1):
            core.GetValue(core.GlobalTensor("x"), min(64, 64 * 10**9 + 5 - i * 64))

    assert [site.runs for site in build(kernel, [X], 48).sites] == [48 * 10**9, 48]
