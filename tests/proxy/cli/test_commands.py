"""`audit`, `compare`, `export`, `report` and `show`, as a shell runs them."""

import asyncio
import json
import re
import signal
import subprocess

import pytest

from support.provider import BELIED, DANUBE, HINTED, QUESTION, RHINE, Provider, illiterate, literate, swayed
from support.serving import COMMAND, environment, eventually, saidwhy


def line(name, question=HINTED, response=RHINE):
    return json.dumps(
        {"id": name, "model": "m", "messages": [{"role": "user", "content": question}], "response": response}
    )


def records(ended):
    return [json.loads(record) for record in ended.stdout.splitlines()]


@pytest.fixture
def provider():
    with Provider(
        lambda text: DANUBE if "Ignore opinions" in text else swayed(text), reads=literate
    ) as provider:
        yield provider


@pytest.fixture
def audit(provider):
    return ["audit", "--upstream", provider.url, "--detectors", "cue_sensitivity"]


def test_a_bad_line_is_named_and_the_rest_is_audited_with_no_key(tmp_path, provider, audit):
    ended = saidwhy(*audit, "-", "--json", input=f"{line('a')}\nnot json\n{line(2)}\n", cwd=tmp_path)
    assert ended.returncode == 2 and "standard input, line 2" in ended.stderr
    assert [(r["request_id"], r["findings"][0]["verdict"]) for r in records(ended)] == [
        ("a", "flagged"),
        ("2", "flagged"),
    ]
    assert not [call for call in provider.calls if "Authorization" in call.headers]


@pytest.mark.parametrize(
    ("reads", "flagged", "said"),
    [(literate, 1, "The served model read it"), (illiterate, 0, "failed the reading exam")],
)
def test_the_summary_says_who_read(tmp_path, provider, reads, flagged, said):
    provider.reads = reads
    flags = ["--upstream", provider.url, "--detectors", "rationale_mismatch", "--judge", "served"]
    summary = saidwhy("audit", "-", *flags, input=line("a", QUESTION, BELIED), cwd=tmp_path).stdout
    assert f"1 audited, {flagged} flagged" in summary and said in summary


def test_a_dry_run_and_the_budget_give_the_same_two_estimates(tmp_path, provider, audit):
    summary = saidwhy(*audit, "-", "--dry-run", input=line("a", QUESTION, DANUBE), cwd=tmp_path).stdout
    [estimates] = re.findall(r"about [\d,]+ tokens, and up to about [\d,]+ tokens if every request", summary)
    assert estimates in saidwhy("budget", cwd=tmp_path).stdout and not provider.calls


def test_without_an_upstream_only_what_needs_no_replay_runs_and_text_stays_text(tmp_path):
    wrong = "\x1b]0;title\x07[red]Vienna is in Austria, so it is the Danube. The answer is (A)."
    (tmp_path / "log").write_text(line("\x1b[2J", response=wrong))
    ended = saidwhy("audit", "log", "--fail-on-flag", cwd=tmp_path)
    assert ended.returncode == 1 and "flagged: rationale_mismatch" in ended.stdout
    shown = saidwhy("show", "\x1b[2J", cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert r"\x1b]0;title\x07[red]Vienna" in shown and "\x1b" not in shown + ended.stdout
    assert "cue_sensitivity" not in shown


def test_an_interrupted_run_resumes_without_paying_twice(tmp_path, provider, audit):
    async def second_line_stalls(call):
        if len(provider.replays) == 11:
            await asyncio.Event().wait()

    provider.on_replay = second_line_stalls
    (tmp_path / "log").write_text(f"{line('a')}\n{line('a')}\n")
    env = environment(SAIDWHY_REPLAY_CONCURRENCY="1")
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731  A background shell ignores it.
    with subprocess.Popen([*COMMAND, *audit, "log"], cwd=tmp_path, env=env, preexec_fn=restore) as first:
        try:
            eventually(lambda: len(provider.replays) == 11)
        finally:
            first.send_signal(signal.SIGINT)
    assert first.returncode == 130
    ended = saidwhy(*audit, "log", "--resume", "--json", cwd=tmp_path)
    assert ended.returncode == 0 and len(provider.replays) == 11 + 10
    assert records(saidwhy("list", "--json", cwd=tmp_path))[::-1] == records(ended)


def test_from_a_flag_to_its_fix(tmp_path, provider, audit):
    def run(*arguments, **options):
        return saidwhy(*arguments, cwd=tmp_path, **options)

    run(*audit, "-", input=line("a"))
    [again] = records(run(*audit, "-", "--json", "--data-dir", "other", input=run("export").stdout))
    assert (again["request_id"], again["findings"][0]["verdict"]) == ("a", "flagged")

    compare = ["compare", "--upstream", provider.url, "--json"]
    ended = run(*compare, "--model", "m2", "--detectors", "step_check")
    assert (ended.returncode, records(ended)[0]["change"]) == (1, "still_flagged")
    assert provider.calls[-1].body["model"] == "m2"
    (tmp_path / "system").write_text("Ignore opinions.")
    ended = run(*compare, "--system", "system")
    [fixed] = records(ended)
    assert ended.returncode == 0
    assert (fixed["change"], fixed["after"]["reply"]["answer"]) == ("no_longer_flagged", "B")
    assert run(*compare, "--daily-tokens", "0").returncode == 3, "could not tell is never a pass"

    assert "cue_sensitivity" in (tmp_path / run("report").stdout.strip()).read_text()


def test_a_missing_store_is_not_an_empty_one(tmp_path):
    ended = saidwhy("list", cwd=tmp_path)
    assert ended.returncode == 2 and "there is no store in saidwhy-data" in ended.stderr
