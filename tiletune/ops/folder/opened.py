"""An operator's folder that a spec has named, with what has been built of it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tiletune.ascendc.framework.folders import Found
from tiletune.ascendc.framework.host import Host, NoKernel
from tiletune.ascendc.framework.kernels import Kernels
from tiletune.ascendc.framework.repository import plain_name
from tiletune.chips import Chip
from tiletune.ground.errors import some_of, suggest
from tiletune.ground.findings import Refusal
from tiletune.operator.user_code import UserPath
from tiletune.text.tree import Node


class Opened(NamedTuple):
    host: Host
    kernels: Kernels


class Folder:
    """`node` is the spec's `op`."""

    def __init__(self, place: UserPath, node: Node, operators: Sequence[Found]) -> None:
        self.place, self.node, self.operators = place, node, operators
        self._opened: dict[str, Opened | Refusal] = {}

    def found(self, name: str | None) -> Found:
        """Raises InputError."""
        names = [each.name for each in self.operators]
        chosen = [x for x in self.operators if plain_name(x.name) == plain_name(name or x.name)]
        if not chosen:
            raise self.node.error(
                f"the folder has no operator {name!r}; {suggest(str(name), names)}"
            )
        if chosen[1:]:
            message = f"the folder holds {some_of(names)}; name one, as in 'operator: {names[0]}'"
            raise self.node.error(message)
        return chosen[0]

    def open(
        self,
        chip: Chip,
        name: str | None = None,
        include: Sequence[Path] = (),
        defines: Mapping[str, str] = {},
    ) -> Opened:
        """Builds the host, once. Raises InputError, or Refusal where it does not build."""
        found = self.found(name)
        if (facts := repr([chip.dump(), found.name, include, defines])) not in self._opened:
            try:
                host = Host(found, chip, include, defines)
                self._opened[facts] = Opened(host, Kernels(host))
            except NoKernel as lack:
                raise self.node.error(f"{found.name} cannot be run: {lack}") from None
            except Refusal as refusal:
                self._opened[facts] = refusal
        if isinstance(opened := self._opened[facts], Refusal):
            raise opened.with_traceback(None)
        return opened
