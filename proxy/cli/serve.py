"""`serve` and `worker`."""

from typer import Context

from saidwhy.proxy.cli import flags
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.service.launch import launch


def serve(
    context: Context,
    upstream: flags.Upstream = None,
    forward: flags.Forward = None,
    host: flags.Host = None,
    port: flags.Port = None,
    admin_host: flags.AdminHost = None,
    admin_port: flags.AdminPort = None,
    sample_rate: flags.SampleRate = None,
    detectors: flags.Detectors = None,
    profile: flags.Profile = None,
    judge: flags.Judge = None,
    daily_tokens: flags.DailyTokens = None,
    daily_dollars: flags.DailyDollars = None,
    dry_run: flags.DryRun = None,
    workers: flags.Workers = None,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    redis_url: flags.RedisUrl = None,
    config: flags.Config = None,
) -> None:
    """Forward traffic to a provider, or take its traces, and audit a sample of it."""
    if dry_run and flags.settings_from(context.params).redis_url:
        raise UserError("--dry-run: with Redis it is the workers that spend, so give it to them")
    launch(lambda: flags.settings_from(context.params), worker=False)


def worker(
    context: Context,
    upstream: flags.Upstream = None,
    admin_host: flags.AdminHost = None,
    admin_port: flags.AdminPort = None,
    detectors: flags.Detectors = None,
    profile: flags.Profile = None,
    judge: flags.Judge = None,
    daily_tokens: flags.DailyTokens = None,
    daily_dollars: flags.DailyDollars = None,
    dry_run: flags.DryRun = None,
    data_dir: flags.DataDir = None,
    database_url: flags.DatabaseUrl = None,
    redis_url: flags.RedisUrl = None,
    config: flags.Config = None,
) -> None:
    """Audit what `serve` has queued in Redis."""
    launch(lambda: flags.settings_from(context.params), worker=True)
