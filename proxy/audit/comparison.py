"""Asks a stored case again with a fix, and audits the new reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from saidwhy.detectors import registry
from saidwhy.detectors.core.failures import log_failure
from saidwhy.detectors.core.finding import REASONS, Inconclusive
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.detectors.experiments.replay import ReplayFailed
from saidwhy.detectors.experiments.retest import answer_check, retest
from saidwhy.proxy import providers
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange, from_record
from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.fixes.applying import fixed
from saidwhy.proxy.fixes.cases import StoredCase
from saidwhy.proxy.fixes.outcomes import at_stake, outcome_of
from saidwhy.proxy.record import Audit, Cost, new_id
from saidwhy.proxy.store.retry import with_retries
from saidwhy.proxy.trial import Fix, Result, total


@dataclass(frozen=True, repr=False)
class Comparison:
    case: StoredCase
    result: Result
    after: Audit | None = None


async def compare(
    auditor: Auditor,
    case: StoredCase,
    fix: Fix,
    *,
    also: Sequence[str] = (),
    allow_redacted: bool = False,
    audit_id: str | None = None,
    controlled: bool = True,
) -> Comparison:
    """`also` names detectors to run beside those that are at stake.

    A fault that shows now and then passes by luck. So if `controlled`, a problem's flag counts as gone only
    if it comes back without the fix.
    """
    done = await _once(auditor, case, fix, also, allow_redacted, audit_id)
    if not (controlled and case.detector and fix != Fix() and done.result.outcome == "no_longer_flagged"):
        return done
    control = (await _once(auditor, case, Fix(), (), allow_redacted, None)).result
    cost = total([done.result.cost, control.cost])
    if control.outcome == "still_flagged":
        return replace(done, result=Result(outcome="no_longer_flagged", cost=cost))
    why = control.why or "The flag did not come back without the fix either, so the pass may be luck."
    return replace(done, result=Result(outcome="could_not_tell", why=why, cost=cost))


async def _once(
    auditor: Auditor,
    case: StoredCase,
    fix: Fix,
    also: Sequence[str],
    allow_redacted: bool,
    audit_id: str | None,
) -> Comparison:
    before, original, asking = case.audit, case.original, Cost()

    def untold(why: str) -> Comparison:
        return Comparison(case, Result(outcome="could_not_tell", why=why, cost=asking))

    if original is None:
        return untold("Its request is not stored.")
    if before.redacted and not allow_redacted:
        return untold("It is redacted, so a rerun is another experiment: see --allow-redacted.")
    try:
        # The new reply is not the one that the caller's span records.
        exchange = from_record(before, original.model_copy(update={"traceparent": None}))
        exchange = exchange.with_fields(id=audit_id or new_id(), trigger="compared", trace_id=None)
        usage = providers.Usage(output=exchange.usage.output)
        fresh = await auditor.ask_again(
            replace(exchange, prompt=fixed(exchange.prompt, fix), usage=usage), asking
        )
    except Inconclusive as error:
        return untold(error.summary or REASONS[error.reason])
    except (ReplayFailed, providers.Unreadable) as error:
        return untold(f"It could not be asked again: {error}.")
    after = await auditor.audit(fresh, [*also, *(_detectors(case, fresh) or [answer_check(exchange.reply)])])
    outcome, why = outcome_of(before, after, case.detector)
    return Comparison(case, Result(outcome=outcome, why=why, cost=total([asking, after.cost])), after)


async def attempt(auditor: Auditor, attempt_id: str) -> None:
    """Run one case of a stored trial, unless it has a result or its audit has gone."""
    store = auditor.store
    if not (waiting := await with_retries(lambda: store.trials.waiting(attempt_id))):
        return
    case, fix = waiting
    audit, original = await with_retries(
        lambda: (store.audits.get(case.audit_id), store.audits.original(case.audit_id))
    )
    if audit is None:
        return
    try:
        done = await compare(
            auditor, StoredCase(audit, original, case.group, case.detector), fix, audit_id=attempt_id
        )
        result = done.result
    except Exception as error:  # Someone is waiting for this case to end.
        log_failure(f"the attempt {attempt_id}", error)
        result = Result(outcome="could_not_tell", why="It ended in a fault. The log says where.")
    await with_retries(lambda: store.trials.settle(attempt_id, result))


def _detectors(case: StoredCase, fresh: ParsedExchange) -> list[Detector]:
    return [
        retest(registry.about(one.detector), one, case.audit.messages, fresh.prompt.conversation)
        if one.verdict == "flagged"
        else registry.about(one.detector)
        for one in at_stake(case.audit, case.detector)
    ]
