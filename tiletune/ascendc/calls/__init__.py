"""How each call that the C++ headers write down is made on the builder."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tiletune.ascendc.device.trace import dtype_of
from tiletune.ground.arith import UINT64
from tiletune.ground.dtypes import DType, float16
from tiletune.ground.findings import Code, Refusal
from tiletune.program.builder import Core
from tiletune.program.isa.cast import MODES
from tiletune.program.isa.copies import DataCopyExtParams, DataCopyPadParams, DataCopyParams
from tiletune.program.isa.lanes import (
    BinaryRepeatParams,
    CopyRepeatParams,
    Extent,
    Mask,
    UnaryRepeatParams,
)
from tiletune.program.isa.operations import OPERATIONS
from tiletune.program.isa.reduce import ORDERS, Reducer
from tiletune.program.isa.select import COMPARISONS
from tiletune.program.isa.trans5hd import LIST_LENGTH, TransDataTo5HDParams
from tiletune.program.tensors import BlockList

_PIPES = ("S", "V", "MTE2", "MTE3", "M", "MTE1", "FIX", "ALL")  # as in pipe.h
_VECTOR_PIPES = _PIPES[:4]


class Arguments(NamedTuple):
    name: str
    views: Sequence[Any]
    numbers: Sequence[int]
    scalar: Any


Handler = Callable[[Core, Arguments], object]


def number(bits: int, dtype: DType) -> Any:
    """As a NumPy scalar, which keeps even a NaN's bits."""
    return np.array(bits).astype(dtype.bits).view(dtype.numpy)[()]


def _dtype(code: int) -> DType:
    dtype = dtype_of(code)
    if dtype is None:
        raise Refusal(Code.UNSUPPORTED_CALL, "an element type that is not a number")
    return dtype


def _mask(kind: int, low: int, high: int) -> Mask:
    return (None, low, (UINT64.wrap(low), UINT64.wrap(high)))[kind]


def _extent(numbers: Sequence[int]) -> Extent:
    if len(numbers) == 1:
        return tuple(numbers)
    repeats, *strides = numbers[3:]
    params = BinaryRepeatParams(*strides) if len(strides) == 6 else UnaryRepeatParams(*strides)
    return _mask(*numbers[:3]), repeats, params


def event_named(code: int) -> str:
    pipes = [_PIPES[each % 8] for each in divmod(code, 8)]
    if any(each not in _VECTOR_PIPES for each in pipes):
        raise Refusal(Code.UNSUPPORTED_CALL, f"the event {'_'.join(pipes)}")
    return "_".join(pipes)


def _flag(core: Core, call: Arguments) -> None:
    event = event_named(call.numbers[0])
    first, second = event.split("_")
    if first != second:
        getattr(core, call.name)(event, call.numbers[1])
    elif call.name == "WaitFlag":
        core.PipeBarrier(first)


def _barrier(core: Core, call: Arguments) -> None:
    pipe = _PIPES[call.numbers[0] % 8]
    if pipe not in (*_VECTOR_PIPES, "ALL"):
        raise Refusal(Code.UNSUPPORTED_CALL, f"a barrier on PIPE_{pipe}")
    core.PipeBarrier(pipe)


def _data_copy(core: Core, call: Arguments) -> None:
    dst, src = call.views
    core.DataCopy(dst, src, DataCopyParams(*call.numbers) if call.numbers[1:] else call.numbers[0])


def _data_copy_pad(core: Core, call: Arguments) -> None:
    (dst, src), (is_wide, *numbers), pad = call.views, call.numbers, None
    if numbers[4:]:
        is_pad, left, right, bits = numbers[4:]
        pad = DataCopyPadParams(bool(is_pad), left, right, number(bits, src.dtype))
    params = DataCopyExtParams(*numbers[:4]) if is_wide else DataCopyParams(*numbers[:4])
    core.DataCopyPad(dst, src, params, pad)


def _trans5hd(core: Core, call: Arguments) -> None:
    lists = [
        BlockList(view, tuple(call.numbers[n * LIST_LENGTH : (n + 1) * LIST_LENGTH]))
        for n, view in enumerate(call.views)
    ]
    repeats, dst_stride, src_stride, *halves = call.numbers[2 * LIST_LENGTH :]
    params = TransDataTo5HDParams(repeats, dst_stride, src_stride, *map(bool, halves))
    core.TransDataTo5HD(lists[0], lists[1], params)


def _compare(core: Core, call: Arguments) -> None:
    (dst, first, *second), (mode, *extent) = call.views, call.numbers
    other = second[0] if second else call.scalar
    core.Compare(dst, first, other, list(COMPARISONS)[mode], *_extent(extent))


def _select(core: Core, call: Arguments) -> None:
    (dst, bits, first, *second), (mode, *extent) = call.views, call.numbers
    core.Select(dst, bits, first, second[0] if second else call.scalar, mode, *_extent(extent))


def _cast(core: Core, call: Arguments) -> None:
    (dst, src), (mode, *extent) = call.views, call.numbers
    core.Cast(dst, src, MODES[mode], *_extent(extent))


def _progression(core: Core, call: Arguments) -> None:
    (dst,), (step, count) = call.views, call.numbers
    core.CreateVecIndex(dst, call.scalar, count, step=number(step, dst.dtype))


