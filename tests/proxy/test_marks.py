import gzip
import json
import zlib

import brotli
import pytest

from saidwhy.proxy import marks
from saidwhy.proxy.marks import zstd
from saidwhy.proxy.service.seen import Seen, packed

REPLY = b'{\n  "id": "chatcmpl-1",\n  "choices": []}'


@pytest.mark.parametrize(
    ("encoding", "compress"),
    [
        (None, bytes),
        (b"gzip", gzip.compress),
        (b"deflate", zlib.compress),
        (b"br", brotli.compress),
        (b"zstd", zstd.compress),
    ],
)
def test_a_replys_id_is_found_in_any_encoding(encoding, compress):
    assert marks.ids_in(compress(REPLY), encoding) == [b"chatcmpl-1"]
    assert marks.ids_in(b"\xff" * 50, encoding) == []


def test_it_is_found_at_the_end_too():
    assert b"r1" in marks.ids_in(b'{"candidates": "%b", "responseId": "r1"}' % (b"x" * 5000), None)


def test_a_short_id_stands_for_its_call_only_for_a_few_minutes():
    assert marks.of_reply("chatcmpl-7", 1000) in marks.of_recent_reply("chatcmpl-7", 1100)
    assert marks.of_reply("chatcmpl-7", 1000) not in marks.of_recent_reply("chatcmpl-7", 1300)
    assert marks.of_reply("7" * 20, 1000) in marks.of_recent_reply("7" * 20, 9000)


def test_the_oldest_marks_are_forgotten_whether_or_not_any_is_asked_for():
    for asking in (True, False):
        seen = Seen()
        for start in range(0, 800_000, 50_000):
            seen.add(packed(range(start, start + 50_000)))
            assert not asking or seen.has_any((start,))
        assert seen.has_any((550_000,)) and not seen.has_any((0, 200_000, 800_000))


@pytest.mark.parametrize(
    "words", ["Sure?", 'Sag "ja",\n\\ schön 🙂', "é" * 900, "x" * 1023 + '"' + "y" * 9000]
)
@pytest.mark.parametrize("escaped", [True, False])
@pytest.mark.parametrize(
    "request_with",
    [
        lambda words: {
            "messages": [{"content": "Be brief."}, {"content": words}],
            "tools": [{"content": {}}],
        },
        lambda words: {"messages": [{"role": "user", "content": [{"type": "text", "text": words}]}]},
        lambda words: {"messages": [{"role": "user", "content": [{"text": words}]}]},
        lambda words: {"input": words, "model": "m"},
    ],
)
def test_a_forwarded_request_is_known_by_its_last_turn_for_some_seconds(words, escaped, request_with):
    body = json.dumps(request_with(words), ensure_ascii=escaped).encode()
    (left,) = marks.of_forwarded([([], marks.last_words(body), None, False)], 1000)
    assert left in marks.of_recent_words(words, 996) & marks.of_recent_words(words, 1004)
    assert left not in marks.of_recent_words(words, 1020) | marks.of_recent_words(f"Not {words}", 1000)
