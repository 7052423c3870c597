"""Marks: short digests by which a call is known again when its trace arrives. They hold no text.

A forwarder leaves them for every call to a model, drawn or not, so that its decision is the only one.
"""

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

Passed = tuple[list[bytes], bytes | None, bool]
"""Of a forwarded call: the ids in its reply, its `traceparent`, and whether it opted out."""

_DISTINCTIVE = 20
_MINUTE = 60
_ID = re.compile(rb'"(?:id|responseId)": ?"([^"]{1,200})"')
_OPENING, _MOST_SEARCHED, _MOST_IDS = 256, 2**15, 8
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


def of_forwarded(calls: Iterable[Passed], now: float) -> Iterator[int]:
    for ids, traceparent, opted_out in calls:
        for id in ids:
            yield of_reply(id.decode(errors="replace"), now)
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


def of_span(trace_id: str, span_id: str) -> int:
    return mark(f"{trace_id}-{span_id}")


def of_trace(trace_id: str, *, opted_out: bool = False) -> int:
    return mark(f"never {trace_id}" if opted_out else trace_id)


def of_opt_out(second: float) -> int:
    """For a trace that has neither the reply's id nor the request's `traceparent`, only the time is left."""
    return mark(f"never at {int(second)}")
