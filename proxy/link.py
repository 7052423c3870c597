"""The private channel between `serve` and each process that it starts.

It is one end of a socket pair, inherited at launch. Nobody else can write to it, which makes pickle
safe here, and keys that cross it never touch a disk.
"""

import asyncio
import pickle
import socket
from collections.abc import AsyncIterator
from typing import Self

_LENGTH_BYTES = 4


class Link:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    @classmethod
    async def over(cls, end: socket.socket) -> Self:
        return cls(*await asyncio.open_unix_connection(sock=end))

    @property
    def backlog(self) -> int:
        """Bytes sent that the other side has not yet taken."""
        return self._writer.transport.get_write_buffer_size()

    @property
    def is_closed(self) -> bool:
        return self._writer.is_closing()

    def send(self, message: object) -> None:
        """Never waits, so a sender that must stay bounded looks at `backlog` first."""
        if not self.is_closed:
            payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
            self._writer.writelines((len(payload).to_bytes(_LENGTH_BYTES), payload))

    async def __aiter__(self) -> AsyncIterator[object]:
        """Messages, until the other side closes or dies."""
        try:
            while True:
                length = int.from_bytes(await self._reader.readexactly(_LENGTH_BYTES))
                yield pickle.loads(await self._reader.readexactly(length))
        except (asyncio.IncompleteReadError, ConnectionError):
            return

    def close(self) -> None:
        """What was sent is still delivered."""
        self._writer.close()
