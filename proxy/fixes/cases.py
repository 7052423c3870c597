"""The cases that a fix is tried on, and the file that holds them for a gate in CI."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from saidwhy.detectors.reading.omission import leave_out
from saidwhy.proxy.factor import SOURCE
from saidwhy.proxy.problem import Problem
from saidwhy.proxy.record import Audit, Original
from saidwhy.proxy.store import Query, Store
from saidwhy.proxy.trial import Group, TrialCase

USUAL = 10
"""Flagged cases, and as many sound ones."""
_LOOKED_AT = 400


@dataclass(frozen=True, repr=False)  # No repr: it holds text.
class StoredCase:
    audit: Audit
    original: Original | None
    group: Group
    detector: str | None = None

    @classmethod
    def of(cls, audit: Audit, original: Original | None) -> "StoredCase":
        """A case that was chosen for no problem."""
        return cls(audit, original, "held_out" if audit.flagged else "sound")

    @property
    def case(self) -> TrialCase:
        return TrialCase(audit_id=self.audit.id, group=self.group, detector=self.detector)


def cases_of(
    store: Store, problem: Problem, most: int = USUAL, allow_redacted: bool = False
) -> list[StoredCase]:
    """Up to `most` of its flags, and as many sound replies of its route. No request comes twice."""
    seen: set[int] = set()

    def usable(audits: Iterable[Audit | None], group: Group, detector: str | None) -> Iterator[StoredCase]:
        for audit in filter(None, audits):
            is_ready = audit.status == "done" and audit.trigger != "compared"
            if is_ready and (allow_redacted or not audit.redacted) and hash(audit.messages) not in seen:
                original = store.audits.original(audit.id)
                if original and not original.obstacle:
                    seen.add(hash(audit.messages))
                    yield StoredCase(audit, original, group, detector)

    def newest(query: Query) -> Iterator[Audit]:
        return islice(store.audits.scan(query), _LOOKED_AT)

    shown = (store.audits.get(example.audit_id) for example in problem.examples)
    examples = list(usable(shown, "example", problem.detector))
    flags = (
        one for one in newest(Query(problem=problem.id)) if one.labels.get(problem.detector) != "false_alarm"
    )
    # The examples are what a fix is written from, so most of the room goes to other cases.
    others = list(islice(usable(flags, "held_out", problem.detector), most - min(len(examples), most // 4)))
    is_factor = problem.detector == SOURCE  # A study stores the lines of a log without auditing them.
    sound = [
        one
        for one in newest(Query(route=problem.route))
        if (_is_sound(one) and not _is_in_doubt(one, problem.detector)) or (is_factor and not one.findings)
    ]
    if field := problem.cause.field:  # Those that have the field are the ones that a fix may change.
        sound.sort(key=lambda audit: not leave_out(audit.messages, field))
    return [*others, *examples[: most - len(others)], *islice(usable(sound, "sound", None), most)]


def _is_sound(audit: Audit) -> bool:
    is_read = audit.reply.answer is not None or any(one.verdict == "not_flagged" for one in audit.findings)
    return is_read and not audit.flagged and "missed" not in audit.labels.values()


def _is_in_doubt(audit: Audit, detector: str) -> bool:
    """Its test began and did not end, so a new answer may be the fix at work."""
    return any(f.detector == detector and f.verdict == "inconclusive" and f.replays for f in audit.findings)


def to_lines(cases: Iterable[StoredCase]) -> Iterator[str]:
    """As `saidwhy export` writes them, with each one's part in the trial, and without reviewers' notes."""
    for one in cases:
        record = one.audit.model_dump(mode="json", exclude={"reviews"})
        request = one.original.model_dump(exclude={"traceparent"}) if one.original else {}
        yield json.dumps(record | request | {"case": {"group": one.group, "detector": one.detector}}) + "\n"


def from_line(line: Any) -> StoredCase:
    """Raises pydantic's `ValidationError`."""
    audit, original = Audit.model_validate(line), Original.model_validate(line)
    if not isinstance(line.get("case"), dict):
        return StoredCase.of(audit, original)
    case = TrialCase.model_validate(line["case"] | {"audit_id": audit.id})
    return StoredCase(audit, original, case.group, case.detector)
