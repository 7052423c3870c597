"""The headers and query of a replay, and the headers that show a cached reply."""

import re

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy.exchange import Headers, header
from saidwhy.proxy.providers.apis import APIS
from saidwhy.proxy.providers.credentials import OF_ONE_CALL, public_headers, public_path, query_of
from saidwhy.proxy.providers.prompts import Prompt

_REPLAY_HEADERS = {
    "Content-Type": "application/json",
    "X-Saidwhy-Replay": "1",
    "Cache-Control": "no-cache, no-store",
    "cf-aig-skip-cache": "true",
    "x-portkey-cache-force-refresh": "true",
}
_TIER = re.compile(r"priority|service-?tier|shared-request-type|performanceconfig")
_CACHE_STATUS = (
    "x-openrouter-cache-status",
    "cf-aig-cache-status",
    "x-portkey-cache-status",
    "helicone-cache",
)


def replay_path(path: str, key: str | None) -> str:
    if key:
        return public_path(path)
    if any(name.lower() == "x-amz-signature" for name, _ in query_of(path)):
        raise Inconclusive("signed_request")
    return path


def replay_headers(prompt: Prompt, sent: Headers, key: str | None) -> Headers:
    """With a `key`, nothing of the caller's that could be a credential is sent.

    Without one, the replay is made as the caller, whose gateway may need any header or cookie.
    """
    api = APIS[prompt.api]
    if key == "":  # Named, and missing: the caller's must not stand in.
        raise Inconclusive("replay_rejected", "The replay key's file is empty, or cannot be read.")
    if key:
        kept = (*api.headers_for(key, public_headers(sent)).items(), api.key_header(prompt.path, key))
    elif (header(sent, "authorization") or "").startswith("AWS4-"):
        raise Inconclusive("signed_request")
    else:
        kept = tuple((name, value) for name, value in sent if _is_repeated(name.lower(), value))
    missing = [(name, value) for name, value in api.headers.items() if header(kept, name) is None]
    return (*kept, *missing, *_REPLAY_HEADERS.items())


def _is_repeated(name: str, value: str) -> bool:
    dearer = _TIER.search(name) and value.strip().lower() != "flex"
    return not (dearer or OF_ONE_CALL.search(name))


def is_cache_hit(headers: Headers) -> bool:
    hit = any("hit" in (header(headers, name) or "").lower() for name in _CACHE_STATUS)
    return hit or header(headers, "x-litellm-cache-key") is not None
