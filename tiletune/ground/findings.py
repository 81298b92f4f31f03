"""The one type in which every check speaks, and the table of its codes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from typing import Any, Literal, NamedTuple, Self

Severity = Literal["error", "warning"]


class Remains(IntEnum):
    """What can still be checked after an error."""

    NOTHING = 0  # the kernel does not get to its end
    ORDER = 1  # races and time, but what the chip would compute is anybody's guess
    VALUES = 2


class Traits(NamedTuple):
    """What a code means, its general fix, and what follows from an error that has it.

    With `for_every_tiling`, no search can avoid it.
    """

    meaning: str
    fix: str
    severity: Severity = "error"
    remains: Remains = Remains.NOTHING
    for_every_tiling: bool = False


class Code(StrEnum):
    """The kind of a finding. It equals its name in reports, such as "ub-overflow"."""

    traits: Traits

    def __new__(cls, name: str, traits: Traits) -> Self:
        code = str.__new__(cls, name)
        code._value_, code.traits = name, traits
        return code

    def __repr__(self) -> str:
        return repr(self.value)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return code_named, (self.value,)

    UB_OVERFLOW = (
        "ub-overflow",
        Traits(
            "An access leaves its own buffer, or the buffers leave the UB.",
            "use a smaller tile or fewer buffers, or size the buffer for the tile",
            remains=Remains.ORDER,
        ),
    )
    GM_OUT_OF_BOUNDS = (
        "gm-out-of-bounds",
        Traits(
            "An access leaves its tensor or the workspace.",
            "end the last tile and the last core at the tensor's end; copy tails with DataCopyPad",
            remains=Remains.VALUES,
        ),
    )
    MISALIGNED = (
        "misaligned",
        Traits(
            "An operand is off its boundary.",
            "make tile sizes and UB offsets multiples of 32 B",
            remains=Remains.VALUES,
        ),
    )
    PARAM_RANGE = (
        "param-range",
        Traits(
            "A parameter is outside its documented range. A warning where that makes a no-op.",
            "bring the parameter into range, or split the call",
            remains=Remains.ORDER,
        ),
    )
    DIV_BY_ZERO = (
        "div-by-zero",
        Traits("The kernel divides by zero.", "give the divisor a value of at least 1"),
    )
    NARROWING = (
        "narrowing",
        Traits(
            "A value changed when cut to its C type. A warning where that changes no effect.",
            "use a tile or a split that keeps the value within its type",
            remains=Remains.VALUES,
        ),
    )
    UNINITIALIZED = (
        "uninitialized",
        Traits(
            "Undefined data reaches an output, an index or a branch.",
            "store only what was loaded or computed, not padding or a stale buffer",
            remains=Remains.VALUES,
        ),
    )
    UNWRITTEN_OUTPUT = (
        "unwritten-output",
        Traits(
            "No core writes some of the output.",
            "make the cores and their tiles cover the tensor; DataCopy drops a tail under 32 B",
            remains=Remains.VALUES,
        ),
    )
    CORE_OVERLAP = (
        "core-overlap",
        Traits(
            "Two cores write the same bytes, or one cached line, with no order between them.",
            "give each core its own range; "
            "store tails with DataCopyPad, which is exact to the byte",
        ),
    )
    RACE = (
        "race",
        Traits(
            "Two accesses to the same bytes, one a write, are not ordered.",
            "order them with a flag, a queue or a barrier",
            remains=Remains.VALUES,
        ),
    )
    SYNC = (
        "sync",
        Traits(
            "A flag is unpaired, or the kernel hangs. A warning for a shared id or idle TPipe.",
            "pair every SetFlag with one later WaitFlag of the same event and id",
            remains=Remains.VALUES,
        ),
    )
    REGISTER_LEFT_SET = (
        "register-left-set",
        Traits(
            "A kernel ends with an atomic mode, counter mode or a mask of its own still on.",
            "end with SetAtomicNone, SetMaskNorm and ResetMask",
            severity="warning",
        ),
    )
    QUEUE_MISUSE = (
        "queue-misuse",
        Traits(
            "A queue call in the wrong state. A warning for a leak, or a use after FreeTensor.",
            "take each tensor through AllocTensor, EnQue, DeQue and FreeTensor, once each",
            remains=Remains.VALUES,
        ),
    )
    LAUNCH = (
        "launch",
        Traits(
            "A tilingKey that the kernel lacks, or a blockDim that cannot be launched.",
            "use a tilingKey of this kernel and a blockDim from 1 to the chip's core count",
        ),
    )
    WRONG_RESULT = (
        "wrong-result",
        Traits(
            "The output differs from the reference.",
            "check the offsets, strides and operands of the calls behind the first wrong element",
        ),
    )
    NO_TILING = (
        "no-tiling",
        Traits(
            "Nothing is legal for this case.",
            "split the tensor, or use another kernel for this shape",
        ),
    )
    INVALID_CASE = (
        "invalid-case",
        Traits("The case breaks a rule of the operator.", "change the case's keys"),
    )
    BAD_INDEX = (
        "bad-index",
        Traits("An index value is out of range.", "correct the index, or clamp it first"),
    )
    UNSUPPORTED_CALL = (
        "unsupported-call",
        Traits(
            "A user's kernel makes a call that tiletune does not model.",
            "replace the call with ones that are modelled",
            for_every_tiling=True,
        ),
    )
    BUILD_FAILED = (
        "build-failed",
        Traits(
            "A user's kernel does not compile.",
            "correct the source or the spec",
            for_every_tiling=True,
        ),
    )
    CRASH = "crash", Traits("A user's kernel crashed.", "correct the kernel at that line")
    TIMEOUT = (
        "timeout",
        Traits(
            "A user's kernel did not end within its time limit.",
            "look for a loop that never ends; or if the case is only large, raise time_limit",
        ),
    )
    TOO_LARGE = (
        "too-large",
        Traits(
            "A user's kernel makes more calls, or needs more memory, than tiletune can hold.",
            "use larger tiles, more cores, or a smaller shape",
        ),
    )
    ACL_MISUSE = (
        "acl-misuse",
        Traits(
            "A program's host makes an ACL call that fails.",
            "correct the call's arguments, and check what it returns",
        ),
    )
    MAIN_FAILED = (
        "main-failed",
        Traits(
            "A program's main returns a status other than 0.",
            "see what the program has printed",
        ),
    )
    REGRESSION = (
        "regression",
        Traits(
            "A tiling is predicted slower than the baseline's.",
            "restore the baseline's tiling, or run tiletune search --retune",
        ),
    )
    MISSING_CASE = (
        "missing-case",
        Traits(
            "The table lacks a case of the baseline or the spec.",
            "add it with tiletune search SPEC -o TABLE",
        ),
    )
    DUPLICATE_CASE = (
        "duplicate-case",
        Traits("The table has two entries for one case.", "delete one of them"),
    )
    STOCK_REPAIRED = (
        "stock-repaired",
        Traits(
            "The stock tiling was faulty or refused, so another is used.",
            "ship this tiling in place of the stock one; plan --stock shows the fault",
            severity="warning",
        ),
    )
    NOT_DISPATCHED = (
        "not-dispatched",
        Traits(
            "The vendor would use another kernel or template for this case.",
            "launch this kernel yourself if you want to use this tiling",
            severity="warning",
        ),
    )
    INPUT_WRITTEN = (
        "input-written",
        Traits(
            "The kernel stores into an input, which its caller may still need.",
            "store into an output or the workspace; or if it is meant, mark the argument inout",
            severity="warning",
        ),
    )
    WEAK_CHECK = (
        "weak-check",
        Traits(
            "The values pass, but that proves little.",
            "change the inputs' values or the tolerance, as the finding says",
            severity="warning",
        ),
    )
    IDLE_KNOB = (
        "idle-knob",
        Traits(
            "A knob changes nothing that the kernel does, so its value is not tuned.",
            "name it in the struct, in derive, in entry or under defines; or remove it from space",
            severity="warning",
        ),
    )
    STALE = (
        "stale",
        Traits(
            "The kernel, the chip or the timing model has changed since the entry was made.",
            "refresh it with tiletune search SPEC -o TABLE",
            severity="warning",
        ),
    )


_CODES = {code.value: code for code in Code}


def code_named(name: str) -> Code:
    """The code of this name. A user's operator may make up codes of its own."""
    if name in _CODES:
        return _CODES[name]
    code = str.__new__(Code, name)
    code._name_ = code._value_ = name
    code.traits = Traits("", "")
    return code


