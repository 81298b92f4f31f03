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
            "clock_mhz",
        ):
            assert getattr(chip, key) == int(row[key])
        assert chip.timing["hbm_gb_per_s"] == int(row["hbm_sustained_gbs"])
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
    ],
)
def test_a_bad_chip_file(tmp_path, text, cause):
    (tmp_path / "chip.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        case_of(**SPEC, chip=str(tmp_path / "chip.yaml"))


def test_a_chip_file_of_format_1_opens_whole():
    path = DATA / "chip-format-1.yaml"
    stored = yaml.safe_load(path.read_text())
    chip = case_of(op="row_expand", dtype="fp16", shape="4x4", chip=str(path)).chip
    assert stored["timing"].items() <= dict(chip.timing).items()
    assert (chip.name, chip.vector_cores, chip.clock_mhz) == ("my-card", 40, 1650)
