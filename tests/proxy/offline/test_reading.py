import gzip
import json

import pytest

from saidwhy.proxy.offline.files import BadEntry, Entry, entries, entries_in
from saidwhy.proxy.offline.forms import exchanges

CHAT = "/v1/chat/completions"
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
            if isinstance(found, BadEntry)
            else (found[1].about["request_id"], found[1].prompt.conversation[0].content, found[1].reply.text)
            for found in exchanges(entries(tmp_path / name, limit=2000))
        ]

    return read


GOOD = [(name, MESSAGES[0]["content"], "Yes.") for name in "ab"]


@pytest.mark.parametrize(
    "content",
    [
        lines(ROWS),
        "\ufeff\r\n" + lines(ROWS, "\r\n \r\n"),
        "".join("\ufeff" + lines([row]) for row in ROWS).strip(),
        lines(ROWS, ",\n"),
        "\n".join(json.dumps(row).replace(', "', ',\n "') for row in ROWS),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        lines(
            {"id": n, "path": "/v1/chat/completions", "request": {"messages": MESSAGES}, "response": BODY}
            for n in "ab"
        ),
        lines(
            {"id": n, "path": CHAT, "request": json.dumps(ROWS[0]), "response": json.dumps(BODY)}
            for n in "ab"
        ),
        lines(json.dumps(row) for row in ROWS),
        json.dumps({"data": ROWS, "meta": {"page": 1}}, indent=2),
        lines([batch("b")[0], batch("a")[0], batch("a")[1], batch("b")[1]]),
    ],
)
def test_every_form_gives_the_same_exchanges(read, content):
    assert read(content) == GOOD
    assert read(gzip.compress(content.encode()), "log.gz") == GOOD
    assert read(content.removeprefix("\ufeff").encode("utf-16")) == GOOD, "as Windows PowerShell redirects it"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b"{oops", "JSON"),
        (b"3", "should be a JSON object"),
        (b'{"response": "x"}', "needs `messages`"),
        (b'{"messages": "x", "response": "x"}', "list of turns"),
        (b'{"messages": [{"from": "human", "value": "Hi"}], "response": "x"}', "turn 1 to have a `role`"),
        (b'{"messages": [{"role": "bot", "content": "Hi"}], "response": "x"}', "turn 1 to have a `role`"),
        (b'{"messages": [{"role": "user", "text": "Hi"}], "response": "x"}', "its text in `content`"),
        (json.dumps(ROWS[0] | {"reasoning": ["So."]}).encode(), "`reasoning` to be text"),
        (json.dumps({"messages": MESSAGES}).encode(), "needs `response`"),
        (json.dumps(ROWS[0] | {"messages": json.dumps(MESSAGES)[:-5]}).encode(), "cut short"),
        (json.dumps(ROWS[0] | {"response": {"said": "Yes."}}).encode(), "the reply's text, a message"),
        (json.dumps(ROWS[0] | {"response": {"error": {"code": 500}}}).encode(), "a call that failed"),
        (json.dumps(ROWS[0] | {"temperature": "warm"}).encode(), "`temperature` to be a number"),
        (json.dumps(ROWS[0] | {"tools": ["search"]}).encode(), "needs `tools`"),
        (json.dumps(ROWS[0] | {"tool_calls": [{"id": "1"}]}).encode(), "to have a `name`"),
        (b'{"request": {"contents": []}, "response": {}}', "needs the `path`"),
        (b'{"path": "/v1/embeddings", "request": {}, "response": {}}', "needs the `path`"),
        (b'"caf\xe9"', "not UTF-8"),
        (b"1" * 9000, "longer than"),
        (b"[" * 900 + b"]" * 900, "nest"),
    ],
)
def test_a_bad_line_is_named_and_the_others_are_read(read, bad, cause):
    first, complaint, last = read(lines(ROWS[:1]).encode() + b"\n" + bad + b"\n" + lines(ROWS[1:]).encode())
    assert [first, last] == GOOD and complaint.startswith(", line 3: ") and cause in complaint


def test_a_first_line_that_opens_an_array_does_not_hide_the_rest(read):
    assert read("[oops\n" + lines(ROWS))[1:] == GOOD


@pytest.mark.parametrize(("bad", "cause"), [(b"oops", "not JSON"), (b'"caf\xe9"', "not UTF-8")])
def test_a_bad_item_is_named_and_the_rest_of_the_array_is_read(read, bad, cause):
    content = json.dumps([ROWS[0], {"id": "BAD", "messages": MESSAGES}, ROWS[1]], indent=2).encode()
    first, complaint, last = read(content.replace(b'"BAD"', bad))
    assert [first, last] == GOOD and complaint.startswith(", item 2 on line 14: ") and cause in complaint


def test_a_line_ahead_of_an_array_does_not_hide_it(read):
    complaint, *rest = read("# Exported on Monday\n" + json.dumps(ROWS, indent=2))
    assert complaint.startswith(", line 1: not JSON") and rest == GOOD


def test_a_file_that_was_cut_short_keeps_what_came_before(read):
    first, complaint = read(json.dumps(ROWS)[:-20])
    assert first == GOOD[0] and "item 2" in complaint
    assert "cannot be read" in read(gzip.compress(lines(ROWS).encode())[:-9], "log.gz")[-1]


def test_a_file_that_is_not_text_is_named_once(read):
    assert read(gzip.compress(lines(ROWS).encode())) == [
        ": is not text; if it is compressed, its name must end in .gz"
    ]


def test_what_is_wrong_with_a_batch_is_named(read):
    asked, answered = batch("a")
    failed = answered | {"response": {"status_code": 429, "body": BODY}}
    assert "no partner in the batch's output file" in read(lines([asked]))[0]
    assert "repeats an earlier `custom_id`" in read(lines([asked, asked, answered]))[0]
    assert read(lines([asked, failed])) == [", line 2: is a request that failed in the batch"]


@pytest.mark.parametrize("path", ["v1/chat/completions", "https://other.example/v1/chat/completions"])
def test_a_log_cannot_choose_the_host_of_its_replays(path):
    line = {"path": path, "request": {"messages": MESSAGES}, "response": BODY}
    [(_, parsed)] = exchanges([Entry("here", line)])
    assert parsed.prompt.path == "/v1/chat/completions"


def test_half_an_emoji_reads_the_same_in_an_array(read):
    row = ROWS[0] | {"response": "Yes \ud83d"}
    [exchange] = read(json.dumps([row]))
    assert [exchange] == read(json.dumps(row)) and exchange[2].startswith("Yes")


def test_a_table_is_named_once(read):
    assert read("input,output\nHi,Hello\n", "log.CSV") == [": is a table; export it as JSON or JSON Lines"]


@pytest.mark.parametrize(
    "text", ["\n \r\n\n  {}\n\n\nbroken\n\t\n 7", '\n\n [\n {"a": 1},\n\n {x\n {}\n]\n', "\n\n", ""]
)
def test_a_post_is_read_and_numbered_as_a_file_is(tmp_path, text):
    (file := tmp_path / "log").write_bytes(text.encode())
    in_file = repr(list(entries(file, 100))).replace(str(file), "the body")
    assert repr(list(entries_in(text.encode(), 100))) == in_file
