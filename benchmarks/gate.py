"""`gate --static` on 10,000 cases takes at most 11 times as long as on 1,000, within 1 GB."""

import json
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.support import command_cost
from tiletune.jobs.tables.incremental import read_entries
from tiletune.jobs.tables.table import write_entries

SMALL, LARGE = 1_000, 10_000
MAX_RATIO, MAX_PEAK_MIB = 11, 1e9 / 2**20


def distinct_cases():
    """Transposes of each form, in an order that gives both tables the same mix."""
    rng, cases = random.Random(0), {}
    while len(cases) < LARGE:
        rows, heads = rng.randint(2, 4096), rng.randint(2, 64)
        shape, perm = [
            ((rows, heads, rng.choice((3, 64, 80, 128))), "102"),
            ((rows, heads, rng.randint(2, 64)), "021"),
            ((rng.randint(2, 64), rng.randint(2, 256), heads, 32), "0213"),
        ][len(cases) % 3]
        cases[shape, perm] = {"shape": shape, "perm": perm}
    return list(cases.values())


def write_tables(folder):
    spec = {"op": "transpose", "dtype": "float16", "cases": distinct_cases()}
    (folder / "spec.json").write_text(json.dumps(spec))
    command_cost(
        "-m", "tiletune", "plan", folder / "spec.json", "--json", "-o", folder / "large.yaml"
    )
    write_entries(folder / "small.yaml", read_entries(folder / "large.yaml")[:SMALL])


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory starts at its parent's, so this process stays small.
        command_cost("-m", "benchmarks.gate", folder)
        costs = {}
        for count, table in ((SMALL, "small.yaml"), (LARGE, "large.yaml")):
            _, cpu_s, peak_mib = command_cost("-m", "tiletune", "gate", "--static", folder / table)
            costs[count] = cpu_s
            print(f"{count:6} cases: {cpu_s:6.1f} s of CPU, {peak_mib:4.0f} MiB")
    ratio = costs[LARGE] / costs[SMALL]
    print(f"ratio {ratio:.1f} (at most {MAX_RATIO}); memory at most {MAX_PEAK_MIB:.0f} MiB")
    return ratio <= MAX_RATIO and peak_mib <= MAX_PEAK_MIB


if __name__ == "__main__":
    if len(sys.argv) > 1:
        write_tables(Path(sys.argv[1]))
    else:
        sys.exit(0 if main() else 1)
