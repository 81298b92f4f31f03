"""The one type in which every check speaks, and the table of its codes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning"]


class Code(NamedTuple):
    meaning: str
    fix: str
    severity: Severity = "error"


CODES = {
    "ub-overflow": Code(
        "An access leaves its own buffer, or the buffers leave the UB.",
        "use a smaller tile or fewer buffers, or size the buffer for the tile",
    ),
    "gm-out-of-bounds": Code(
        "An access leaves its tensor or the workspace.",
        "end the last tile and the last core at the tensor's end; copy tails with DataCopyPad",
    ),
    "misaligned": Code(
        "An operand is off its boundary.",
        "make tile sizes and UB offsets multiples of 32 B",
    ),
    "param-range": Code(
        "A parameter is outside its documented range. A warning where that makes a no-op.",
        "bring the parameter into range, or split the call",
    ),
    "div-by-zero": Code("The kernel divides by zero.", "give the divisor a value of at least 1"),
    "narrowing": Code(
        "A value changed when cut to its C type. A warning where that changes no effect.",
        "use a tile or a split that keeps the value within its type",
    ),
    "uninitialized": Code(
        "Undefined data reaches an output, an index or a branch.",
        "store only what was loaded or computed, not padding or a stale buffer",
    ),
    "unwritten-output": Code(
        "No core writes some of the output.",
        "make the cores and their tiles cover the tensor; DataCopy drops a tail under 32 B",
    ),
    "core-overlap": Code(
        "Two cores write the same bytes, or one cached line, with no order between them.",
        "give each core its own range; store tails with DataCopyPad, which is exact to the byte",
    ),
    "race": Code(
        "Two accesses to the same bytes, one a write, are not ordered.",
        "order them with a flag, a queue or a barrier",
    ),
    "sync": Code(
        "A flag is unpaired, or the kernel hangs.",
        "pair every SetFlag with one later WaitFlag of the same event and id",
    ),
    "queue-misuse": Code(
        "A queue call in the wrong state.",
        "take each tensor through AllocTensor, EnQue, DeQue and FreeTensor, once each",
    ),
    "launch": Code(
        "A tilingKey that the kernel lacks, or a blockDim that cannot be launched.",
        "use a tilingKey of this kernel and a blockDim from 1 to the chip's core count",
    ),
    "wrong-result": Code(
        "The output differs from the reference.",
        "check the offsets and strides of the tile that holds the first wrong element",
    ),
    "no-tiling": Code(
        "Nothing is legal for this case.",
        "split the tensor, or use another kernel for this shape",
    ),
    "invalid-case": Code("The case breaks a rule of the operator.", "change the case's keys"),
    "bad-index": Code("An index value is out of range.", "correct the index, or clamp it first"),
    "unsupported-call": Code(
        "A user's kernel makes a call that tiletune does not model.",
        "replace the call with ones that are modelled",
    ),
    "build-failed": Code("A user's kernel does not compile.", "correct the source or the spec"),
    "crash": Code("A user's kernel crashed.", "correct the kernel at that line"),
    "timeout": Code(
        "A user's kernel did not end within its limits.",
        "look for a loop that never ends, or use larger tiles",
    ),
    "regression": Code(
        "A tiling is predicted slower than the baseline's.",
        "restore the baseline's tiling, or run tiletune search --retune",
    ),
    "missing-case": Code(
        "The table lacks a case of the baseline or the spec.",
        "add it with tiletune search SPEC -o TABLE",
    ),
    "duplicate-case": Code("The table has two entries for one case.", "delete one of them"),
    "stock-repaired": Code(
        "The stock tiling was faulty or refused, so another is used.",
        "ship this tiling in place of the stock one; plan --stock shows the fault",
        "warning",
    ),
    "not-dispatched": Code(
        "The vendor would use another kernel or template for this case.",
        "launch this kernel yourself if you want to use this tiling",
        "warning",
    ),
    "stale": Code(
        "The kernel, the chip or the timing model has changed since the entry was made.",
        "refresh it with tiletune search SPEC -o TABLE",
        "warning",
    ),
}


@dataclass(frozen=True)
class Finding:
    """What happened, where, and what would fix it. `count` says how often it happens."""

    code: str
    severity: Severity
    message: str
    fix: str
    where: tuple[str, ...] = ()
    count: int = 1

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "where": list(self.where)}


def finding(
    code: str, message: str, *where: str, fix: str = "", count: int = 1, warning: bool = False
) -> Finding:
    """A finding with its code's severity and, unless one is given, its code's fix."""
    severity = "warning" if warning else CODES[code].severity
    return Finding(code, severity, message, fix or CODES[code].fix, where, count)


class Refusal(Exception):
    """Ends the work on one case or tiling, with a finding."""

    def __init__(self, code: str, message: str, *where: str, fix: str = "") -> None:
        super().__init__(code, message)
        self.finding = finding(code, message, *where, fix=fix)


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in findings if each.severity == "error"]


class Folder:
    """Folds repeats of one fault into the first, with a count."""

    def __init__(self) -> None:
        self._folded: dict[object, Finding] = {}

    def add(self, found: Finding, subject: object = None) -> None:
        """Findings with the same code, severity and `subject` are repeats."""
        key = (found.code, found.severity, subject)
        first = self._folded.get(key)
        self._folded[key] = replace(first, count=first.count + found.count) if first else found

    @property
    def findings(self) -> list[Finding]:
        return list(self._folded.values())
