"""Tracing back ends that take scores. Each is found by the variables that its own SDK reads."""

import base64
import os
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any, ClassVar, Literal
from urllib.parse import urlsplit

from saidwhy.proxy.errors import UserError

Post = Callable[[str, Any], Awaitable[int]]
"""Sends JSON to a path, and returns the status."""
Delivery = Literal["sent", "failed", "no_span"]


@dataclass(frozen=True)
class Scored:
    """What became of one audit's scores."""

    backend: str
    result: Delivery
    count: int


@dataclass(frozen=True, repr=False)  # No repr: the comment may quote the conversation.
class Score:
    """A finding, addressed to the span of the call that it is about."""

    trace: str
    span: str
    name: str
    verdict: str
    value: float | None
    comment: str
    metadata: dict[str, Any]
    created: datetime


class Backend(ABC):
    """Raises `UserError` if the environment does not say where it is."""

    url: str
    authorization: str | None
    retried: ClassVar[tuple[int, ...]] = (408, 429)
    """Statuses below 500 that a later try may not meet."""

    @abstractmethod
    async def send(self, scores: Sequence[Score], post: Post) -> int:
        """The status that came of it. Sending the same scores again makes no second copy."""


class Langfuse(Backend):
    def __init__(self) -> None:
        # Its SDK defaults to Langfuse's cloud, which must not be sent the keys of a private server.
        self.url = _address("LANGFUSE_BASE_URL", "LANGFUSE_HOST")
        keys = f"{_required('LANGFUSE_PUBLIC_KEY')}:{_required('LANGFUSE_SECRET_KEY')}"
        self.authorization = f"Basic {base64.b64encode(keys.encode()).decode()}"
        self._environment = _variable("LANGFUSE_TRACING_ENVIRONMENT")
        self._takes_lists = True

    async def send(self, scores: Sequence[Score], post: Post) -> int:
        path, bodies = "/api/public/scores", [self._body(score) for score in scores]
        if self._takes_lists and (status := await post(path, bodies)) != 400:
            return status
        for body in bodies:  # Older servers take one score a request.
            if (status := await post(path, body)) >= 300:
                return status
            self._takes_lists = False
        return status

    def _body(self, score: Score) -> dict[str, Any]:
        return {
            "id": sha256(f"{score.trace} {score.span} {score.name}".encode()).hexdigest()[:32],
            "timestamp": score.created.isoformat(),
            "traceId": score.trace,
            "observationId": score.span,
            "name": score.name,
            "dataType": "CATEGORICAL",
            "value": score.verdict,
            "comment": score.comment,
            "metadata": score.metadata | {"score": score.value},
        } | ({"environment": self._environment} if self._environment else {})


class Phoenix(Backend):
    retried = (404, *Backend.retried)
    """It answers 404 until the span has arrived, and apps export theirs in batches."""

    def __init__(self) -> None:
        address = _address("PHOENIX_ENDPOINT", "PHOENIX_COLLECTOR_ENDPOINT", "PHOENIX_BASE_URL")
        self.url = address.removesuffix("/v1/traces")
        self.authorization = f"Bearer {key}" if (key := _variable("PHOENIX_API_KEY")) else None

    async def send(self, scores: Sequence[Score], post: Post) -> int:
        annotations = [
            {
                "span_id": score.span,
                "name": score.name,
                "identifier": "saidwhy",
                "annotator_kind": "CODE",
                "result": {"label": score.verdict, "score": score.value, "explanation": score.comment},
                "metadata": score.metadata,
            }
            for score in scores
        ]
        # Without `sync` it answers 200 at once, and may then drop them without a word.
        return await post("/v1/span_annotations?sync=true", {"data": annotations})


BACKENDS: dict[str, Callable[[], Backend]] = {"langfuse": Langfuse, "phoenix": Phoenix}


def _variable(*names: str) -> str | None:
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), None)


def _required(*names: str) -> str:
    if (value := _variable(*names)) is None:
        raise UserError(f"`scores_to` needs the variable {names[0]}, which is not set")
    return value


def _address(*names: str) -> str:
    url = _required(*names).rstrip("/")
    if not url.lower().startswith(("http://", "https://")) or "@" in urlsplit(url).netloc:
        raise UserError(f"{' or '.join(names)} should be an http:// or https:// URL, with no credentials")
    return url
