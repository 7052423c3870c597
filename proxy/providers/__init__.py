"""Providers' wire formats: read an exchange, apply an edit, say why a replay is unsafe.

Nothing here does I/O. Each file in `apis/` tells where its format keeps the text of a turn; one editor
changes the request's own JSON at those places, so tools, images and unknown fields survive a replay.
"""

from saidwhy.proxy.providers.apis import AUDITABLE
from saidwhy.proxy.providers.bodies import Unreadable, decode, parse_json, storable
from saidwhy.proxy.providers.completions import Completion, read_response
from saidwhy.proxy.providers.credentials import (
    caller_digest,
    public_body,
    public_headers,
    public_path,
    secrets_in,
)
from saidwhy.proxy.providers.errors import limit_complaint, retry_delay
from saidwhy.proxy.providers.headers import replay_headers, replay_path
from saidwhy.proxy.providers.hosts import hides_limits, provider_name
from saidwhy.proxy.providers.prompts import Prompt, read_request, with_edits, with_model, with_system
from saidwhy.proxy.providers.readings import acting_model, build_reading, check_reads_inertly
from saidwhy.proxy.providers.replays import Replay, build_replay
from saidwhy.proxy.providers.style import Style
from saidwhy.proxy.providers.thinking import likely_reasoning, limit_sets_reasoning
from saidwhy.proxy.providers.usage import Usage, openai_usage

__all__ = [
    "AUDITABLE",
    "Completion",
    "Prompt",
    "Replay",
    "Style",
    "Unreadable",
    "Usage",
    "acting_model",
    "build_reading",
    "build_replay",
    "caller_digest",
    "check_reads_inertly",
    "decode",
    "hides_limits",
    "likely_reasoning",
    "limit_complaint",
    "limit_sets_reasoning",
    "openai_usage",
    "parse_json",
    "provider_name",
    "public_body",
    "public_headers",
    "public_path",
    "read_request",
    "read_response",
    "replay_headers",
    "replay_path",
    "retry_delay",
    "secrets_in",
    "storable",
    "with_edits",
    "with_model",
    "with_system",
]
