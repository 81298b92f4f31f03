"""How well predicted times agree with measured ones."""

from collections import defaultdict
from itertools import combinations
from statistics import mean, median
from typing import NamedTuple

APART = 1.05  # measurements closer than this are noise


class Scores(NamedTuple):
    median_error: float
    mean_error: float
    pairs_right: int
    pairs: int
    picks_right: int
    groups: int

    def __str__(self):
        return (
            f"median error {self.median_error:.1%}, mean {self.mean_error:.1%}; "
            f"{self.pairs_right} of {self.pairs} pairs ranked right "
            f"({self.pairs_right / self.pairs:.0%}); "
            f"pick within 5% in {self.picks_right} of {self.groups} groups"
        )


def groups_of(rows, predicted_us):
    """The (measured, predicted, id) of each group that has more than one row."""
    groups = defaultdict(list)
    for row, time_us in zip(rows, predicted_us, strict=True):
        groups[row.group].append((row.time_us, time_us, row.id))
    return [sorted(group) for group in groups.values() if len(group) > 1]


def scores(rows, predicted_us):
    """A tie counts against the model."""
    errors = [
        abs(time_us / row.time_us - 1) for row, time_us in zip(rows, predicted_us, strict=True)
    ]
    groups = groups_of(rows, predicted_us)
    pairs = [
        a[1] < b[1] for group in groups for a, b in combinations(group, 2) if b[0] > APART * a[0]
    ]
    picks = [
        min(group, key=lambda each: (each[1], -each[0]))[0] <= APART * group[0][0]
        for group in groups
    ]
    return Scores(median(errors), mean(errors), sum(pairs), len(pairs), sum(picks), len(picks))
