"""From the body of a post to the calls in it."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from saidwhy.proxy.exchange import Exchange, Outcome
from saidwhy.proxy.ingest.messages import Setup, Sifted
from saidwhy.proxy.ingest.sampling import Sampler
from saidwhy.proxy.offline import forms
from saidwhy.proxy.offline.files import BadEntry, entries_in
from saidwhy.proxy.offline.forms.calls import LoggedCall
from saidwhy.proxy.offline.forms.traces import otlp, wire
from saidwhy.proxy.offline.forms.traces.joining import Joiner
from saidwhy.proxy.posts import MOST_RECORDS, Post, PostRefused
from saidwhy.proxy.providers import Unreadable, decode, parse_json

_MOST_ERRORS = 5


class Sifter:
    def __init__(self, setup: Setup) -> None:
        self._joiner = Joiner()
        self.configure(setup)

    def configure(self, setup: Setup) -> None:
        self._limit, self._sampler = setup.settings.max_post, Sampler(setup)

    def sift(self, post: Post) -> Sifted:
        """Raises `PostRefused`."""
        try:
            body = decode(post.body, post.encoding, self._limit)
            if post.kind == "one":
                return self._on_demand(body, post.service)
            sifted = self._sifted(self._found(post, body, self._joiner), post.service)
            if post.kind == "lines" and body.strip() and not body.strip(b"[], \t\r\n"):
                parse_json(body)  # The reader of lines passes over brackets, however deep.
            return sifted
        except Unreadable as error:
            status = 413 if error.outcome is Outcome.TOO_LARGE else 400
            raise PostRefused(status, f"Nothing was taken: {error}.") from None
        except MemoryError:
            raise PostRefused(413, "Nothing was taken: the body is too large once parsed.") from None

    def overdue(self, now: float) -> Sifted:
        return replace(self._sifted(forms.overdue(self._joiner, now), ""), is_answer=False)

    def _found(self, post: Post, body: bytes, joiner: Joiner) -> Iterator[forms.Found]:
        now = time.monotonic()
        if post.kind != "traces" and post.kind != "logs":
            if forms.has_more_than(MOST_RECORDS, entries_in(body, self._limit)):
                raise _too_many()
            return forms.calls(entries_in(body, self._limit), joiner, lambda: now)
        if post.is_protobuf:
            if wire.has_more_than(MOST_RECORDS, body):
                raise _too_many()
            return forms.traced("", otlp.from_protobuf(body, post.kind), joiner, now)
        if otlp.count_in(document := parse_json(body)) > MOST_RECORDS:
            raise _too_many()
        return forms.traced("", otlp.from_json(document, post.kind), joiner, now)

    def _sifted(self, found: Iterable[forms.Found], service: str) -> Sifted:
        sifted = Sifted()
        receipt = sifted.receipt
        for number, one in enumerate(found, 1):
            if number > MOST_RECORDS:
                raise _too_many()
            if isinstance(one, BadEntry):
                receipt.rejected += 1
                receipt.errors += [str(one)] if receipt.rejected <= _MOST_ERRORS else []
            elif call := one[1]:
                receipt.calls += 1
                sifted.calls.append(self._sampler.consider(_of_service(call, service)))
        return sifted

    def _on_demand(self, body: bytes, service: str) -> Sifted:
        joiner = Joiner()
        found = list(islice(self._found(Post("one", body), body, joiner), MOST_RECORDS))
        found += forms.overdue(joiner, float("inf"))
        if bad := next((one for one in found if isinstance(one, BadEntry)), None):
            raise Unreadable(str(bad))
        calls = [one[1] for one in found if not isinstance(one, BadEntry) and one[1]]
        if len(calls) != 1:
            raise Unreadable(f"the body should hold one exchange, and holds {len(calls)}")
        sifted = Sifted([self._sampler.on_demand(_of_service(calls[0], service))])
        if isinstance(exchange := sifted.calls[0].fate, Exchange):
            sifted.receipt.calls, sifted.receipt.audit_id = 1, exchange.id
        return sifted


def _too_many() -> Unreadable:
    return Unreadable(f"over {MOST_RECORDS:,} records in one post", Outcome.TOO_LARGE)


def _of_service(call: LoggedCall, service: str) -> LoggedCall:
    if not service or (call.origin.service and call.origin.span_id):
        return call
    return replace(call, origin=replace(call.origin, service=service))
