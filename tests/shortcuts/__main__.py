"""Holds the shortcuts against the plain run, on any number of random scripts.

python -m tests.shortcuts 20000 --compiled
"""

import argparse
from collections import Counter

from tests.shortcuts.generator import generate
from tests.shortcuts.verdicts import disagreements


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.shortcuts", description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--compiled", action="store_true", help="also run each script in C++")
    parser.add_argument("--show", action="store_true", help="print each script that disagrees")
    options, seen = parser.parse_args(), Counter()
    for seed in range(options.first, options.first + options.count):
        amiss, plain = disagreements(seed, compiled=options.compiled)
        seen.update(plain.kinds() or ["no finding"])
        seen["DISAGREE"] += bool(amiss)
        for line in amiss:
            print(f"seed {seed}: {line}", flush=True)
        if amiss and options.show:
            print(generate(seed)[0])
    print(", ".join(f"{kind} {count}" for kind, count in sorted(seen.items())))
    return bool(seen["DISAGREE"])


if __name__ == "__main__":
    raise SystemExit(main())
