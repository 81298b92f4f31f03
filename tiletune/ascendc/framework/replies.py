"""Why a host has given no tiling, as a finding with its lines."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import Any

from tiletune.ascendc.framework.building import Built
from tiletune.ascendc.toolchain.source_lines import NOWHERE, is_users, quoted
from tiletune.ascendc.toolchain.symbols import symbols_of
from tiletune.ground.findings import Code, Refusal

_RETURNS_FAILURE = re.compile(r"\breturn\b.*GRAPH_(FAILED|PARAM_INVALID)")
_UNSUPPORTED_FIX = "docs/folders.md lists the parts of the toolkit that are modelled"


def _last_failure(reply: Mapping[str, Any], built: Built) -> list[str]:
    """The line at which a host that logs nothing has returned its failure, if that is plain."""
    symbols, blocks = symbols_of(built.executable), dict.fromkeys(reply.get("blocks", ()))
    symbols.learn(blocks)
    lines = (quoted(symbols.source(each)) for each in blocks)
    return [*islice(filter(_RETURNS_FAILURE.search, lines), 1)]


def _declined(reply: Mapping[str, Any], built: Built) -> Refusal:
    """The first error is the cause. A macro may log twice, the second time more plainly."""
    logs = {(file, line): text for file, line, text in reply["logs"]}
    texts = [re.sub(r"^.*OpName:\[.*?\] |^op\[\], ", "", x).strip(' "') for x in logs.values()]
    where = [quoted(each) for each in logs if is_users(each[0])][:1] or _last_failure(reply, built)
    message = f"the host's {reply['stage']} refuses: {texts[0] if texts else 'it logs no reason'}"
    return Refusal(Code.INVALID_CASE, message, *where)


def _lacking(name: str, built: Built, where: list[str]) -> Refusal:
    word = re.findall(r"\w+", name)[-1]
    for file, failure in built.failures.items():
        if word in built.sources[file]:
            return Refusal(failure.code, failure.message, *failure.where, *where, fix=failure.fix)
    message = f"the host needs {name}, which none of its files for this chip defines"
    return Refusal(Code.UNSUPPORTED_CALL, message, *where, fix=_UNSUPPORTED_FIX)


def failure_in(reply: Mapping[str, Any], built: Built, limit_s: float) -> Refusal:
    if "fault" not in reply:
        return _declined(reply, built)
    source = symbols_of(built.executable).source(*reply["stack"])
    where, subject = [quoted(source)] * (source != NOWHERE), f"the host's {reply['stage']}"
    if name := built.hole_at(reply.get("address", 0)):
        return _lacking(name, built, where)
    if reply["fault"] == Code.UNSUPPORTED_CALL:
        message = f"{reply['what']} is not modelled"
        return Refusal(Code.UNSUPPORTED_CALL, message, *where, fix=_UNSUPPORTED_FIX)
    if reply["fault"] == Code.TIMEOUT:
        message = f"{subject} does not end within {limit_s:g} s"
        return Refusal(Code.TIMEOUT, message, *where, fix="look for a loop that never ends")
    fix = "correct the host at that line, or have it refuse this case"
    return Refusal(reply["fault"], f"{subject} {reply['what']}", *where, fix=fix)
