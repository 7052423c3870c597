"""The report: one dated HTML file that needs nothing else, and holds no conversation text."""

from base64 import b64encode
from datetime import datetime
from hashlib import sha256

from markupsafe import Markup

from saidwhy.proxy.record import now
from saidwhy.proxy.review.inputs import Period
from saidwhy.proxy.review.overview import overview
from saidwhy.proxy.review.render import HERE, render
from saidwhy.proxy.store import Store


def render_report(store: Store, since: datetime, until: datetime) -> str:
    return report_for(store, Period(since=since, until=until))


def report_for(store: Store, period: Period) -> str:
    style = (HERE / "static/site.css").read_text("utf-8")
    return render(
        "report.html",
        overview=overview(store, period),
        written=now(),
        style=Markup(style),
        style_digest=b64encode(sha256(style.encode()).digest()).decode(),
    )
