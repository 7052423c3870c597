"""The four framings in which providers stream. Each turns a whole body into its JSON events."""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import Any

from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.providers.bodies import Json, Unreadable, parse_json

DONE: Json = {"type": "[DONE]"}
"""Stands for `data: [DONE]`, the one event that is not JSON."""


def cut() -> Unreadable:
    return Unreadable("a stream without its ending", Outcome.CUT)


def provider_error() -> Unreadable:
    return Unreadable("an error inside a successful reply", Outcome.PROVIDER_ERROR)


def _lines(body: bytes) -> Iterator[str]:
    """Lines that end in LF, CRLF or CR. `str.splitlines` would also part JSON strings at U+2028."""
    return io.TextIOWrapper(io.BytesIO(body), "utf-8-sig", "replace")


def _unterminated(data: bytes | str) -> Any:
    """JSON that runs to the end of the body: if it is broken, the rest never came."""
    try:
        return parse_json(data)
    except Unreadable as error:
        raise (cut() if error.outcome is Outcome.UNREADABLE else error) from None


def server_sent_events(body: bytes) -> Iterator[Any]:
    name, data = "", []
    for line in _lines(body):
        field, _, value = line.partition(":")
        if field == "data":
            data.append(value)
        elif field == "event":
            name = value.strip()
        elif line == "\n":
            yield from _event(name, data, terminated=True)
            name, data = "", []
    yield from _event(name, data, terminated=False)


def _event(name: str, data: list[str], terminated: bool) -> Iterator[Any]:
    text = "".join(data).strip()
    if name == "error":
        raise provider_error()
    if text == "[DONE]":
        yield DONE
    elif text and name != "ping":
        yield parse_json(text) if terminated else _unterminated(text)


def json_lines(body: bytes) -> Iterator[Any]:
    for line in _lines(body):
        if line.strip():
            yield parse_json(line) if line.endswith("\n") else _unterminated(line)


def json_array(body: bytes) -> Iterator[Any]:
    yield from _unterminated(body)


_PRELUDE = struct.Struct(">III")  # Lengths of the message and of its headers, then their checksum.
_CHECKSUM = 4
_FIXED_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}
"""Bytes in a header's value, by its type. Strings and byte arrays state their own length."""


def aws_events(body: bytes) -> Iterator[Any]:
    """AWS's binary event stream. Each event is given as its SDKs give it: `{type: payload}`."""
    start = 0
    while start < len(body):
        if start + _PRELUDE.size > len(body):
            raise cut()
        size, headers_size, _ = _PRELUDE.unpack_from(body, start)
        _checked(body[start : start + _PRELUDE.size])
        if size < _PRELUDE.size + headers_size + _CHECKSUM:
            raise Unreadable("an event shorter than its own headers")
        if start + size > len(body):
            raise cut()
        message = _checked(body[start : start + size])[_PRELUDE.size :]
        headers = _aws_headers(message[:headers_size])
        if headers.get(b":message-type") in (b"exception", b"error"):
            raise provider_error()
        yield {headers[b":event-type"].decode(): parse_json(message[headers_size:])}
        start += size


def _checked(data: bytes) -> bytes:
    """What precedes a closing CRC-32."""
    if zlib.crc32(data[:-_CHECKSUM]) != int.from_bytes(data[-_CHECKSUM:]):
        raise Unreadable("an event with a wrong checksum")
    return data[:-_CHECKSUM]


def _aws_headers(data: bytes) -> dict[bytes, bytes]:
    headers, source = {}, io.BytesIO(data)
    while name_size := source.read(1):
        name = source.read(name_size[0])
        size = _FIXED_SIZES.get(source.read(1)[0])
        headers[name] = source.read(int.from_bytes(source.read(2)) if size is None else size)
    return headers
