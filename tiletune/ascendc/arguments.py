"""Lays a kernel's arguments out in global memory, as the framework does before a launch."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tiletune.ascendc.device.protocol import argument_address, window_bits
from tiletune.ground.dtypes import Array, int4, uint64
from tiletune.operator.pointers import Pointer, tensors_of
from tiletune.program.memory import Tensor


def _shared(source: Tensor, result: Tensor) -> Tensor:
    """The one memory of an input and of the output that replaces it, or its first part."""
    is_whole = source.size_bytes == result.size_bytes
    shape = result.shape if is_whole else (source.size_bytes // result.dtype.size,)
    shape = (2 * shape[0],) if result.dtype is int4 and not is_whole else shape
    return replace(result, shape=shape, role="inout")


def _list_head(pointer: Pointer) -> list[int]:
    """A list's words before its addresses: their offset, and each tensor's rank and shape.

    Above the first rank is the number of tensors, and above each other that tensor's position.
    """
    words = [
        word
        for n, each in enumerate(pointer.tensors)
        for word in ((n or len(pointer.tensors)) << 32 | len(each.shape), *each.shape)
    ]
    return [8 * (1 + len(words)), *words]


class Arguments:
    """The memories behind a kernel's pointers, and each pointer's address.

    `data` hold the tensors. A list also has a memory that describes it, with `descriptions` for
    its values. `home` gives the memory of each tensor, by the tensor's name.
    """

    def __init__(self, pointers: Sequence[Pointer]) -> None:
        self.pointers = pointers
        self.home = {each.name: each for each in tensors_of(pointers)}
        by_name = {each.name: each for each in pointers}
        for pointer in filter(lambda each: each.same_as, pointers):
            sources = by_name[str(pointer.same_as)].tensors
            for source, result in zip(sources, pointer.tensors, strict=True):
                self.home[source.name] = self.home[result.name] = _shared(source, result)
        self.data = list(dict.fromkeys(self.home.values()))
        self._given = {
            self.home[each.name]: each for each in tensors_of(pointers) if each.role != "output"
        }
        heads = {each.name: _list_head(each) for each in pointers if each.is_list}
        lists = {
            name: Tensor(
                f"the list {name}", uint64, (len(head) + len(by_name[name].tensors),), sparse=True
            )
            for name, head in heads.items()
        }
        self.memories = [*self.data, *lists.values()]
        self.window_bits = window_bits(len(self.memories) + 1)  # with the workspace
        place = {
            each: argument_address(n, self.window_bits) for n, each in enumerate(self.memories)
        }
        self.descriptions: dict[str, Array] = {}
        self.addresses: list[int] = []
        for pointer in pointers:
            starts = [place[self.home[each.name]] for each in pointer.tensors]
            if own := lists.get(pointer.name):
                self.descriptions[own.name] = np.array(heads[pointer.name] + starts, np.uint64)
            self.addresses.append(place[own] if own else starts[0] if starts else 0)

    def given(self, memory: Tensor) -> Tensor:
        """The input or inout tensor whose values a memory starts with."""
        return self._given[memory]

    def by_tensor(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        """The inputs by their own names, from those by their memories'."""
        return {each.name: inputs[memory.name] for memory, each in self._given.items()}

    def by_memory(self, expected: Mapping[str, Array]) -> dict[str, Array]:
        """Expected outputs, each masked where its memory goes on beyond it."""
        whole = dict(expected)
        for name, values in expected.items():
            if rest := self.home[name].unpacked.size_bytes // values.itemsize - values.size:
                mask = np.append(np.ma.getmaskarray(values), np.ones(rest, bool))
                whole[name] = np.ma.array(np.resize(np.ma.getdata(values), mask.size), mask=mask)
        return whole
