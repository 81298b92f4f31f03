"""Rules written by hand, and a C++ program that asks an exported header about many cases."""

import re
import subprocess
from pathlib import Path

import yaml

from tests.support import ROOT
from tiletune.jobs.rule.file import rules_in
from tiletune.jobs.tables.export import query
from tiletune.jobs.tables.export.header import namespace_of
from tiletune.text.tree import read_document

FLAGS = "-std=c++14 -Wall -Wextra -Werror -pedantic -fsanitize=undefined -fno-sanitize-recover=all"

_PROGRAM = """\
#include "%(header)s"
#include <cstdio>
#include <iostream>
using namespace tiletune::%(namespace)s;
template <typename T> void Read(T& value) { std::cin >> value; }
inline void Read(float& value) { std::string s; std::cin >> s; value = std::stof(s); }
inline void Read(std::string& value) { std::cin >> value; value.erase(0, 1); }
inline void Read(std::vector<int64_t>& values) {
    size_t count = 0;
    std::cin >> count;
    values.resize(count);
    for (auto& each : values) std::cin >> each;
}
int main() {
    for (std::string mark; std::cin >> mark; std::cout << "\\n") {
        Query query;
        Tiling tiling;
        %(reads)s
        if (!Lookup(query, tiling)) continue;
        %(prints)s
    }
}
"""
_BYTES = """std::cout << "data=";
        for (size_t n = 0; n < tiling.dataBytes; ++n) std::printf("%02x", tiling.data[n]);"""


def _asked(parameter, value):
    value = query.converted(value, parameter.c_type)
    if parameter.c_type == query.LIST:
        return " ".join(map(str, (len(value), *value)))
    return f"={value}" if parameter.c_type == query.TEXT else str(value)


def looked_up(header, cases):
    """For each case the members of its Tiling, as text; nothing where Lookup is false."""
    queries = [query.asked(each) for each in cases]
    parameters = query.parameters(cases, queries)
    declared = re.search(r"struct Tiling \{(.*?)\n\};", header.read_text(), re.S)[1]
    members = set(re.findall(r" (\w+);", declared)) - {"name", "dataBytes"}
    prints = [f'std::cout << "{each}=" << tiling.{each} << " ";' for each in sorted(members)]
    source, program = header.with_suffix(".cpp"), header.with_suffix(".out").resolve()
    parts = {
        "header": header.name,
        "namespace": namespace_of(cases[0]),
        "reads": " ".join(f"Read(query.{query.identifier(x.name)});" for x in parameters),
        "prints": " ".join(prints) + _BYTES * ("dataBytes" in declared),
    }
    source.write_text(_PROGRAM % parts)
    subprocess.run(["g++", *FLAGS.split(), source, "-o", program], check=True)
    lines = (" ".join(_asked(x, each.get(x.name)) for x in parameters) for each in queries)
    text = "".join(f"? {line}\n" for line in lines)
    done = subprocess.run([program], input=text, stdout=subprocess.PIPE, text=True, check=True)
    return [dict(x.split("=") for x in line.split()) for line in done.stdout.splitlines()]


def differences(found, case, result):
    """The members that are not as in the result of `plan --rule`."""
    if not (found and result.ok):
        return {"found": bool(found)} if found or result.ok else {}
    wanted = {"tilingKey": 0, **result.tiling, "workspaceBytes": result.workspace_bytes}
    if "data" in found:
        wanted["data"] = case.operator.packed(result.tiling).hex()
    return {k: v for k, v in found.items() if k != "isStock" and v != str(wanted[k.rstrip("_")])}


def write_rule(path, pieces, **keys):
    """A rule as a user would type it. `pieces` maps each condition to its tiling."""
    listed = [{"when": when, "tiling": tiling} for when, tiling in pieces.items()]
    entry = {"name": "swept", **keys, "pieces": listed}
    Path(path).write_text(yaml.safe_dump({"format": 1, "rules": [entry]}, sort_keys=False))


def read_rules(path):
    return rules_in(read_document(Path(path)), Path(path).parent, None, True)


def span(*bounds):
    return {"range": list(bounds)}


def add_keys(**more):
    """Of the custom kernel in specs/."""
    folder = ROOT / "specs" / "custom_add"
    return {
        "op": "custom",
        "source": str(folder / "add_custom.cpp"),
        "entry": "add_custom",
        "struct": str(folder / "add_tiling.h"),
        "args": [{"name": x, "dtype": "fp16", "shape": ["n"], "output": x == "z"} for x in "xyz"],
        "reference": f"{folder}/reference.py:add",
        "space": {"blockDim": span(1, 48), "tileLength": span(16, 16384, 16), "bufferNum": [1, 2]},
        "stock": {"blockDim": "min(ceil_div(n, 4096), 48)", "tileLength": 4096, "bufferNum": 2},
        "derive": {"totalLength": "n", "perCore": "align_up(ceil_div(n, blockDim), 16)"},
    } | more
