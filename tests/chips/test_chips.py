import pytest
import yaml

import tiletune
from tests.support import DATA, case_of, rows
from tiletune import InputError
from tiletune.chips import built_in, chip_names

SPEC = {"op": "transpose", "shape": "4096x8x128", "perm": "102", "dtype": "fp16"}


def test_every_a2_and_a3_part_and_no_other():
    modelled = [row for row in rows("chips.csv") if row["family"] in ("A2", "A3")]
    assert chip_names() == sorted(row["soc"] for row in modelled)
    for row in modelled:
        chip = built_in(row["soc"])
        for key in (
            "vector_cores",
            "cube_cores",
            "ub_bytes",
            "ub_reported_bytes",
            "l2_bytes",
        ):
            assert getattr(chip, key) == int(row[key])
        assert chip.clock_mhz == (1650 if "910B4" in chip.name else int(row["clock_mhz"]))
        assert {name for name, basis in chip.basis.items() if basis == "guess"} <= set(chip.ranges)
        assert set(chip.basis.values()) <= {"measured", "vendor", "guess"}
    for row in rows("chips.csv"):
        if row not in modelled:
            with pytest.raises(InputError, match="not modelled"):
                case_of(**SPEC, chip=row["soc"])


def test_a_chip_file_overrides_its_base_and_is_spelled_out_without_its_path(tmp_path):
    (tmp_path / "slow.yaml").write_text(
        "base: 910B4\nvector_cores: 8\ntiming: {hbm_gb_per_s: 1e2}\n"
    )
    case = case_of(**SPEC, chip=str(tmp_path / "slow.yaml"))
    assert case.chip.dump() == {
        "base": "Ascend910B4",
        "vector_cores": 8,
        "timing": {"hbm_gb_per_s": {"value": 100, "basis": "guess"}},
    }
    assert case_of(**SPEC, chip=case.chip.dump()).chip.fingerprint == case.chip.fingerprint
    result = tiletune.plan(case)
    assert result.tiling["blockDim"] == 8
    assert result.time_us > 4096 * 8 * 128 * 2 / 100e3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("base: chip.yaml", "circle"),
        ("format: 9", "format 9"),
        ("timing: {hbm_gb_per_s: 0}", "too small"),
        ("timing: {wave_us: {value: 3, range: [1, 2]}}", "with 3 between them"),
        ("timing: {wave_us: {value: 3, range: 4}}", "lowest, highest"),
    ],
)
def test_a_bad_chip_file(tmp_path, text, cause):
    (tmp_path / "chip.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        case_of(**SPEC, chip=str(tmp_path / "chip.yaml"))


@pytest.mark.parametrize(
    ("given", "ends"),
    [
        ({"value": 64}, (32, 500)),
        ({"value": 64, "basis": "measured"}, None),
        ({"value": 32, "basis": "measured"}, None),
        ({"value": 32, "range": [30, 40]}, (30, 40)),
    ],
)
def test_a_constant_keeps_its_share_of_doubt_until_it_is_measured(given, ends):
    chip = case_of(**SPEC, chip={"timing": {"address_list_cycles": given}}).chip
    assert chip.ranges.get("address_list_cycles") == ends
    assert case_of(**SPEC, chip=chip.dump()).chip.ranges == chip.ranges


def test_a_chip_file_of_format_1_opens_whole():
    path = DATA / "chip-format-1.yaml"
    stored = yaml.safe_load(path.read_text())
    chip = case_of(op="row_expand", dtype="fp16", shape="4x4", chip=str(path)).chip
    assert stored["timing"].items() <= dict(chip.timing).items()
    assert (chip.name, chip.vector_cores, chip.clock_mhz) == ("my-card", 40, 1650)
