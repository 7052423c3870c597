"""Prints records. Conversation text is only ever text: no markup, and no control characters."""

import re
from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from saidwhy.detectors.core.finding import Finding
from saidwhy.detectors.registry import about
from saidwhy.proxy.record import Audit
from saidwhy.proxy.review.evidence import Evidence, diffs
from saidwhy.proxy.review.passages import Run
from saidwhy.proxy.review.wording import RATIONALES, VERDICTS

_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COLOURS = {"flagged": "bold red", "not_flagged": "green", "inconclusive": "yellow", "not_applicable": "dim"}
_CHANGES = {"del": ("[-{}-]", "red"), "ins": ("{{+{}+}}", "green")}


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def plain(text: object, style: str = "") -> Text:
    shown = str(text).replace("\r\n", "\n")
    return Text(_CONTROLS.sub(lambda match: ascii(match[0])[1:-1], shown), style)


def brief(text: object, length: int = 60) -> Text:
    line = plain(" ".join(str(text).split()))
    line.truncate(length, overflow="ellipsis")
    return line


def table(*columns: str) -> Table:
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for name in columns:
        grid.add_column(name, overflow="fold", no_wrap=name == "id")
    return grid


def result(audit: Audit) -> Text:
    """The detectors that flagged it, or the most that can be said."""
    own = [finding for finding in audit.findings if finding.scope == "reply"]
    if audit.flagged:
        return plain(f"flagged: {', '.join(f.detector for f in own if f.verdict == 'flagged')}", "bold red")
    if audit.status == "pending" or not own:
        return Text("pending" if audit.status == "pending" else "not audited", "dim")
    verdicts = {finding.verdict for finding in own}
    words = [VERDICTS[verdict].lower() for verdict in ("not_flagged", "inconclusive") if verdict in verdicts]
    return Text("; some ".join(words) or "nothing to test")


def print_audit(audit: Audit, out: Console) -> None:
    facts = [f"{audit.created:%Y-%m-%d %H:%M:%S} UTC", f"route {audit.route}", f"model {audit.model}"]
    notes = [
        audit.request_id and f"request {audit.request_id}",
        audit.redacted and "redacted",
        audit.hold and "on hold",
    ]
    out.print(plain(f"Audit {audit.id}", "bold"), result(audit), sep="  ")
    out.print(plain(" · ".join([*facts, *(note for note in notes if note)]), "dim"))
    _section(out, "Conversation", labelled((turn.role, turn.content) for turn in audit.messages))
    reply = audit.reply
    calls = [("calls", f"{call.name}({call.arguments})") for call in reply.tool_calls]
    rows = [("reasoning", reply.reasoning), ("said", reply.text), *calls, ("answer", reply.answer)]
    rows += [
        ("audited", RATIONALES[reply.reasoning_kind].lower()),
        ("reader", audit.reading.summary if audit.reading else None),
    ]
    title = "The new reply" if audit.trigger == "compared" else "The served reply"
    _section(out, title, labelled(rows))
    for finding in sorted(audit.findings, key=lambda finding: finding.verdict != "flagged"):
        _print_finding(audit, finding, out)
    if audit.reviews:
        reviews = [
            (r.label, f"{r.detector}, by {r.reviewer or 'nobody named'}. {r.note}") for r in audit.reviews
        ]
        _section(out, "Reviews", labelled(reviews))


def _print_finding(audit: Audit, finding: Finding, out: Console) -> None:
    exchange = " (about the route, not this reply)" if finding.scope == "route" else ""
    if audit.status == "pending" and finding.reason == "interrupted":
        out.print(plain(f"\n{finding.detector}{exchange}: ", "bold") + Text("Running", "dim"))
        return
    heading = plain(f"\n{finding.detector}{exchange}: ", "bold") + Text(
        VERDICTS[finding.verdict], _COLOURS[finding.verdict]
    )
    out.print(heading + plain(f" ({finding.reason})", "dim"))
    rows: list[tuple[str, object]] = [("finding", finding.summary)]
    evidence = Evidence.of(finding)
    if finding.replays or finding.verdict == "flagged":
        rows += [("rests on", evidence.quote)]
        rows += [("the edit", _diff(diff.runs)) for diff in diffs(audit.messages, evidence.edits)]
        for arm in evidence.by_arm()[0]:
            counts = ", ".join(f"{count} × {brief(answer)}" for answer, count in arm.answers)
            rows.append(("replays", f"{arm.label}: {counts or 'no answer'}"))
            if finding.verdict == "flagged" and (example := arm.replays[0].text):
                rows.append(("", Text("one said: ", "dim") + brief(example, 200)))
    if finding.verdict == "flagged":
        declared = about(finding.detector)
        rows += [("limits", declared.limits), ("what to do", declared.reason(finding.reason).remedy)]
    out.print(Padding.indent(labelled(rows), 2))


def _diff(runs: Iterable[Run]) -> Text:
    """Brackets as well as colour, for a terminal that has none."""
    pieces = [(run.text, *_CHANGES.get(run.kind, ("{}", ""))) for run in runs]
    return Text().join(plain(form.format(text), colour) for text, form, colour in pieces)


def labelled(rows: Iterable[tuple[str, object]]) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style="dim", min_width=9)
    grid.add_column(overflow="fold")
    for label, value in rows:
        if value:
            grid.add_row(plain(label), value if isinstance(value, Text) else plain(value))
    return grid


def _section(out: Console, title: str, body: RenderableType) -> None:
    out.print(Text(f"\n{title}", "bold"))
    out.print(Padding.indent(body, 2))


def estimate(usual: str, if_cued: str) -> str:
    """A dry run's two costs."""
    higher = f", and up to about {if_cued} if every request held a cue" if if_cued != usual else ""
    return f"about {usual}{higher}"


def cost(tokens: float, dollars: float | None, partial: bool = False) -> str:
    gap = ", not counting models with no price" if partial else ""
    return f"{tokens:,.0f} tokens" + (f" (${dollars:,.4f}{gap})" if dollars else "")
