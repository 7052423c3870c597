"""The way of one request: draw it, pass it on, pass its reply back, and count how it ended."""

import asyncio
from time import monotonic
from typing import TYPE_CHECKING

from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.forwarding import failures
from saidwhy.proxy.forwarding.connection import Connection
from saidwhy.proxy.forwarding.copies import Copy
from saidwhy.proxy.forwarding.headers import CHUNKED, REPLAY_KEY, WEBSOCKET
from saidwhy.proxy.forwarding.message import Message, as_chunk, text
from saidwhy.proxy.forwarding.plan import RoutePlan
from saidwhy.proxy.forwarding.relay import Relay
from saidwhy.proxy.forwarding.sampling import draw, read_tags
from saidwhy.proxy.marks import ids_in, last_words

if TYPE_CHECKING:
    from saidwhy.proxy.forwarding.caller import Caller

_CALLER_LEFT = 499
_REPEATABLE_BYTES = 2**20
_MOST_PASSED = 100_000


class Call:
    def __init__(self, relay: Relay, caller: "Caller", request: Message, route: RoutePlan) -> None:
        self._started, self._first_byte, self._uploaded = monotonic(), 0.0, 0
        self._relay, self.caller, self._request, self._route = relay, caller, request, route.name
        self._upstream, plan, tally = relay.upstreams[route.upstream], relay.plan, relay.tally
        self.provider: Connection | None = None
        self.reply: Message | None = None
        self._dialling: asyncio.Task[None] | None = None
        self._copy: Copy | None = None
        self._outcome: Outcome | None = None
        self._chunked = self._keep_alive = False
        if not plan.trust_headers and REPLAY_KEY in request.values:
            request.drop({REPLAY_KEY})
        self._sent = [self._upstream.head(request)]
        """The request so far, while there is no connection, or the one that it went on may prove dead."""
        drawn = draw(plan, route, request)
        if isinstance(drawn, Outcome):
            self._outcome = drawn
        else:
            tags, path = read_tags(request) if plan.trust_headers else {}, text(request.start)
            self._copy = Copy(relay.outbox, plan.max_body, route, drawn, path, request.headers(), tags)
        if drawn in {"forced", "opted_out"}:
            tally.report.overrides[route.name, "always" if self._copy else "never"] += 1
        self._ids: list[bytes] = []
        self._words = 0
        self._looks, self._watched = 3, drawn != "unknown_api"
        """At how many more pieces of the reply, for its id. Azure's first event has none."""
        if self._watched:
            tally.watch.open[route.name] += 1
        tally.opened()
        self.upload()
        if provider := self._upstream.pool.claim(self._started):
            self._send(provider)
        else:
            self._dialling = asyncio.create_task(self._dial())

    def upload(self) -> None:
        """Pass on what has come of the request's body. A WebSocket's frames wait for the handshake."""
        request, provider = self._request, self.provider
        if request.websocket and not (self.reply and self.reply.websocket):
            return
        body, request.body = b"".join(request.body), []
        self._uploaded += len(body)
        if self._copy:
            self._copy.add_request(body)
        if request.chunked:
            body = as_chunk(body, request.ended)
            request.chunked = not request.ended  # The last chunk goes only once.
        if self._sent and body:
            self._sent.append(body)
        if provider and not provider.transport.is_closing():
            provider.transport.write(body)
            if self._uploaded > _REPEATABLE_BYTES:
                self._sent.clear()

    def replied(self, reply: Message) -> None:
        """Pass on what has come of the reply. It runs for each event of a stream, so it does little."""
        head, caller = b"" if self.reply else self._answer(reply), self.caller
        body, reply.body = b"".join(reply.body), []
        if self._looks and body:
            self._first_byte = self._first_byte or monotonic()
            self._ids = ids_in(body, reply.values.get(b"content-encoding")) if self._watched else []
            self._looks = 0 if self._ids else self._looks - 1
        if self._copy:
            self._copy.add_response(body)
        caller.transport.write(head + (as_chunk(body, reply.ended) if self._chunked else body))
        if reply.ended:
            self.end(reply.status)
            caller.answered(self._keep_alive)
        elif caller.full and self.provider:
            self.provider.transport.pause_reading()

    def lost(self, *, clean: bool, garbled: bool, unseen: bool) -> None:
        """The provider's connection has ended before the parser saw the reply end."""
        self.provider, reply = None, self.reply
        if unseen and self._sent:
            self._dialling = asyncio.create_task(self._dial())
        elif reply is None:
            self.fail(failures.unanswered(self._upstream.host, garbled))
        elif reply.websocket or (clean and not reply.chunked and b"content-length" not in reply.values):
            reply.ended = True
            self.replied(reply)
        else:  # The caller gets what did arrive, and no ending.
            self._relay.tally.report.errors[self._route, "cut"] += 1
            self.end(reply.status, cut=True)
            self.caller.answered(False, reset=not self._chunked and b"content-length" not in reply.values)

    def fail(self, failure: failures.Failure) -> None:
        """Answer in the provider's place, unless its own answer has begun."""
        keep_alive = failure.status >= 500 and self._request.keep_alive and not self._relay.draining
        if failure.status >= 500:
            self._relay.tally.report.errors[self._route, failure.code] += 1
        if not self.reply:
            self.caller.transport.write(failure.response(self._request, keep_alive))
        self.end(failure.status)
        self.caller.answered(keep_alive)

    def end(self, status: int = _CALLER_LEFT, cut: bool = False) -> None:
        """Let go of the provider, and count the request."""
        reply, provider = self.reply, self.provider
        if self._dialling:
            self._dialling.cancel()
        elif provider and reply and reply.ended and reply.keep_alive and self._request.ended:
            provider.rest()
        elif provider:
            provider.close(flush=bool(reply and reply.websocket))
        status = reply.status if reply else status
        outcome = self._settle(self._copy, status, cut) if self._copy else self._outcome
        if self._watched and len(passed := self._relay.tally.report.passed) < _MOST_PASSED:
            traceparent = self._request.values.get(b"traceparent")
            passed.append((self._ids, self._words, traceparent, outcome == "opted_out"))
        first_byte = 0 if status == 101 else self._first_byte
        self._relay.tally.closed(self._route, status, outcome, self._started, first_byte)

    async def _dial(self) -> None:
        try:
            self._send(await self._upstream.connect())
            self.caller.advance()
        except Exception as error:
            failure = failures.unreachable(self._upstream.host, error)
            self._relay.check_descriptors(failed=failure is failures.NO_DESCRIPTOR)
            self.fail(failure)

    def _send(self, provider: Connection) -> None:
        self.provider, self._dialling = provider, None
        provider.call, provider.replies.may_switch = self, self._request.websocket
        provider.transport.write(b"".join(self._sent))
        if self._uploaded > _REPEATABLE_BYTES:
            self._sent.clear()

    def _answer(self, reply: Message) -> bytes:
        """The reply's head, as the caller is to get it."""
        self._words = last_words(b"".join(self._sent)) if self._watched else 0
        self.reply, self._sent, request, tally = reply, [], self._request, self._relay.tally
        if self._watched and tally.watch.answered(self._route, request, reply, self._started):
            tally.report_soon()
        self._keep_alive = request.keep_alive and not self._relay.draining
        if request.method == b"HEAD":  # The parser cannot know, and would wait for a body.
            reply.ended, reply.keep_alive, reply.body = True, False, []
        elif reply.websocket:
            self.upload()
            self.caller.advance()
        elif b"content-length" not in reply.values and reply.status not in (204, 304):
            self._chunked = not request.http_1_0
            self._keep_alive &= self._chunked
        framing = WEBSOCKET if reply.websocket else request.connection_header(self._keep_alive)
        framing += CHUNKED if self._chunked else b""
        return b"HTTP/1.1 %d %b\r\n%b%b\r\n" % (reply.status, reply.start, reply.lines, framing)

    def _settle(self, copy: Copy, status: int, cut: bool) -> Outcome | None:
        """Hand the copy over, or name the reason not to."""
        reply = self.reply
        if self._relay.out_of_time:
            return copy.give_up(Outcome.SHUTDOWN)
        if reply is None or not 200 <= status < 300:
            return copy.give_up(Outcome.PROVIDER_ERROR if reply or status >= 500 else Outcome.CALLER_LEFT)
        if cut:
            return copy.give_up(Outcome.CUT)
        if not reply.ended and (not self._first_byte or b"content-length" in reply.values):
            return copy.give_up(Outcome.CALLER_LEFT)
        if not self._request.ended:
            return copy.give_up(Outcome.UNREADABLE)
        # Clients hang up on a stream's last event, before HTTP has ended it. Only the auditor can tell
        # that from a caller who gave up, because only it knows each API's last event.
        return copy.hand_over(reply.headers(), caller_left=not reply.ended)
