"""The comparison fails what is wrong at any scale, passes sound rounding, and admits weakness."""

import numpy as np
import pytest

from tiletune.comparison.outputs import Comparison
from tiletune.comparison.tolerance import SCALED, Tolerance
from tiletune.comparison.weakness import weaknesses
from tiletune.emulator.stores import Written
from tiletune.kernel import Tensor, bfloat16, build, float16, float32, int8, int64

RNG = np.random.default_rng(0)
X, Y = RNG.uniform(-4, 4, (2, 64, 256))


def compared(got, expected, dtype, tolerance="default", nudged=None, largest_input=4):
    tensor = Tensor("z", dtype, np.shape(expected), "output")
    written = Written(np.asarray(got).astype(dtype.numpy).ravel().view(dtype.bits))
    tolerance = SCALED[dtype] if tolerance == "default" else tolerance
    program = build(lambda core: None, [tensor])
    with np.errstate(all="ignore"):
        expected = expected.astype(dtype.numpy)
        return Comparison(program, tensor, written, expected, tolerance, nudged, largest_input)


def errors(*arguments, **options):
    return list(compared(*arguments, **options).findings())


def warnings(*arguments, beside_floats=False, **options):
    comparison = compared(*arguments, **options)
    assert list(comparison.findings()) == []
    return " ".join(each.message for each in weaknesses(comparison, beside_floats))


@pytest.mark.parametrize("factor", [0, -1, 2, 0.9])
@pytest.mark.parametrize("scale", [1e-5, 1e-2, 1, 1e3])
@pytest.mark.parametrize("dtype", [float16, bfloat16, float32], ids=str)
@pytest.mark.parametrize("values", [X, 1 / X, np.exp(2 * X), X[0, :1]])
def test_zeros_a_wrong_sign_and_a_factor_never_pass(values, dtype, scale, factor):
    expected = np.clip(values * scale, -3e4, 3e4)

    def nudged(share, seed):
        return expected * (1 + share * RNG.choice([-1, 1], expected.shape))

    assert errors(expected * factor, expected, dtype, nudged=nudged)
    assert not errors(expected, expected, dtype)


def test_a_row_of_small_values_is_held_to_its_own_scale():
    expected = X * np.where(np.arange(64) == 5, 1e-4, 1)[:, None]
    got = expected * (np.arange(64) != 5)[:, None]
    (wrong,) = errors(got, expected, float16)
    assert "the first is z[5, 0]" in wrong.message and "the last is z[5, 255]" in wrong.where[-1]


def tree_sum(values):
    while values.shape[-1] > 1:
        values = values[..., ::2] + values[..., 1::2]
    return values[..., 0]


@pytest.mark.parametrize("dtype", [float16, float32], ids=str)
@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: tree_sum(x),
        lambda x, y: tree_sum(tree_sum(x * y)[None]),
        lambda x, y: x * x - y * y,
        lambda x, y: (x + y) - y,
        lambda x, y: np.exp(x) - 1,
        lambda x, y: x - tree_sum(x)[:, None] / 256,
        lambda x, y: tree_sum((x + 1) ** 2) / 256 - (tree_sum(x + 1) / 256) ** 2,
    ],
)
def test_sound_reductions_and_cancellations_pass(function, dtype):
    x, y = (each.astype(dtype.numpy) for each in (X, Y))

    def exact(share=0, seed=0):
        signs = np.random.default_rng(seed).choice([-1, 1], (2, *X.shape))
        return function(*(np.float64([x, y]) * (1 + share * signs)))

    assert errors(function(x, y), exact(), dtype, nudged=exact) == []


def test_a_row_that_is_small_because_its_sum_cancels_passes():
    x = np.random.default_rng(0).uniform(-4, 4, (8, 1024)).astype(np.float32)
    x[3, 0] -= x[3].sum(dtype=np.float64) - 1e-3

    def exact(share=0, seed=0):
        wide = x * (1 + share * np.random.default_rng(seed).choice([-1, 1], x.shape))
        return wide * wide.sum(1, keepdims=True)

    got = x * x.cumsum(1)[:, -1:]
    assert errors(got, exact(), float32) != []
    assert errors(got, exact(), float32, nudged=exact) == []


def test_a_step_in_the_reference_excuses_no_error():
    whole = np.rint(X)

    def floor(share=0, seed=0):
        return np.floor(whole * (1 + share * RNG.choice([-1, -1, 1], X.shape)))

    assert errors(whole - (whole == 3), floor(), float16, nudged=floor)


def test_a_tolerance_holds_integers_exactly_at_any_size():
    expected = np.arange(4) + (1 << 62)
    assert not errors(expected + 1, expected, int64, Tolerance(atol=1))
    assert errors(expected + 2, expected, int64, Tolerance(atol=1))
    assert errors(np.array([127]), np.array([-128]), int8, Tolerance(atol=1))


