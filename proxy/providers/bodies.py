"""From the bytes on the wire to JSON, within stated limits."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import brotli  # type: ignore[import-untyped]

from saidwhy.proxy.exchange import Outcome

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Json = dict[str, Any]

MAX_DEPTH = 128
MAX_CONTAINERS = 500_000
"""Of one document. A parsed `{}` takes thirty times its size, so a limit on bytes does not bound memory."""
MAX_ENCODINGS = 3


class Unreadable(Exception):
    """An exchange that cannot be audited. The message holds no user text."""

    def __init__(self, message: str, outcome: Outcome = Outcome.UNREADABLE) -> None:
        super().__init__(message)
        self.outcome = outcome


@contextmanager
def expecting(what: str) -> Iterator[None]:
    """Lets the code inside assume the documented shape of its JSON."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError):
        raise Unreadable(f"not {what}") from None  # The cause may quote the text.


def storable(text: str) -> str:
    """Joins the halves of a surrogate pair that a stream sent apart, and replaces a lone one by U+FFFD."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def parse_json(data: bytes | str) -> Any:
    """The standard parser, because faster ones round long integers, which a replay must keep."""
    text = data if isinstance(data, str) else data.decode("utf-8-sig", "replace")
    containers = text.count("{") + text.count("[")
    if containers > MAX_CONTAINERS:
        raise Unreadable(f"JSON with over {MAX_CONTAINERS:,} objects and arrays", Outcome.TOO_LARGE)
    try:
        value = json.loads(text)
        if containers <= MAX_DEPTH or not _too_deep(value):
            return value
    except json.JSONDecodeError as error:
        raise Unreadable(f"not JSON at character {error.pos}: {error.msg}") from None
    except ValueError:
        raise Unreadable("JSON with an integer of thousands of digits", Outcome.TOO_LARGE) from None
    except RecursionError:
        pass
    raise Unreadable(f"JSON nested over {MAX_DEPTH} deep", Outcome.TOO_LARGE)


def _too_deep(value: Any) -> bool:
    level = [[value]]
    for _ in range(MAX_DEPTH + 1):
        children = (c for node in level for c in (node.values() if isinstance(node, dict) else node))
        level = [child for child in children if isinstance(child, dict | list)]  # type: ignore[misc]
    return bool(level)


def _inflate(body: bytes, most: int) -> bytes:
    inflater = zlib.decompressobj()
    data = inflater.decompress(body, most)
    if len(data) < most and not inflater.eof:
        raise EOFError
    return data


def _unbrotli(body: bytes, most: int) -> bytes:
    decompressor = brotli.Decompressor()
    data: bytes = decompressor.process(body, output_buffer_limit=most)
    if len(data) < most and not decompressor.is_finished():
        raise EOFError
    return data


# Each stops once it has `most` bytes, so a bomb costs no more than an honest body at the limit.
_DECODERS: dict[str, Callable[[bytes, int], bytes]] = {
    "identity": lambda body, _: body,
    "gzip": lambda body, most: gzip.GzipFile(fileobj=io.BytesIO(body)).read(most),
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": lambda body, most: zstd.ZstdFile(io.BytesIO(body)).read(most),
}


def decode(body: bytes, content_encoding: str | None, limit: int) -> bytes:
    """Undo a `Content-Encoding`. The result, and each step on the way, is at most `limit` bytes."""
    names = (content_encoding or "").lower().replace(",", " ").split() or ["identity"]
    if len(names) > MAX_ENCODINGS or not _DECODERS.keys() >= set(names):
        raise Unreadable("an unsupported content encoding")
    for name in reversed(names):
        try:
            body = _DECODERS[name](body, limit + 1)
        except EOFError:
            raise Unreadable(f"{name} data that ends early", Outcome.CUT) from None
        except (OSError, zlib.error, brotli.error, zstd.ZstdError):
            raise Unreadable(f"corrupt {name} data") from None
        if len(body) > limit:
            raise Unreadable(f"a body of over {limit:,} bytes", Outcome.TOO_LARGE)
    return body
