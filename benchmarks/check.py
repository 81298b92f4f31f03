"""With warm builds, `check` of an element-wise folder takes at most 30 times a small `verify`.

On several folders, `--jobs 2` is at least 1.7 times as fast, and a job stays under 2 GB.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.support import ROOT, command_cost

MAX_RATIO, MIN_SPEEDUP, MAX_PEAK_MIB = 30, 1.7, 2e9 / 2**20
FOLDERS = 4
SMALL = (
    "op: ./add_0\ninputs: {x: {dtype: float16, shape: [8192]}, y: {dtype: float16, shape: [8192]}}"
)


def write_repository(top):
    """Copies of the tutorial's operator, mended."""
    for number in range(FOLDERS):
        folder = shutil.copytree(ROOT / "specs" / "scaled_add", top / f"add_{number}")
        kernel = folder / "op_kernel" / "scaled_add.cpp"
        mended = "length - (tiles - 1) * tileLength"
        kernel.write_text(kernel.read_text().replace("length % tileLength", mended))
    (top / "small.yaml").write_text(SMALL)


def cost(*arguments):
    return command_cost("-m", "tiletune", *arguments)


def main():
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        write_repository(top)
        cost("check", top, "--shapes", 10, "--jobs", 2)  # builds
        verify_s = min(cost("verify", top / "small.yaml").wall_s for _ in range(3))
        one = cost("check", top / "add_0")
        alone, paired = (cost("check", top, "--jobs", jobs) for jobs in (1, 2))
    ratio, speedup = one.wall_s / verify_s, alone.wall_s / paired.wall_s
    print(f"check {one.wall_s:.1f} s / verify {verify_s:.2f} s = {ratio:.1f} (at most {MAX_RATIO})")
    print(f"--jobs 2 on {FOLDERS} folders: {speedup:.2f} times as fast (at least {MIN_SPEEDUP})")
    print(f"peak memory {alone.peak_mib:.0f} MiB (at most {MAX_PEAK_MIB:.0f})")
    return ratio <= MAX_RATIO and speedup >= MIN_SPEEDUP and alone.peak_mib <= MAX_PEAK_MIB


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
