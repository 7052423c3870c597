"""A job as plain fields, for Redis or the store. Only a scrubbed exchange may be given.

Jobs outlast an upgrade, so a new fact needs a default, and an unknown one is ignored.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter

from saidwhy.proxy.audit.messages import Job, Rerun
from saidwhy.proxy.exchange import Exchange

_BODIES = ("request_body", "response_body")
_EXCHANGE, _RERUN = TypeAdapter(Exchange), TypeAdapter(Rerun)


def to_fields(job: Job) -> dict[str, bytes]:
    """The route, the trigger and the facts come first, where Redis reads them without the bodies."""
    facts = asdict(job)
    bodies = {name: facts.pop(name) for name in _BODIES if name in facts}
    # Not orjson, which refuses the lone surrogates that stand for a header's stray bytes.
    first = {"route": job.route, "trigger": job.trigger, "facts": json.dumps(facts)}
    return {name: value.encode() for name, value in first.items()} | bodies


def from_fields(fields: Mapping[str, bytes]) -> Job:
    """Raises `ValueError` for what is no job."""
    facts: dict[str, Any] = dict(json.loads(fields.get("facts", b"")))
    if "source" in facts:
        return _RERUN.validate_python(facts)
    return _EXCHANGE.validate_python(facts | {name: fields.get(name, b"") for name in _BODIES})
