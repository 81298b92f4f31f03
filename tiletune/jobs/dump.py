"""`verify --dump`: a case's tensors as .npy files, and the compiler's log."""

import io
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from tiletune.comparison.outputs import unpacked
from tiletune.emulator.capacity import free_memory_bytes
from tiletune.emulator.stores import Written
from tiletune.ground.dtypes import Array, int4
from tiletune.ground.findings import Refusal
from tiletune.jobs.result import Result
from tiletune.operator.base import BaseOperator
from tiletune.operator.pointers import tensors_of
from tiletune.program.isa import nibbles
from tiletune.program.memory import Tensor
from tiletune.spec.case import Case
from tiletune.text.file_names import file_stems
from tiletune.text.files import write_whole

_FLAGS = ("undefined", "masked")
_KINDS = ("input", "output", "expected", *_FLAGS)
_MEMORY_PER_TENSOR_BYTE = 3


def _shaped(values: Array, tensor: Tensor) -> Array:
    """An output that is the same_as a larger input takes only the first part of its memory."""
    return np.asarray(values).reshape(-1)[: np.prod(tensor.shape, dtype=int)].reshape(tensor.shape)


def _arrays(
    operator: BaseOperator, outputs: Mapping[Tensor, Written], seed: int
) -> Iterator[tuple[Tensor, str, Array]]:
    """Raises Refusal where the inputs or the reference fail, after all that there is."""
    tensors = {each: operator.memory_of(each) for each in tensors_of(operator.pointers)}
    results = {each: memory for each, memory in tensors.items() if each.is_result}
    for tensor, memory in results.items():
        if written := outputs.get(memory):
            written = unpacked(written, tensor)
            yield tensor, "output", written.values.view(tensor.unpacked.dtype.numpy)
            if written.undefined is not None:
                yield tensor, "undefined", written.undefined
    inputs = operator.inputs(seed)
    for tensor, memory in tensors.items():
        if tensor.role != "output":
            given = inputs[memory.name]
            yield tensor, "input", nibbles.unpacked(given) if tensor.dtype is int4 else given
    expected = operator.reference(inputs)
    for tensor, memory in results.items():
        if (values := expected.get(memory.name)) is not None:
            yield tensor, "expected", np.ma.getdata(values)
            if (masked := _shaped(np.ma.getmaskarray(values), tensor)).any():
                yield tensor, "masked", masked


def _npy(values: Array) -> bytes:
    """A type that NumPy itself lacks, such as bfloat16, is widened to float32."""
    file = io.BytesIO()
    np.save(file, values if values.dtype.isbuiltin == 1 else values.astype(np.float32))
    return file.getvalue()


def _write_tensors(
    folder: Path, stem: str, operator: BaseOperator, outputs: Mapping[Tensor, Written], seed: int
) -> None:
    tensors = tensors_of(operator.pointers)
    names = [each.name.replace("[", "_").removesuffix("]") for each in tensors]
    names = names if len(set(names)) == len(names) else [each.name for each in tensors]
    paths = {
        (tensor, kind): folder / f"{stem}.{name}.{kind}.npy"
        for tensor, name in zip(tensors, file_stems(names), strict=True)
        for kind in _KINDS
    }
    for each in paths.values():  # an earlier run's would pass for this one's
        each.unlink(missing_ok=True)
    with suppress(Refusal):  # the result has it
        for tensor, kind, values in _arrays(operator, outputs, seed):
            dtype = tensor.unpacked.dtype
            if kind not in _FLAGS and values.itemsize == dtype.size:  # it may be bits
                values = values.view(dtype.numpy)
            write_whole(paths[tensor, kind], _npy(_shaped(values, tensor)))


def write_dump(
    folder: Path, case: Case, result: Result, outputs: Mapping[Tensor, Written] | None, seed: int
) -> None:
    """With no `outputs`, as after a static check, only the log is written."""
    (stem,) = file_stems([case.name])
    if log := case.operator.compiler_log(result.tiling or case.tiling):
        write_whole(folder / f"{stem}.compiler.log", log.encode(errors="surrogateescape"))
    if outputs is None or result.tiling is None:
        return
    operator = case.operator.for_tiling(result.tiling)
    need_bytes = _MEMORY_PER_TENSOR_BYTE * sum(each.size_bytes for each in operator.arguments)
    if not outputs and need_bytes > (free_memory_bytes() or need_bytes):
        result.notes.append("the tensors are too large to dump")
    else:
        _write_tensors(folder, stem, operator, outputs, seed)
