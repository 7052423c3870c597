import gzip
import json

import pytest

from saidwhy.proxy.offline.files import Entry, Problem, entries
from saidwhy.proxy.offline.forms import subjects

MESSAGES = [{"role": "user", "content": "Is a café\u2028a shop?"}]
BODY = {
    "choices": [{"index": 0, "message": {"role": "assistant", "content": "Yes."}, "finish_reason": "stop"}]
}
ROWS = [
    {"id": name, "model": "m", "messages": MESSAGES, "response": "Yes.", "extra": 1} for name in ("a", "b")
]


def lines(rows, end="\n"):
    return "".join(json.dumps(row, ensure_ascii=False) + end for row in rows)


def batch(name):
    asked = {"custom_id": name, "url": "/v1/chat/completions", "body": {"model": "m", "messages": MESSAGES}}
    return asked, {"id": "batch_req", "custom_id": name, "response": {"status_code": 200, "body": BODY}}


@pytest.fixture
def read(tmp_path):
    def read(content, name="log"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [
            str(found).removeprefix(str(tmp_path / name))
            if isinstance(found, Problem)
            else (found[1].about["request_id"], found[1].prompt.conversation[0].content, found[1].reply.text)
            for found in subjects(entries(tmp_path / name, limit=2000))
        ]

    return read


GOOD = [(name, MESSAGES[0]["content"], "Yes.") for name in "ab"]


@pytest.mark.parametrize(
    "content",
    [
        lines(ROWS),
        "\ufeff\r\n" + lines(ROWS, "\r\n \r\n"),
        "".join("\ufeff" + lines([row]) for row in ROWS).strip(),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        lines(
            {"id": n, "path": "/v1/chat/completions", "request": {"messages": MESSAGES}, "response": BODY}
            for n in "ab"
        ),
        lines([batch("b")[0], batch("a")[0], batch("a")[1], batch("b")[1]]),
    ],
)
def test_every_form_gives_the_same_exchanges(read, content):
    assert read(content) == GOOD
    assert read(gzip.compress(content.encode()), "log.gz") == GOOD


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b"{oops", "JSON"),
        (b"3", "should be a JSON object"),
        (b'{"response": "x"}', "needs `messages`"),
        (b'{"messages": "x", "response": "x"}', "list of turns"),
        (b'{"messages": []}', "needs `response`"),
        (b'{"path": "/v1/embeddings", "request": {}, "response": {}}', "needs the `path`"),
        (b'"caf\xe9"', "not UTF-8"),
        (b"1" * 9000, "longer than"),
        (b"[" * 900 + b"]" * 900, "nest"),
    ],
)
def test_a_bad_line_is_named_and_the_others_are_read(read, bad, cause):
    first, problem, last = read(lines(ROWS[:1]).encode() + b"\n" + bad + b"\n" + lines(ROWS[1:]).encode())
    assert [first, last] == GOOD and problem.startswith(", line 3: ") and cause in problem


def test_a_first_line_that_opens_an_array_does_not_hide_the_rest(read):
    assert read("[oops\n" + lines(ROWS))[1:] == GOOD


def test_half_a_batch_or_a_wrong_encoding_is_named(read):
    assert "no partner in the batch's output file" in read(lines(batch("a")[:1]))[0]
    assert read(lines(ROWS).encode("utf-16")) == [
        ": is not UTF-8 text; save it as UTF-8, or name it .gz if it is compressed"
    ]


@pytest.mark.parametrize("path", ["v1/chat/completions", "https://other.example/v1/chat/completions"])
def test_a_log_cannot_choose_the_host_of_its_replays(path):
    line = {"path": path, "request": {"messages": MESSAGES}, "response": BODY}
    [(_, subject)] = subjects([Entry("here", line)])
    assert subject.prompt.path == "/v1/chat/completions"


def test_half_an_emoji_reads_the_same_in_an_array(read):
    row = ROWS[0] | {"response": "Yes \ud83d"}
    [exchange] = read(json.dumps([row]))
    assert [exchange] == read(json.dumps(row)) and exchange[2].startswith("Yes")
