"""An operator's host functions, built and running: each call of them takes about a millisecond."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any

from tiletune.ascendc.framework import wire
from tiletune.ascendc.framework.building import build_host
from tiletune.ascendc.framework.calls import Answer, Call, Operand, Shape
from tiletune.ascendc.framework.combinations import matching
from tiletune.ascendc.framework.definition import Combination, Port, definition_of
from tiletune.ascendc.framework.enums import type_number
from tiletune.ascendc.framework.folders import UNITS, Found
from tiletune.ascendc.framework.process import HostProcess
from tiletune.ascendc.framework.replies import failure_in
from tiletune.ascendc.framework.repository import plain_name, text_of
from tiletune.ascendc.framework.structs import Layouts
from tiletune.chips import Chip
from tiletune.ground.arith import ceil_div
from tiletune.ground.findings import Code, Refusal

TIME_LIMIT_S = 2.0
MAX_READ_ELEMENTS = 1 << 22

_UNKNOWN_RANK = (-2,)
_KEPT_BYTES = 256  # of the L1, by the system


class NoKernel(Exception):
    """The operator has nothing that runs on this chip. The text says why."""


class Host:
    """Raises NoKernel, or Refusal where the host cannot be built.

    `read_inputs` are those whose values it reads: the declared ones, and any that a call has shown.
    """

    def __init__(
        self,
        found: Found,
        chip: Chip,
        include: Sequence[Path] = (),
        defines: Mapping[str, str] = {},
    ) -> None:
        if found.reason:
            raise NoKernel(found.reason)
        self.found, self.chip, self.include, self.defines = found, chip, include, defines
        self.built = build_host(found, include, defines)
        is_a3 = chip.base.lower().startswith(UNITS[1])
        family = "Ascend910_93" if is_a3 else "Ascend910B"
        self._process = HostProcess(self.built.executable, chip.base, family)
        self._described = self._process.ask("describe", TIME_LIMIT_S)
        if "fault" in self._described:
            raise failure_in(self._described, self.built, TIME_LIMIT_S)
        noted = self._own_notes()
        units = [each for each in UNITS[:: -1 if is_a3 else 1] if each in noted["chips"]]
        if not units:
            raise NoKernel("it has no kernel for Atlas A2 or A3: its OpDef lists only other chips")
        if "is_mc2" in noted:
            message = "MC2, for an operator that spans several devices, is not modelled"
            raise Refusal(Code.UNSUPPORTED_CALL, message, fix="only vector operators can be run")
        if not noted["tiles"]:
            raise NoKernel("it has no tiling function for Atlas A2 or A3 in its folder")
        self.unit = units[0]
        self.definition = definition_of(noted, noted["chips"][self.unit])
        self.read_inputs = {each.name for each in self.definition.inputs if each.is_read}
        self._combinations: dict[str, Combination] = {}

    def _own_notes(self) -> Mapping[str, Any]:
        operators = self._described["operators"]
        named = [x for x in operators if plain_name(x["name"]) == plain_name(self.found.name)]
        if not operators:
            raise NoKernel("it has no OpDef in op_host")
        return dict((named or operators)[0])

    @cached_property
    def layouts(self) -> Layouts:
        include = [*self.include, *self.found.repository.include]
        structs = self._described["structs"]
        return Layouts(self.definition.name, structs, self.built.sources, include, self.defines)

    def _ask(self, verb: str, told: str, call: Call, limit_s: float, *node: Any) -> dict[str, Any]:
        """Asks again, with an input's values, whenever the host turns out to read them."""
        while True:
            self._require_values(call)
            words = wire.node_words(self.definition, call, *node, self.read_inputs)  # type: ignore[call-arg]
            reply = self._process.ask(f"{verb} {self.definition.name} {told} {words}", limit_s)
            if "wants" not in reply:
                return reply
            operands = (
                (x.name, call.inputs.get(x.name, Operand())) for x in self.definition.inputs
            )
            name = [name for name, each in operands for _ in each.shapes or ()][reply["wants"]]
            self.read_inputs.add(name)
            if call.inputs[name].values is None:
                message = f"the host reads the values of {name}, and none are given"
                raise Refusal(Code.INVALID_CASE, message, fix=f"give {name} values")

    def _require_values(self, call: Call) -> None:
        for name in self.read_inputs.intersection(call.inputs):
            if sum(map(prod, call.inputs[name].shapes or ())) > MAX_READ_ELEMENTS:
                message = f"the host reads {name}, which has over {MAX_READ_ELEMENTS:,} elements"
                raise Refusal(Code.TOO_LARGE, message, fix="use a smaller shape")

    def _told(self, cores: int | None, ub_bytes: int | None) -> str:
        chip = self.chip
        cores = chip.vector_cores if cores is None else cores
        cubes = ceil_div(cores * chip.cube_cores, chip.vector_cores)
        ub_bytes = chip.ub_reported_bytes if ub_bytes is None else ub_bytes
        return f"{cores} {cubes} {ub_bytes} {chip.l1_bytes - _KEPT_BYTES} {chip.l2_bytes}"

    def combination(self, call: Call) -> Combination:
        """The first that suits the call; among several, the one that InferDataType gives."""
        asked = [
            [(name, x.dtype, x.format, x.shapes == ()) for name, x in side.items()]
            for side in (call.inputs, call.outputs)
        ]
        if (key := repr([asked, call.attributes])) not in self._combinations:
            found = matching(self.definition, call)
            if len({each.outputs for each in found}) > 1:
                node = found[0], self._first_shapes(call)
                reply = self._ask("dtypes", self._told(None, None), call, TIME_LIMIT_S, *node)
                present = [n for n, shapes in enumerate(node[1]) for _ in shapes]
                inferred = list(zip(present, reply.get("dtypes", ()), strict=False))
                found.sort(
                    key=lambda x: sum(type_number(x.outputs[n].dtype) != t for n, t in inferred)
                )
            self._combinations[key] = found[0]
        return self._combinations[key]

    def _first_shapes(self, call: Call) -> list[tuple[Shape, ...]]:
        """Of each output, before InferShape or for lack of it: as given, or like an input's."""
        shapes = {
            x.name: call.inputs.get(x.name, Operand()).shapes or () for x in self.definition.inputs
        }

        def like(port: Port) -> tuple[Shape, ...]:
            if (given := call.outputs.get(port.name, Operand()).shapes) is not None:
                return given
            if port.in_place:
                return shapes[port.name]
            alike = [x.name for x in self.definition.inputs if x.is_list == port.is_list]
            found = (shapes.get(name) for name in (port.shape_like, *alike, *shapes))
            return next(filter(None, found), ((),))[: None if port.is_list else 1]

        return [like(each) for each in self.definition.outputs]

    def infers(self, call: Call) -> bool:
        """Whether InferShape gives any of the outputs' shapes."""
        given = (call.outputs.get(each.name, Operand()).shapes for each in self.definition.outputs)
        if None not in given:
            return False
        for file, failure in self.built.failures.items():
            if not self.definition.infers_shapes and "InferShape" in text_of(file):
                fix = "give the shapes under outputs, so that InferShape is not needed"
                raise Refusal(failure.code, failure.message, *failure.where, fix=fix)
        return self.definition.infers_shapes

    def _answer(self, call: Call, told: str, limit_s: float) -> Answer:
        combination, shapes = self.combination(call), self._first_shapes(call)
        verb = "infer" if self.infers(call) else "tile"
        reply = self._ask(verb, told, call, limit_s, combination, shapes)
        if "shapes" in reply:
            inferred = map(tuple, reply["shapes"])
            shapes = [tuple(next(inferred) for _ in each) for each in shapes]
        answer = Answer(None, reply.get("branches", 0), combination, tuple(shapes))
        for port, own in zip(self.definition.outputs, shapes, strict=True):
            if unknown := [each for each in own if min(each, default=0) < 0]:
                given = "no shape" if unknown[0] == _UNKNOWN_RANK else list(unknown[0])
                message = f"InferShape gives {given} for {port.name}"
                refusal = Refusal(Code.INVALID_CASE, message, fix="give its shape under outputs")
                return answer._replace(refusal=refusal.finding)
        if "key" not in reply:
            return answer._replace(refusal=failure_in(reply, self.built, limit_s).finding)
        typed = re.search(r"T = (.+?)[;\]]", reply["typed_by"])
        return answer._replace(
            **{name: reply[name] for name in ("key", "block_dim", "workspace_bytes", "layout")},
            schedule_mode=reply["schedule_mode"],
            data=bytes.fromhex(reply["data"]),
            type_name=typed[1] if typed else "",
            misread=tuple(self._misread(reply["attribute_reads"])),
        )

    def _misread(self, reads: Sequence[tuple[int, int]]) -> Iterator[str]:
        """Whole numbers of any width serve one another, since their low bytes come first."""
        for index, attribute in enumerate(self.definition.attributes):
            float_bytes = {"Float": 4, "Int": 0, "Bool": 0}.get(attribute.type)
            if any(n == index and float_bytes not in (None, read) for n, read in reads):
                yield attribute.name

    def call(
        self,
        call: Call,
        *,
        cores: int | None = None,
        ub_bytes: int | None = None,
        limit_s: float = TIME_LIMIT_S,
    ) -> Answer:
        """Runs InferShape, TilingParse and the tiling function, told of the chip or of less."""
        try:
            return self._answer(call, self._told(cores, ub_bytes), limit_s)
        except Refusal as refusal:
            return Answer(refusal.finding)
