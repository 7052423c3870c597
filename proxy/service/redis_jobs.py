"""A job as the fields of a stream entry. No key of the caller's is among them, only a digest.

Releases meet in the stream during an upgrade, so a new fact needs a default, and an unknown one is ignored.
"""

import json
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from saidwhy.proxy import live, providers
from saidwhy.proxy.audit.courtesy.calls import CALLER
from saidwhy.proxy.audit.messages import Job, Rerun
from saidwhy.proxy.exchange import Exchange, Headers, Obstacle, header
from saidwhy.proxy.store.redaction import MARK

_NEEDED_TO_READ = {"content-type", "content-encoding", "x-request-id", "traceparent", "x-litellm-version"}
_BODIES = ("request_body", "response_body")


def to_fields(job: Job) -> dict[str, str | bytes]:
    """The route and the trigger come first, where Redis reads them when the job expires."""
    facts = asdict(_without_keys(job) if isinstance(job, Exchange) else job)
    bodies = {name: facts.pop(name) for name in _BODIES if name in facts}
    return {"route": job.route, "trigger": job.trigger, "facts": json.dumps(facts), **bodies}


def from_fields(fields: dict[bytes, bytes]) -> Job:
    facts: dict[str, Any] = json.loads(fields[b"facts"])
    kind = Rerun if "source" in facts else Exchange
    if kind is Rerun:
        facts["detectors"] = facts["detectors"] and tuple(facts["detectors"])
    else:
        facts |= {name: tuple(map(tuple, facts[name])) for name in ("request_headers", "response_headers")}
        facts |= {name: fields[name.encode()] for name in _BODIES}
        facts["obstacle"] = facts.get("obstacle") and Obstacle(**facts["obstacle"])
    return kind(**{name: value for name, value in facts.items() if name in kind.__dataclass_fields__})


def _without_keys(exchange: Exchange) -> Exchange:
    def harmless(headers: Headers) -> dict[str, str]:
        return {name.lower(): value for name, value in headers if name.lower() in _NEEDED_TO_READ}

    sent = exchange.request_headers

    def scrubbed(body: bytes) -> bytes:
        for key in providers.secrets_in(exchange.path, sent):
            body = body.replace(key.encode(errors="surrogateescape"), MARK.encode())
        return body

    key = live.key_of(partial(header, sent), exchange.path)
    caller = {CALLER: live.digest(key)} if key else {}
    returned = exchange.response_headers
    return replace(
        exchange,
        upstream=None,  # With no key left, a worker may reach the provider by another address.
        request_body=scrubbed(exchange.request_body),
        response_body=scrubbed(exchange.response_body),
        path=providers.public_path(exchange.path),
        request_headers=tuple((providers.public_headers(sent) | harmless(sent) | caller).items()),
        response_headers=(*harmless(returned).items(), *live.about_limits(returned)),
    )
