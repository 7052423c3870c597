"""Rate-limit headers, in each provider's spelling."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from saidwhy.proxy.exchange import Headers

_REMAINING = re.compile(r"x-ratelimit-remaining(?:-([a-z_-]+))?|anthropic-ratelimit-([a-z-]+)-remaining")
_DURATION = re.compile(r"(?:([\d.]+)h)?(?:([\d.]+)m)?(?:([\d.]+)s)?(?:([\d.]+)ms)?")
_USUAL_PERIOD = 60.0
_LONGEST_PERIOD = 86_400.0

Tier = tuple[tuple[str, float | None], ...]
"""The size of each limit. One key's models share a count only if they share this."""


@dataclass(frozen=True)
class Limit:
    unit: str
    """As the provider names it: `requests`, `tokens`, `input-tokens`..."""
    size: float | None
    remaining: float
    reset: float
    """Seconds until it is whole again."""
    reserves: bool = True
    """Whether a call's output limit may count, as at OpenAI. Anthropic counts only what is written."""


def read_limits(headers: Headers, unix_time: float) -> list[Limit]:
    """Those that make sense. Azure says -1 where it keeps no count."""
    values = {name.lower(): value.strip() for name, value in headers}
    limits = []
    for name, value in sorted(values.items()):
        if not (found := _REMAINING.fullmatch(name)) or (remaining := _number(value)) is None:
            continue
        unit, size = (
            found[1] or found[2] or "requests",
            _number(values.get(name.replace("remaining", "limit"))),
        )
        if size != 0 and ("request" in unit or "token" in unit):
            reset = _seconds(values.get(name.replace("remaining", "reset"), ""), unix_time)
            limits.append(Limit(unit, size, min(remaining, size or remaining), reset, not found[2]))
    return limits


def tier_of(limits: list[Limit]) -> Tier:
    return tuple((limit.unit, limit.size) for limit in limits)


def charge(unit: str, input_tokens: int, output_tokens: int) -> int:
    """What a call takes from a limit."""
    if "request" in unit:
        return 1
    return input_tokens * ("output" not in unit) + output_tokens * ("input" not in unit)


def _number(value: str | None) -> float | None:
    with suppress(ValueError):
        if math.isfinite(number := float(value or "")) and number >= 0:
            return number
    return None


def _seconds(value: str, unix_time: float) -> float:
    """From `6m0s`, a number of seconds, a Unix time in seconds or milliseconds, or an RFC 3339 time."""
    seconds = _USUAL_PERIOD
    with suppress(ValueError, OverflowError):
        if (number := _number(value)) is not None:
            seconds = number if number < 1e9 else (number / 1000 if number > 1e11 else number) - unix_time
        elif value and len(value) < 40 and (parts := _DURATION.fullmatch(value)):
            seconds = sum(
                float(n or 0) * s for n, s in zip(parts.groups(), (3600, 60, 1, 0.001), strict=True)
            )
        else:
            seconds = datetime.fromisoformat(value).timestamp() - unix_time
    return min(max(seconds, 0), _LONGEST_PERIOD)
