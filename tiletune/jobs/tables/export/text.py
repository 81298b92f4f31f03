"""Unit-test expectations and spreadsheets."""

import csv
import io
import struct
from collections.abc import Sequence
from textwrap import dedent
from typing import Any

from tiletune.jobs.tables.export.query import asked
from tiletune.jobs.tables.export.shipped import Shipped, c_string, spelled

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def ut_string(content: bytes) -> str:
    """The bytes as signed 64-bit words. The vendor's tests leave out what is left over."""
    return "".join(f"{word} " for word in struct.unpack_from(f"<{len(content) // 8}q", content))


def _unit_test(each: Shipped) -> str:
    case = each.case
    keys = (f"{k}={v}" for k, v in asked(case).items())
    about = f"{case.op} on {case.chip.name}"
    suffix = "ULL" * (each.key >= 1 << 63)
    return dedent(f"""\
        // {c_string(case.name)}: {c_string(f"{about}: {' '.join(keys)}"[:300])}
        uint64_t expectTilingKey = {each.key}{suffix};
        std::string expectTilingData = "{ut_string(each.content())}";
        std::vector<size_t> expectWorkspaces = {{{each.workspace_bytes}}};
        ExecuteTestCase(tilingContextPara, ge::GRAPH_SUCCESS, expectTilingKey, expectTilingData,
                        expectWorkspaces);
        TilingInfo tilingInfo;  // ExecuteTestCase does not compare blockDim
        ASSERT_TRUE(ExecuteTiling(tilingContextPara, tilingInfo));
        EXPECT_EQ(tilingInfo.blockNum, {each.block_dim}U);
        """)


def unit_tests(shipped: Sequence[Shipped]) -> str:
    return "\n".join(map(_unit_test, shipped))


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if value is None or isinstance(value, int | float):
        return value
    text = spelled(value)
    is_formula = text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if is_formula else text


def spreadsheet(shipped: Sequence[Shipped]) -> str:
    rows = []
    for each in shipped:
        case, keys = each.case, asked(each.case)
        head = {"name": case.name, "op": case.op, "chip": case.chip.name, "cache": case.cache}
        head |= {"launch": case.launch} if case.direct else {}
        figures = {
            "workspace_bytes": each.workspace_bytes,
            "predicted_us": each.result.time_us,
            "stock_predicted_us": each.result.stock_time_us,
            **({"stock_not_dispatched": True} if each.result.stock_not_dispatched else {}),
            "checked": each.result.checked,
            "ok": each.result.ok,
        }
        taken = head | keys | figures
        tiling = {f"tiling.{k}" if k in taken else k: v for k, v in each.tiling.items()}
        rows.append((head, keys, tiling, figures))
    titles = dict.fromkeys(
        title for part in zip(*rows, strict=True) for row in part for title in row
    )
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(map(_cell, titles))
    for parts in rows:
        row = {title: value for part in parts for title, value in part.items()}
        writer.writerow(_cell(row.get(title)) for title in titles)
    text = out.getvalue()
    return text if text.isascii() else "\N{BOM}" + text  # or Excel takes it for a local code page
