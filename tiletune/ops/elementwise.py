"""One function applied to every element. This is also the example of how to write an operator."""

from collections.abc import Callable, Mapping

import numpy as np

from tiletune.kernel import (
    BLOCK_BYTES,
    Array,
    Choice,
    Chooser,
    Core,
    DataCopyExtParams,
    ElementType,
    Key,
    Labels,
    Numbers,
    Operator,
    Sample,
    Shape,
    Struct,
    Tensor,
    Tiling,
    Tolerance,
    align_down,
    align_up,
    bfloat16,
    ceil_div,
    float32,
    int32,
    tile_sizes,
    uint64,
)
from tiletune.ops.shared import COUNT, FLOATS

Functions = dict[str, Callable[..., Array]]
BINARY: Functions = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide}
BINARY |= {"max": np.maximum, "min": np.minimum}
UNARY: Functions = {"copy": np.asarray, "abs": np.abs, "exp": np.exp, "sqrt": np.sqrt}


class Elementwise(Operator):
    """Applies one function to each element of one or two tensors."""

    name = "elementwise"
    stock_name = "default"
    example = "function: add\ndtype: float16\nshape: [4096, 4096]"

    dtype = Key(ElementType(), "float16, bfloat16, float32, or int32 where the function allows")
    shape = Key(Shape(), "the shape of every operand")
    function = Key(Choice(*UNARY, *BINARY), "what is applied")

    knobs = dict.fromkeys(("blockDim", "tileLength", "bufferNum"), COUNT)
    struct = Struct.of("ElementwiseTilingData", [("tileLength", uint64), ("bufferNum", uint64)])

    def validate(self) -> None:
        floats_only = self.function in ("div", "abs", "exp", "sqrt")
        self.require_dtype(self.dtype, FLOATS if floats_only else (*FLOATS, int32))

    @property
    def sources(self) -> str:
        return "xy" if self.function in BINARY else "x"

    @property
    def length(self) -> int:
        return self.arguments[0].size_bytes // self.dtype.size

    @property
    def widens(self) -> bool:
        """Whether the kernel computes in float32, as the chip has no bfloat16 arithmetic."""
        return self.dtype is bfloat16 and self.function != "copy"

    def tensors(self) -> list[Tensor]:
        inputs = [Tensor(name, self.dtype, self.shape) for name in self.sources]
        return [*inputs, Tensor("z", self.dtype, self.shape, "output")]

    def share(self, cores: int) -> int:
        """The elements of each core but the last: whole 512 B lines."""
        return align_up(ceil_div(self.length, cores), 512 // self.dtype.size)

    def longest_tile(self, buffers: int) -> int:
        queues = len(self.sources) + (self.function != "copy")
        element_bytes = queues * buffers * self.dtype.size + self.widens * len(self.sources) * 4
        return align_down(self.chip.ub_bytes // element_bytes, BLOCK_BYTES // self.dtype.size)

    def stock(self) -> Tiling:
        tile = min(8192 // self.dtype.size, max(self.share(1), 1))
        cores = min(max(ceil_div(self.length, tile), 1), self.chip.vector_cores)
        return {"blockDim": cores, "tileLength": tile, "bufferNum": 2}

    def space(self, choose: Chooser) -> None:
        most_cores = min(ceil_div(self.length * self.dtype.size + 1, 512), self.chip.vector_cores)
        cores = choose("blockDim", range(1, most_cores + 1))
        buffers = choose("bufferNum", (1, 2))
        choose.require(cores > 0 and buffers > 0, "blockDim and bufferNum must be at least 1")
        longest = self.longest_tile(buffers)
        tile = choose("tileLength", tile_sizes(self.share(cores), longest, 256 // self.dtype.size))
        choose.require(0 < tile <= longest, f"tileLength must be from 1 to {longest}")

    def kernel(self, core: Core, tiling: Tiling) -> None:
        dtype, tile, buffers = self.dtype, tiling["tileLength"], tiling["bufferNum"]
        share = self.share(core.GetBlockNum())
        first = core.GetBlockIdx() * share
        length = max(min(share, self.length - first), 0)

        copies = self.function == "copy"
        position = "VECIN_VECOUT" if copies else "VECIN"
        queues = {
            n: core.TQue(f"{n}Que", position, buffers, tile * dtype.size) for n in self.sources
        }
        z_que = queues["x"] if copies else core.TQue("zQue", "VECOUT", buffers, tile * dtype.size)
        wide = [core.TBuf(f"{n}Wide", tile * 4).Get(float32) for n in self.sources * self.widens]

        for i in core.tiles(ceil_div(int(length), tile)):
            count = min(tile, length - i * tile)
            burst = DataCopyExtParams(1, count * dtype.size)
            for name, queue in queues.items():
                local = queue.AllocTensor(dtype)
                core.DataCopyPad(local, core.GlobalTensor(name)[first + i * tile], burst)
                queue.EnQue(local)
            if not copies:
                sources = [queue.DeQue(dtype) for queue in queues.values()]
                z = z_que.AllocTensor(dtype)
                if self.widens:
                    for widened, source in zip(wide, sources, strict=True):
                        core.Cast(widened, source, "NONE", count)
                    core.Elementwise(self.function.title(), [wide[0], *wide], (count,))
                    core.Cast(z, wide[0], "RINT", count)
                else:
                    core.Elementwise(self.function.title(), [z, *sources], (count,))
                z_que.EnQue(z)
                for queue, source in zip(queues.values(), sources, strict=True):
                    queue.FreeTensor(source)
            z = z_que.DeQue(dtype)
            core.DataCopyPad(core.GlobalTensor("z")[first + i * tile], z, burst)
            z_que.FreeTensor(z)

    def _values(self, seed: int) -> dict[str, Labels]:
        if self.function == "copy" or self.dtype is int32:
            return {name: Labels(self.dtype, 2 * seed + n) for n, name in enumerate(self.sources)}
        low = 0.25 if self.function in ("div", "sqrt") else -4
        return {
            name: Numbers(self.dtype, 2 * seed + n, low, 4) for n, name in enumerate(self.sources)
        }

    def inputs(self, seed: int) -> dict[str, Array]:
        return {name: values.tensor(self.shape) for name, values in self._values(seed).items()}

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        if self.function == "copy":
            return {"z": inputs["x"]}
        exact = np.float32 if self.dtype.is_float else np.int32
        operands = [inputs[name].view(self.dtype.numpy).astype(exact) for name in self.sources]
        return {"z": (BINARY | UNARY)[self.function](*operands).astype(self.dtype.numpy)}

    def tolerance(self, tiling: Tiling) -> Tolerance | None:
        last_bit = {"float16": 2**-10, "bfloat16": 2**-7}.get(self.dtype.name, 2**-22)
        return Tolerance(rtol=last_bit) if self.function in ("div", "exp", "sqrt") else None

    def sample(self, seed: int) -> Sample:
        inputs = {name: values.at for name, values in self._values(seed).items()}

        def expected(positions: Array) -> Array:
            return self.reference({name: at(positions) for name, at in inputs.items()})["z"]

        return Sample(inputs, {"z": expected})