def _copy(core: Core, call: Arguments) -> None:
    (dst, src), (repeats, *strides) = call.views, call.numbers[3:]
    core.Copy(dst, src, _mask(*call.numbers[:3]), repeats, CopyRepeatParams(*strides))


def _gather(core: Core, call: Arguments) -> None:
    (dst, src, offsets), (base, *rest) = call.views, call.numbers
    core.Gather(dst, src, offsets, base, *([_mask(*rest[:3]), *rest[3:]] if rest[1:] else rest))


def _gather_mask(core: Core, call: Arguments) -> None:
    arguments: list[Any] = [*call.views, *call.numbers]
    core.GatherMask(*arguments)


def _broadcast(core: Core, call: Arguments) -> None:
    (dst, src), (rows, columns, src_rows, src_columns) = call.views, call.numbers
    core.Broadcast(dst, src, (rows, columns), (src_rows, src_columns))


def _pair_reduce(core: Core, call: Arguments) -> None:
    (dst, src), (repeats, *strides) = call.views, call.numbers[3:]
    core.PairReduceSum(dst, src, repeats, _mask(*call.numbers[:3]), *strides)


def _reductions(reducer: Reducer) -> dict[str, Handler]:
    def whole(core: Core, call: Arguments) -> None:
        (dst, src), (repeats, dst_repeat, block, src_repeat, order) = call.views, call.numbers[3:]
        mask, strides = _mask(*call.numbers[:3]), (dst_repeat, block, src_repeat)
        core.WholeReduce(reducer, dst, src, mask, repeats, *strides, ORDERS[order])

    def blocks(core: Core, call: Arguments) -> None:
        (dst, src), (repeats, *strides) = call.views, call.numbers[3:]
        core.BlockReduce(reducer, dst, src, repeats, _mask(*call.numbers[:3]), *strides)

    def everything(core: Core, call: Arguments) -> None:
        (dst, src), (with_index, *rest) = call.views, call.numbers
        index = bool(with_index) and reducer != "Sum"
        if rest[1:]:
            core.ReduceRepeats(reducer, dst, src, _mask(*rest[:3]), rest[3], rest[4], index)
        else:
            core.Reduce(reducer, dst, src, rest[0], index)

    def one_axis(core: Core, call: Arguments) -> None:
        (dst, src), (axis, rows, columns, pitch) = call.views, call.numbers
        core.ReduceAxis(reducer, dst, src, axis, (rows, columns), pitch)

    kinds = {"WholeReduce": whole, "BlockReduce": blocks, "Reduce": everything}
    return {name + reducer: each for name, each in (kinds | {"ReduceAxis": one_axis}).items()}


def _set_mask(core: Core, call: Arguments) -> None:
    mask = _mask(*call.numbers)
    core.ResetMask() if mask is None else core.SetVectorMask(mask)


def _as_given(core: Core, call: Arguments) -> None:
    getattr(core, call.name)(*call.views, *call.numbers)


def _elementwise(core: Core, call: Arguments) -> None:
    core.Elementwise(call.name, call.views, _extent(call.numbers), call.scalar)


_AS_GIVEN = (
    *("Brcb", "Transpose", "SyncAll", "DataCacheCleanAndInvalid"),
    *("SetAtomicNone", "SetMaskCount", "SetMaskNorm", "ResetMask"),
)

HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(OPERATIONS, _elementwise),
    **dict.fromkeys(_AS_GIVEN, _as_given),
    **dict.fromkeys(("SetFlag", "WaitFlag"), _flag),
    **dict.fromkeys(("Compare", "CompareScalar", "Compares"), _compare),
    **_reductions("Sum"),
    **_reductions("Max"),
    **_reductions("Min"),
    "PairReduceSum": _pair_reduce,
    "PipeBarrier": _barrier,
    "DataCopy": _data_copy,
    "DataCopyPad": _data_copy_pad,
    "TransDataTo5HD": _trans5hd,
    "Select": _select,
    "Cast": _cast,
    "ArithProgression": _progression,
    "Copy": _copy,
    "Gather": _gather,
    "GatherMask": _gather_mask,
    "Broadcast": _broadcast,
    "SetVectorMask": _set_mask,
    "GetValue": lambda core, call: core.GetValue(call.views[0]),
    "SetValue": lambda core, call: core.SetValue(call.views[0], 0, call.scalar),
    "CreateVecIndex": lambda core, call: core.CreateVecIndex(
        call.views[0], call.scalar, *_extent(call.numbers)
    ),
    "SetAtomicAdd": lambda core, call: core.SetAtomicAdd(_dtype(call.numbers[0])),
    "SetAtomicMax": lambda core, call: core.SetAtomicAdd(_dtype(call.numbers[0]), "max"),
    "SetAtomicMin": lambda core, call: core.SetAtomicAdd(_dtype(call.numbers[0]), "min"),
    "SetPadValue": lambda core, call: core.SetPadValue(
        number(call.numbers[1], _dtype(call.numbers[0]))
    ),
    "SetDeqScale": lambda core, call: core.SetDeqScale(float(number(call.numbers[0], float16))),
    "SetL2CacheHint": lambda core, call: core.SetL2CacheHint(
        call.views[0], bypass=bool(call.numbers[0])
    ),
}
