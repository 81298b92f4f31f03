"""A tensor of which only the pages in use take memory."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tiletune.emulator import planes
from tiletune.emulator.capacity import free_memory_bytes
from tiletune.emulator.stores import Dense, bytes_of
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Refusal
from tiletune.program.memory import Region, Tensor
from tiletune.program.steps import Data

PAGE_ELEMENTS = 1 << 16
Pages = Callable[[int], Array]
"""The flat values of each page of an input, by its number."""

_KEPT_PAGES = 256  # of those that can be made again


class Paged:
    """It starts with the values of `pages`, or else undefined. So do reads outside it."""

    def __init__(self, tensor: Tensor, pages: Pages | None) -> None:
        self._tensor, self._pages = tensor, pages
        self._page_bytes = PAGE_ELEMENTS * tensor.dtype.size
        self._clean: dict[int, Dense] = {}
        self._written: dict[int, Dense] = {}

    def _page(self, number: int, *, writes: bool = False) -> Dense:
        if page := self._written.get(number):
            return page
        page = self._clean.pop(number, None) or self._fresh(number)
        (self._written if writes else self._clean)[number] = page
        if len(self._clean) > _KEPT_PAGES:
            del self._clean[next(iter(self._clean))]
        if writes and not len(self._written) % _KEPT_PAGES:
            self._require_memory()
        return page

    def _fresh(self, number: int) -> Dense:
        size_bytes = min(self._tensor.size_bytes - number * self._page_bytes, self._page_bytes)
        if number < 0 or size_bytes <= 0:
            return Dense.fresh(0)
        if self._pages is None:
            return Dense.fresh(size_bytes)
        return Dense(self._pages(number).view(np.uint8), None)

    def _require_memory(self) -> None:
        free_bytes = free_memory_bytes()
        if free_bytes is not None and free_bytes < 8 * _KEPT_PAGES * self._page_bytes:
            message = f"the kernel reads back from {self._tensor.name}, which is too large to hold"
            raise Refusal(Code.TOO_LARGE, message)

    def _pieces(self, region: Region, start: int) -> list[tuple[int, Region, int, slice]]:
        """Each stretch within a page: the page, its shape, its start, and its place in the data."""
        pieces, done = [], 0
        for first in (region.run_offsets().ravel() + start).tolist():
            end = first + region.run_bytes
            while first < end:
                number, within = divmod(first, self._page_bytes)
                length = min(end - first, self._page_bytes - within)
                run = Region(self._tensor, 0, length)
                pieces.append((number, run, within, slice(done, done + length)))
                first, done = first + length, done + length
        return pieces

    def read(self, region: Region, start: int, dtype: np.dtype[Any]) -> Data:
        number, within = divmod(start, self._page_bytes)
        if within + region.reach_bytes <= self._page_bytes:
            return self._page(number).read(region, within, dtype)
        values, undefined = np.zeros((2, region.size_bytes), np.uint8)
        for number, run, within, place in self._pieces(region, start):
            data = self._page(number).read(run, within, planes.BYTE)
            values[place] = data.values
            undefined[place] = 0 if data.undefined is None else data.undefined
        shape = (*region.run_offsets().shape, -1)
        bits = undefined.reshape(shape).view(planes.run_type(dtype.itemsize))
        return Data(values.reshape(shape).view(dtype), bits if bits.any() else None)

    def write(self, region: Region, start: int, data: Data) -> None:
        values, undefined = (each.ravel() for each in bytes_of(data, region))
        for number, run, within, place in self._pieces(region, start):
            self._page(number, writes=True).write(
                run, within, Data(values[place], undefined[place])
            )
