"""Counts the parts of an OTLP request in protobuf, without parsing it.

Two bytes can be a span that takes two hundred once parsed, so the count has to come first.
"""

from collections.abc import Iterator
from contextlib import suppress

_PATH = (1, 2, 2)
"""The field numbers of a request's resources, of their scopes, and of their spans or log records."""
_FIELDS_OF_A_RECORD = 7
"""With a resource and a scope of its own, and their schemas' addresses."""
_VARINT, _SIZED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}


def has_more_than(most_records: int, body: bytes) -> bool:
    """Or more fields than so many could need. Garbage is left for the parser to refuse."""
    records = 0
    with suppress(LookupError):
        for fields, is_record in enumerate(_fields(body, 0, len(body), _PATH), 1):
            records += is_record
            if records > most_records or fields > most_records * _FIELDS_OF_A_RECORD:
                return True
    return False


def _fields(body: bytes, at: int, end: int, path: tuple[int, ...]) -> Iterator[bool]:
    """For each field on the way to the records, whether it is one."""
    while at < end:
        tag, at = _varint(body, at)
        number, kind = divmod(tag, 8)
        size, at = _varint(body, at) if kind in (_VARINT, _SIZED) else (_FIXED_BYTES[kind], at)
        is_on_path = kind == _SIZED and number == path[0]
        yield is_on_path and len(path) == 1
        if is_on_path and len(path) > 1:
            yield from _fields(body, at, at + size, path[1:])
        at += 0 if kind == _VARINT else size


def _varint(body: bytes, at: int) -> tuple[int, int]:
    value = 0
    for place in range(10):
        value |= (body[at + place] & 0x7F) << 7 * place
        if body[at + place] < 0x80:
            return value, at + place + 1
    raise IndexError
