"""No shortcut changes a verdict. `python -m tests.shortcuts COUNT` runs any number of scripts."""

from collections import Counter

import pytest

from tests.ascendc.support import needs_compiler
from tests.shortcuts.verdicts import disagreements
from tiletune.emulator import batched


def test_folded_loops_and_the_fast_emulator_agree_with_the_plain_run(monkeypatch):
    seen = Counter()
    for seed in range(300):
        monkeypatch.setattr(batched, "BATCH_BYTES", (1 << 21, 3000)[seed % 2])
        amiss, plain = disagreements(seed, compiled=False)
        assert amiss == [], f"python -m tests.shortcuts 1 --first {seed} --show"
        seen.update(plain.kinds() or ["no finding"])
    common = "no finding", "race error", "sync error", "undefined output", "hang"
    assert min(seen[kind] for kind in common) >= 3, "the scripts have become too tame"


@needs_compiler
@pytest.mark.parametrize("seed", [*range(300, 360), 608])  # 608: a scalar read at irregular offsets
def test_a_compiled_kernel_agrees_with_the_plain_run(seed):
    assert disagreements(seed, compiled=True)[0] == []
