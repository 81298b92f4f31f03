"""Faults that once slipped through, and habits that raised alarms. Each has a sound twin."""

import re
from pathlib import Path

import pytest
import yaml

import tiletune
from tests.ascendc.support import needs_compiler

pytestmark = needs_compiler

FOLDER = Path(__file__).with_name("twins")
NUMBERS = dict(re.findall(r"TWIN\((\w+), (\d+)\)", (FOLDER / "kernels.cpp").read_text()))
UNDEFINED = "error uninitialized: 256 of 256 elements"

# What the report on each faulty kernel says.
FAULTS = {
    "second_pipe": "error sync: a second TPipe starts while the first has buffers",
    "idle_pipe": "warning sync: a second TPipe starts beside an idle one",
    "two_pipes_give_buffers": "error sync: two TPipes give out buffers",
    "flag_across_a_library_call": "error sync: id 0 of V_S is set while it is in use",
    "barrier_on_a_double_set": "error sync: a barrier on all pipes hangs while id 0 of MTE2_V",
    "reserved_event_id": "warning sync: the manual keeps the event ids 6 and 7",
    "half_sigmoid_overflows": "error wrong-result: .*Sigmoid of float16 overflows inside",
    "tanh_cancels": "error wrong-result: .*Tanh of float32 cancels inside",
    "atanh_beyond_its_domain": "warning param-range: the manual calls Atanh invalid beyond 0.99",
    "asin_is_too_coarse": "warning weak-check: Asin is approximate",
    "small_values_are_wrong": "error wrong-result: .* with 1.99999995e-05 for",
    "unset_maximum": "error uninitialized: .*fails if that holds other bytes",
    "unset_member_of_a_large_object": "error uninitialized: .*fails if that holds other bytes",
    "unset_to_no_effect": "warning uninitialized: .*with no effect here",
    "brcb_in_counter_mode": "warning param-range: counter mode is still on.* Brcb",
    "compare_in_counter_mode": "warning param-range: counter mode is still on.* Compare",
    "atomic_of_another_type": "warning param-range: .*this float32 store as int32",
    "misaligned_element": "warning misaligned: .*off the 4 B boundary",
    "misaligned_pointer": "warning misaligned: a pointer",
    "pointer_relies_on_auto_sync": "warning race: S may read .* through a raw pointer",
    "repeat_feeds_the_next": "error race: .*A repeat may feed the next only as src1",
    "undefined_times_zero": UNDEFINED,
    "undefined_and_zero": UNDEFINED,
    "undefined_or_one": UNDEFINED,
    "undefined_shifted_out": UNDEFINED,
    "undefined_minus_itself": UNDEFINED,
    "undefined_xor_itself": UNDEFINED,
    "undefined_choice": UNDEFINED,
    "tail_backs_off": "error race: MTE3 may overwrite workspace",
    "index_past_the_end": "error ub-overflow: the kernel writes at byte 4096",
    "queue_by_value": "error queue-misuse: .*pass queues by reference",
    "sync_all_in_the_wrong_type": "warning sync: .*KERNEL_TYPE_AIV_ONLY",
    "flush_of_the_ub": "error race: .*may still be in its cache",
    "flush_for_atomics": "warning param-range: .*CACHELINE_ATOMIC",
    "flush_from_mid_line": "warning race: .*before its address in the line",
    "atomic_onto_nothing": "warning uninitialized: an atomic store lands",
    "source_as_work_buffer": "error uninitialized: .*overwritten by .*ReduceMax",
    "atomic_under_software_sync_all": "error sync: .*with an atomic mode still on",
    "dirty_line_over_a_store": "error core-overlap: .*the other: core 0, SetValue",
    "undefined_equals_a_number": "error uninitialized: .*a branch, an index or a count",
    "undefined_lies_in_a_range": "error uninitialized: .*a branch, an index or a count",
    "flush_after_sync_all": "error race: what core 0 has set .* may still be in its cache",
}
HABITS = {"tail_backs_off": "warning race: .*with the same bytes.*"}  # of the sound twin
VALUES = {
    "half_sigmoid_overflows": {"min": -12, "max": -11.2},
    "tanh_cancels": {"min": 1e-6, "max": 1e-5},
    "atanh_beyond_its_domain": {"min": 0.9, "max": 0.999},
}
CORES = {"flush_after_sync_all": 2}
KEYS = {"asin_is_too_coarse": {"tolerance": {"rtol": 1e-5}}}


def report(name, folder, *, faulty):
    number = int(NUMBERS[name])
    x = {"name": "x", "dtype": "float32", "shape": [512]}
    spec = {
        "op": "custom",
        "source": str(FOLDER / "kernels.cpp"),
        "entry": "twins",
        "struct": str(FOLDER / "choice.h"),
        "reference": f"{FOLDER / 'reference.py'}:expected",
        "workspace_bytes": 1024,
        "vars": {"twin": number},
        "args": [
            x | {"values": VALUES.get(name, {"min": -4, "max": 4})},
            {"name": "z", "dtype": "float32", "shape": [256], "output": True},
        ],
        "tiling": {"blockDim": CORES.get(name, 1), "number": number, "faulty": int(faulty)},
    }
    (path := folder / "spec.yaml").write_text(yaml.safe_dump(spec | KEYS.get(name, {})))
    (case,) = tiletune.load(path)
    findings = tiletune.verify(case).findings
    return "\n".join(f"{f.severity} {f.code}: {f.message} {f.where} {f.fix}" for f in findings)


@pytest.mark.parametrize("name", NUMBERS)
def test_the_fault_is_found_and_its_twin_is_clean(name, tmp_path):
    said = report(name, tmp_path, faulty=True)
    assert re.search(f"^{FAULTS[name]}", said, re.MULTILINE), said
    assert FAULTS[name].startswith("error") or not said.startswith("error")
    said = report(name, tmp_path, faulty=False)
    assert re.fullmatch(HABITS.get(name, ""), said), said
