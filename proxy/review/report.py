"""The report: one dated HTML file that needs nothing else, and quotes no conversation."""

from datetime import datetime

from saidwhy.detectors.reading.causes import quoted
from saidwhy.detectors.registry import about
from saidwhy.proxy.problem import Problem
from saidwhy.proxy.review.inputs import Period
from saidwhy.proxy.review.overview import overview
from saidwhy.proxy.review.standalone import render_standalone
from saidwhy.proxy.store import Store

_MOST_PROBLEMS = 20
_TELLING = 16
"""So many characters of a passage are enough to know it by."""


def render_report(store: Store, since: datetime, until: datetime) -> str:
    return report_for(store, Period(since=since, until=until))


def report_for(store: Store, period: Period) -> str:
    figures = overview(store, period)
    problems = store.problems.page(period.route, None, _MOST_PROBLEMS, seen=(figures.since, figures.until))
    return render_standalone(
        "report.html",
        overview=figures,
        problems=problems,
        more_problems=len(problems) == _MOST_PROBLEMS,
        titles={problem.id: _unquoted(problem) for problem in problems},
        doubts=store.factors.awaiting_review(period.route),
    )


def _unquoted(problem: Problem) -> str:
    """Its title, which may name a field of the prompt, without the passage that it may quote."""
    passage = " ".join((problem.cause.passage or "").split()).rstrip(".。")
    title = problem.title.replace(f" such as {quoted(passage)}", "")
    return f"{about(problem.detector).title}." if passage and passage[:_TELLING] in title else title
