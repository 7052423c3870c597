"""Every setting, with its default and its meaning."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import SplitResult, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, field_validator

from saidwhy.detectors import registry
from saidwhy.detectors.core.options import Options
from saidwhy.detectors.core.spelling import TypedByHand, folded

DEFAULT_ROUTE = "default"
REPLAY_KEY = "SAIDWHY_REPLAY_API_KEY"
JUDGE_KEY = "SAIDWHY_JUDGE_API_KEY"


def _split(value: str) -> SplitResult:
    """urllib's own complaint would quote the part of a password that it took for a port."""
    try:
        url = urlsplit(value)
        _ = url.port
    except ValueError:
        raise ValueError(
            "has a bad host or port; in a password, write / as %2F, ? as %3F and # as %23"
        ) from None
    return url


def _base_url(value: str) -> str:
    url = _split(value)
    if url.scheme not in ("http", "https") or not url.hostname or re.search(r"\s", value):
        raise ValueError("should be a URL such as https://api.openai.com/v1")
    if url.query or url.fragment or url.username:
        raise ValueError("should be a base URL, with no query, fragment or credentials")
    return url.scheme + value[len(url.scheme) :]


def _scheme(*schemes: str) -> AfterValidator:
    def check(url: SecretStr) -> SecretStr:
        scheme, slashes, rest = url.get_secret_value().partition("://")
        if scheme.lower().partition("+")[0] not in schemes:
            raise ValueError(f"should be a URL that starts with {schemes[0]}://")
        return SecretStr(scheme.lower() + slashes + rest)

    return AfterValidator(check)


def _one_host(url: SecretStr) -> SecretStr:
    _split(url.get_secret_value())
    return url


def _matching(pattern: str, complaint: str) -> AfterValidator:
    """pydantic's own complaint would print the pattern."""

    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(complaint)
        return value

    return AfterValidator(check)


