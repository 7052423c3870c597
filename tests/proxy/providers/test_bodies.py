import gzip
import tracemalloc
import zlib

import brotli
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.providers import Unreadable, decode, parse_json
from saidwhy.proxy.providers.bodies import MAX_CONTAINERS, MAX_DEPTH, storable, zstd

MIB = 2**20
COMPRESSORS = {
    "gzip": lambda data: gzip.compress(data, 1),
    "deflate": lambda data: zlib.compress(data, 1),
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstd.compress,
}
TEXT = b"".join(b"line %d\n" % number for number in range(2000))
encodings = pytest.mark.parametrize("name", COMPRESSORS)


def outcome(function, *arguments):
    with pytest.raises(Unreadable) as caught:
        function(*arguments)
    return caught.value.outcome


@encodings
def test_a_body_of_exactly_the_limit_is_decoded(name):
    body = COMPRESSORS[name](TEXT)
    assert decode(body, name.upper(), len(TEXT)) == TEXT
    assert outcome(decode, body, name, len(TEXT) - 1) is Outcome.TOO_LARGE


@encodings
def test_a_bomb_costs_little_more_memory_than_the_limit(name):
    bomb = COMPRESSORS[name](bytes(48 * MIB))
    tracemalloc.start()
    try:
        assert outcome(decode, bomb, name, MIB) is Outcome.TOO_LARGE
        assert tracemalloc.get_traced_memory()[1] < 6 * MIB
    finally:
        tracemalloc.stop()


@encodings
def test_corrupt_data_is_told_from_data_that_ends_early(name):
    assert outcome(decode, b"\xff" * 64, name, MIB) is Outcome.UNREADABLE
    assert outcome(decode, COMPRESSORS[name](TEXT)[:-9], name, MIB) is Outcome.CUT


@pytest.mark.parametrize("name", ["gzip", "zstd"])
def test_a_stream_compressed_piece_by_piece_is_read_whole(name):
    assert decode(COMPRESSORS[name](b"one ") + COMPRESSORS[name](b"two"), name, MIB) == b"one two"


def test_stacked_encodings_are_undone_last_first():
    assert decode(brotli.compress(gzip.compress(TEXT)), "gzip, br", MIB) == TEXT


@pytest.mark.parametrize("encoding", ["compress", "gzip,gzip,gzip,gzip"])
def test_other_encodings_are_refused(encoding):
    assert outcome(decode, b"", encoding, MIB) is Outcome.UNREADABLE


def test_a_plain_body_has_the_same_limit():
    assert decode(b"abc", None, 3) == b"abc"
    assert outcome(decode, b"abcd", "identity", 3) is Outcome.TOO_LARGE


def test_long_integers_and_bad_bytes_are_read():
    assert parse_json(b'\xef\xbb\xbf[98765432109876543210123, "a\xff"]') == [
        98765432109876543210123,
        "a\ufffd",
    ]


@pytest.mark.parametrize(("opening", "closing"), [(b"[", b"]"), (b'{"a":', b"}")])
def test_nesting_has_a_limit(opening, closing):
    assert parse_json(b"[[]," + opening * (MAX_DEPTH - 1) + b"1" + closing * (MAX_DEPTH - 1) + b"]")
    for depth in (MAX_DEPTH + 1, 100_000):
        assert outcome(parse_json, opening * depth + b"1" + closing * depth) is Outcome.TOO_LARGE


def test_json_that_would_swell_in_memory_is_refused():
    assert outcome(parse_json, b"[" + b"{}," * MAX_CONTAINERS + b"1]") is Outcome.TOO_LARGE
    assert outcome(parse_json, b"9" * 100_000) is Outcome.TOO_LARGE


def test_an_error_names_the_place_and_not_the_text():
    with pytest.raises(Unreadable, match=r"^not JSON at character 11: Expecting value$"):
        parse_json(b'{"secret": hunter2}')


@settings(derandomize=True, database=None)
@given(st.text(st.sampled_from("a\U0001f600\ud800\udbff")) | st.text(st.sampled_from("a\U0001f600\udc00")))
def test_replacing_lone_surrogates_keeps_every_offset(text):
    assert storable(text) == "".join("\ufffd" if "\ud800" <= c <= "\udfff" else c for c in text)
