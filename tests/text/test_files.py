import pytest

from tiletune.ascendc.toolchain.source_lines import line_text
from tiletune.ground.errors import InputError
from tiletune.text.files import read_text
from tiletune.text.sheets import read_rows

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
TEXTS = {
    "Name,Duration(µs)\nAdd,1.5\n": ("cp1252",),
    "Name,Duration(μs)\nAdd,1.5\n": ("gbk",),
    "op: transpose\nname: 转置\n": ("gbk",),
    "op: transpose\nname: 轉置矩陣\n": ("gbk",),
    "op: transpose\nname: naïve café\n": ("cp1252",),
    "op: transpose\nname: 3×4 Müller\n": ("cp1252",),  # noqa: RUF001
    "x: 1\n" * 3000 + "name: 核数\n" + "x: 1\n" * 3000: ("gbk",),
}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, each) for text, others in TEXTS.items() for each in (*UNICODE, *others)],
    ids=lambda each: ascii(each[-12:]),
)
def test_text_reads_as_it_was_written(tmp_path, text, encoding):
    (tmp_path / "f").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "f") == text


def test_a_binary_file_is_refused(tmp_path):
    (tmp_path / "f").write_bytes(b"Name,Time\nA\0d,15\n\n")
    with pytest.raises(InputError, match="not a text file"):
        read_text(tmp_path / "f")


def test_a_line_of_a_gbk_source_is_quoted_as_written(tmp_path):
    (tmp_path / "k.cpp").write_bytes("int a;\nAdd(z, x, y, n);  // 求和\n".encode("gbk"))
    assert line_text((str(tmp_path / "k.cpp"), 2)) == "Add(z, x, y, n);  // 求和"


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("above", ["", "Profile, run 3; warm\n\n"])
def test_the_delimiter_is_found(tmp_path, delimiter, above):
    title = '"Shape (n, m)"' if delimiter == "," else "Shape (n, m)"
    rows = [["Name", title, "Duration(µs)"], ["Add", '"3,4"', "1.5"]]
    text = above + "".join(delimiter.join(each) + "\n" for each in rows)
    (tmp_path / "f.csv").write_bytes(text.encode("cp1252"))
    (row,) = read_rows(tmp_path / "f.csv", ["Name", "Duration(us)"])
    assert (row.text("Shape (n, m)"), row.number("Duration(us)")) == ("3,4", 1.5)
