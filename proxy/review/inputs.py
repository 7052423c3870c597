"""What callers may send, in a query, a form or a JSON body. Pages and API share these."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, TypeVar

from aiohttp import web
from multidict import MultiDict
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictBool, ValidationError

from saidwhy.detectors.core.finding import Verdict
from saidwhy.proxy.record import Label, new_id, now
from saidwhy.proxy.review.site import TurnedDown
from saidwhy.proxy.store import Query

Last = Literal["1h", "24h", "7d", "30d", "90d"]
SPANS: dict[Last, timedelta] = {
    "1h": timedelta(hours=1),
    "24h": timedelta(hours=24),
    "7d": timedelta(days=7),
    "30d": timedelta(days=30),
    "90d": timedelta(days=90),
}
MOST_COUNTED = 1000
"""A page counts no further, so that it is as quick in any store."""
_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)
# Browsers read `//host` and `/\host` as another site, and drop tabs and line ends first.
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


def local_path(url: str | None) -> str:
    """Where a form may lead back to: never another site."""
    return url if url and _LOCAL_PATH.fullmatch(url) else "/"


def _in_utc(moment: datetime) -> datetime:
    """People write year 1 or 9999 for "ever", and sums on those overflow."""
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return min(max(moment, _EARLIEST), _LATEST).astimezone(UTC)


Moment = Annotated[datetime, AfterValidator(_in_utc)]
Text = Annotated[str, Field(max_length=1000)]
Cursor = Annotated[str, Field(pattern=r"^[0-9]{1,19}$")]
BatchId = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]


class Input(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Period(Input):
    route: Text | None = None
    since: Moment | None = None
    """The start, as ISO 8601 (in UTC by default), or as seconds or milliseconds since the epoch."""
    until: Moment | None = None
    """The end of the period, in the same forms. This moment itself is left out."""
    last: Last | None = None
    """The period's length, in place of `since`."""

    @property
    def start(self) -> datetime | None:
        return self.since or (self.last and (self.until or now()) - SPANS[self.last])


class Selection(Period):
    q: Text | None = None
    """An exact id, or else words that must all occur in the conversation, the reply, the tags or the ids."""
    request_id: Text | None = None
    trace_id: Text | None = None
    detector: Text | None = None
    model: Text | None = None
    tag: Text | None = None
    """A tag, as `name=value`, or as `name` for any value."""

    def query(self, limit: int = 1, cursor: str | None = None, brief: bool = True) -> Query:
        chosen = self.model_dump(include=set(Filters.model_fields) - {"since", "last"})
        return Query(**chosen, since=self.start, limit=limit, cursor=cursor, brief=brief)


class Filters(Selection):
    verdict: Verdict | None = None
    """The verdict of `detector`, or else of any. Without `detector`, flags about the route do not count."""
    review: Literal["unreviewed", "reviewed", "confirmed", "false_alarm", "sound", "missed"] | None = None
    """Whether it was reviewed, or a finding's latest label. With `detector`, only that finding counts.

    Otherwise an audit is `unreviewed` until it has a label, and each of its flags has one.
    """
    problem: Text | None = None
    """A problem's id. The other filters on findings then apply to that problem's flag."""
    reason: Text | None = None
    """The reason code of the finding that `detector` and `verdict` match."""
    result: Literal["audited", "judged", "inconclusive", "not_applicable"] | None = None
    """The whole audit's result, as the overview counts it. `audited` is the other three together."""


class Listing(Filters):
    limit: int = Field(50, ge=1, le=1000)
    cursor: Cursor | None = None
    """The `next` of the page before."""


class SpotCheck(Selection):
    limit: int = Field(10, ge=1, le=50)


class AuditView(Filters):
    """One audit's page keeps the filters of the queue that led to it, so that it can lead to the next."""

    finding: Text | None = None
    """The detector whose finding is in view."""
    listed: bool = False
    """It was reached from the queue with no filter, which would otherwise look like a direct link."""
    spot: bool = False
    """The next case is a random one."""
    cursor: Cursor | None = None
    """The page of the list to return to."""


class Counted(Input):
    counted: int | None = Field(None, ge=0)
    """The figure that led to this list. Totals outlive audits, so the list may be shorter."""


class Done(Input):
    """What the last action did, for the page that follows it to say."""

    done: Label | Literal["undone", "held", "released", "deleted", "paused", "resumed", "saved"] | None = None
    count: int | None = None
    left: int | None = None
    batch: BatchId | None = None
    undo_to: str | None = None


class Batch(Input):
    batch: BatchId = Field(default_factory=new_id)


class Export(Filters):
    format: Literal["jsonl", "csv"] = "jsonl"


class Tagged(Input):
    tag: Text = Field(pattern=r"^[^=]+=")
    """As `name=value`."""


class Judgement(Input):
    label: Label
    """A flag is `confirmed` or a `false_alarm`; any other finding is `sound` or `missed`."""
    note: str = Field("", max_length=10_000)
    reviewer: str | None = Field(None, max_length=200)


class NewReview(Judgement):
    detector: Text


class OneFinding(Input):
    id: Text
    """The audit's."""
    detector: Text


class ManyReviews(Judgement):
    findings: tuple[OneFinding, ...] = Field(min_length=1, max_length=1000)


class Hold(Input):
    hold: StrictBool
    """Retention never drops an audit that is on hold."""


class Rerun(Input):
    detectors: tuple[Text, ...] | None = Field(None, min_length=1)
    """The route's own, if left out."""
    allow_redacted: StrictBool = False
    """Replay a redacted record, although the model then sees other words than the caller sent."""


class Replays(Input):
    paused: StrictBool
    """While paused, no replay or reading is made by any process that shares the store."""


M = TypeVar("M", bound=Input)


def parse(model: type[M], values: Mapping[str, Any] | bytes) -> M:
    """Check values, or a JSON text. A complaint names the field, and never repeats its value."""
    try:
        return (
            model.model_validate_json(values) if isinstance(values, bytes) else model.model_validate(values)
        )
    except ValidationError as error:
        faults = [(".".join(map(str, one["loc"])) or "body", one["msg"]) for one in error.errors()[:5]]
        raise TurnedDown(400, "; ".join(f"`{name}`: {fault}" for name, fault in faults)) from None


def parse_known(model: type[M], fields: Mapping[str, Any]) -> M:
    """For a form, whose other fields say where to go next."""
    return parse(model, {name: value for name, value in fields.items() if name in model.model_fields})


async def posted(request: web.Request) -> MultiDict[str]:
    """A form's fields, less the empty ones."""
    try:
        fields = await request.post()
    except (ValueError, LookupError):
        raise TurnedDown(400, "The form could not be read.") from None
    return MultiDict((name, value) for name, value in fields.items() if isinstance(value, str) and value)


def given(request: web.Request) -> dict[str, str]:
    """The query, less its empty values."""
    if repeated := [name for name in request.query if len(request.query.getall(name)) > 1]:
        raise TurnedDown(400, f"`{repeated[0]}`: give it once.")
    return {name: value.strip() for name, value in request.query.items() if value.strip()}


def given_for(request: web.Request, model: type[Input]) -> dict[str, str]:
    """Pages pass over parameters that they do not know, since links pick those up. The API refuses them."""
    return {name: value for name, value in given(request).items() if name in model.model_fields}
