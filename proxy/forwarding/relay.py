"""The way of one request: route it, draw it, pass it on, and count how it ended."""

from time import monotonic

from aiohttp import ClientError, HttpVersion11, hdrs, web
from multidict import CIMultiDict, CIMultiDictProxy

from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.forwarding import failures
from saidwhy.proxy.forwarding.copies import Copy, Outbox
from saidwhy.proxy.forwarding.failures import Failure
from saidwhy.proxy.forwarding.headers import ROUTE, for_provider
from saidwhy.proxy.forwarding.plan import Plan, RoutePlan
from saidwhy.proxy.forwarding.reply import Reply, Sent
from saidwhy.proxy.forwarding.sampling import draw, match_route, named_route, read_tags
from saidwhy.proxy.forwarding.tally import Tally
from saidwhy.proxy.forwarding.tunnel import add_upgrade, wants_websocket
from saidwhy.proxy.forwarding.upload import Upload
from saidwhy.proxy.forwarding.upstream import Upstream
from saidwhy.proxy.link import Link

_NO_WISHES: CIMultiDictProxy[str] = CIMultiDictProxy(CIMultiDict())
_CALLER_LEFT = 499


class Relay:
    """What the requests of one forwarder share."""

    def __init__(self, link: Link, plan: Plan) -> None:
        self.plan = plan
        self.tally = Tally(link)
        self.outbox = Outbox(link)
        self.draining = False
        self.out_of_time = False
        """The drain is over, and we are cutting what is still open."""
        self.busy: set[web.RequestHandler] = set()
        """Callers' connections with a request in flight."""
        self._upstreams: dict[str, Upstream] = {}

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        plan = self.plan
        target = request.raw_path
        if not target.startswith("/"):  # A whole URL, whose host is not the caller's to choose.
            target = request.rel_url.raw_path_qs
            if request.method == "CONNECT" or not target.startswith("/"):
                return self.refuse(failures.MALFORMED)
        wishes = request.headers if plan.trust_headers else _NO_WISHES
        route = self._route(request, target, wishes.get(ROUTE))
        if route is None:
            return self.refuse(failures.UNKNOWN_ROUTE)
        if route.upstream is None:
            return self.refuse(failures.NO_ROUTE)
        call = Call(self, request, route, target, wishes)
        self.tally.opened()
        self.busy.add(request.protocol)
        try:
            return await call.forward(self._upstream(route.upstream))
        finally:
            self.busy.discard(request.protocol)
            call.count()

    def refuse(self, failure: Failure) -> web.Response:
        self.tally.opened()
        self.tally.closed(self.plan.routes[-1].name, failure.status, Outcome.UNKNOWN_API)
        return failure.response()

    async def close(self) -> None:
        for upstream in self._upstreams.values():
            await upstream.close()
        self.tally.send()

    def _route(self, request: web.BaseRequest, target: str, name: str | None) -> RoutePlan | None:
        if name:
            if route := named_route(self.plan, name, target, request.headers):
                self.tally.override(route.name, "route")
                return route
            if len({route.upstream for route in self.plan.routes}) > 1:
                return None  # A guess could send the caller's key to the wrong provider.
        return match_route(self.plan, target, request.headers)

    def _upstream(self, base: str) -> Upstream:
        return self._upstreams.get(base) or self._upstreams.setdefault(base, Upstream(base))


class Call:
    """One request, from its route to its outcome."""

    def __init__(
        self,
        relay: Relay,
        request: web.BaseRequest,
        route: RoutePlan,
        target: str,
        wishes: CIMultiDictProxy[str],
    ) -> None:
        plan = relay.plan
        self._started = monotonic()
        self._relay = relay
        self._request = request
        self._route = route.name
        self._target = target
        self._headers = for_provider(request.raw_headers, plan.trust_headers)
        self._status = _CALLER_LEFT
        self._reply: Reply | None = None
        self._copy: Copy | None = None
        self._outcome: Outcome | None = None
        drawn = draw(plan, route, request.method, target.partition("?")[0], wishes)
        if isinstance(drawn, Outcome):
            self._outcome = drawn
        else:
            tags = read_tags(wishes)
            self._copy = Copy(relay.outbox, plan.max_body, route, drawn, target, self._headers, tags)
        if drawn in ("forced", Outcome.OPTED_OUT):
            relay.tally.override(route.name, "always" if self._copy else "never")
        self._upload = Upload(request.content, self._copy) if request.body_exists else None
        self._watch = None if drawn is Outcome.UNKNOWN_API else relay.tally.watch
        if self._watch:
            self._watch.opened(route.name)

    async def forward(self, upstream: Upstream) -> web.StreamResponse:
        request = self._request
        if wants_websocket(request):
            add_upgrade(self._headers)
        if self._headers.get(hdrs.EXPECT, "").lower() == "100-continue" and request.version >= HttpVersion11:
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        try:
            response, provider = await upstream.send(
                request.method, self._target, self._headers, self._upload
            )
        except (ClientError, OSError) as error:
            if request.transport is None:  # The caller left in mid-upload: no fault of the provider's.
                raise ConnectionResetError from None
            return self._fail(failures.bad_gateway(error, upstream.host))
        self._status = response.status
        keep_alive = request.keep_alive and not self._relay.draining
        self._reply = reply = Reply(request, response, provider, self._copy, keep_alive)
        if self._watch and self._watch.answered(
            self._route, self._target, self._headers, reply.status, reply.headers, self._started
        ):
            self._relay.tally.report_soon()
        await reply.relay()
        return Sent(reply.keep_alive)

    def count(self) -> None:
        tally, reply = self._relay.tally, self._reply
        if reply and reply.cut:
            tally.error(self._route, "cut")
        if reply and reply.first_byte:
            tally.timed(self._route, reply.first_byte - self._started, monotonic() - self._started)
        if self._watch:
            self._watch.closed(self._route, self._started, served=200 <= self._status < 300)
        tally.closed(self._route, self._status, self._settle(self._copy) if self._copy else self._outcome)

    def _fail(self, failure: Failure) -> web.Response:
        self._status = failure.status
        self._relay.tally.error(self._route, failure.code)
        return failure.response()

    def _settle(self, copy: Copy) -> Outcome | None:
        """Hand the copy over, or name the reason not to."""
        reply = self._reply
        if self._relay.out_of_time:
            return copy.give_up(Outcome.SHUTDOWN)
        if reply is None:
            left = self._status == _CALLER_LEFT
            return copy.give_up(Outcome.CALLER_LEFT if left else Outcome.PROVIDER_ERROR)
        if not 200 <= reply.status < 300:
            return copy.give_up(Outcome.PROVIDER_ERROR)
        if reply.cut:
            return copy.give_up(Outcome.CUT)
        if not reply.whole and (reply.first_byte is None or hdrs.CONTENT_LENGTH in reply.headers):
            return copy.give_up(Outcome.CALLER_LEFT)
        if self._upload and not self._upload.finished:
            return copy.give_up(Outcome.UNREADABLE)
        # Clients hang up on a stream's last event, before HTTP has ended it. Only the auditor can tell
        # that from a caller who gave up, because only it knows each API's last event.
        return copy.hand_over(reply.headers, caller_left=not reply.whole)
