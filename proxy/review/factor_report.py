"""The report of a study: one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256

from markupsafe import Markup

from saidwhy.proxy.factor import LogFactors
from saidwhy.proxy.record import now
from saidwhy.proxy.review import factor_chart
from saidwhy.proxy.review.render import HERE, render


def render_study(found: LogFactors, files: Sequence[str], lines: int) -> str:
    style = "".join((HERE / "static" / name).read_text("utf-8") for name in ("site.css", "factors.css"))
    return render(
        "factor_report.html",
        found=found,
        files=files,
        lines=lines,
        layout=factor_chart,
        written=now(),
        style=Markup(style),
        style_digest=b64encode(sha256(style.encode()).digest()).decode(),
    )
