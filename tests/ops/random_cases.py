"""Seeded random cases and tilings of every operator in the registry."""

import random
from dataclasses import replace

import pytest
import yaml

from tests.ascendc.support import needs_compiler
from tests.ops.flash_attention.support import CAUSAL
from tests.support import ROOT, cases_of
from tiletune.jobs.evaluate import complete
from tiletune.jobs.explore import walk
from tiletune.operator.space import Illegal
from tiletune.ops.registry import BUILT_IN

FLOATS = ["float16", "bfloat16", "float32"]


def size(rng, most):
    return rng.choice([round(most ** rng.random()), 8 * rng.randint(1, max(most // 8, 1))])


def transpose(rng):
    perm, limits = rng.choice(
        [("021", (200, 70, 70)), ("102", (150, 150, 48)), ("0213", (30, 20, 20, 32))]
    )
    shape = [size(rng, most) for most in limits]
    return {"perm": perm, "shape": shape, "dtype": rng.choice(FLOATS)}


def elementwise(rng):
    function = rng.choice(["copy", "add", "sub", "mul", "div", "max", "min", "abs", "exp", "sqrt"])
    dtypes = FLOATS + ["int32"] * (function not in ("div", "abs", "exp", "sqrt"))
    return {
        "function": function,
        "shape": [size(rng, 100_000)],
        "dtype": rng.choice(dtypes),
    }


def index_keys(rng):
    return {
        "index_dtype": rng.choice(["int32", "int64"]),
        "index_values": rng.choice(["random", "random", "sorted", "same"]),
    }


def gather(rng):
    return index_keys(rng) | {
        "dtype": rng.choice(["int16", "uint16", "int32", "float16", "bfloat16", "float32"]),
        "shape": [rng.choice([1, 3, 7]) for _ in range(rng.randrange(3))]
        + [rng.choice([1, 17, 1001, 70_000])],
        "indices": [rng.choice([1, 5, 13]) for _ in range(rng.randint(1, 2))],
    }


def index_add(rng):
    rank = rng.randint(1, 5)
    choices = [1, 2, 3] if rank > 3 else [1, 2, 5, 19] if rank > 2 else [1, 3, 17, 70]
    return index_keys(rng) | {
        "dtype": rng.choice(["int8", "int16", "int32", "float16", "bfloat16", "float32"]),
        "shape": [rng.choice(choices) for _ in range(rank)],
        "axis": rng.randrange(-rank, rank),
        "indices": rng.choice([1, 4, 11]),
        "alpha": rng.choice([1, 1, 1.2, -3.108, 0, 1.0001]),
        "deterministic": rng.random() < 0.7,
    }


def row_expand(rng):
    return {
        "dtype": rng.choice(["int8", "uint8", "bool", "float16", "bfloat16", "int32", "float32"]),
        "shape": [rng.choice([1, 2, 16, 37, 64]), rng.choice([1, 8, 16, 33, 127])],
    }


def flash_attention(rng):
    length = rng.randint(1, 330)
    keys = rng.choice(
        [
            {},
            CAUSAL,
            {"mask": "ss", "pre_tokens": rng.randint(0, 99), "next_tokens": rng.randint(0, 99)},
            {"mask": "compressed", "sparse_mode": 4, "pre_tokens": 70, "next_tokens": 0},
        ]
    ) | {
        "dtype": rng.choice(["fp16", "bf16", "fp32"]),
        "d": rng.choice([20, 64, 80]),
        "n1": rng.randint(1, 3),
        "n2": 1,
        "chip": {"vector_cores": rng.choice([2, 6]), "cube_cores": 3},
    }
    if rng.random() < 0.4:
        table = ["1nhs"] * (keys.get("sparse_mode") == 2)
        bias = rng.choice(["none", "tnd_ss", "tnd_1s", *table])
        return keys | {
            "layout": "TND",
            "seq_lens_q": [length, rng.randint(1, 99)],
            "pse_shape": bias,
        }
    bias, kind = rng.choice([("none", 1), ("bnss", 0), ("1n1s", 1), ("slope_n", 2)])
    return keys | {"layout": "BSH", "s1": length, "pse_shape": bias, "pse_type": kind}


def custom(rng):
    keys = yaml.safe_load((ROOT / "specs" / "custom_add.yaml").read_text())
    del keys["cases"]
    return keys | {"vars": {"n": size(rng, 100_000)}}


# For each operator: what draws a case's keys, and how many cases it gets.
DRAWS = {
    "transpose": (transpose, 150),
    "elementwise": (elementwise, 60),
    "flash_attention": (flash_attention, 30),
    "gather": (gather, 40),
    "index_add": (index_add, 120),
    "row_expand": (row_expand, 40),
    "custom": (custom, 12),
}


def points(every=1):
    """Parametrizes a test over each operator's cases, or over one in `every` of them.

    An operator that is registered and is not in DRAWS stops the test run.
    """
    return pytest.mark.parametrize(
        ("op", "seed"),
        [
            pytest.param(op, seed, marks=[needs_compiler] * (op == "custom"))
            for op in BUILT_IN
            for seed in range(0, DRAWS[op][1], every)
        ],
    )


def with_random_tiling(case, rng):
    """The case with every field given, at a random point of its space, and that point's knobs."""
    for _ in range(1000):
        knobs = walk(case.operator, {}, lambda _, values: rng.choice(values))
        if not isinstance(knobs, Illegal):
            return replace(case, tiling=complete(case.operator, knobs, {})), knobs
    raise AssertionError(f"no legal tiling: {knobs}")


def random_point(op, seed):
    rng = random.Random(seed)
    keys = {"op": op, "chip": {"vector_cores": rng.choice([1, 2, 5, 48])}}
    keys |= DRAWS[op][0](rng) | {"cache": rng.choice(["cold", "warm"])}
    (case,) = cases_of(yaml.safe_dump(keys, sort_keys=False), ROOT / "specs")
    return with_random_tiling(case, rng)
