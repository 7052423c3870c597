"""What a trial will cost, and what stands in its way. It is said before anything is spent."""

from collections.abc import Iterator, Sequence

from saidwhy.detectors.core.finding import Finding
from saidwhy.detectors.core.spelling import folded
from saidwhy.detectors.experiments import retest
from saidwhy.detectors.reading.causes import quoted
from saidwhy.detectors.reading.omission import leave_out
from saidwhy.detectors.registry import about
from saidwhy.proxy.budget.caps import caps_of
from saidwhy.proxy.budget.prices import tariff
from saidwhy.proxy.config import REPLAY_KEY, Route, Settings
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.fixes.cases import StoredCase
from saidwhy.proxy.fixes.outcomes import at_stake
from saidwhy.proxy.fixes.suggestion import system_of
from saidwhy.proxy.providers import Usage
from saidwhy.proxy.providers.tokens import tokens_in
from saidwhy.proxy.record import Audit, Cost
from saidwhy.proxy.store import Store
from saidwhy.proxy.trial import Fix, Plan, total

_ARMS = ("control", "probe")
_SHORT = "Today's budget has {} left. Try fewer cases, or raise `{}`."


def plan(
    store: Store, settings: Settings, cases: Sequence[StoredCase], fix: Fix, *, audits_here: bool = True
) -> Plan:
    """Raises `UserError` for a fix that names a field which no case has."""
    for name in fix.leave_out if cases else ():
        if not any(leave_out(one.audit.messages, name) for one in cases):
            raise UserError(f"none of these cases has a field called {quoted(name)}")
    routes = [settings.route(name) for name in dict.fromkeys(one.audit.route for one in cases)]
    cost = total(_cost(settings, one, fix) for one in cases)
    obstacles = [text for route in routes for text in _obstacles(store, settings, route, cost)]
    if not cases:
        obstacles = [
            "No stored case can be asked again: each is redacted, or its request is not safe to repeat."
        ]
    notes = [_key_note(route, audits_here) for route in routes]
    if fix.system is not None and (prompts := len({system_of(one.audit) for one in cases})) > 1:
        notes.append(f"These cases have {prompts} different system prompts, and the new one replaces each.")
    return Plan(
        cases=[one.case for one in cases],
        cost=cost,
        obstacles=list(dict.fromkeys(obstacles)),
        notes=[*dict.fromkeys(filter(None, notes))],
    )


def gaps(cases: Sequence[StoredCase]) -> list[str]:
    """What a problem's cases cannot show."""
    groups = {one.group for one in cases}
    if groups == {"sound"}:
        return [
            "No flagged reply can be asked again, so this shows only what else the fix changes. To see "
            "whether a factor still counts, run `saidwhy study` on replies made with the fix."
        ]
    notes = {
        "held_out": "Every flagged case is one of the problem's examples, so a fix may fit only those.",
        "sound": "The route has no sound case stored, so nothing will show what else the fix changes.",
    }
    return [note for group, note in notes.items() if cases and group not in groups]


def _cost(settings: Settings, one: StoredCase, fix: Fix) -> Cost:
    """The new reply, its replays, and readings as large as those of the first audit."""
    audit, original = one.audit, one.original
    asked = (original and original.input_tokens) or tokens_in(*(turn.content for turn in audit.messages))
    written = (original and original.output_tokens) or tokens_in(audit.reply.text, audit.reply.reasoning)
    read = max(0, audit.cost.tokens - (asked + written) * sum(finding.replays for finding in audit.findings))
    asked += tokens_in(fix.instruction, fix.system) - tokens_in(
        None if fix.system is None else system_of(audit)
    )
    calls = 1 + sum(_replays(finding, audit, fix) for finding in at_stake(audit, one.detector))
    if one.detector and fix != Fix() and not about(one.detector).explains:
        calls, read = 2 * calls, 2 * read  # It may be asked without the fix as well.
    usage = Usage(max(asked, 0) * calls + read, written * calls)
    prices = tariff(settings, fix.model or audit.model, settings.route(audit.route).upstream)
    each = Usage(usage.input // calls, written)  # A long prompt can have a higher price.
    return Cost(tokens=usage.tokens, dollars=prices.dollars(each) * calls if prices else None)


def _replays(finding: Finding, audit: Audit, fix: Fix) -> int:
    detector = about(finding.detector)
    if finding.verdict != "flagged" or not detector.explains:
        return finding.replays
    field = detector.cause_of(finding, audit.messages).field
    if field and folded(field) in map(folded, fix.leave_out):
        return finding.replays if detector.routine else 0  # A routine check replays with nothing to go on.
    replays = finding.evidence.get("replays") or ()
    was_steady = all(one.get("held") is (one["arm"] == "control") for one in replays if one["arm"] in _ARMS)
    return retest.REPLAYS if was_steady else retest.NOISY_REPLAYS


def _obstacles(store: Store, settings: Settings, route: Route, cost: Cost) -> Iterator[str]:
    if not route.upstream:
        yield f"The route {route.name} has no `upstream` to ask."
    if store.ledger.paused():
        yield "Replays are paused."
    spent = store.ledger.spent()
    for cap in caps_of(settings, route):
        left = cap.left(spent[cap.scope])
        if cap.tokens is not None and left.tokens < cost.tokens:
            yield _SHORT.format(f"{max(left.tokens, 0):,.0f} tokens", "daily_tokens")
        if cap.dollars is not None and cost.dollars is None:
            yield "A dollar cap is set, and this model has no price. Add it to `prices`."
        elif cap.dollars is not None and left.dollars < (cost.dollars or 0):
            yield _SHORT.format(f"${max(left.dollars, 0):,.2f}", "daily_dollars")


def _key_note(route: Route, audits_here: bool) -> str | None:
    """In a fleet only the workers know whether they have one."""
    variable = route.replay_key_env or REPLAY_KEY
    if not audits_here:
        return f"Workers run this. If the provider asks for a key, they need a replay key in `{variable}`."
    if route.replay_key:
        return None
    return (
        "No replay key is set, and callers' keys are never stored. If the provider asks for a key, "
        f"set `{variable}` first, or no case can be told."
    )