def _names(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


BaseUrl = Annotated[str, AfterValidator(_base_url)]
DetectorName = Annotated[str, AfterValidator(registry.check)]
Backend = Annotated[Literal["langfuse", "phoenix"], BeforeValidator(lambda name: folded(str(name)))]
RouteName = Annotated[str, _matching(r"[A-Za-z0-9_.-]{1,64}", "should be up to 64 letters, digits, _ . or -")]
Variable = Annotated[str, _matching(r"[A-Za-z_][A-Za-z0-9_]*", "should be a variable's name, not its value")]


class Section(TypedByHand):
    model_config = Options.model_config


class Match(Section):
    path: Annotated[str, _matching("/.*", "should start with /")] | None = None
    """The request's path starts with this."""
    headers: dict[str, str] = Field(default={})
    """The request has each of these headers, with exactly this value."""
    service: str | None = None
    """A traced or logged call has this `service.name`. Its replays go to this route's upstream."""
    model: str | None = None
    """A traced or logged call's model fits this glob, such as `gpt-*`. It is replayed the same way."""

    @property
    def takes_ingested(self) -> bool:
        return self.service is not None or self.model is not None

    @property
    def takes_forwarded(self) -> bool:
        return bool(self.path or self.headers) or not self.takes_ingested


class Price(Section):
    input: float = Field(ge=0)
    """Dollars for a million input tokens."""
    output: float = Field(ge=0)
    """Dollars for a million output tokens."""
    cache_read: float | None = Field(default=None, ge=0)
    """Dollars for a million input tokens read from a prompt cache. By default, the same as `input`."""
    cache_write: float | None = Field(default=None, ge=0)
    """Dollars for a million input tokens written to a cache. By default, 1.25 times `input`."""
    long_cache_write: float | None = Field(default=None, ge=0)
    """The same, for a cache that lasts an hour or more. By default, twice `input`."""


class JudgeSettings(Section):
    model: str
    """A litellm model name. The text that it reads is sent there."""
    api_base: BaseUrl | None = None
    """The judge's URL, if not its provider's usual one."""
    api_key_env: Variable | None = None
    """The variable that holds the judge's key, if not `SAIDWHY_JUDGE_API_KEY` or its provider's usual one."""

    @property
    def key(self) -> str | None:
        return os.environ.get(self.api_key_env or JUDGE_KEY, "").strip() or None


Judge = JudgeSettings | Literal["served", "none"] | None
ModelName = Annotated[str, Field(pattern="/")]


def _judge(value: object) -> object:
    """A union's own complaints would name each of its members."""
    if isinstance(value, str) and "/" in value:
        return JudgeSettings(model=value)
    if isinstance(value, dict):
        return JudgeSettings.model_validate(value)
    if isinstance(value, JudgeSettings) or value in ("served", "none", None):
        return value
    raise ValueError("should be `served`, `none`, or a model, as in {model: openai/gpt-4o-mini}")


class Policy(Options):
    """What can be set for all traffic, and again for one route."""

    upstream: BaseUrl | None = None
    """The provider's base URL."""
    sample_rate: float = Field(0.02, ge=0, le=1)
    """The share of requests that are audited."""
    detectors: Annotated[tuple[DetectorName, ...], Field(min_length=1), BeforeValidator(_names)] | None = None
    """Detectors to run on every audit, in place of the profile's."""
    factor_share: float = Field(0.25, ge=0, le=1)
    """The largest share of each daily cap that `serve` spends on studies of factors. 0 turns them off."""
    replay_key_env: Variable | None = REPLAY_KEY
    """The variable that holds the replay key, or `null`. The same name plus `_FILE` can name a key file."""
    prefill: Literal["none", "trailing", "prefix", "vllm"] = "none"
    """How the upstream continues a started reply, for experiments that alter its reasoning.

    llama.cpp and Ollama take `trailing`, and Mistral and DeepSeek's `/beta` take `prefix`.
    """


class Route(Policy):
    name: RouteName
    """Names the route in metrics, records and `X-Saidwhy-Route`."""
    match: Match | None = None
    """Which requests take this route. If unset, those that name it in `X-Saidwhy-Route` do."""
    daily_tokens: int | None = Field(None, ge=0)
    """This route's own cap on tokens, within the overall one."""
    daily_dollars: float | None = Field(None, ge=0)
    """This route's own cap on dollars, within the overall one."""

    @property
    def replay_key(self) -> str | None:
        """Blank if its file cannot be read. The file is read each time, as a token in it gets renewed."""
        if not self.replay_key_env:
            return None
        if not (path := os.environ.get(f"{self.replay_key_env}_FILE")):
            return os.environ.get(self.replay_key_env, "").strip() or None
        try:
            return Path(path).read_text().strip()
        except (OSError, ValueError):
            return ""


class Settings(Policy):
    forward: bool = True
    """Open the traffic port. If false, `serve` audits only what is posted to the admin port."""
    host: str = "127.0.0.1"
    """The address on which the traffic port listens."""
    port: int = Field(8080, ge=0, le=65535)
    """The traffic port."""
    admin_host: str = "127.0.0.1"
    """The address on which the admin port listens."""
    admin_port: int = Field(9464, ge=0, le=65535)
    """The port for health, metrics, the API and the review pages."""
    admin_token: SecretStr | None = None
    """The token for the review site and the API. They stay closed to other machines without one."""
    ingest_token: SecretStr | None = None
    """A token that lets a sender post traces, logs and exchanges, and nothing else."""
    public_url: BaseUrl | None = None
    """The URL at which people reach the admin port, for links in spans and alerts."""
    scores_to: Annotated[tuple[Backend, ...], BeforeValidator(_names)] = ()
    """Also send findings as scores to `langfuse`, `phoenix` or both."""
    workers: int = Field(1, ge=1, le=256)
    """How many forwarder processes share the traffic port."""
    trust_headers: bool = True
    """Obey callers' `X-Saidwhy-*` headers."""
    drain_seconds: float = Field(600, ge=0)
    """How long open requests may continue after SIGTERM."""
    routes: tuple[Route, ...] = ()
    """Traffic with settings of its own. A route inherits what it leaves unset."""

    daily_tokens: int = Field(2_000_000, ge=0)
    """The most input and output tokens that replays and readings may use in a UTC day."""
    daily_dollars: float | None = Field(None, ge=0)
    """The most that those tokens may cost."""
    prices: dict[str, Price] = Field(default={})
    """Prices by model name. They override litellm's bundled list."""
    dry_run: bool = False
    """Make no replay or reading, and record what each audit would have cost."""
    local_models: bool = True
    """Use the local models when there is no reader. With neither, most cues are missed."""
    judge: Annotated[Judge, BeforeValidator(_judge, json_schema_input_type=Judge | ModelName)] = None
    """Who reads prose: `served`, `none` or a model. By default the served model does, where it replays."""
    replay_concurrency: int = Field(4, ge=1)
    """How many audits, and so replays, one auditor runs at once."""
    replay_timeout: float = Field(300, gt=0)
    """Seconds that one replay or reading may take."""
    detector_timeout: float = Field(1800, gt=0)
    """Seconds that one detector may take, replays included."""
    queue_size: int = Field(1000, ge=1)
    """How many audits may wait. Beyond that, new ones are dropped and counted."""
    queue_seconds: float = Field(3600, gt=0)
    """How long an audit may wait."""
    max_body_mb: float = Field(8, gt=0)
    """The largest request or reply that is audited, in MiB. Larger ones are still forwarded."""
    auditor_memory_mb: int = Field(3072, ge=64)
    """The auditor is restarted if it uses more than this many MiB."""

    data_dir: Path = Path("saidwhy-data")
    """The folder of the SQLite store."""
    database_url: Annotated[SecretStr, _scheme("postgresql", "postgres")] | None = None
    """A PostgreSQL URL, in place of SQLite."""
    redis_url: Annotated[SecretStr, _scheme("redis", "rediss", "unix"), AfterValidator(_one_host)] | None = (
        None
    )
    """A Redis URL. Audits then wait there for `saidwhy worker`."""
    keep: Literal["flagged", "audits", "everything"] = "audits"
    """Store flagged audits only, all audits, or every reply that passes through."""
    redact: tuple[re.Pattern[str], ...] = ()
    """Regular expressions for text that is never stored."""
    retention_days: float | None = Field(30, gt=0)
    """Days after which an unflagged, unreviewed audit is dropped."""
    flagged_retention_days: float | None = Field(365, gt=0)
    """Days after which a flagged or reviewed audit is dropped."""
    max_disk_mb: int | None = Field(10_240, gt=0)
    """The store's size limit in MiB. Beyond it the oldest audits are dropped, unflagged ones first."""

    @field_validator("routes")
    @classmethod
    def _distinct(cls, routes: tuple[Route, ...]) -> tuple[Route, ...]:
        names = [route.name for route in routes]
        if DEFAULT_ROUTE in names:
            raise ValueError(f"the route `{DEFAULT_ROUTE}` is set by the top-level keys; choose another name")
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two routes are called `{repeated[0]}`")
        return routes

    @property
    def all_routes(self) -> dict[str, Route]:
        """Each route with what it inherits, then `default`, which takes all other traffic."""
        inherited = {name: getattr(self, name) for name in Policy.model_fields}
        routes = {}
        for route in (*self.routes, Route(name=DEFAULT_ROUTE)):
            own = {name: getattr(route, name) for name in route.model_fields_set}
            if "profile" in own:
                own.setdefault("detectors", None)
            routes[route.name] = Route.model_construct(**inherited | own)
        return routes

    def route(self, name: str) -> Route:
        """The default one, if there is none of this name."""
        routes = self.all_routes
        return routes.get(name) or routes[DEFAULT_ROUTE]

    def audits_here(self, *, forwarding: bool) -> bool:
        """With Redis, a process that forwards leaves audits, keys and models to the workers."""
        return not (forwarding and self.redis_url)

    @property
    def named_judge(self) -> JudgeSettings | None:
        return self.judge if isinstance(self.judge, JudgeSettings) else None

    @property
    def max_body(self) -> int:
        return int(self.max_body_mb * 2**20)

    @property
    def max_post(self) -> int:
        """Of a batch of traces or logs, before and after decompression."""
        return 4 * self.max_body

    @property
    def admin_url(self) -> str:
        return self.public_url or local_url(self.admin_host, self.admin_port)


def local_url(host: str, port: int) -> str:
    """How to reach, from this machine, what listens there."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
