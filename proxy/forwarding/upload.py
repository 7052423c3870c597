"""A request's body on its way to the provider."""

import asyncio

from aiohttp import Payload, StreamReader
from aiohttp.abc import AbstractStreamWriter

from saidwhy.proxy.forwarding.copies import Copy

_KEPT_BYTES = 2**20


class Upload(Payload):
    """Passes the body on as it arrives, and keeps its start in case the connection proves to be dead."""

    def __init__(self, source: StreamReader, copy: Copy | None) -> None:
        super().__init__(source)
        self._source = source
        self._copy = copy
        self._kept = bytearray()
        self.repeatable = True

    @property
    def finished(self) -> bool:
        return self._source.at_eof()

    def forget(self) -> None:
        self._kept = bytearray()
        self.repeatable = False

    async def write(self, writer: AbstractStreamWriter) -> None:
        # Even when empty this sends the headers, which may be all that the provider needs to refuse.
        await _write(writer, self._kept or self._note(self._source.read_nowait()))
        while not self.finished:
            await _write(writer, self._note(await self._source.readany()))

    def decode(self, encoding: str = "utf-8", errors: str = "strict") -> str:
        raise TypeError("A forwarded body is never read as text")

    def _note(self, chunk: bytes) -> bytes:
        if self._copy:
            self._copy.add_request(chunk)
        if len(self._kept) + len(chunk) > _KEPT_BYTES:
            self.forget()
        elif self.repeatable:
            self._kept += chunk
        return chunk


async def _write(writer: AbstractStreamWriter, chunk: bytes | bytearray) -> None:
    try:
        await writer.write(chunk)
    except ConnectionError:
        # Raising would hide an answer that came before the close. The reader sees both, and cancels us.
        await asyncio.Future()
