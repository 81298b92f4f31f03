"""The tiling rule of an operator's folder: its host function, told of more or less of the chip."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from tiletune.ascendc.framework.calls import Answer, Call
from tiletune.ascendc.framework.host import Host
from tiletune.ascendc.framework.kernels import Kernels
from tiletune.ground.dtypes import uint8
from tiletune.ground.errors import suggest
from tiletune.ground.findings import Code, Refusal
from tiletune.operator.expressions import Undefined
from tiletune.operator.parts import SYSTEM_WORKSPACE_BYTES, TilingRule
from tiletune.operator.space import LAUNCH_FIELDS, Chooser, Tiling
from tiletune.operator.structs import Struct
from tiletune.ops.custom.keys import Choices, Formula, expressions_of
from tiletune.ops.custom.rule import FieldValue, SpecRule
from tiletune.ops.custom.values import MAX_TENSOR_BYTES
from tiletune.program.memory import Tensor
from tiletune.text.kinds import Integer, Kind

CORES, UB_BYTES = "hostCores", "hostUbBytes"

_OWN_NAMES = (CORES, UB_BYTES, *LAUNCH_FIELDS)
_UB_SHARES = [n / 64 for n in (64, 56, 48, 40, 32, 28, 24, 20, 16, 12, 8, 6, 4, 3, 2)]
_UB_STEP_BYTES = 256
_SURVEY_LIMIT_S = 0.05  # a host that is told of a smaller chip may well not end


def raised(answer: Answer) -> Answer:
    """The answer, unless it is a refusal."""
    if found := answer.refusal:
        raise Refusal(found.code, found.message, *found.where, fix=found.fix)
    return answer


class HostRule(TilingRule):
    """A spec's `space` and `derive` may set fields after the host has. Raises InputError."""

    def __init__(
        self,
        host: Host,
        kernels: Kernels,
        call: Call,
        stock: Answer,
        constants: Mapping[str, Any],
        space: Mapping[str, Choices],
        formulas: Mapping[str, Formula],
    ) -> None:
        self._host, self._kernels, self._call = host, kernels, call
        self._constants, self._space, self._formulas = constants, space, formulas
        self._whole_chip = host.chip.vector_cores, host.chip.ub_reported_bytes
        self._answers = {self._whole_chip: stock}
        self.listed_knobs = space.keys()
        self._structs: dict[tuple[str, int], Struct] = {}
        told: dict[str, Kind[Any]] = {CORES: Integer(1, 1024), UB_BYTES: Integer(1, 1 << 24)}
        self.fields = told | {name: FieldValue(None) for name in LAUNCH_FIELDS}
        own = self.struct_of(stock)
        for name, expressions in [
            *((k, v.items) for k, v in space.items()),
            *((k, expressions_of(v)) for k, v in formulas.items()),
        ]:
            if name not in self.fields and not any(
                name in x.names for each in formulas.values() for x in expressions_of(each)
            ):
                hint = suggest(name, self.fields)
                raise expressions[0].node.error(f"the tiling has no field {name}; {hint}")
            if name in told and name in formulas:
                raise expressions[0].node.error(f"{name} is a knob; give it values under space")
        self._own = SpecRule(own, constants, space, formulas, None, more=told)
        self.fields |= {k: v for k, v in self._own.fields.items() if k not in self.fields}
        self.knobs = told | {name: self.fields[name] for name in space}
        self.derived = {k: v for k, v in self.fields.items() if k not in self.knobs}

    def answer(self, knobs: Tiling) -> Answer:
        """Raises Refusal."""
        told = knobs.get(CORES, self._whole_chip[0]), knobs.get(UB_BYTES, self._whole_chip[1])
        if told not in self._answers:
            self._answers[told] = self._host.call(self._call, cores=told[0], ub_bytes=told[1])
        return raised(self._answers[told])

    def struct_of(self, answer: Answer) -> Struct:
        """With `data.` before a field whose name is taken. Its fields become the rule's."""
        struct = self._kernels.struct(answer)
        if (known := (struct.name, struct.size_bytes)) not in self._structs:
            fields = tuple(
                replace(each, name=f"data.{each.name}") if each.name in _OWN_NAMES else each
                for each in struct.fields
            )
            self._structs[known] = replace(struct, fields=fields)
            self.fields |= {x.name: FieldValue(x) for x in fields if x.name not in self.fields}
        return self._structs[known]

    def _made(self, answer: Answer) -> Tiling:
        struct = self.struct_of(answer)
        fields = struct.unpack(answer.data.ljust(struct.size_bytes, b"\0"))
        return {"tilingKey": answer.key, "blockDim": answer.block_dim, **fields}

    def packed(self, tiling: Tiling) -> bytes:
        """The host's own bytes, with each field that the tiling has changed."""
        answer = self.answer(tiling)
        made, struct = self._made(answer), self.struct_of(answer)
        changed = [
            x for x in struct.fields if repr(tiling.get(x.name, made[x.name])) != repr(made[x.name])
        ]
        if not changed:
            return answer.data
        return replace(struct, fields=tuple(changed)).pack(tiling, answer.data)

    def made_by_host(self, knobs: Tiling) -> Tiling:
        """The host's own tiling. A knob that is left out is the chip's. Raises Refusal."""
        told = dict(zip((CORES, UB_BYTES), self._whole_chip, strict=True)) | knobs
        return told | self._made(self.answer(told))

    def stock(self) -> Tiling:
        """Every field, so that `derive` does not replace the host's own."""
        made = self.made_by_host({})
        return {name: self._first_choice(name, made) for name in self._space} | made

    def _first_choice(self, name: str, made: Tiling) -> Any:
        with suppress(Undefined, IndexError):
            return made[name] if name in made else self._own.choices(name, made)[0]
        return 0

    def restock(self, knobs: Tiling, given: Tiling) -> Tiling:
        """With a `space`, `derive` is for the tilings that are not the host's own."""
        if self._space and all(given.get(name, each) == each for name, each in knobs.items()):
            return self.stock()
        made = self._made(self.answer(knobs | given))
        return {name: made.get(name, value) for name, value in knobs.items()}

    def derive(self, knobs: Tiling) -> Tiling:
        made = self._made(self.answer(knobs))
        if not self._formulas:
            return made
        kept = {name: value for name, value in made.items() if name not in self._formulas}
        derived = self._own.derive(kept | knobs)
        return made | {name: derived[name] for name in self._formulas}

    @cached_property
    def _distinct(self) -> dict[int, list[int]]:
        """UB sizes by core count. Of all that give one launch, only the largest are kept."""
        cores, whole_bytes = self._whole_chip
        sizes = [
            whole_bytes,
            *(int(whole_bytes * x) // _UB_STEP_BYTES * _UB_STEP_BYTES for x in _UB_SHARES[1:]),
        ]
        first: dict[object, tuple[int, int]] = {}
        for count in range(cores, 0, -1):
            for size in filter(None, sizes):
                answer = self._answers.get((count, size)) or self._host.call(
                    self._call, cores=count, ub_bytes=size, limit_s=_SURVEY_LIMIT_S
                )
                if answer.refusal and answer.refusal.code is Code.TIMEOUT:
                    break
                if not answer.refusal and answer.launch not in first:
                    first[answer.launch], self._answers[count, size] = (count, size), answer
        distinct: dict[int, list[int]] = {}
        for count, size in sorted(first.values()):
            distinct.setdefault(count, []).append(size)
        return distinct

    def _choices(self, name: str, choose: Chooser) -> Sequence[int]:
        if name in choose.given:
            return ()
        if name in self._space:
            return self._own.choices(name, choose.knobs)
        if name == CORES:
            return list(self._distinct)
        is_surveyed = CORES not in choose.given and CORES not in self._space
        every = {size for sizes in self._distinct.values() for size in sizes}
        return (is_surveyed and self._distinct.get(choose.knobs[CORES])) or sorted(every)

    def space(self, choose: Chooser) -> None:
        try:
            for name in CORES, UB_BYTES:
                choose(name, self._choices(name, choose))
            made = self._made(self.answer(choose.knobs))
            for name in self._space:
                if name not in (CORES, UB_BYTES):
                    choose(name, self._own.choices(name, made | choose.knobs))
            self.derive({**choose.given, **choose.knobs})
        except Undefined as undefined:
            choose.require(False, str(undefined))
        except Refusal as refusal:
            choose.require(False, refusal.finding.message)

    def workspace_bytes(self, tiling: Tiling) -> int:
        return self.answer(tiling).workspace_bytes

    def workspace(self, tiling: Tiling) -> Tensor:
        """The kernel's pointer is always 16 MiB into what the host has asked for."""
        size_bytes = max(self.workspace_bytes(tiling) - SYSTEM_WORKSPACE_BYTES, 0)
        if size_bytes > MAX_TENSOR_BYTES:
            message = f"the host asks for a workspace of {self.workspace_bytes(tiling):,} B"
            raise Refusal(Code.TOO_LARGE, message, fix="use a smaller shape")
        return Tensor("workspace", uint8, (size_bytes,), "workspace")
