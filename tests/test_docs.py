"""The manual's links lead somewhere, its examples run, and its generated pages are current."""

import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from docs import reference, surface

from saidwhy.proxy.config import Settings
from support.needs import ROOT
from support.serving import environment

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


@pytest.mark.parametrize("name", ["configuration", "spending", "data"])
def test_settings_examples_are_valid_by_the_code_and_by_the_schema(name):
    examples = [yaml.safe_load(block) for block in blocks(ROOT / f"docs/{name}.md", "yaml")]
    assert examples
    for example in examples:
        Settings.model_validate(example)
        jsonschema.validate(example, Settings.model_json_schema())


def test_the_example_of_a_log_is_flagged(tmp_path):
    [script] = blocks(ROOT / "docs/logs.md", "sh")
    env = environment(PATH=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    shown = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True, check=True
    )
    assert "rationale_mismatch: Flagged" in shown.stdout


def test_generated_files_are_current():
    assert [path.name for path, text in reference.files().items() if path.read_text() != text] == [], (
        "make docs"
    )
