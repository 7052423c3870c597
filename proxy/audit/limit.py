"""The output limit of a replay: small, as rate limits and budgets count it, and never why one fails."""

from statistics import mean

from saidwhy.proxy import providers
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.budget.prices import longest_reply
from saidwhy.proxy.providers.tokens import tokens_in

_HEADROOM, _GROWTH = 3, 4
_SPARE_TOKENS, _SPARE_IF_UNCOUNTED = 256, 1024
_ROOM_TO_THINK = 8192
"""Above the thinking budgets that gateways make of a `reasoning_effort`."""
_LIKELY_MOST, _MOST = 64_000, 131_072
"""What a model that is not listed can write: usually, and at the very most."""
_LEAST_GAIN = 1.1


class OutputLimit:
    def __init__(self, exchange: ParsedExchange, upstream: str) -> None:
        listed = longest_reply(exchange.model, upstream, exchange.served_by)
        known = exchange.prompt.output_limit or (listed if listed > exchange.usage.output else 0)
        self._most = known or _MOST
        self._lengths = [exchange.usage.output or _guess(exchange)]
        self._spare = _SPARE_TOKENS if exchange.usage.output else _SPARE_IF_UNCOUNTED
        self._least = 0
        self._too_short = 0
        """The highest limit that the provider took and the reply outgrew."""
        if providers.limit_sets_reasoning(exchange.prompt, upstream):  # Less would be another experiment.
            self._least = known or _LIKELY_MOST
        self._wanted = self._generous()

    @property
    def tokens(self) -> int:
        return min(self._wanted, self._most)

    @property
    def usual(self) -> int:
        return round(mean(self._lengths))

    @property
    def has_grown(self) -> bool:
        return self._too_short > 0

    def was_enough(self, written: int) -> None:
        if written:
            self._lengths.append(written)
            self._wanted = self._generous()

    def grow(self, sent: int, *, for_good: bool = False) -> bool:
        """After a reply ran into `sent`. False if the caller or the model allows no more."""
        self._too_short = max(self._too_short, sent)
        self._wanted = max(sent * _GROWTH, _ROOM_TO_THINK)
        if for_good:
            self._least = self._wanted
        return self.tokens > sent

    def shrink(self, sent: int) -> bool:
        """After `sent` was past what the model can write, or what its context has left.

        False if there is nothing lower that is worth a try.
        """
        before = self._most
        lower = sent // 2 if sent // 2 > self._too_short else (sent + self._too_short) // 2
        worthwhile = lower > max(self._too_short * _LEAST_GAIN, self.usual)
        self._most = min(self._most, lower if worthwhile else self._too_short or sent)
        return worthwhile and self._most < before

    def _generous(self) -> int:
        return max(max(self._lengths) * _HEADROOM + self._spare, self._least)


def _guess(exchange: ParsedExchange) -> int:
    """Most streams come with no counts."""
    reply = exchange.reply
    shown = tokens_in(reply.reasoning, reply.written)
    if reply.reasoning_kind == "raw":
        return shown
    return shown + providers.likely_reasoning(exchange.prompt, exchange.served_by or exchange.model)
