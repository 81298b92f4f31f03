"""From the compiler's output to a finding that names the cause and the user's line."""

import re

from tiletune.ascendc.toolchain.source_lines import is_users, quoted
from tiletune.ground.findings import Code, Refusal

_MESSAGE = re.compile(
    r"^(.+?):(\d+):(?:\d+:)? +(?:fatal )?(error|note|required from)\b:? *(.*)", re.M
)
_NOT_IN_ASCENDC = re.compile(
    r"'(?:AscendC::)?(\w+)' (?:is not a member of|in namespace) 'AscendC[:']"
    r"|'AscendC::(\w+)' has not been declared"
    r"|AscendC::[^']*'(?: \{aka [^}]*\})? has no member named '(\w+)'"
    r"|no \w+ named '(\w+)' in (?:namespace )?'AscendC"
)
_UNDECLARED = re.compile(
    r"'(\w+)' (?:was not declared|has not been declared|does not name a|is not a namespace)"
    r"|no arguments to '(\w+)' that depend"
    r"|(?:undeclared identifier|template named|type name) '(\w+)'"
)
_NO_OVERLOAD = re.compile(r"no matching (?:member )?function for call to '(?:[\w:]+::)?(\w+)")
# The vendor's names that a kernel may use unqualified, and that our headers lack.
_VENDOR_NAME = re.compile(
    r"Matmul\w*|matmul|TBufPool|ListTensorDesc|TensorDesc|LocalMemAllocator|MicroAPI|Reg|Simt"
    r"|(MrgSort|Mmad|LoadData|Fixpipe|Nd2Nz|Nz2Nd|Transpose|SoftMax|Slice)\w*(Params\w*|Info|List)"
    r"|int4b_t|complex\d+|Interleave|DeInterleave|Is(Finite|Inf|Nan)|Logical\w+|Bitwise\w+"
    r"|v(add|sub|mul|div|max|min|abs|sel|gather|reduce|conv_|cmp|cm[ai]|cg|and|or|sh[lr]|brcb)\w*"
    r"|vector_dup|copy_(gm|ubuf)_to_\w+|asc_\w+|set_(cmpmask|mov_pad_val|atomic\w+)|get_rsvd_cnt"
    r"|DataCopy\w+Impl|Order_t|Barrier|get_para_base|TCubeTiling|__(simt|simd)_\w+|REGIST_MATMUL_OBJ"
)
_UNSUPPORTED_FIX = "docs/own-kernels.md lists the calls that are modelled"


def unsupported(what: str, *where: str) -> Refusal:
    return Refusal(Code.UNSUPPORTED_CALL, f"{what} is not modelled", *where, fix=_UNSUPPORTED_FIX)


def _named(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return next(filter(None, found.groups())) if found else ""


def build_refusal(output: str) -> Refusal:
    """The compiler's first error. One that is only our headers' lack is named as that."""
    messages = [(file, int(n), kind, text) for file, n, kind, text in _MESSAGE.findall(output)]
    errors = [n for n, each in enumerate(messages) if each[2] == "error"]
    if not errors:
        lines = [each for each in output.splitlines() if "undefined" in each] or output.splitlines()
        reason = re.sub(r"^.*\): ", "", lines[0]) if lines else "it gives no reason"
        return Refusal(Code.BUILD_FAILED, f"the compiler fails: {reason[:300]}")
    first = errors[0]
    file, _, _, text = messages[first]
    if file == "<entry>":
        fix = "entry must name a __global__ function of the source, with any template arguments"
        return Refusal(Code.BUILD_FAILED, f"the entry cannot be called: {text[:300]}", fix=fix)
    notes = messages[first + 1 : errors[1] if errors[1:] else None]
    places = [each[:2] for each in (messages[first], *messages[:first], *notes)]
    where = [quoted(each) for each in places if is_users(each[0])][:1]
    undeclared = _named(_UNDECLARED, text)
    if undeclared == "TILETUNE_STRUCT":
        message = "the kernel reads its tiling, but the spec names no struct"
        return Refusal(Code.BUILD_FAILED, message, *where, fix="add struct: {file: ..., name: ...}")
    if name := _named(_NOT_IN_ASCENDC, text) or (_VENDOR_NAME.fullmatch(undeclared) and undeclared):
        return unsupported(name, *where)
    candidates = [each[0] for each in notes if re.match("candidate(:| [ft])", each[3])]
    if (name := _named(_NO_OVERLOAD, text)) and candidates and not any(map(is_users, candidates)):
        return unsupported(f"{name} with these arguments", *where, text[:400])
    fix = "add its folder to include" if "No such file" in text or "not found" in text else ""
    if undeclared:
        fix = "declare it, or set it under defines; if it is Ascend C, " + _UNSUPPORTED_FIX
    more = f" (and {len(errors) - 1} more errors)" if errors[1:] else ""
    return Refusal(
        Code.BUILD_FAILED, f"the kernel does not compile: {text[:400]}{more}", *where, fix=fix
    )
