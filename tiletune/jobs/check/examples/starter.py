"""A spec to start from, for an operator's folder."""

from pathlib import Path

import yaml

from tiletune.ascendc.framework.folders import Found
from tiletune.ground.errors import printable
from tiletune.jobs.check.examples import families_of, head_of
from tiletune.jobs.check.examples.sizes import Term


def _flow(value: object) -> str:
    text = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=1 << 30)
    return text.strip()[1:-1]


def folder_spec(found: Found, folder: Path) -> str:
    """Its first example, with named sizes. `folder` is the spec's. Raises InputError or Refusal."""
    family = next(families_of(found, runs_kernel=False))
    entries = family.entries(family.at(family.start, Term.spelled))
    sizes = {family.axes[n].name: family.start[n] for n in family.sizes}
    lines = [
        f"# {printable(found.name)}, with shapes from {printable(family.example.origin)}.",
        *(f"{key}: {_flow(value)}" for key, value in head_of(found, folder).items()),
        f"vars: {_flow(sizes)}  # for tiletune check, give ranges, as in {{range: [1, 100000]}}",
    ]
    if len({x.inputs for x in family.combinations}) == len(family.combinations):
        # The inputs decide the outputs' dtypes, which should follow when those are edited.
        entries["outputs"] = {k: v for k, v in entries["outputs"].items() if v.keys() != {"dtype"}}
    for key in "inputs", "outputs":
        lines += [f"{key}:"] * bool(entries[key])
        lines += [f"  {_flow(name)}: {_flow(each)}" for name, each in entries[key].items()]
    if attrs := family.defaults | entries["attrs"]:
        lines.append(f"attrs: {_flow(attrs)}")
    lines.append(
        "# reference: reference.py:NAME  # else outputs are compared with a run on one core"
    )
    return "\n".join(lines) + "\n"
