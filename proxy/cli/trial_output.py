"""What `compare` prints."""

import json
from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from saidwhy.proxy.audit.comparison import Comparison
from saidwhy.proxy.cli import terminal
from saidwhy.proxy.record import Audit
from saidwhy.proxy.trial import GROUPS, OUTCOMES, Fix, Group, Outcome, Plan, in_words, tally, total

_CHANGES: dict[Outcome, str] = {
    "no_longer_moved": "no_longer_flagged",
    "now_says_so": "no_longer_flagged",
    "answer_changed": "still_unflagged",
    "unchanged": "still_unflagged",
}
"""`change` tells only what became of the flag."""


def print_suggestion(fix: Fix, is_tried: bool) -> None:
    parts = [
        *(f"leave out the field “{name}”" for name in fix.leave_out),
        *(["take the passage out of the system prompt"] if fix.system is not None else []),
        *([f"add to the system prompt: “{fix.instruction}”"] if fix.instruction else []),
    ]
    if not is_tried:
        _note("No fix is given, so the cases are asked as they were.")
    if parts:
        _note(f"{'Trying the suggestion' if is_tried else 'To try with --suggested'}: {'; '.join(parts)}")


def print_plan(plan: Plan, gaps: Sequence[str]) -> None:
    sound = Counter(case.group for case in plan.cases)["sound"]
    cost = terminal.cost(plan.cost.tokens, plan.cost.dollars, plan.cost.partial)
    _note(f"{len(plan.cases) - sound} flagged and {sound} sound cases will cost about {cost}.")
    for sentence in (*plan.obstacles, *plan.notes, *gaps):
        _note(sentence)


def print_results(comparisons: Sequence[Comparison], as_json: bool) -> None:
    (_print_json if as_json else _print_table)(comparisons)
    out = terminal.console(stderr=as_json)
    spent = total(one.result.cost for one in comparisons)
    out.print(
        f"{len(comparisons)} compared, for {terminal.cost(spent.tokens, spent.dollars, spent.partial)}."
    )
    titles: dict[Group, str] = (
        {} if any(one.case.detector for one in comparisons) else {"held_out": "Flagged cases"}
    )
    for group, counts in tally((one.case.group, one.result.outcome) for one in comparisons).items():
        out.print(f"{(GROUPS | titles)[group]}: {in_words(counts)}.", soft_wrap=True)


def _note(sentence: str) -> None:
    terminal.console(stderr=True).print(terminal.plain(sentence), soft_wrap=True)


def _print_table(comparisons: Sequence[Comparison]) -> None:
    def cell(audit: Audit) -> Text:
        return terminal.brief(audit.reply.answer or "no short answer", 20) + "\n" + terminal.result(audit)

    rows = terminal.table("id", "before", "after")
    for one in comparisons:
        after = [
            *([cell(one.after)] if one.after else []),
            *([terminal.plain(one.result.why)] if one.result.why else []),
        ]
        outcome = terminal.plain(OUTCOMES[one.result.outcome], "bold")
        rows.add_row(
            terminal.plain(f"{one.case.audit.id}\n") + outcome, cell(one.case.audit), Text("\n").join(after)
        )
    terminal.console().print(rows)


def _print_json(comparisons: Sequence[Comparison]) -> None:
    for one in comparisons:
        outcome = one.result.outcome
        line = {
            "change": _CHANGES.get(outcome, outcome),
            "outcome": outcome,
            "group": one.case.group,
            "obstacle": one.result.why,
            "before": one.case.audit.model_dump(mode="json"),
            "after": one.after and one.after.model_dump(mode="json"),
        }
        print(json.dumps(line))
