"""Flags that choose among stored audits."""

from datetime import UTC, datetime
from typing import Annotated

from typer import BadParameter, Context, Option

from saidwhy.detectors import registry
from saidwhy.detectors.core.finding import Verdict
from saidwhy.detectors.core.spelling import meant
from saidwhy.proxy.cli.flags import settings_from
from saidwhy.proxy.datadir import DATABASE_FILE
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.store import Query, Store, open_store


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise BadParameter("should be a date or time such as 2027-01-31 or 2027-01-31T09:00") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _detector(text: str) -> str:
    return meant(text, registry.names())


VerdictFilter = Annotated[Verdict | None, Option(help="Only audits with this verdict.")]
Detector = Annotated[
    str | None, Option(parser=_detector, metavar="NAME", help="Only audits with a finding by this detector.")
]
Route = Annotated[str | None, Option(metavar="NAME", help="Only audits of this route.")]
Model = Annotated[str | None, Option(metavar="NAME", help="Only audits of this model.")]
Tag = Annotated[str | None, Option(metavar="K=V", help="Only audits with this tag.")]
Problem = Annotated[str | None, Option(metavar="ID", help="Only audits in this problem.")]
Search = Annotated[str | None, Option(metavar="WORDS", help="Only audits that hold all these words.")]
Since = Annotated[
    datetime | None, Option(parser=_moment, metavar="TIME", help="From this time, UTC if it has no zone.")
]
Until = Annotated[
    datetime | None, Option(parser=_moment, metavar="TIME", help="Up to this time, which is left out.")
]
Limit = Annotated[int, Option(min=1, max=10_000, metavar="N", help="At most this many.")]


def query_from(context: Context) -> Query:
    names = ("verdict", "detector", "route", "model", "tag", "problem", "since", "until", "limit")
    given = {name: value for name in names if (value := context.params.get(name))}
    return Query(**given, q=context.params.get("search"))


def existing_store(context: Context) -> Store:
    """A mistyped folder must not look like a store with nothing in it."""
    settings = settings_from(context.params)
    if not settings.database_url and not (settings.data_dir / DATABASE_FILE).exists():
        raise UserError(f"there is no store in {settings.data_dir}; pass the --data-dir that `serve` uses")
    return open_store(settings)
