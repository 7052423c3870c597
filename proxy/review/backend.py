"""What the admin port needs from the process that serves it."""

from typing import Protocol

from saidwhy.proxy.config import Settings
from saidwhy.proxy.posts import Post, Receipt
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store import Store


class Refused(Exception):
    """An audit on demand was not queued. The message says why, and holds no user text."""


class Backend(Protocol):
    @property
    def settings(self) -> Settings:
        """The current settings, which a reload replaces."""

    @property
    def store(self) -> Store:
        """Raises `StoreError` while the store is down. It is only read off the event loop."""

    def ready(self) -> bool: ...

    def waiting(self) -> int:
        """Audits that are queued or running."""

    def metrics(self) -> bytes: ...

    async def purge(self) -> None:
        """Carry the store's latest deletes to the audits that are waiting or running."""

    async def rerun(self, source: Audit, detectors: tuple[str, ...] | None) -> str:
        """Queue an audit of a stored reply and return the new record's id, or raise `Refused`."""

    async def ingest(self, post: Post) -> Receipt:
        """Sample its calls and queue those that are drawn, or raise `PostRefused`."""

    async def attempt(self, source: Audit, attempt_id: str) -> None:
        """Queue one case of a stored trial, or raise `Refused`."""
