"""A first fix to try, from a problem's cause. It copies no case's words into the requests of others."""

from saidwhy.detectors.reading.causes import quoted
from saidwhy.detectors.reading.omission import leave_out
from saidwhy.detectors.registry import about
from saidwhy.proxy.factor import SOURCE
from saidwhy.proxy.fixes.applying import system_turns
from saidwhy.proxy.fixes.cases import cases_of
from saidwhy.proxy.problem import Problem
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store import Store
from saidwhy.proxy.trial import Fix


def suggest(store: Store, problem: Problem) -> Fix:
    """It is empty where nothing is known to help."""
    cause, detector = problem.cause, about(problem.detector)
    if problem.detector == SOURCE and cause.field:
        if cause.kind == "hidden":
            return Fix(leave_out=(cause.field,))
        return Fix(instruction=f"Give {quoted(cause.field)} as a reason only if it changed your decision.")
    if not (example := _first_example(store, problem)):
        return Fix()
    if cause.field and cause.whole_field and leave_out(example.messages, cause.field):
        return Fix(leave_out=(cause.field,))
    passage, system = problem.examples[0].passage, shared_system(store, problem)
    if detector.explains and passage and passage in system:
        return Fix(system=system.replace(passage, "").strip())
    flag = next(finding for finding in example.findings if finding.detector == problem.detector)
    instruction = detector.reason(flag.reason).instruction
    if instruction and detector.explains and cause.topic:
        instruction += f" This applies to {cause.topic}."
    return Fix(instruction=instruction or None)


def shared_system(store: Store, problem: Problem) -> str:
    """Empty unless all its cases have the same. One that differs may be about the person who asked."""
    prompts = {system_of(one.audit) for one in cases_of(store, problem, allow_redacted=True)}
    return prompts.pop() if len(prompts) == 1 else ""


def _first_example(store: Store, problem: Problem) -> Audit | None:
    return store.audits.get(problem.examples[0].audit_id) if problem.examples else None


def system_of(audit: Audit) -> str:
    return "\n\n".join(turn.content for turn in system_turns(audit.messages))
