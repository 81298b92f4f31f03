"""The manual keeps up with the code."""

import re

import pytest
import typer.main

import tiletune
from tests.support import ROOT, cases_of, cli
from tiletune.cli.app import COMMANDS, _app

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda each: each.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [each for each in targets if not (page.parent / each).exists()] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_in_the_manual(name):
    manual = "".join(page.read_text() for page in PAGES)
    parameters = typer.main.get_command(_app(name)).commands[name].params
    flags = [each.opts for each in parameters if each.opts[0].startswith("-")]
    assert [
        each
        for each in flags
        if not any(f"`{flag}" in manual or f" {flag}" in manual for flag in each)
    ] == []


def test_the_readmes_faulty_spec_fails_as_shown():
    spec, shown = re.search(
        r"```yaml\n(.*?)```.*?```text\n(.*?)```", PAGES[0].read_text(), re.S
    ).groups()
    done = cli("verify", "-", stdin=spec)
    assert (done.returncode, shown in done.stdout) == (1, True)


def test_the_first_spec_in_the_manual_verifies():
    text = re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "specs.md").read_text(), re.DOTALL)[1]
    assert all(tiletune.verify(case).ok for case in cases_of(text)[::16])
