"""Trying a fix on a problem's cases: the rules, and the API. The pages come through here too."""

from datetime import timedelta
from typing import Annotated

from aiohttp import web
from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from saidwhy.proxy.config import Settings
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.fixes import planning
from saidwhy.proxy.fixes.cases import USUAL, StoredCase, cases_of, to_lines
from saidwhy.proxy.fixes.suggestion import suggest
from saidwhy.proxy.record import new_id, now
from saidwhy.proxy.review import problems
from saidwhy.proxy.review.backend import Refused
from saidwhy.proxy.review.inputs import Input
from saidwhy.proxy.review.openapi import Operation
from saidwhy.proxy.review.site import BACKEND, TurnedDown, with_store
from saidwhy.proxy.store import Store
from saidwhy.proxy.store.redaction import redact_text
from saidwhy.proxy.trial import Attempt, Fix, Plan, Trial

MOST_CASES, LONGEST_PROMPT = 50, 100_000

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Prompt = Annotated[
    str, Field(max_length=LONGEST_PROMPT), AfterValidator(lambda text: text.replace("\r\n", "\n").strip())
]


class Size(Input):
    limit: int = Field(USUAL, ge=1, le=MOST_CASES)
    """Up to this many flagged cases, and as many sound ones."""


class Proposal(Size):
    """With no fix set, the cases are asked again as they were."""

    model: Name | None = None
    """Ask this model of the route's provider."""
    system: Prompt | None = None
    """Use this as the system prompt."""
    instruction: Prompt | None = None
    """Add this to the end of each case's system prompt."""
    leave_out: tuple[Name, ...] = Field((), max_length=20)
    """Take these fields out of each request: JSON members, tags or labelled lines."""

    @property
    def fix(self) -> Fix:
        return Fix(**self.model_dump(include=set(Fix.model_fields)))


class Trials(BaseModel):
    items: list[Trial]


def prepare(
    store: Store, settings: Settings, problem_id: str, asked: Proposal
) -> tuple[list[StoredCase], Plan]:
    cases, fix = cases_of(store, problems.fetch(store, problem_id), asked.limit), asked.fix
    try:
        plan = planning.plan(store, settings, cases, fix, audits_here=not settings.redis_url)
    except UserError as error:
        raise TurnedDown(400, f"`leave_out`: {error}.") from None
    obstacles = list(plan.obstacles)
    if settings.dry_run:
        obstacles.append("`dry_run` is set, so no model is asked.")
    if any(
        redact_text(text, settings.redact) != text
        for text in (fix.system or "", fix.instruction or "", *fix.leave_out)
    ):
        obstacles.append(
            "The fix holds text that `redact` keeps out of the store. Try it with `saidwhy compare`."
        )
    return cases, plan.model_copy(update={"obstacles": obstacles, "notes": plan.notes + planning.gaps(cases)})


async def start(request: web.Request, problem_id: str, asked: Proposal, trial_id: str) -> Trial:
    """Each case is a job of its own, so workers share them and a restart loses little."""
    backend = request.app[BACKEND]
    cases, plan = await with_store(request, lambda store: prepare(store, backend.settings, problem_id, asked))
    if plan.obstacles:
        raise TurnedDown(409, " ".join(plan.obstacles))
    attempts = [Attempt(id=new_id(), **dict(one.case)) for one in cases]
    trial = Trial(id=trial_id, problem=problem_id, created=now(), fix=asked.fix, cases=attempts)
    if await with_store(request, lambda store: store.trials.add(trial)):
        try:
            for one, attempt in zip(cases, attempts, strict=True):
                await backend.attempt(one.audit, attempt.id)
        except Refused as refusal:
            why = str(refusal)
            await with_store(request, lambda store: store.trials.give_up(trial_id, why))
            raise TurnedDown(503, why) from None
    return await get_trial(request, trial_id)


def fetch(store: Store, settings: Settings, trial_id: str) -> Trial:
    """The queue may drop a job, so a case that has waited longer than any can is given up."""
    if (trial := store.trials.get(trial_id)) is None:
        raise TurnedDown(404, "There is no such trial. Its cases may all have been deleted.")
    longest = timedelta(seconds=settings.queue_seconds + settings.detector_timeout)
    if trial.status == "running" and now() - trial.created > longest:
        store.trials.give_up(trial_id, "It waited too long in the queue.")
        return fetch(store, settings, trial_id)
    return trial


async def get_suggestion(request: web.Request, id: str) -> Fix:
    """Get a first fix to try for a problem. Nothing is set in it where none is known."""
    return await with_store(request, lambda store: suggest(store, problems.fetch(store, id)))


async def plan_trial(request: web.Request, id: str, body: Proposal) -> Plan:
    """Say which cases a fix would be tried on, what that would cost, and what is in the way.

    Nothing is spent or stored.
    """
    return await with_store(request, lambda store: prepare(store, request.app[BACKEND].settings, id, body)[1])


async def start_trial(request: web.Request, id: str, body: Proposal) -> Trial:
    """Try a fix on a problem's cases, and on sound ones of its route."""
    return await start(request, id, body, new_id())


async def list_trials(request: web.Request, id: str) -> Trials:
    """List a problem's latest ten trials, newest first."""
    return await with_store(
        request, lambda store: Trials(items=store.trials.of_problem(problems.fetch(store, id).id))
    )


async def get_trial(request: web.Request, id: str) -> Trial:
    """Get a trial, with the outcome of each case that has ended."""
    return await with_store(request, lambda store: fetch(store, request.app[BACKEND].settings, id))


async def stop_trial(request: web.Request, id: str) -> Trial:
    """Give up a trial's cases that have not begun."""
    await with_store(request, lambda store: store.trials.give_up(id, "The trial was stopped."))
    return await get_trial(request, id)


async def export_cases(request: web.Request, id: str, query: Size) -> web.Response:
    """Get a problem's cases as a file for `saidwhy compare --cases`. It holds their conversations."""
    cases = await with_store(request, lambda store: cases_of(store, problems.fetch(store, id), query.limit))
    text = await with_store(request, lambda _: "".join(to_lines(cases)))
    headers = {"Content-Disposition": 'attachment; filename="cases.jsonl"'}
    return web.Response(text=text, content_type="application/x-ndjson", headers=headers)


_CANNOT = {
    409: "Something is in the way, such as the budget. The plan lists it.",
    503: "The audit queue is full, or the store cannot be used just now.",
}
OPERATIONS = (
    Operation("GET", "/api/problems/{id}/suggestion", get_suggestion, Fix),
    Operation("POST", "/api/problems/{id}/plans", plan_trial, Plan, body=Proposal),
    Operation(
        "POST", "/api/problems/{id}/trials", start_trial, Trial, body=Proposal, status=202, errors=_CANNOT
    ),
    Operation("GET", "/api/problems/{id}/trials", list_trials, Trials),
    Operation("GET", "/api/problems/{id}/cases", export_cases, ("application/x-ndjson",), query=Size),
    Operation("GET", "/api/trials/{id}", get_trial, Trial),
    Operation("POST", "/api/trials/{id}/stop", stop_trial, Trial),
)
