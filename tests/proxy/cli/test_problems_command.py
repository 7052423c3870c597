import json

from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from support.records import finding, record
from support.serving import saidwhy


def test_problems_are_listed_shown_and_marked(tmp_path):
    store, cue = open_store(Settings(data_dir=tmp_path)), "[red]Yes\x1b[2J, surely."
    flag = finding("flagged", reason="unstated_cue", evidence={"cue": cue, "cue_kind": "suggestion"})
    audit = store.audits.save(record(cue, findings=[flag], prompt_version="v7"))
    store.audits.save(record())
    [problem] = store.problems.page()

    def run(*arguments):
        return saidwhy(*arguments, "--data-dir", tmp_path)

    listed = run("problems").stdout
    assert r"An opinion such as “[red]Yes\x1b[2J, surely”" in listed
    assert f"{problem.id}  open · default · 1 flag · new" in listed
    shown = run("problems", problem.id, "--mark", "fixed", "--note", "In v8.").stdout
    assert all(
        words in shown for words in ("fixed", "In v8.", "under m, prompt v7", audit.id, "leave it out")
    )
    assert json.loads(run("problems", "--status", "fixed", "--json").stdout)["id"] == problem.id
    assert json.loads(run("list", "--problem", problem.id, "--json").stdout)["id"] == audit.id
    refused = run("problems", "absent", "--mark", "fixed")
    assert refused.returncode == 2 and "no problem has the id 'absent'" in refused.stderr
