"""The cases in kernels/: each is a line of C++, and after it the same in NumPy."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from ml_dtypes import bfloat16

from tests.ascendc.calls import matrices, tiles
from tests.ascendc.support import arg, run
from tests.support import case_of

N = 256


def at(lanes, repeats, block_stride, repeat_stride):
    """The positions of the floats that a masked call visits."""
    lane, repeat = np.arange(lanes), np.arange(repeats)[:, None]
    return (8 * (repeat * repeat_stride + lane // 8 * block_stride) + lane % 8).ravel()


def bursts(count, length, gap):
    return (np.arange(count)[:, None] * (length + gap) + np.arange(length)).ravel()


def put(positions, values):
    out = np.zeros(N)
    out[positions] = values
    return out


def pairs(scores, indices):
    """What a sort leaves: each score and then its index, from the highest score down."""
    return np.c_[scores, indices][np.argsort(-scores, kind="stable")].ravel()


def _tops(scores, lengths):
    """The positions of the highest of each 32 scores."""
    return [32 * n + np.argsort(-scores[32 * n :][:32])[:each] for n, each in enumerate(lengths)]


def merged(scores, indices, lengths):
    chosen = np.concatenate(_tops(scores, lengths))
    return pairs(scores[chosen], indices[chosen])


def taken(scores, lengths):
    """How many a merge takes of each list until one is used up."""
    lists = [scores[each] for each in _tops(scores, lengths)]
    return [(each >= max(each[-1] for each in lists)).sum() for each in lists]


def tops(scores, inner, k, pitch, sign=1, renumbered=lambda order: order):
    """The highest k of each row, and from element 128 on their indices."""
    rows = scores.reshape(-1, inner)
    order = np.argsort(-rows, kind="stable")[:, :k]
    places = bursts(len(rows), k, pitch - k)
    best = sign * np.take_along_axis(rows, order, 1)
    return put(np.r_[places, 128 + places], np.r_[best.ravel(), renumbered(order).ravel()])


class CallCase(NamedTuple):
    source: Path
    line: int
    formula: str

    def __str__(self):
        return f"{self.source.name}:{self.line}"

    def case(self):
        args = [arg("x", "float32", N), arg("y", "float32", N), arg("z", "float32", N, output=True)]
        keys = {"source": str(self.source), "entry": "calls<float>", "args": args}
        return case_of(op="custom", tiling={"tilingKey": self.line}, **keys)

    def check(self, case=None):
        inputs, outputs = run(case or self.case())
        names = {"a": inputs["x"], "b": inputs["y"], "i": np.arange(N), "bfloat16": bfloat16}
        names |= {"at": at, "bursts": bursts, "put": put}
        names |= {"pairs": pairs, "merged": merged, "taken": taken, "tops": tops}
        names |= tiles.names(inputs["x"], inputs["y"]) if self.source.stem == "pto" else {}
        with np.errstate(all="ignore"):
            start = np.asarray(
                eval(self.formula, vars(np) | vars(matrices) | names), np.float64
            ).ravel()
        np.testing.assert_allclose(outputs["z"], np.pad(start, (0, N - start.size)), 1e-5, 1e-5)


CASES = [
    CallCase(source, number, line.partition("  // ")[2])
    for source in sorted(Path(__file__).with_name("kernels").glob("*.cpp"))
    for number, line in enumerate(source.read_text().split("\n"), 1)
    if line.startswith("    CASE(")
]