def test_a_wrong_result_gives_decimal_values_and_the_largest_error():
    got = np.arange(8.0)
    got[[2, 5, 6]] = 2.5, 105, 7
    (wrong,) = errors(got, np.arange(8.0), float32, None)
    assert wrong.message.endswith(
        "3 of 8 elements of z differ from the reference; the first is z[2], with 2.5 for 2"
    )
    assert wrong.where[-1] == "the last is z[6]; the largest error is 100, at z[5], with 105 for 5"


@pytest.mark.parametrize("got", [np.nan, np.inf, -np.inf, 0])
@pytest.mark.parametrize("expected", [np.nan, np.inf, 1])
def test_nan_and_infinity_match_only_themselves(got, expected):
    pair = np.array([[got, 1], [expected, 1]])
    assert bool(errors(*pair, float32)) == (repr(got) != repr(expected))


def test_what_is_masked_need_not_be_right():
    got = np.where(X > 0, X, 9)
    assert not errors(got, np.ma.masked_less_equal(X, 0), float32)
    assert errors(got, np.ma.masked_less(X, -1), float32)


@pytest.mark.parametrize(
    ("got", "expected", "tolerance", "said"),
    [
        (X, X, "default", ""),
        (np.maximum(X, 0), np.maximum(X, 0), "default", ""),
        (X * (1 + RNG.choice([-1e-5, 1e-5], X.shape)), X, "default", ""),
        (np.where(X < 2, np.nan, X), np.where(X < 2, np.nan, X), "default", "NaN or infinite"),
        (np.ones(99), np.ones(99), "default", "100% of the expected z is 1"),
        (X + 1e-5, X, "default", "are above the reference"),
        (X * (1 - 1e-5), X, "default", "are smaller than the reference"),
        (X / 1e4, X / 1e4, Tolerance(1e-3, 1e-3), "would let 0 pass"),
        (X, np.ma.masked_less(X, 9), "default", "masks all of z"),
    ],
)
def test_a_check_that_proves_little_says_so(got, expected, tolerance, said):
    told = warnings(got, expected, float32, tolerance)
    assert said in told and bool(told) == bool(said)


def test_indices_that_pass_by_the_tolerance_of_floats_are_pointed_at():
    expected, loose = np.arange(1000, 1010), Tolerance(rtol=0.01)
    assert "10 of the integers" in warnings(
        expected + 1, expected, int64, loose, beside_floats=True
    )
    assert warnings(expected + 1, expected, int64, loose) == ""


def with_nudges(function, x):
    def exact(share=0, seed=0):
        return function(x * (1 + share * np.random.default_rng(seed).choice([-1, 1], x.shape)))

    return exact


@pytest.mark.parametrize("spoil", [lambda y: np.maximum(y, 2e-5), lambda y: y * (y > 5e-5)])
def test_small_elements_that_are_far_off_fail_within_the_atol(spoil):
    exact = with_nudges(lambda x: np.exp(4 * x), X)
    assert errors(spoil(exact()), exact(), float32, nudged=exact)


def test_in_16_bits_they_are_a_warning():
    exact = with_nudges(lambda x: np.exp(2 * x), X)
    got = np.maximum(exact(), 3e-3)
    assert "small elements of z are off" in warnings(got, exact(), float16, nudged=exact)


@pytest.mark.parametrize("dtype", [float16, float32], ids=str)
@pytest.mark.parametrize("reach", [4, 10, 30])
@pytest.mark.parametrize(
    "function",
    [
        lambda x: x / 2 * (1 + np.tanh(np.clip(0.8 * x + 0.036 * x**3, -8.8, 8.8))),
        lambda x: (1 + np.tanh(x / 2)) / 2,
        lambda x: np.log(1 + np.exp(x / 3)),
        lambda x: 1 - np.tanh(x) ** 2,
        lambda x: np.cumsum(x, 1),
    ],
)
def test_small_elements_may_be_what_rounding_leaves(function, reach, dtype):
    x = (X * reach / 4).astype(dtype.numpy)
    exact = with_nudges(function, np.float64(x))
    got = function(np.float32(x))
    comparison = compared(got, exact(), dtype, nudged=exact, largest_input=reach)
    assert not comparison.far_off_small_values(0.5).size


def test_what_a_masked_element_holds_does_not_loosen_the_tolerance():
    def masked(share=0, seed=0):
        return np.ma.masked_array(np.where(X > 3, X * (1 + share), 1e30), X <= 3)

    assert errors(0 * X, masked(), float32, nudged=masked)
