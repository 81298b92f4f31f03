"""CSV files, as programs, people and spreadsheets save them."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from tiletune.ground.errors import InputError, Problem
from tiletune.text.files import display_name, read_text
from tiletune.text.tree import Node

MAX_SHEET_BYTES = 256 << 20

_DELIMITERS = "\t;|,"  # the comma comes last, as a title may well hold one
_HEADER_WITHIN_ROWS = 30
_MISSING = {"", "n/a", "na", "#n/a", "nan", "null", "-"}
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width ASCII
_NUMBER_FORMS = {
    mark: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}([{group} ']\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?",
        re.ASCII | re.IGNORECASE,
    )
    for mark, group in (".,", ",.")
}


@lru_cache(maxsize=1024)
def _column_key(title: str) -> str:
    plain = unicodedata.normalize("NFKC", title).lower().replace("\N{GREEK SMALL LETTER MU}", "u")
    return "".join(filter(str.isalnum, plain))


@lru_cache(maxsize=4096)
def _bare(cell: str) -> str:
    """Without the marks that make a spreadsheet keep a cell as text, and in plain ASCII."""
    plain = cell if cell.isascii() else cell.translate(_NARROW)
    return plain.strip().removeprefix("'").removeprefix('="').strip('"').strip()


@lru_cache(maxsize=1 << 16)
def _readings(text: str) -> dict[str, float]:
    """The number that `text` is, for each decimal mark that it can have."""
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    return {
        mark: float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(",", "."))
        for mark, form in _NUMBER_FORMS.items()
        if form.fullmatch(text)
    }


@lru_cache(maxsize=1)
def _unpacked(row: str) -> list[str]:
    return row.split("\0")


@dataclass
class _Sheet:
    file: str
    delimiter: str
    titles: list[str]
    header_line: int
    rows: list["Row"] = field(default_factory=list, repr=False)
    _positions: dict[tuple[str, ...], int | None] = field(default_factory=dict)
    _marks: dict[int, set[str]] = field(default_factory=dict)

    def position(self, names: tuple[str, ...]) -> int | None:
        if names not in self._positions:
            found = (at for name in names for at in self._columns_named(name))
            self._positions[names] = next(found, None)
        return self._positions[names]

    def _columns_named(self, name: str) -> list[int]:
        found = [at for at, t in enumerate(self.titles) if _column_key(t) == _column_key(name)]
        if len(found) > 1:
            message = f"two columns are named '{name}'; delete one"
            raise InputError(Problem(message, self.file, self.header_line))
        return found

    def decimal_marks(self, position: int) -> set[str]:
        """Those that the column's unambiguous numbers use."""
        if position not in self._marks:
            readings = (_readings(row.cell(position)) for row in self.rows)
            self._marks[position] = {mark for each in readings if len(each) == 1 for mark in each}
        return self._marks[position]


@dataclass(frozen=True, slots=True)
class Row:
    """Columns are found by name, whatever its case, spaces and punctuation.

    Each method takes several names for one column, and uses the first that the file has.
    """

    sheet: _Sheet
    line: int
    packed: str  # one string takes a tenth of the memory of a list of cells

    @property
    def file(self) -> str:
        return self.sheet.file

    @property
    def titles(self) -> list[str]:
        return self.sheet.titles

    def error(self, message: str) -> InputError:
        return InputError(Problem(message, self.file, self.line))

    def cell(self, position: int) -> str:
        cells = _unpacked(self.packed)
        return _bare(cells[position]) if position < len(cells) else ""

    def has(self, *names: str) -> bool:
        return self.sheet.position(names) is not None

    def text(self, *names: str) -> str:
        """Empty where the column or the value is missing."""
        position = self.sheet.position(names)
        text = "" if position is None else self.cell(position)
        return "" if text.lower() in _MISSING else text

    def node(self, *names: str) -> Node:
        """For a Kind to parse."""
        return Node(self.text(*names) or None, self.file, self.line, names[0])

    def number(self, *names: str) -> float | None:
        position, text = self.sheet.position(names), self.text(*names)
        if position is None or not text:
            return None
        readings, title = _readings(text), self.titles[position]
        if len(set(readings.values())) > 1:
            marks = self.sheet.decimal_marks(position)
            if not marks and ("." in text or self.sheet.delimiter == ";"):
                marks = {"." if "." in text else ","}
            if len(marks) != 1:
                choices = " or ".join(f"{each:g}" for each in readings.values())
                raise self.error(f"{title}: {text} may be {choices}; write it as one of these")
            readings = {mark: readings[mark] for mark in marks}
        value = next(iter(readings.values()), math.nan)
        if not math.isfinite(value):
            raise self.error(f"{title}: expected a number, found {text[:60]!r}")
        return value


def _records(text: str, delimiter: str, file: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, each with the line on which it starts."""
    lines = (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(Problem(f"not valid CSV: {error}", file, line)) from None


def _delimiter_of(header: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    try:
        return sniffer.sniff(header[:10_000], _DELIMITERS).delimiter
    except csv.Error:  # there is one column
        return ","


def _find_header(text: str, file: str, expected: Sequence[str]) -> _Sheet:
    """The first row with the most expected titles or, failing that, with the most words."""
    wanted = set(map(_column_key, expected))
    lines = [each for each in enumerate(text[:100_000].split("\n"), 1) if _column_key(each[1])]
    best, best_score = None, (0, 0)
    for line, row in lines[:_HEADER_WITHIN_ROWS]:
        keys = list(map(_column_key, re.split(f"[{_DELIMITERS}]", row)))
        score = len(wanted.intersection(keys)), sum(key[:1].isalpha() for key in keys)
        if score > best_score and (not best_score[0] or score[0] > best_score[0]):
            best, best_score = (line, row), score
    if best is None:
        raise InputError(Problem("no row names the columns; add a header", file, 1))
    delimiter = _delimiter_of(best[1])
    *_, (line, cells) = takewhile(lambda each: each[0] <= best[0], _records(text, delimiter, file))
    return _Sheet(file, delimiter, list(map(_bare, cells)), line)


def read_rows(path: Path, expected: Sequence[str] = ()) -> list[Row]:
    """The rows under the header. Titles that may be `expected` help to find it."""
    text, file = read_text(path, MAX_SHEET_BYTES), display_name(path)
    sheet = _find_header(text, file, expected)
    width = len(sheet.titles)
    for line, cells in _records(text, sheet.delimiter, file):
        is_header = _bare(cells[0]) == sheet.titles[0] and list(map(_bare, cells)) == sheet.titles
        if line <= sheet.header_line or is_header or cells[0].startswith("# "):
            continue
        sheet.rows.append(Row(sheet, line, "\0".join(cells)))
        if "".join(cells[width:]).strip():
            message = f"{len(cells)} cells under {width} titles"
            raise sheet.rows[-1].error(f"{message}; quote each that holds a {sheet.delimiter!r}")
    if not sheet.rows:
        raise InputError(Problem("there are no rows under the header", file, sheet.header_line))
    return sheet.rows
