"""An operator's kernel, as the vendor's build would compile it for one answer of its host."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from tiletune.ascendc.compiled_kernel import CompiledKernel
from tiletune.ascendc.framework import entries
from tiletune.ascendc.framework.calls import Answer
from tiletune.ascendc.framework.definition import Combination
from tiletune.ascendc.framework.enums import format_numbers, type_name, type_number
from tiletune.ascendc.framework.host import Host, NoKernel
from tiletune.ascendc.framework.repository import plain_name
from tiletune.ascendc.framework.structs import declarations_of, library_structs, saved_struct
from tiletune.ascendc.toolchain import prelude
from tiletune.ascendc.toolchain.includes import find_sources
from tiletune.ascendc.toolchain.stand_ins import toolkit_stand_in
from tiletune.fingerprints import code_fingerprint, digest
from tiletune.ground.dtypes import uint8, uint32
from tiletune.ground.findings import Code, Refusal
from tiletune.operator.structs import Field, Struct

_STRUCT_IF = "#if !defined(TILETUNE_STRUCT) && ({})\n#define TILETUNE_STRUCT {}\n#endif"


class Kernels:
    """Each build of the kernel, by its types and its key. Raises NoKernel."""

    def __init__(self, host: Host) -> None:
        found, definition = host.found, host.definition
        self._host, self.settings = host, found.repository.settings(definition.name, host.unit)
        source = found.kernel_source(self.settings.kernel_file, definition.kernel_file)
        if source is None:
            raise NoKernel("it has no Ascend C kernel for Atlas A2 or A3 in op_kernel")
        self.source, self._include = source, [*host.include, found.folder / "op_kernel"]
        self._defines = {**self.settings.defines, **host.defines}
        sources = find_sources(source, self._include, self._defines, elsewhere=self._elsewhere)
        self.code = "\n".join(sources.files.values())
        self._words = set(re.findall(r"\w+", " ".join([self.code, *self._defines.values()])))
        self.files = list(dict.fromkeys([*sources.all_files, *host.built.sources]))
        self.fingerprint = digest(code_fingerprint(self.files), self.settings)
        self._probes: dict[str, CompiledKernel] = {}
        self._sources: dict[tuple[Combination, int], entries.Source] = {}
        self._kernels: dict[tuple[Combination, int, str], CompiledKernel] = {}
        self._alike: dict[str, CompiledKernel] = {}

    def _elsewhere(self, name: str) -> Path | str:
        if name.startswith("."):
            return toolkit_stand_in(name)
        repository = self._host.found.repository
        found = toolkit_stand_in(name) or repository.header_in_include(name)
        return found or repository.header_ending_in(name, "op_kernel") or ""

    def _macros(self, combination: Combination) -> dict[str, str]:
        """Only those that the kernel may use, so that one build can serve several types."""
        definition, macros = self._host.definition, dict[str, str]()
        ports, slots = (
            definition.inputs + definition.outputs,
            combination.inputs + combination.outputs,
        )
        for port, slot in zip(ports, slots, strict=True):
            name = port.name.upper()
            macros[f"DTYPE_{name}"] = prelude.c_type(slot.dtype)
            macros[f"ORIG_DTYPE_{name}"] = f"DT_{type_name(type_number(slot.dtype))}"
            macros[f"FORMAT_{name}"] = str(format_numbers()[slot.format])
        is_pasted = not self._words.isdisjoint(("DTYPE_", "ORIG_DTYPE_", "FORMAT_"))
        used = {k: v for k, v in macros.items() if k in self._words or is_pasted}
        return used | self._defines

    def _probe(self, combination: Combination) -> CompiledKernel:
        macros = self._macros(combination)
        if repr(macros) not in self._probes:
            self._probes[repr(macros)] = CompiledKernel(
                source=self.source,
                entry="none",
                chip=self._host.chip,
                time_limit_s=0,
                include=self._include,
                defines=macros,
                declarations=entries.MARKS,
                elsewhere=self._elsewhere,
            )
        return self._probes[repr(macros)]

    def _source(self, answer: Answer) -> entries.Source:
        assert answer.combination
        if (known := (answer.combination, answer.key)) not in self._sources:
            recipe = self._probe(answer.combination).recipe_for(answer.key)
            self._sources[known] = entries.read_source(recipe)
        return self._sources[known]

    def _instance(self, answer: Answer) -> entries.Instance:
        assert answer.combination
        source = self._source(answer)
        if not source.declared:
            return entries.Instance([], "")
        sides = answer.combination.inputs, answer.combination.outputs
        inputs, outputs = ([type_number(each.dtype) for each in side] for side in sides)
        return entries.instance_for(source, answer.key, inputs, outputs)

    def entry_name(self, answer: Answer) -> str:
        """Without template arguments, and even for a kernel that cannot be read."""
        with suppress(Refusal):
            return self._entry(answer).partition("<")[0]
        return self.source.stem

    def _entry(self, answer: Answer) -> str:
        definition, found = self._host.definition, dict(self._source(answer).entries)
        wanted = [plain_name(x) for x in (definition.entry, definition.name, self.source.stem)]
        names = [name for each in wanted for name in found if plain_name(name) == each] or [*found]
        if not names:
            message = f"{self.source.name} has no __global__ function for this chip"
            raise Refusal(Code.BUILD_FAILED, message, fix="add the kernel's entry to that file")
        arguments = self._instance(answer).arguments if found[names[0]] else None
        return names[0] if arguments is None else f"{names[0]}<{', '.join(arguments)}>"

    def _declarations(self, answer: Answer) -> Iterator[str]:
        source, layouts = self._source(answer), self._host.layouts
        own = layouts.for_key(answer.key) or (
            saved_struct(answer.layout) if answer.layout else None
        )
        named = [each for each in layouts.registered.values() if each.name in self._words]
        yield entries.CONSTANTS
        for each in filter(None, [own, *named]):
            yield from declarations_of(each, {*source.defined, *library_structs()})
        default = source.default_struct or (own.name if own else answer.type_name)
        if struct := self._instance(answer).struct:
            yield _STRUCT_IF.format(1, struct)
        for condition, struct in source.keyed:
            holds = condition.replace("TILING_KEY_VAR", f"{answer.key}U")
            yield _STRUCT_IF.format(holds, struct)
        if default:
            yield _STRUCT_IF.format(1, default)

    def kernel(self, answer: Answer) -> CompiledKernel:
        """It is built when it is first run. Raises Refusal."""
        assert answer.combination
        if (known := (answer.combination, answer.key, answer.layout)) not in self._kernels:
            probe, entry = self._probe(answer.combination), self._entry(answer)
            declarations = "\n".join(dict.fromkeys(self._declarations(answer)))
            if (facts := repr([probe.defines, entry, declarations])) not in self._alike:
                self._alike[facts] = probe.with_entry(entry, declarations)
            self._kernels[known] = self._alike[facts]
        return self._kernels[known]

    @cached_property
    def _registered_name(self) -> str:
        names = set(re.findall(r"REGISTER_TILING_DEFAULT ?\( ?([\w:]+)", self.code))
        return names.pop() if len(names) == 1 else ""

    def struct(self, answer: Answer) -> Struct:
        """The layout of the host's bytes. Where none can be read, they are plain words."""
        layouts, size_bytes = self._host.layouts, len(answer.data)
        if answer.layout:
            return saved_struct(answer.layout)
        name = answer.type_name or self._registered_name
        if struct := (name and layouts.plain(name)) or layouts.for_key(answer.key):
            return struct
        dtype = uint8 if size_bytes % 4 else uint32
        words = Field("words", dtype, 0, size_bytes // dtype.size)
        return Struct("TilingData", (words,) * bool(size_bytes), size_bytes)