@dataclass(frozen=True)
class Finding:
    """What happened, where, and what would fix it. `count` says how often it happens."""

    code: Code
    severity: Severity
    message: str
    fix: str
    where: tuple[str, ...] = ()
    count: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "code", code_named(self.code))

    @property
    def remains(self) -> Remains:
        """What can still be checked, if this is an error."""
        return self.code.traits.remains

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "code": self.code.value, "where": list(self.where)}


class StrayRead(Finding):
    """A read past a buffer, which does harm only if what it reads reaches an output.

    Its severity is a guess until the values have been checked.
    """

    @property
    def remains(self) -> Remains:
        return Remains.VALUES

    def settled(self, harmful: bool) -> Finding:
        verdict = "" if harmful else "; what is read there reaches no output"
        severity: Severity = "error" if harmful else "warning"
        return Finding(
            self.code, severity, self.message + verdict, self.fix, self.where, self.count
        )


def finding(
    code: Code, message: str, *where: str, fix: str = "", count: int = 1, warning: bool = False
) -> Finding:
    """A finding with its code's severity and, unless one is given, its code's fix."""
    severity = "warning" if warning else code.traits.severity
    return Finding(code, severity, message, fix or code.traits.fix, where, count)


class Hang(Finding):
    """An error at which a core stops for good, so that its outputs have no meaning."""

    @property
    def remains(self) -> Remains:
        return Remains.NOTHING


class Refusal(Exception):
    """An exception that ends the work on one case or tiling, with a finding."""

    def __init__(self, code: Code | str, message: str, *where: str, fix: str = "") -> None:
        super().__init__(code, message)
        self.finding = finding(code_named(code), message, *where, fix=fix)


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in findings if each.severity == "error"]


def remains_after(findings: Iterable[Finding]) -> Remains:
    """What can still be checked after all of these."""
    return min((each.remains for each in errors(findings)), default=Remains.VALUES)


class FindingMerger:
    """A list of findings that merges repeats of one fault into the first, with a count."""

    def __init__(self) -> None:
        self._folded: dict[object, Finding] = {}

    def add(self, found: Finding, subject: object = None) -> None:
        """Findings with the same code, severity and `subject` are repeats."""
        key = (type(found), found.code, found.severity, subject)
        first = self._folded.get(key)
        self._folded[key] = replace(first, count=first.count + found.count) if first else found

    def has(self, found: Finding, subject: object = None) -> bool:
        """Whether this would be a repeat."""
        return (type(found), found.code, found.severity, subject) in self._folded

    @property
    def findings(self) -> list[Finding]:
        return list(self._folded.values())
