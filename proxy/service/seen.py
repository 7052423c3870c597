"""The marks of calls that have been decided lately, within a bound on memory."""

from array import array
from collections import deque
from collections.abc import Iterable

_GENERATION = 250_000
_MARK_BYTES = 8


def packed(marks: Iterable[int]) -> bytes:
    return array("Q", marks).tobytes()


class Seen:
    """It holds at least the last `_GENERATION` marks.

    They stay packed until one is asked for, so a service that ingests nothing pays almost nothing.
    """

    def __init__(self) -> None:
        self._unread: deque[bytes] = deque()
        self._unread_bytes = 0
        self._recent, self._earlier = set[int](), set[int]()

    def add(self, marks: bytes) -> None:
        self._unread.append(marks)
        self._unread_bytes += len(marks)
        while self._unread_bytes - len(self._unread[0]) > _GENERATION * _MARK_BYTES:
            self._unread_bytes -= len(self._unread.popleft())

    def has_any(self, marks: tuple[int, ...]) -> bool:
        while self._unread:
            if len(self._recent) >= _GENERATION:
                self._recent, self._earlier = set(), self._recent
            self._recent.update(array("Q", self._unread.popleft()))
        self._unread_bytes = 0
        return not (self._recent.isdisjoint(marks) and self._earlier.isdisjoint(marks))
