"""A cheap way to take a streamed body from aiohttp's parser."""

from typing import cast

from aiohttp import StreamReader


class Tap(StreamReader):
    """A reader that is emptied after every read from the socket.

    It then needs no waiters, water marks or chunk offsets, which are most of what an event costs.
    """

    __slots__ = ()

    @staticmethod
    def into(reader: StreamReader) -> "Tap":
        """Convert an empty reader in place, because the parser that made it keeps feeding it."""
        reader.__class__ = Tap
        return cast(Tap, reader)

    def take(self) -> bytes:
        body = b"".join(self._buffer)
        self._buffer.clear()
        return body

    def feed_data(self, data: bytes, size: int = 0) -> bool:
        self._buffer.append(data)
        return False

    def begin_http_chunk_receiving(self) -> None:
        pass

    def end_http_chunk_receiving(self) -> None:
        pass
