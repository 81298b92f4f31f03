"""What TopK takes from its tiling, and whether that tiling fits the call."""

from typing import NamedTuple

from tiletune.ground.arith import BLOCK_BYTES, align_up
from tiletune.program.isa.sort import GROUP_PAIRS, MAX_LISTS, PAIR_BYTES

_PATTERN_BYTES = 64


class TopKInfo(NamedTuple):
    """`outter` rows of `inner` elements, of which `n` are data."""

    outter: int
    inner: int
    n: int


class TopKOptions(NamedTuple):
    isLargest: bool = True
    is_small: bool = False  # TOPK_NSMALL


class TopkTiling(NamedTuple):
    """The fields that this chip's code reads. Sizes and offsets are in elements."""

    allDataSize: int
    innerDataSize: int
    sortRepeat: int
    mrgSortRepeat: int
    kAlignFourBytes: int
    kAlignTwoBytes: int
    maskOffset: int
    maskVreducev2FourBytes: int
    maskVreducev2TwoBytes: int
    mrgSortSrc1offset: int
    mrgSortSrc2offset: int
    mrgSortSrc3offset: int
    mrgSortTwoQueueSrc1Offset: int
    srcIndexOffset: int
    copyUbToUbBlockCount: int
    topkMrgSrc1MaskSizeOffset: int
    topkNSmallSrcIndexOffset: int
    vreduceValMask0: int
    vreduceValMask1: int
    vreduceIdxMask0: int
    vreduceIdxMask1: int
    vreducehalfValMask0: int
    vreducehalfValMask1: int
    vreducehalfValMask2: int
    vreducehalfValMask3: int
    vreducehalfValMask4: int
    vreducehalfValMask5: int
    vreducehalfValMask6: int
    vreducehalfValMask7: int


class Layout(NamedTuple):
    """`pitches` are those of the scores' and the indices' rows. A `fault` names a wrong field."""

    pitches: tuple[int, int]
    indices_at_bytes: int
    scratch_bytes: int
    fault: str


def _words(name: str, first_bit: int, period: int, k: int, word_bits: int) -> dict[str, int]:
    """The fields of a pattern that picks one lane from each of the first k pairs."""
    pattern = sum(1 << first_bit + period * n for n in range(k))
    words = range(period * GROUP_PAIRS // word_bits)
    return {f"{name}{n}": pattern >> word_bits * n & (1 << word_bits) - 1 for n in words}


def _exact_fields(inner: int, k: int, size: int, is_small: bool) -> dict[str, int]:
    per_pair = PAIR_BYTES // size
    if is_small:
        name, word_bits = ("vreducehalfValMask", 16) if size == 2 else ("vreduceValMask", 32)
        return _words("vreduceIdxMask", 1, 2, k, 32) | _words(name, 0, per_pair, k, word_bits)
    fields = {
        "sortRepeat": inner // GROUP_PAIRS,
        "copyUbToUbBlockCount": inner * PAIR_BYTES // BLOCK_BYTES,
        "mrgSortRepeat": inner // MAX_LISTS,
        "mrgSortTwoQueueSrc1Offset": per_pair,
        **{f"mrgSortSrc{n}offset": n * per_pair for n in (1, 2, 3)},
        "kAlignFourBytes": align_up(k, 8),
        "maskVreducev2FourBytes": 2 * k,
    }
    halves = {"kAlignTwoBytes": align_up(k, 16), "maskVreducev2TwoBytes": 4 * k}
    return fields | halves if size == 2 else fields


def layout_of(
    tiling: TopkTiling,
    info: TopKInfo,
    k: int,
    size: int,
    options: TopKOptions,
    *,
    makes_indices: bool,
) -> Layout:
    """A tiling for more rows serves too, and so does one with room for indices or negation."""
    at_once = info.inner * (info.outter if options.is_small else 1)
    least = {"innerDataSize": at_once * PAIR_BYTES // size}
    if options.is_small:
        pitches, indices_at = (k, k), "topkNSmallSrcIndexOffset"
        negated = 0 if options.isLargest else tiling.allDataSize
        least |= {} if options.isLargest else {"allDataSize": at_once}
        least["topkMrgSrc1MaskSizeOffset"] = tiling.innerDataSize + negated
        end = tiling.topkMrgSrc1MaskSizeOffset + _PATTERN_BYTES // size
    else:
        pitches, indices_at = (align_up(k, BLOCK_BYTES // size), align_up(k, 8)), "srcIndexOffset"
        end = tiling.innerDataSize + least["innerDataSize"]
    if not options.isLargest:
        least["maskOffset"] = (info.outter - 1) * pitches[0] + k
    given, scratch_bytes = tiling._asdict(), end * size
    if makes_indices:
        least[indices_at], scratch_bytes = end, given[indices_at] * size + 4 * at_once
    exact = _exact_fields(info.inner, k, size, options.is_small)
    wrong = [(name, f"{need}") for name, need in exact.items() if given[name] != need]
    wrong += [(name, f"at least {need}") for name, need in least.items() if given[name] < need]
    faults = (f"TopkTiling's {n} is {given[n]}, but this call needs {need}" for n, need in wrong)
    return Layout(pitches, given[indices_at] * size, scratch_bytes, next(faults, ""))
