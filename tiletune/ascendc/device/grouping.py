"""Finds the cores that do the same, at addresses that move evenly from one to the next."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from tiletune.ascendc.device.trace import Piece, Trace


class LikeCores(NamedTuple):
    """`count` cores from `first` on. `moves` says how far each address moves per core."""

    trace: Trace
    first: int
    count: int  # type: ignore[assignment]
    moves: list[int]

    @property
    def pieces(self) -> list[Piece]:
        return self.trace.cores[self.first]


def addresses_of(core: Sequence[Piece]) -> list[int]:
    return list(chain.from_iterable(piece.addresses for piece in core))


def _moves(earlier: Sequence[Piece], later: Sequence[Piece]) -> list[int] | None:
    """None unless both cores make the same calls."""
    if [each.shapes for each in earlier] != [each.shapes for each in later]:
        return None
    return [b - a for a, b in zip(addresses_of(earlier), addresses_of(later), strict=True)]


def like_cores(trace: Trace) -> Iterator[LikeCores]:
    """Of a trace that has every core."""
    first, cores = 0, trace.cores
    while first < len(cores):
        count, moves = 1, None
        while first + count < len(cores):
            gaps = _moves(cores[first + count - 1], cores[first + count])
            if gaps is None or (count > 1 and gaps != moves):
                break
            count, moves = count + 1, gaps
        yield LikeCores(trace, first, count, moves or [0] * len(addresses_of(cores[first])))
        first += count


def sampled_like_cores(run: Callable[[int], Trace], block_dim: int) -> Iterator[LikeCores]:
    """Runs few cores, each alone: those between two like ones are taken to be like them too."""
    trace_of = cache(run)

    def moves_to(first: int, other: int) -> list[int] | None:
        ours, theirs = trace_of(first), trace_of(other)
        is_comparable = ours.shapes == theirs.shapes
        return _moves(ours.cores[first], theirs.cores[other]) if is_comparable else None

    first = 0
    while first < block_dim:
        last, moves = first, moves_to(first, first + 1) if first + 1 < block_dim else None
        if moves is not None:
            last, unlike = first + 1, block_dim
            while last + 1 < unlike:
                # Mostly only the last core differs, if any does.
                core = unlike - 1 if unlike >= block_dim - 1 else (last + unlike) // 2
                if moves_to(first, core) == [(core - first) * each for each in moves]:
                    last = core
                else:
                    unlike = core
        trace = trace_of(first)
        still = [0] * len(addresses_of(trace.cores[first]))
        yield LikeCores(trace, first, last + 1 - first, moves or still)
        first = last + 1
