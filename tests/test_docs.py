"""The manual's links lead somewhere, its examples run, and its generated pages are current."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from docs import reference, surface

from saidwhy.proxy.config import Settings
from support.needs import ROOT, program
from support.servers import free_port
from support.serving import COMMAND, environment

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_every_command_and_flag_that_is_shown_exists():
    commands = surface.commands()
    for page in PAGES:
        for name, rest in re.findall(
            r"(?:^|`|\$ |bin/)saidwhy ([a-z-]+)((?: --?[^`\n|]*)?)", page.read_text(), re.M
        ):
            if rest:
                assert set(re.findall(r"--[a-z-]+", rest)) <= {*commands[name][1], "--help"}, (
                    page.name,
                    name,
                )


@pytest.mark.parametrize("name", ["configuration", "spending", "data", "ingest"])
def test_settings_examples_are_valid_by_the_code_and_by_the_schema(name):
    examples = [yaml.safe_load(block) for block in blocks(ROOT / f"docs/{name}.md", "yaml")]
    assert examples
    for example in examples:
        Settings.model_validate(example)
        jsonschema.validate(example, Settings.model_json_schema())


def typed(script, folder, **variables):
    """What a shell prints for this script, with single spaces. No server of the script outlives it."""
    path = f"{Path(COMMAND[0]).parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    with (folder / "shown").open("w+") as shown:
        shell = subprocess.Popen(
            ["sh", "-ec", script],
            cwd=folder,
            env=environment(PATH=path, **variables),
            stdout=shown,
            stderr=shown,
            start_new_session=True,
        )
        try:
            status = shell.wait()
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGTERM)
    text = (folder / "shown").read_text()
    assert status == 0, text
    return " ".join(text.split())


def test_the_example_of_a_log_is_flagged(tmp_path):
    [script] = blocks(ROOT / "docs/ingest.md", "sh")
    assert "rationale_mismatch: Flagged" in typed(script, tmp_path)


def test_the_tutorial_prints_what_it_says(tmp_path):
    program("curl")
    page = ROOT / "docs/tutorial.md"
    ports = {usual: str(free_port()) for usual in ("8000", "8080", "9464")}
    script = re.sub("|".join(ports), lambda usual: ports[usual[0]], "".join(blocks(page, "sh")))
    shown = typed(script, tmp_path, SAIDWHY_PORT=ports["8080"], SAIDWHY_ADMIN_PORT=ports["9464"])
    promised = "".join(blocks(page, "text")).splitlines()
    assert promised and [line for line in promised if line not in shown] == [], shown


def test_generated_files_are_current():
    assert [path.name for path, text in reference.files().items() if path.read_text() != text] == [], (
        "make docs"
    )
