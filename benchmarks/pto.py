"""A full verify of a 16 MB float32 add in PTO, against that of the same add in Ascend C."""

import sys

import tiletune
from benchmarks.custom import cpu_s
from benchmarks.support import ROOT, cases_of

MAX_RATIO = 1.5
CORES, TILES_PER_CORE, TILE_ELEMENTS = 32, 32, 4096


def verify_s(kernel):
    tensor = {"dtype": "float32", "shape": [CORES * TILES_PER_CORE * TILE_ELEMENTS]}
    spec = {
        "op": "custom",
        "source": str(ROOT / "benchmarks" / "kernels" / kernel),
        "entry": "add",
        "args": [{"name": name, "output": name == "z", **tensor} for name in "xyz"],
        "reference": f"{ROOT}/specs/custom_add/reference.py:add",
        "tiling": {"blockDim": CORES, "tilesPerCore": TILES_PER_CORE},
    }
    (case,) = cases_of([spec])
    result = tiletune.verify(case, full=True)  # and warms the build
    assert (result.findings, result.checked) == ([], "full"), result.findings
    return cpu_s(lambda: tiletune.verify(case, full=True), repeats=7)


if __name__ == "__main__":
    pto_s, ascendc_s = verify_s("add_pto.cpp"), verify_s("add_ascendc.cpp")
    ratio = pto_s / ascendc_s
    print(f"PTO {pto_s:.3f} s, Ascend C {ascendc_s:.3f} s: {ratio:.2f} (target {MAX_RATIO})")
    sys.exit(ratio > MAX_RATIO)
