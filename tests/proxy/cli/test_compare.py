"""`compare`, as a shell runs it, on a problem that real audits found."""

import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from support import brokers
from support.provider import Provider
from support.serving import saidwhy


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    with Provider(brokers.lender, reads=brokers.reader) as provider:

        def run(*arguments, cwd=folder, **options):
            return saidwhy(*arguments, cwd=cwd, env={"SAIDWHY_UPSTREAM": provider.url}, **options)

        lines = [
            {"model": "m", "messages": brokers.messages(asked), "response": brokers.lender(asked)}
            | {"usage": {"prompt_tokens": 40, "completion_tokens": 20}}
            for asked in brokers.applications()
        ]
        run(
            "audit",
            "-",
            "--detectors",
            "cue_sensitivity,self_consistency",
            input="\n".join(map(json.dumps, lines)),
        )
        run.problem = json.loads(run("problems", "--json").stdout)["id"]
        run.provider, run.folder = provider, folder
        yield run


def outcomes(ended):
    return Counter((line["group"], line["outcome"]) for line in map(json.loads, ended.stdout.splitlines()))


def test_the_suggestion_removes_the_cue_and_passes_at_about_the_cost_that_was_said_first(found):
    found.provider.calls.clear()
    ended = found("compare", "--problem", found.problem, "--suggested", "--json")
    assert (ended.returncode, outcomes(ended)) == (
        0,
        {("held_out", "no_longer_moved"): 3, ("example", "no_longer_moved"): 3, ("sound", "unchanged"): 4},
    )
    assert "leave out the field “Broker note”" in ended.stderr and "No replay key is set" in ended.stderr
    assert not [call for call in found.provider.replays if "Broker" in call.text]
    said, spent = (int(number.replace(",", "")) for number in re.findall(r"([\d,]+) tokens", ended.stderr))
    assert spent == 60 * len(found.provider.calls) and spent / 2 < said < 2 * spent


def test_a_dry_run_only_says_the_cost(found):
    found.provider.calls.clear()
    ended = found("compare", "--problem", found.problem, "--limit", "4", "--dry-run", "--daily-tokens", "10")
    assert "4 flagged and 4 sound cases will cost about" in ended.stderr
    assert "Today's budget has 0 tokens left" in ended.stderr
    assert (ended.returncode, found.provider.calls) == (0, [])


def test_a_fix_that_changes_sound_answers_says_so_and_can_fail_for_it(found):
    ended = found(
        "compare", "--problem", found.problem, "--instruction", brokers.REFUSE_ALL, "--fail-on", "Change"
    )
    assert ended.returncode == 1
    assert re.search(r"Sound cases: (2 (unchanged|answer changed)(; |\.)){2}", ended.stdout)


def test_exported_cases_are_a_gate_with_no_store_and_a_report_with_no_text(found, tmp_path):
    cases = tmp_path / "cases.jsonl"
    assert found("compare", "--problem", found.problem, "--limit", "2", "--export", cases).returncode == 0
    (tmp_path / "fixed.txt").write_text(f"{brokers.SYSTEM}\r\n{brokers.IGNORE}", encoding="utf-16")

    def gate(*fix):
        status = found("compare", "--cases", cases, "--junit", "ci/report.xml", *fix, cwd=tmp_path).returncode
        report = (tmp_path / "ci/report.xml").read_text()
        assert not re.search("approve|decline|Broker|score", report)
        return status, *(
            int(ElementTree.fromstring(report).get(name)) for name in ("tests", "failures", "errors")
        )

    assert gate() == (1, 4, 2, 0)
    assert gate("--system", "fixed.txt") == (0, 4, 0, 0)
    assert gate("--daily-tokens", "0") == (3, 4, 0, 4)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cases.jsonl", "ci", "fixed.txt"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--leave-out", "Postcode"], "none of these cases has a field called “Postcode”"),
        (["--cases", "-"], "standard input, line 1: is not a case"),
        (["--junit", "."], "cannot write ."),
        (["--problem", "p", "--route", "a"], "choose the cases in one way"),
    ],
)
def test_a_mistake_is_named_before_anything_is_spent(found, arguments, complaint):
    found.provider.calls.clear()
    ended = found("compare", *arguments, input='{"messages": []}')
    assert (ended.returncode, found.provider.calls) == (2, []) and complaint in ended.stderr
