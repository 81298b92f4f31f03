"""What the tests share: reference tables, cases from keywords, and small kernels run end to end."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from tiletune.checks import check
from tiletune.chips import built_in
from tiletune.comparison.outputs import Comparison
from tiletune.ground.findings import errors
from tiletune.jobs.values import emulate
from tiletune.program.builder import build
from tiletune.spec.loader import parse

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
CHIP = built_in("Ascend910B2")
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}


def rows(name):
    with (DATA / name).open(newline="") as file:
        return list(csv.DictReader(file))


def cases_of(text, folder=Path()):
    return parse(text, "spec.yaml", folder)


def case_of(**keys):
    (case,) = cases_of(json.dumps(keys))
    return case


def codes(findings):
    """Of the errors, in findings or in a result."""
    return {each.code for each in errors(getattr(findings, "findings", findings))}


def run_kernel(kernel, tensors, inputs=None, expected=None, block_dim=1, **options):
    """Checks and emulates a kernel. Returns its outputs by name, and all findings."""
    program = build(kernel, tensors, block_dim, **options)
    findings = check(program, CHIP)
    if codes(findings) - {"gm-out-of-bounds", "unwritten-output"}:
        return {}, findings
    inputs = inputs or {
        each.name: np.arange(np.prod(each.shape)).astype(each.dtype.numpy)
        for each in tensors
        if each.role in ("input", "inout")
    }
    outputs, found = emulate(program, inputs, clean=not codes(findings))
    for tensor, written in outputs.items():
        found += Comparison(
            program, tensor, written, (expected or {}).get(tensor.name), None
        ).findings()
    values = {each.name: written.values.view(each.dtype.numpy) for each, written in outputs.items()}
    return values, findings + found


def cli(*arguments, stdin=None, cwd=None, **options):
    """Runs the real program."""
    return subprocess.run(
        command(*arguments),
        input=stdin,
        cwd=cwd,
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        **options,
    )


def command(*arguments):
    return [sys.executable, "-m", "tiletune", *map(str, arguments)]
