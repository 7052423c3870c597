"""How a call is known when it comes again: in a resent batch, from a second tracer, or in a gateway's log."""

from collections.abc import Iterator
from dataclasses import dataclass

from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.marks import is_distinctive, mark
from saidwhy.proxy.offline.forms.calls import Origin

_MOMENTS_A_SECOND = 4


@dataclass(frozen=True)
class Identity:
    known_by: tuple[int, ...]
    """If any of these marks has been left, it has come before."""
    leaves: tuple[int, ...]


def name_of(origin: Origin) -> str:
    """What its draw is made from. Empty if nothing tells it from another call."""
    return origin.response_id or (origin.span_id and origin.trace_id + origin.span_id) or origin.request_id


def identity(origin: Origin, exchange: ParsedExchange | None, last_turn: str = "") -> Identity:
    """Without the `exchange` and the `last_turn`, it goes by ids alone, and some repeats are missed."""
    names = leaves = tuple(_names(origin, exchange))
    if origin.span_id and origin.response_id:  # Its log records, if they come again, have only the span's id.
        leaves += (_of_span(origin, ""),)
    if not (last_turn and origin.ended):
        return Identity(names, leaves)
    # Langfuse keeps no id of the reply. Its twin has one, and ends at the same moment after the same words.
    moment, has_id, asked = int(origin.ended * _MOMENTS_A_SECOND), bool(origin.response_id), mark(last_turn)
    twins = tuple(mark(f"twin {not has_id} {moment + step} {asked}") for step in (-1, 0, 1))
    return Identity(names + twins, (*leaves, mark(f"twin {has_id} {moment} {asked}")))


def _names(origin: Origin, exchange: ParsedExchange | None) -> Iterator[int]:
    if is_distinctive(origin.response_id):
        yield mark(origin.response_id)
        return
    if origin.span_id:
        yield _of_span(origin, origin.response_id)
    if exchange and (short := origin.response_id or origin.request_id):
        yield mark(f"short {short} {_said(exchange)}")


def _of_span(origin: Origin, response_id: str) -> int:
    return mark(f"span {origin.trace_id} {origin.span_id} {response_id}")


def _said(exchange: ParsedExchange) -> int:
    """Only what all tracers keep alike."""
    asked = [turn.content for turn in exchange.prompt.conversation[-1:]]
    return mark(ascii((asked, exchange.reply.text, [call.name for call in exchange.reply.tool_calls])))
