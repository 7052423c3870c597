"""A tracer can drop part of a request and leave no sign. So a rebuilt request is first sent unedited.

If the model does not answer it in the form that was served, replays of it would be another experiment.
"""

import asyncio
from collections.abc import Awaitable, Callable

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.replay import ReplayFailed
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.providers import Completion, Unreadable, parse_json

_TRIES = 2
_FEWEST_TOKENS_MISSED, _SHARE_MISSED = 200, 0.2
"""Less than both may be only another way of writing the same request."""
_SHOW_THINKING = ("anthropic-messages", "bedrock-converse")
"""In other APIs a model may think and show nothing of it."""


class Rehearsal:
    def __init__(self, exchange: ParsedExchange, ask_unedited: Callable[[], Awaitable[Completion]]) -> None:
        self._exchange, self._ask = exchange, ask_unedited
        self._passed = exchange.provenance is None or not exchange.provenance.source
        self._differences: list[str] = []
        self._spare: Completion | None = None
        self._one_at_a_time = asyncio.Lock()

    async def require(self) -> None:
        """Raises unless an unedited replay has come back in the served form."""
        async with self._one_at_a_time:
            while not self._passed and len(self._differences) < _TRIES:
                completion = await self._ask()
                if completion.reply.finish == "length":
                    raise ReplayFailed("truncated")
                if difference := _difference(self._exchange, completion):
                    self._differences.append(difference)
                else:
                    self._passed, self._spare = True, completion
        if not self._passed:
            raise Inconclusive(
                "request_incomplete",
                "The telemetry seems to lack part of the request: "
                f"sent again unedited, {self._differences[-1]}. "
                "Send these calls through the proxy, or trace them with a library that keeps whole requests.",
            )

    def spare(self) -> Completion | None:
        """Its reply serves once more, as an experiment's unedited replay."""
        spare, self._spare = self._spare, None
        return spare


def _difference(exchange: ParsedExchange, again: Completion) -> str | None:
    served, sent = exchange.usage.input, again.usage.input
    if sent and served - sent > max(_FEWEST_TOKENS_MISSED, _SHARE_MISSED * served):
        return f"it counted {sent:,} input tokens, and the served call {served:,}"
    (served_kind, served_keys), (kind, keys) = _form(exchange.reply), _form(again.reply)
    if kind != served_kind:
        return f"it got {kind}, where {served_kind} was served"
    # A schema that the request still has may leave keys to the model.
    is_free = exchange.prompt.form.schema and not served_keys.isdisjoint(keys)
    if keys != served_keys and not is_free:
        return "it got JSON with other keys than were served"
    may_have_lost_switch = exchange.prompt.api in _SHOW_THINKING and "thinking" not in exchange.prompt.body
    if may_have_lost_switch and exchange.reply.reasoning and not again.reply.reasoning:
        return "it got no thinking, and the served reply had some"
    return None


def _form(reply: Reply) -> tuple[str, frozenset[str]]:
    """Its kind, and the keys of a JSON object."""
    if reply.tool_calls:
        return "a tool call", frozenset()
    try:
        value = parse_json(reply.text)
    except Unreadable:
        value = None
    return ("a JSON object", frozenset(value)) if isinstance(value, dict) else ("text", frozenset())
