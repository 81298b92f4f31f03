"""The JSON report."""

import json
from collections.abc import Sequence
from typing import Any

from tiletune.jobs.result import Result

JSON_FORMAT = 1


def dumps(document: Any) -> str:
    return json.dumps(document, indent=2) + "\n"


def json_report(results: Sequence[Result], **more: Any) -> str:
    """One line for each case: Python indents JSON ten times as slowly as it writes it flat."""
    head = json.dumps({"format": JSON_FORMAT, "ok": all(each.ok for each in results), **more})
    cases = ",\n".join(json.dumps(result.to_json()) for result in results)
    return f'{head[:-1]}, "cases": [\n{cases}\n]}}\n'
