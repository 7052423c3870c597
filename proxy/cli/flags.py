"""Flags that several commands share. Values stay text until `loading` checks them, as it does a file's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from saidwhy.proxy.config import Settings
from saidwhy.proxy.loading import load


def _setting(name: str, metavar: str) -> Any:
    field = Settings.model_fields[name]
    default = "" if field.default is None else f" Default: {field.default}."
    return Option(f"--{name.replace('_', '-')}", metavar=metavar, help=f"{field.description}{default}")


Upstream = Annotated[str | None, _setting("upstream", "URL")]
Host = Annotated[str | None, _setting("host", "HOST")]
Port = Annotated[str | None, _setting("port", "N")]
AdminHost = Annotated[str | None, _setting("admin_host", "HOST")]
AdminPort = Annotated[str | None, _setting("admin_port", "N")]
SampleRate = Annotated[str | None, _setting("sample_rate", "0..1")]
Detectors = Annotated[str | None, _setting("detectors", "A,B")]
Profile = Annotated[str | None, _setting("profile", "NAME")]
Judge = Annotated[str | None, _setting("judge", "served|none|PROVIDER/MODEL")]
DailyTokens = Annotated[str | None, _setting("daily_tokens", "N")]
DailyDollars = Annotated[str | None, _setting("daily_dollars", "N")]
Workers = Annotated[str | None, _setting("workers", "N")]
DataDir = Annotated[str | None, _setting("data_dir", "DIR")]
DatabaseUrl = Annotated[str | None, _setting("database_url", "URL")]
RedisUrl = Annotated[str | None, _setting("redis_url", "URL")]
DryRun = Annotated[bool | None, Option("--dry-run", help=Settings.model_fields["dry_run"].description)]
Forward = Annotated[
    bool | None, Option("--forward/--no-forward", help=Settings.model_fields["forward"].description)
]
Config = Annotated[
    Path | None, Option("--config", metavar="FILE", envvar="SAIDWHY_CONFIG", help="A YAML file of settings.")
]
AllowRedacted = Annotated[bool, Option("--allow-redacted", help="Rerun redacted records too.")]
Json = Annotated[bool, Option("--json", help="Print JSON, one record a line.")]


def settings_from(flags: Mapping[str, Any]) -> Settings:
    """`flags` is a command's `context.params`, whose names are those of the settings."""
    return load(Path(flags["config"]) if flags.get("config") else None, flags)
