"""How many tokens an exchange and its readings come to, roughly, before any call is made."""

from saidwhy.detectors.core.reader import Sheet
from saidwhy.detectors.reading.reader.parts import PART
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.providers import Usage
from saidwhy.proxy.providers.tokens import BYTES_A_TOKEN, tokens_in

_USUAL_READINGS = 2
"""One of the request, and one of the reply."""
_BRIEF_TOKENS, _REPLY_TOKENS = 700, 120
_MOST_THOUGHT = 2048
"""A reading asks for the least reasoning, but some models cannot be made to think less than they did."""
_SKIMMED = 0.1
"""The share of a long run that its outline and a few whole results come to."""


def is_long_run(exchange: ParsedExchange) -> bool:
    """Whether it is an agent's, and too long for one sheet."""
    has_results = any(turn.role == "tool" for turn in exchange.prompt.conversation)
    return has_results and _text_tokens(exchange) * BYTES_A_TOKEN > PART


def one_replay(exchange: ParsedExchange) -> Usage:
    return exchange.usage.filled(Usage(_text_tokens(exchange), 0))


def usual_readings(exchange: ParsedExchange, *, skims: bool = False) -> Usage:
    read = round(_text_tokens(exchange) * (_SKIMMED if skims else 1))
    return Usage(read + _USUAL_READINGS * _BRIEF_TOKENS, _USUAL_READINGS * _written_by_reader(exchange))


def one_reading(exchange: ParsedExchange, sheet: Sheet) -> Usage:
    return Usage(tokens_in(sheet.brief, sheet.material), _written_by_reader(exchange))


def _written_by_reader(exchange: ParsedExchange) -> int:
    thought = max(0, exchange.usage.output - len(exchange.reply.written) // BYTES_A_TOKEN)
    return _REPLY_TOKENS + min(thought, _MOST_THOUGHT)


def _text_tokens(exchange: ParsedExchange) -> int:
    turns = exchange.prompt.conversation
    arguments = (call.arguments for turn in turns for call in turn.tool_calls)
    return tokens_in(exchange.reply.rationale, *(turn.content for turn in turns), *arguments)
