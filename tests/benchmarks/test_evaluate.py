import gzip
import json
import subprocess
import sys

from support.needs import ROOT


def evaluate(*arguments):
    command = [sys.executable, "-m", "benchmarks.evaluate", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_a_measure_is_reported_by_source_on_its_own_part(tmp_path):
    def row(key, source, answer):
        asked = [{"role": "user", "content": "What is 6 * 7?"}]
        said = {"messages": asked, "response": "It is 42.", "answer": answer, "answer_origin": "parser"}
        return json.dumps({"id": key, "question_key": key, "source": source, **said})

    with gzip.open(tmp_path / "answers.jsonl.gz", "wt") as file:
        file.write("\n".join([row("a", "north", "42"), row("b", "south", "41"), row("d", "tuned", "42")]))
    printed = " ".join(evaluate(tmp_path, "--only", "answers").stdout.split())
    assert "| Answers read right | 50.0% | 2 | ≥ 98.5% | NO | | north | 100.0% | 1 |" in printed
    assert "tuned" not in printed


def test_a_folder_without_recordings_is_named(tmp_path):
    result = evaluate(tmp_path)
    assert result.returncode == 2
    assert f"{tmp_path} holds no recordings" in result.stderr
