"""What models can add to a flag's evidence, so that the store knows its cause in another wording.

A fit reader names the passage's topic. Without one, the local model embeds the passage. Neither is needed.
"""

import asyncio
import time
from collections import defaultdict

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.failures import log_failure
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.causes import topic_of
from saidwhy.detectors.reading.local import local_models
from saidwhy.detectors.reading.reader.asking import why_no_reader
from saidwhy.detectors.registry import about
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store import Store, StoreError
from saidwhy.proxy.store.problems.grouping import flags_of
from saidwhy.proxy.store.problems.likeness import pack, to_embed
from saidwhy.proxy.store.redaction import redact

_Stream = tuple[str, str]
"""A route and a detector."""

_UNSTORED_SECONDS = 60
"""How long a new name is remembered here, while its audit is on the way to the store."""


class Topics:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._naming: defaultdict[_Stream, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._coined: dict[tuple[_Stream, str], float] = {}

    async def add(self, audit: Audit, case: Case) -> dict[str, bytes]:
        """Put each flag's topic in its evidence, or else give its packed embedding, by detector."""
        vectors, settings = {}, self._store.audits.settings
        # What outlives this audit in a problem must come from the text that may be stored.
        clean = redact(audit, None, settings.redact)[0] if flags_of(audit) else audit
        for flag in flags_of(clean):
            if not (cause := about(flag.detector).cause_of(flag, clean.messages)).by_wording:
                continue
            try:
                async with asyncio.timeout(settings.replay_timeout):
                    if not (absence := await why_no_reader(case)):
                        own = next(one for one in audit.findings if one.detector == flag.detector)
                        own.evidence["topic"] = await self._name((audit.route, flag.detector), cause, case)
                    elif absence.reason in ("no_reader", "reader_unfit"):
                        rows = await local_models(case).embed(to_embed(cause))
                        vectors[flag.detector] = pack(rows.tolist())
            except (Inconclusive, StoreError, TimeoutError):
                pass  # The evidence and the letters still place it.
            except Exception as error:
                log_failure("naming a flag's topic", error)
        return vectors

    async def _name(self, stream: _Stream, cause: Cause, case: Case) -> str | None:
        problems = self._store.problems
        if same := await asyncio.to_thread(problems.same_evidence, *stream, cause):
            return same.topic
        async with self._naming[stream]:  # Or the first flags of a cause would each coin a name.
            self._coined = {key: until for key, until in self._coined.items() if until > time.monotonic()}
            stored = await asyncio.to_thread(problems.topics, *stream)
            known = {*stored, *(name for whose, name in self._coined if whose == stream)}
            if name := await topic_of(case, cause, sorted(known)):
                self._coined[stream, name] = time.monotonic() + _UNSTORED_SECONDS
            return name
