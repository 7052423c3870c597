"""The API's ways in: lines of a log to sample, and one exchange to audit now."""

import asyncio
import time

from aiohttp import web
from pydantic import BaseModel, Field

from saidwhy.proxy.record import Audit
from saidwhy.proxy.review.inputs import Input
from saidwhy.proxy.review.openapi import Operation
from saidwhy.proxy.review.posting import REFUSALS, submit
from saidwhy.proxy.review.site import TurnedDown, with_store
from saidwhy.proxy.store import Store

_FIRST_POLL, _LONGEST_POLL = 0.02, 0.5
NEVER_RAN = {410: "The audit was accepted in the last day, but never ran. The message says why."}


class Sender(Input):
    service: str = Field("", description="The service that made the calls, for a route's `match.service`.")


class Wait(Sender):
    wait: float = Field(0, ge=0, le=600, description="Seconds to wait for the finished record.")


class Taken(BaseModel):
    calls: int = Field(description="Calls to a model that were found, whether or not they are drawn.")
    rejected: int = Field(description="Lines that could not be read.")
    errors: list[str] = Field(description="What was wrong with the first few of those.")


class Queued(BaseModel):
    id: str


async def take_lines(request: web.Request, query: Sender) -> Taken:
    """Take calls to sample and audit, in any form that `saidwhy audit` reads.

    The body is JSON or JSON Lines, plain or gzip. LiteLLM's `generic_api` callback can post here. A line that
    cannot be read does not lose the others, and only a body with no readable call at all is refused.
    """
    receipt = await submit(request, "lines", service=query.service)
    if receipt.rejected and not receipt.calls:
        raise TurnedDown(400, f"Nothing could be read: {'; '.join(receipt.errors)}.")
    return Taken(calls=receipt.calls, rejected=receipt.rejected, errors=receipt.errors)


async def audit_now(request: web.Request, query: Wait) -> Audit | web.Response:
    """Audit one exchange, in any form that `saidwhy audit` reads. It is never sampled out.

    If the audit does not finish within `wait` seconds, it goes on, and the answer is 202 with its `id`.
    """
    deadline, pause = time.monotonic() + query.wait, _FIRST_POLL
    audit_id = str((await submit(request, "one", service=query.service)).audit_id)
    # Only the store knows when a worker elsewhere has finished.
    while (left := deadline - time.monotonic()) > 0 and request.transport:
        await asyncio.sleep(min(pause, left))
        audit = await with_store(request, lambda store: audit_unless_lost(store, audit_id))
        if audit and audit.status == "done":
            return audit
        pause = min(1.5 * pause, _LONGEST_POLL)
    return web.json_response(Queued(id=audit_id).model_dump(), status=202)


def audit_unless_lost(store: Store, audit_id: str) -> Audit | None:
    """None while it waits. Raises `TurnedDown` if it will never come."""
    if (
        not (audit := store.audits.get(audit_id))
        and (outcome := store.jobs.outcome(audit_id))
        and outcome.lost
    ):
        raise TurnedDown(410, f"The audit never ran (`{outcome}`). {outcome.meaning}")
    return audit


_TYPES = ("application/json", "application/x-ndjson")
OPERATIONS = (
    Operation("POST", "/api/ingest", take_lines, Taken, query=Sender, takes=_TYPES, errors=REFUSALS),
    Operation(
        "POST",
        "/api/audits",
        audit_now,
        Audit,
        query=Wait,
        takes=_TYPES,
        later=Queued,
        errors=REFUSALS | NEVER_RAN,
    ),
)
