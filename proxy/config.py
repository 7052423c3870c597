"""Every setting, with its default and its meaning."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr

from saidwhy.detectors.options import Options


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Match(Section):
    path: str | None = None
    """The request's path starts with this."""
    headers: dict[str, str] = {}
    """The request has each of these headers, with exactly this value."""


class Price(Section):
    input: float = Field(ge=0)
    """Dollars for a million input tokens."""
    output: float = Field(ge=0)
    """Dollars for a million output tokens."""


class JudgeSettings(Section):
    model: str
    """A litellm model name. The text that it judges is sent there."""
    api_base: str | None = None
    """The judge's URL, if not its provider's usual one."""
    api_key_env: str | None = None
    """The variable that holds the judge's key, if not its provider's usual one."""


class Policy(Options):
    """What can be set for all traffic, and again for one route."""

    upstream: str | None = None
    """The provider's base URL."""
    sample_rate: float = Field(0.02, ge=0, le=1)
    """The share of requests that are audited."""
    detectors: tuple[str, ...] | None = None
    """Detectors to run on every audit, in place of the profile's."""
    replay_key_env: str = "SAIDWHY_REPLAY_API_KEY"
    """The variable that holds the key for replays."""
    prefill: Literal["none", "trailing", "prefix", "vllm"] = "none"
    """How the upstream continues a started reply, for `chain_reliance`."""


class Route(Policy):
    name: str
    """Names the route in metrics, records and `X-Saidwhy-Route`."""
    match: Match | None = None
    """Which requests take it. The first route that matches wins."""
    daily_tokens: int | None = Field(None, ge=0)
    """This route's own cap, within the overall one."""
    daily_dollars: float | None = Field(None, ge=0)
    """This route's own cap, within the overall one."""


class Settings(Policy):
    host: str = "127.0.0.1"
    """Where traffic is accepted."""
    port: int = Field(8080, ge=0, le=65535)
    """The traffic port."""
    admin_host: str = "127.0.0.1"
    """Where the admin port listens."""
    admin_port: int = Field(9464, ge=0, le=65535)
    """The port for health, metrics, the API and the review pages."""
    admin_token: SecretStr | None = None
    """Guards the pages and the API. They need one on any host but loopback."""
    public_url: str | None = None
    """The admin port as people reach it, for links from spans."""
    workers: int = Field(1, ge=1, le=256)
    """Forwarder processes on the traffic port."""
    trust_headers: bool = True
    """Obey callers' `X-Saidwhy-*` headers."""
    drain_seconds: float = Field(600, ge=0)
    """How long open streams may run on after SIGTERM."""
    routes: tuple[Route, ...] = ()
    """Traffic with settings of its own. A route inherits what it leaves unset."""

    daily_tokens: int = Field(2_000_000, ge=0)
    """Cap on replay and judge tokens, input plus output, for each UTC day."""
    daily_dollars: float | None = Field(None, ge=0)
    """Cap on what those tokens cost."""
    prices: dict[str, Price] = {}
    """Prices by model name. They beat litellm's bundled list."""
    dry_run: bool = False
    """Make no replay, and record what each audit would have cost."""
    judge: JudgeSettings | None = None
    """A model that reads what rules and local models cannot."""
    replay_concurrency: int = Field(4, ge=1)
    """Audits, and so replays, that one auditor has in flight."""
    replay_timeout: float = Field(300, gt=0)
    """Seconds that one replay may take."""
    detector_timeout: float = Field(1800, gt=0)
    """Seconds that one detector may take, replays included."""
    queue_size: int = Field(1000, ge=1)
    """Audits that may wait. Past this, new ones are dropped and counted."""
    queue_seconds: float = Field(3600, gt=0)
    """How long an audit may wait."""
    max_body_mb: float = Field(8, gt=0)
    """MiB of request, or of reply, past which an exchange is forwarded but not audited."""
    auditor_memory_mb: int = Field(3072, ge=64)
    """MiB past which the auditor is restarted."""

    data_dir: Path = Path("saidwhy-data")
    """The folder of the SQLite store."""
    database_url: SecretStr | None = None
    """A PostgreSQL URL, in place of SQLite."""
    redis_url: SecretStr | None = None
    """A Redis URL. Audits then wait there for `saidwhy worker`."""
    keep: Literal["flagged", "audits", "everything"] = "audits"
    """Store flagged audits only, all audits, or every reply that passes through."""
    redact: tuple[re.Pattern[str], ...] = ()
    """Regular expressions for text that is never stored."""
    retention_days: float | None = Field(30, gt=0)
    """Age at which an unflagged audit is dropped."""
    flagged_retention_days: float | None = Field(365, gt=0)
    """Age at which a flagged or reviewed audit is dropped."""
    max_disk_mb: int | None = Field(10_240, gt=0)
    """MiB past which the oldest audits are dropped, unflagged ones first."""

    @property
    def all_routes(self) -> dict[str, Route]:
        """Each route with what it inherits, then `default`, which takes all other traffic."""
        inherited = {name: getattr(self, name) for name in Policy.model_fields}
        routes = {}
        for route in (*self.routes, Route(name="default")):
            own = {name: getattr(route, name) for name in route.model_fields_set}
            routes.setdefault(route.name, Route.model_construct(**inherited | own))
        return routes
