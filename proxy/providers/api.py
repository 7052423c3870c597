"""What one wire format has to provide."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from saidwhy.detectors.core.edits import Prefill
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.form import Form
from saidwhy.detectors.core.reader import Sheet
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.draft import Draft
from saidwhy.proxy.providers.places import Place
from saidwhy.proxy.providers.style import Style
from saidwhy.proxy.providers.usage import Usage, whole_number

_PREMIUM = re.compile("priority|fast|optimized|performance|scale|reserved", re.IGNORECASE)


@dataclass(repr=False)
class Request:
    """A private copy of a request, which an `Api` changes in place."""

    path: str
    body: Json
    provider: str | None = None
    """Who is behind the upstream, if its host tells."""
    served_by: str | None = None
    """The model that the served reply named, which the name of a deployment hides."""


class Api(ABC):
    name: ClassVar[str]
    path: ClassVar[re.Pattern[str]]
    """Matches the end of the path, without its query: what precedes it varies from host to host."""
    provider: ClassVar[str]
    """`gen_ai.provider.name`, where the host does not tell."""
    accepts_blank_text: ClassVar[bool] = True
    headers: ClassVar[dict[str, str]] = {}
    """What a request needs if the caller's own headers are not known."""

    # Reading a request

    @abstractmethod
    def places(self, body: Json) -> Iterator[Place]: ...

    @abstractmethod
    def is_inert(self, request: Request) -> bool:
        """Whether every tool is known to be one that the caller runs. Any other may act on the world."""

    def holds_state(self, request: Request) -> bool:
        """Whether the provider keeps a part of the prompt."""
        return False

    def obstacle(self, request: Request) -> str | None:
        """Why it must never be replayed. A reason code."""
        if has(request.body, "background", "deferred"):
            return "background_mode"
        if not self.is_inert(request):
            return "provider_tools"
        return "server_state" if self.holds_state(request) else None

    @abstractmethod
    def output_limit(self, body: Json) -> int | None: ...

    @abstractmethod
    def form(self, body: Json) -> Form:
        """The reply's schema and the tools on offer. It never raises."""

    def shortens_history(self, body: Json) -> bool:
        """Whether the provider may cut the conversation, or has put a summary in place of its start."""
        return False

    def model(self, request: Request) -> str:
        return request.body.get("model") or ""

    # Reading a reply

    @abstractmethod
    def read(self, body: Json, draft: Draft) -> None:
        """Take in a reply that was not streamed."""

    @abstractmethod
    def read_event(self, event: Json, draft: Draft) -> None:
        """Take in one event, and set `draft.ended` if it is the stream's proper ending."""

    @abstractmethod
    def usage(self, counts: Json) -> Usage: ...

    # Writing a replay or a reading

    @abstractmethod
    def reading(self, served: Request, sheet: Sheet, style: Style) -> Json:
        """A new body for the same model, whose only turn is the sheet's material. `prepare` comes next."""

    @abstractmethod
    def prepare(self, request: Request, limit: int) -> None:
        """Ask for one fresh, unstored reply, within `limit` or the least accepted limit above it."""

    def history(self, body: Json) -> list[Any]:
        """The list of messages, to be changed in place."""
        if not isinstance(messages := body["messages"], list):
            raise TypeError("messages")
        return messages

    def message(self, role: str, text: str) -> Json:
        return {"role": role, "content": text}

    def text_block(self, role: str | None, text: str) -> Json | None:
        """A string of content as a block, which can carry a cache mark."""
        return {"type": "text", "text": text}

    def prefill(self, body: Json, edit: Prefill, style: str) -> None:
        if edit.reasoning:
            raise Inconclusive("edit_unsupported", "This API cannot continue from edited reasoning.")
        # Claude refuses a prefill that ends in white space.
        self.history(body).append(self.message("assistant", edit.text.rstrip()))

    def set_system(self, body: Json, text: str) -> None:
        self.history(body).insert(0, self.message("system", text))

    def set_model(self, request: Request, model: str) -> None:
        request.body["model"] = model

    def key_header(self, path: str, key: str) -> tuple[str, str]:
        return "Authorization", f"Bearer {key}"

    def headers_for(self, key: str, public: dict[str, str]) -> dict[str, str]:
        """Which of the caller's public headers go with a replay key, and what else that key needs."""
        return public


def is_jwt(key: str) -> bool:
    """As Microsoft Entra's tokens are."""
    return key.startswith("eyJ")


def has(body: Json, *fields: str) -> bool:
    """Whether any of the fields is in use. An empty object is: it asks for a feature with its defaults."""
    return any(body.get(name) not in (None, False, "", []) for name in fields)


def is_only(tool: Json, *fields: str) -> bool:
    """Whether a tool has no field but these. Any other could be the name of one that the provider runs."""
    return all(name in fields or value is None for name, value in tool.items())


def carried(body: Json, *fields: str) -> Json:
    return {name: body[name] for name in fields if name in body}


def remove(body: Json, *fields: str) -> None:
    for name in fields:
        body.pop(name, None)


def remove_premium(body: Json, *fields: str) -> None:
    """A faster tier gives the same reply, at a higher price or out of capacity bought for live traffic."""
    remove(body, *(name for name in fields if _PREMIUM.search(str(body.get(name)))))


def section(body: Json, name: str) -> Json:
    """A nested object to write to, made if it is absent or null."""
    body[name] = found = body.get(name) or {}
    return found


def above_thinking(limit: int, budget: Any, own_limit: int | None) -> int:
    """Claude wants a limit above its thinking budget, and lowering the budget would change the question.

    With interleaved thinking it does not, which shows in a caller's own limit that is no higher.
    """
    tokens = whole_number(budget) or 0
    return limit if own_limit and own_limit <= tokens else max(limit, tokens + 1)
