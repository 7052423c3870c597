"""The report of a study: one HTML file that needs nothing else."""

from collections.abc import Sequence

from saidwhy.proxy.factor import LogFactors
from saidwhy.proxy.review import factor_chart
from saidwhy.proxy.review.standalone import render_standalone


def render_study(found: LogFactors, files: Sequence[str], lines: int) -> str:
    return render_standalone(
        "factor_report.html",
        "factors.css",
        found=found,
        files=files,
        lines=lines,
        layout=factor_chart,
    )
