"""The breakdown, the trace and the page."""

import json
import os
import shutil
import subprocess
from html.parser import HTMLParser
from itertools import pairwise

import pytest

from tests.support import case_of, cli
from tiletune.jobs.explain import explain

NAME = '</h2><script>document.title = "owned"</script><img src=x> & "q"'
SPEC = {"name": NAME, "op": "transpose", "dtype": "fp32", "shape": "512x256x9", "perm": "102"}


@pytest.fixture(scope="module")
def explained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explain")
    options = "--json", "--trials", 40, "--trace", "trace.json", "--html", "page.html"
    done = cli("explain", "-", *options, stdin=json.dumps(SPEC), cwd=folder, check=True)
    return folder, json.loads(done.stdout)["cases"][0]


def test_stock_stands_beside_tuned(explained):
    stock, tuned = map(explained[1]["breakdown"].get, ("stock", "tuned"))
    assert 1 <= tuned["over_bound"] < stock["over_bound"]
    assert max(stock["busy_us"].values()) <= stock["core_us"] < stock["time_us"]


@pytest.mark.parametrize(
    ("length", "tiling", "limit"),
    [
        (64, {}, "launch"),
        (1 << 26, {"tileLength": 8192}, "HBM"),
        (1 << 20, {"tileLength": 8192, "blockDim": 1}, "MTE2"),
        (1 << 20, {"tileLength": 16, "blockDim": 1}, "S"),
    ],
)
def test_the_limiting_resource(length, tiling, limit):
    case = case_of(op="elementwise", function="add", dtype="fp16", shape=[length], tiling=tiling)
    assert list(explain(case, trials=0).result.breakdown.values())[-1]["limit"] == limit


def test_imbalance_is_the_slowest_core_over_the_mean():
    case = case_of(op="transpose", dtype="fp16", shape="49x128x128", perm="021")
    assert 1.3 < explain(case, trials=0).result.breakdown["stock"]["imbalance"] < 2


def test_the_trace_has_no_overlapping_slices_and_ends_as_predicted(explained):
    folder, result = explained
    slices = [
        each
        for each in json.loads((folder / "trace.json").read_text())["traceEvents"]
        if each["ph"] == "X"
    ]
    processes = sorted({each["pid"] for each in slices})
    assert not {0, *processes} & {each["tid"] for each in slices}
    for process, breakdown in zip(processes, result["breakdown"].values(), strict=True):
        own = [each for each in slices if each["pid"] == process]
        assert max(each["ts"] + each["dur"] for each in own) == pytest.approx(
            breakdown["time_us"], rel=0.03
        )
        for thread in {each["tid"] for each in own}:
            track = sorted((each["ts"], each["dur"]) for each in own if each["tid"] == thread)
            assert all(a[0] + a[1] <= b[0] + 1e-6 for a, b in pairwise(track))


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)


def test_the_page_in_a_browser(explained, tmp_path):
    browser = shutil.which("chromium")
    if not browser:
        pytest.skip("chromium is not installed")
    quiet = "background-networking", "component-update", "sync", "gpu", "quic"
    flags = [
        "--headless",
        "--no-first-run",
        f"--user-data-dir={tmp_path}",
        *(f"--disable-{each}" for each in quiet),
    ]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    url = (explained[0] / "page.html").as_uri()
    page = Page(
        subprocess.run(
            [browser, *flags, "--dump-dom", url], capture_output=True, text=True, timeout=120
        ).stdout
    )
    assert NAME in page.texts
    assert not [
        tag for tag, attrs in page.tags if tag in ("script", "img", "link") or "href" in attrs
    ]
    labels = {attrs.get("aria-label") for _, attrs in page.tags}
    assert labels >= {
        "UB map",
        "MTE2 timeline",
        "time against blockDim",
        "time against doubleBuffer",
    }
