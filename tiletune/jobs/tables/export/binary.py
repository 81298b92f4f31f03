"""tiling.bin files, alone or with the JSON that `msprof op --config` reads."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from tiletune.jobs.tables.export.shipped import Shipped
from tiletune.operator.pointers import Pointer, tensors_of
from tiletune.text.file_names import file_stems

Files = dict[str, bytes]


def bins(shipped: Sequence[Shipped]) -> Files:
    stems = file_stems([each.case.name for each in shipped])
    return {f"{stem}.bin": each.content() for stem, each in zip(stems, shipped, strict=True)}


def _input_file(stem: str, tensor_name: str) -> str:
    return f"{stem}+{file_stems([tensor_name])[0]}.data"  # no stem has a plus sign


def _tensor_entry(each: Shipped, pointer: Pointer, stem: str) -> dict[str, Any]:
    if pointer.is_list or pointer.is_absent:
        what = "a list" if pointer.is_list else "absent"
        raise each.error(f"{pointer.name} is {what}, and msprof has no entry for that")
    (tensor,) = pointer.tensors
    if 0 in tensor.shape:
        raise each.error(f"msprof takes no empty tensor, and {tensor.name} is one")
    is_output = tensor.role == "output"
    return {
        "param_type": "output" if is_output else "input",
        "name": tensor.name,
        "type": tensor.dtype.name,
        "shape": list(tensor.shape) or [1],
        **({} if is_output else {"data_path": _input_file(stem, tensor.name)}),
    }


def _tiling_entry(stem: str, content: bytes) -> dict[str, Any]:
    path = f"{stem}.bin"
    return {"param_type": "tiling", "tiling_data_size": len(content), "tiling_data_path": path}


def _parameters(each: Shipped, stem: str, content: bytes) -> Iterator[dict[str, Any]]:
    """One entry for each parameter of the kernel, since msprof passes them by position."""
    operator = each.case.operator
    kinds, tensors = each.parameters(), iter(operator.pointers)
    if "value" in kinds and (kinds.count("value") + kinds.count("tiling") > 1 or not content):
        raise each.error(
            "msprof has no entry for parameters that are passed by value; "
            "give the kernel one tiling parameter, or export with --to csv or --to cpp"
        )
    for kind in kinds:
        if kind == "tensor":
            yield _tensor_entry(each, next(tensors), stem)
        elif kind == "workspace":
            own = operator.workspace(each.tiling)
            yield {"param_type": "workspace", "user_workspace_size": own.size_bytes if own else 0}
        else:
            yield _tiling_entry(stem, content)


def _tiling_bytes(each: Shipped) -> bytes:
    """A compiled kernel may have no struct. Its tiling parameter, if it has one, is then unread."""
    operator = each.case.operator
    if operator.struct or operator.checked_code != "source":
        return each.content()
    return bytes(8) if "tiling" in each.parameters() else b""


def msprof(shipped: Sequence[Shipped], kernel_path: str | None, kernel_name: str | None) -> Files:
    """A JSON for each case, since msprof profiles one at a time. Its paths are relative to it."""
    files = {}
    for stem, each in zip(file_stems([each.case.name for each in shipped]), shipped, strict=True):
        operator = each.case.operator
        if content := _tiling_bytes(each):
            files[f"{stem}.bin"] = content
        parameters = list(_parameters(each, stem, content))
        name = kernel_name or operator.entry_name.partition("<")[0]
        config = {
            "kernel_name": name,
            "kernel_path": kernel_path or f"{name}.o",
            "blockdim": each.block_dim,
            "mode": "onboard",
            "device_id": 0,
            **({"tiling_key": each.key} if "tilingKey" in each.tiling else {}),
            "magic": "RT_DEV_BINARY_MAGIC_ELF" + ("" if operator.mixed else "_AIVEC"),
            "test_cases": [{"case_name": stem, "param_desc": parameters}],
        }
        files[f"{stem}.json"] = (json.dumps(config, indent=2) + "\n").encode()
    return files


def input_files(shipped: Sequence[Shipped], seed: int) -> Iterator[tuple[str, bytes]]:
    """The data that `verify` runs on, one tensor at a time."""
    for stem, each in zip(file_stems([each.case.name for each in shipped]), shipped, strict=True):
        operator = each.case.operator
        inputs = operator.inputs(seed)
        for tensor in tensors_of(operator.pointers):
            if tensor.role != "output":
                yield (
                    _input_file(stem, tensor.name),
                    inputs[operator.memory_of(tensor).name].tobytes(),
                )
