"""The worked examples of the vendor's API reference."""

import json

import numpy as np
import pytest

from tests.support import CHIP, DATA, codes
from tiletune.checks import check
from tiletune.emulator.plain import run_plain
from tiletune.ground.dtypes import dtype_named, uint8, uint32
from tiletune.program.builder import build
from tiletune.program.isa.copies import DataCopyExtParams, DataCopyPadParams, DataCopyParams
from tiletune.program.isa.lanes import BinaryRepeatParams, CopyRepeatParams
from tiletune.program.isa.trans5hd import TransDataTo5HDParams
from tiletune.program.memory import Tensor

DOCUMENT = json.loads((DATA / "isa_examples.json").read_text())
EXAMPLES = DOCUMENT["examples"] if isinstance(DOCUMENT, dict) else DOCUMENT
BUFFER_BYTES = 2048


def picked(kind, params):
    return kind(**{name: params[name] for name in kind._fields if name in params})


def issue(core, example, dst, sources, mode):
    name, p = example["instruction"], example["params"]
    src = next(iter(sources.values()), None)
    if name == "DataCopy":
        core.DataCopy(dst, src, p.get("count") or picked(DataCopyParams, p))
    elif name == "DataCopyPad":
        if "SetPadValue" in p:
            core.SetPadValue(p["SetPadValue"])
        core.DataCopyPad(dst, src, picked(DataCopyExtParams, p), picked(DataCopyPadParams, p))
    elif name == "TransDataTo5HD":
        views = (dst, "dstListByteOffsets"), (src, "srcListByteOffsets")
        lists = [view.blocks(n // view.dtype.size for n in p[key]) for view, key in views]
        core.TransDataTo5HD(*lists, picked(TransDataTo5HDParams, p))
    elif name == "Cast":
        core.Cast(dst, src, mode, p["count"])
    elif name == "CreateVecIndex":
        core.CreateVecIndex(dst, p["firstValue"], p["count"])
    elif name == "Gather":
        core.Gather(dst, src, sources["srcOffset"], p["srcBaseAddr"], p["count"])
    elif name == "Brcb":
        core.Brcb(dst, src, **p)
    elif name == "Select":
        core.Select(
            dst,
            sources["selMask"],
            src,
            sources.get("src1", p.get("scalar")),
            p["mode"],
            p["count"],
        )
    elif name == "Copy":
        core.Copy(dst, src, p["mask"], p["repeatTime"], picked(CopyRepeatParams, p))
    elif "Reduce" in name:
        getattr(core, name[:-3])(name[-3:], dst, src, **p)
    else:
        extent = (
            [p["count"]]
            if "count" in p
            else [p["mask"], p["repeatTime"], picked(BinaryRepeatParams, p)]
        )
        getattr(core, name)(
            dst, *sources.values(), *[p["scalar"]] if "scalar" in p else [], *extent
        )


def run(example, mode=None):
    """The destination's elements, and which of them the instruction defined."""
    dtype = dtype_named(example["dtype"])
    result_dtype = dtype_named(example["params"].get("dstDtype", example["dtype"]))
    direction = example["params"].get("direction", "UB_UB")
    dtypes = {
        name: {"selMask": uint8, "srcOffset": uint32}.get(name, dtype) for name in example["input"]
    }
    inputs = {
        name: np.array([each or 0 for each in values]).astype(dtypes[name].numpy)
        for name, values in example["input"].items()
    }
    tensors = [Tensor(name, dtypes[name], values.shape) for name, values in inputs.items()]
    out = Tensor("dst", result_dtype, (BUFFER_BYTES // result_dtype.size,), "output")

    def kernel(core):
        sources = {each.name: core.GlobalTensor(each.name) for each in tensors}
        for tensor in tensors if direction != "GM_UB" else ():
            local = core.TBuf(tensor.name, BUFFER_BYTES).Get(tensor.dtype)
            core.DataCopyPad(local, sources[tensor.name], DataCopyExtParams(1, tensor.size_bytes))
            sources[tensor.name] = local
        if direction == "UB_GM":
            issue(core, example, core.GlobalTensor("dst"), sources, mode)
            return
        dst = core.TBuf("dst", BUFFER_BYTES).Get(result_dtype)
        issue(core, example, dst, sources, mode)
        core.DataCopyPad(core.GlobalTensor("dst"), dst, DataCopyExtParams(1, BUFFER_BYTES))

    program = build(kernel, [*tensors, out])
    assert codes(check(program, CHIP)) <= {"unwritten-output"}
    outputs, findings = run_plain(program, inputs)
    assert not findings
    return outputs[out].values.view(result_dtype.numpy), ~outputs[out].undefined


@pytest.mark.parametrize(
    "example", EXAMPLES, ids=lambda each: f"{each['instruction']}-{each['dtype']}"
)
def test_example(example):
    if "indices" in example["expected"]:
        values, _ = run(example)
        assert values[:4:2].tolist() == example["expected"]["values"]
        assert values.view(np.uint16)[1:4:2].tolist() == example["expected"]["indices"]
        return
    for mode, expected in example["expected"].items():
        values, defined = run(example, mode)
        given = np.array([each is not None for each in expected])
        wanted = np.array([each for each in expected if each is not None]).astype(values.dtype)
        is_filler = (
            example["instruction"] == "DataCopyPad" and example["params"]["direction"] == "GM_UB"
        )
        # A load's dummy bytes count as undefined, though the examples show what they hold.
        assert is_filler or defined[: given.size][given].all()
        assert not defined[: given.size][~given].any()
        np.testing.assert_allclose(
            values[: given.size][given].astype(np.float64),
            wanted.astype(np.float64),
            example.get("rtol", 0),
        )
