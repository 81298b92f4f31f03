from pathlib import Path

import yaml

from tests.support import cases_of

REPOSITORIES = Path(__file__).with_name("repositories")


def folder_cases(op, *cases, folder=REPOSITORIES, **keys):
    """Cases of one load, which share their host."""
    return cases_of(yaml.safe_dump({"op": op, **keys, "cases": list(cases) or [{}]}), folder)


def tensor(dtype, *shape, **more):
    return {"dtype": dtype, "shape": list(shape), **more}
