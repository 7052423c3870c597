"""Makes an exchange fit to leave our memory, for Redis or the store.

On the wire a key can hide: compressed, escaped, or split between a stream's events. So those bytes never
leave. The request is parsed and the reply is read, and only these values go, once they have been searched.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.failures import log_failure
from saidwhy.proxy import live, providers
from saidwhy.proxy.audit.courtesy.calls import CALLER
from saidwhy.proxy.audit.messages import outcome_of
from saidwhy.proxy.audit.parsed_exchange import REDACTED, read_exchange
from saidwhy.proxy.exchange import Exchange, Headers, Outcome, header
from saidwhy.proxy.store.redaction import exactly, redact_reply, redact_request, redact_text
from saidwhy.proxy.tenancy import TENANT, tenant_of

_OF_THE_REQUEST = ("x-request-id", "traceparent", CALLER)
_OF_THE_REPLY = ("x-litellm-version",)
_Text = tuple[dict[str, Any], Reply, dict[str, str]]
"""The request, the reply and the tags."""


def scrubbed(exchange: Exchange, limit: int, redact: Sequence[re.Pattern[str]] = ()) -> Exchange | Outcome:
    """Without the caller's keys, and without what `redact` matches; or else how its job ends. It blocks."""
    try:
        return _scrubbed(exchange, limit, redact)
    except providers.Unreadable as error:
        return outcome_of(exchange, error)
    except Exception as error:  # One exchange must not hold up those behind it.
        log_failure(f"audit {exchange.id}", error)
        return Outcome.SET_ASIDE


def _scrubbed(exchange: Exchange, limit: int, redact: Sequence[re.Pattern[str]]) -> Exchange:
    prompt, served = read_exchange(exchange, limit)
    sent, returned = exchange.request_headers, exchange.response_headers
    keys = exactly(providers.secrets_in(exchange.path, sent))

    whole = providers.public_body(prompt.body), served.reply, exchange.tags
    keyless = _without(keys, whole)
    request, reply, tags = clean = _without(redact, keyless)
    # Not orjson, which refuses long integers.
    request_text = json.dumps(request, ensure_ascii=False, separators=(",", ":"))
    key = live.key_of(partial(header, sent), exchange.path)
    request_headers = providers.public_headers(sent) | _named(sent, _OF_THE_REQUEST)
    request_headers |= {CALLER: live.digest(key)} if key else {}
    request_headers[TENANT] = tenant_of(exchange.path, sent)
    # Keys are cut once more from the JSON, for names and ids, which `_without` spares.
    return replace(
        exchange,
        path=redact_text(providers.public_path(exchange.path), keys),
        request_headers=tuple((name, redact_text(value, keys)) for name, value in request_headers.items()),
        request_body=redact_text(request_text, keys).encode(errors="backslashreplace"),
        response_headers=(*_named(returned, _OF_THE_REPLY).items(), *live.about_limits(returned)),
        response_body=redact_text(replace(served, reply=reply).to_json(), keys).encode(),
        reply_is_read=True,
        tags=tags,
        redacted=exchange.redacted or clean != whole,
        obstacle=exchange.obstacle or (REDACTED if clean != keyless else None),
    )


def _without(patterns: Sequence[re.Pattern[str]], text: _Text) -> _Text:
    """As in a record, the model's name is left alone."""
    if not patterns:
        return text
    request, reply, tags = text
    return (
        redact_request(request, patterns) | {name: request[name] for name in request.keys() & {"model"}},
        redact_reply(reply, patterns),
        {redact_text(name, patterns): redact_text(value, patterns) for name, value in tags.items()},
    )


def _named(headers: Headers, names: Sequence[str]) -> dict[str, str]:
    return {name: value for name in names if (value := header(headers, name))}
