"""Who reads prose for the library: the judge that was named, or the audited model after its exam."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.reader import Reader, Sheet
from saidwhy.detectors.library import litellm
from saidwhy.detectors.library.messages import Chat, to_reply
from saidwhy.detectors.reading.reader import exam
from saidwhy.detectors.reading.reader.overflow import check_seen_whole

_CONNECTION = (
    "api_",
    "aws_",
    "azure_",
    "vertex_",
    "base_url",
    "client",
    "custom_llm_provider",
    "deployment_id",
)
_PRIVACY = ("extra_headers", "headers", "inference_geo", "no-log", "organization", "provider", "store")
"""Prefixes of the parameters that say where text goes, and who may keep it. Readings carry no others."""

_fit: dict[tuple[str, str], bool] = {}
"""Exam results, by model and address, for as long as the process lives."""
_halls: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()


def choose_reader(
    judge: str | Chat | None, model: str | Chat | None, parameters: Mapping[str, Any], *, replays: bool
) -> Reader | None:
    """A function reads only if it is asked to: it may add tools of its own, and a reading must not act."""
    if judge not in (None, "served", "none"):
        return _Model(judge) if judge else None
    if judge == "served" and model is None:
        raise ValueError('judge="served" needs the model that gave the reply')
    by_default = judge is None and replays and isinstance(model, str)
    if model is None or not (judge == "served" or by_default) or litellm.acts_unasked(model):
        return None
    return _Model(model, _carried(parameters), examined=isinstance(model, str))


def _carried(parameters: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in parameters.items() if name.startswith(_CONNECTION + _PRIVACY)}
    return kept | ({"extra_body": _carried(extra)} if (extra := parameters.get("extra_body")) else {})


@dataclass(frozen=True, repr=False)  # No repr: the connection holds a key.
class _Model:
    model: str | Chat
    connection: Mapping[str, Any] = field(default_factory=dict)
    examined: bool = False

    @property
    def name(self) -> str:
        return self.model if isinstance(self.model, str) else getattr(self.model, "__name__", "function")

    async def admit(self) -> None:
        if not self.examined:
            return
        client = getattr(self.connection.get("client"), "base_url", "")
        key = self.name, str(self.connection.get("api_base") or self.connection.get("base_url") or client)
        async with _halls.setdefault(key, asyncio.Lock()):
            if key not in _fit:
                _fit[key] = await exam.passes(self)
        if not _fit[key]:
            raise Inconclusive("reader_unfit")

    async def answer(self, sheet: Sheet) -> str:
        try:
            if not isinstance(self.model, str):
                return to_reply(await self.model(sheet.messages)).text
            done = await litellm.read(self.model, sheet, **self.connection)
        except Exception as error:
            # The error's own message may repeat the conversation or a key.
            raise Inconclusive(
                "judge_failed", f"The reader could not be reached ({type(error).__name__})."
            ) from None
        check_seen_whole(sheet, done.usage.get("prompt_tokens") or 0)
        return done.text
