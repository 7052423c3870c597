"""A child process, linked to us, and started again whenever it dies."""

import asyncio
import contextlib
import logging
import socket
import sys
import time
from collections.abc import Callable

from saidwhy.proxy.link import Link

log = logging.getLogger(__name__)

_SHORTEST_LIFE = 1.0
"""Seconds between starts, so that a child which cannot start does not take a core."""


class Child:
    def __init__(self, name: str, module: str, settings: object, *inherited: socket.socket) -> None:
        self.name = name
        self._module, self._settings, self._inherited = module, settings, inherited
        self._stopping = False
        self._farewell: object = None

    @property
    def pid(self) -> int:
        return self._process.pid

    async def start(self) -> None:
        self._started = time.monotonic()
        ours, theirs = socket.socketpair()
        with theirs:
            descriptors = [end.fileno() for end in (theirs, *self._inherited)]
            command = [sys.executable, "-P", "-m", self._module, *map(str, descriptors)]
            self._process = await asyncio.create_subprocess_exec(*command, pass_fds=descriptors)
        self.link = await Link.over(ours)
        self.link.send(self._settings)

    def configure(self, settings: object) -> None:
        self._settings = settings
        self.link.send(settings)

    async def supervise(self, receive: Callable[[object], None], died: Callable[[], None]) -> None:
        """Pass on its messages, through every restart, until it has been told to stop and has."""
        while True:
            async for message in self.link:
                receive(message)
            self.link.close()
            if not self._stopping:
                died()
                self.kill()
            status = await self._process.wait()
            if self._stopping:
                return
            log.error("the %s ended with status %s, and is being started again", self.name, status)
            if not await self._restart():
                return

    async def _restart(self) -> bool:
        while True:
            await asyncio.sleep(self._started + _SHORTEST_LIFE - time.monotonic())
            if self._stopping:
                return False
            try:
                await self.start()
            except OSError as error:
                log.error("the %s could not be started: %s", self.name, error.strerror)
            else:
                if self._stopping:  # It was said to the old link.
                    self.stop(self._farewell)
                return True

    def stop(self, farewell: object = None) -> None:
        """Ask it to end: with this message, or by hanging up."""
        self._stopping, self._farewell = True, farewell
        if farewell is None:
            self.link.close()
        else:
            self.link.send(farewell)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self._process.kill()
