"""Marks: short digests by which a call is known again when its trace arrives. They hold no text.

A forwarder leaves them for every call to a model, drawn or not, so that its decision is the only one.
"""

import json
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b

import brotli  # type: ignore[import-untyped]

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Passed = tuple[list[bytes], int, bytes | None, bool]
"""Of a forwarded call: its reply's ids, its `last_words`, its `traceparent`, and whether it opted out."""

_DISTINCTIVE = 20
_MINUTE = 60
_ID = re.compile(rb'"(?:id|responseId)": ?"([^"]{1,200})"')
_OPENING, _MOST_SEARCHED, _MOST_IDS = 256, 2**15, 8
_TURN = re.compile(rb': ?(?:\[\{(?:"type": ?"\w+", ?)?"text": ?)?"')
_TURN_KEYS = (b'"content"', b'"input"')
_WORDS, _TAIL = 1024, 2**16
_WORDS_SECONDS = 5
_OPENERS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": lambda piece: zlib.decompressobj(31).decompress(piece, _MOST_SEARCHED),
    "deflate": lambda piece: zlib.decompressobj().decompress(piece, _MOST_SEARCHED),
    "br": lambda piece: brotli.Decompressor().process(piece, output_buffer_limit=_MOST_SEARCHED),
    "zstd": lambda piece: zstd.ZstdDecompressor().decompress(piece, _MOST_SEARCHED),
}


def ids_in(piece: bytes, encoding: bytes | None) -> list[bytes]:
    """Those in the first piece of a reply. Most APIs open with theirs, and a few end with it."""
    if encoding and (opener := _OPENERS.get(encoding.decode("latin-1").lower())):
        try:
            piece = opener(piece)
        except (zlib.error, brotli.error, zstd.ZstdError):
            return []
    return _ID.findall(piece, 0, _OPENING) or _ID.findall(piece, 0, _MOST_SEARCHED)[-_MOST_IDS:]


def last_words(request: bytes) -> int:
    """A checksum of how the request's last turn begins, as JSON writes it, or 0. It parses nothing."""
    start = max(0, len(request) - _TAIL)
    for key in _TURN_KEYS:
        at = len(request)
        while (at := request.rfind(key, start, at)) >= 0:
            if turn := _TURN.match(request, at + len(key)):
                return zlib.crc32(_to_closing_quote(request[turn.end() : turn.end() + _WORDS]))
    return 0


def _to_closing_quote(text: bytes) -> bytes:
    if not (words := text.partition(b'"')[0]).endswith(b"\\"):
        return words
    return text.replace(b"\\\\", b"..").replace(b'\\"', b"..").partition(b'"')[0]


def of_forwarded(calls: Iterable[Passed], now: float) -> Iterator[int]:
    for ids, words, traceparent, opted_out in calls:
        for id in ids:
            yield of_reply(id.decode(errors="replace"), now)
        if words:
            yield _of_words(words, now)
        if traceparent:
            trace_id, _, rest = traceparent[3:].decode("latin-1").lower().partition("-")
            yield from (of_span(trace_id, rest[:16]), of_trace(trace_id, opted_out=opted_out))
        elif opted_out:
            yield of_opt_out(now)


def mark(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest())


def is_distinctive(response_id: str) -> bool:
    """Ollama, for one, has only a thousand ids."""
    return len(response_id) >= _DISTINCTIVE


def of_reply(response_id: str, now: float) -> int:
    """An id that may come again stands for its call only for a few minutes."""
    return mark(response_id if is_distinctive(response_id) else f"{response_id} {int(now // _MINUTE)}")


def of_recent_reply(response_id: str, now: float) -> set[int]:
    return {
        of_reply(response_id, now - _MINUTE * ago) for ago in range(1 if is_distinctive(response_id) else 3)
    }


def of_recent_words(last_turn: str, ended: float) -> set[int]:
    """For a trace with no id of the reply: the same words were forwarded at about the same time."""
    written = {json.dumps({"content": last_turn[:_WORDS]}, ensure_ascii=escaped) for escaped in (True, False)}
    checksums = [last_words(text.encode(errors="surrogatepass")) for text in written]
    return {_of_words(words, ended + step * _WORDS_SECONDS) for words in checksums for step in (-1, 0, 1)}


def _of_words(words: int, now: float) -> int:
    return mark(f"words {words} {int(now // _WORDS_SECONDS)}")


def of_span(trace_id: str, span_id: str) -> int:
    return mark(f"{trace_id}-{span_id}")


def of_trace(trace_id: str, *, opted_out: bool = False) -> int:
    return mark(f"never {trace_id}" if opted_out else trace_id)


def of_opt_out(second: float) -> int:
    """Words can be missed, and an opt-out must not be. So it binds every call with no id of that second."""
    return mark(f"never at {int(second)}")
