"""Helicone's requests, from its API or its export tool."""

from saidwhy.proxy.offline.forms.values import FAILED, first
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.providers.bodies import Json


def wrote(line: Json) -> bool:
    return "request_body" in line and "messages" not in line


def rewrite(line: Json) -> Json:
    if first(line, "response_status", "status") not in (None, 200, "200"):
        raise Unreadable(FAILED)
    if not (line["request_body"] and line.get("response_body")):
        raise Unreadable("has no `request_body` or no `response_body`; export with --include-body")
    return {
        "id": first(line, "request_id", "id"),
        "path": line.get("target_url") or line.get("request_path") or line.get("path"),
        "request": line["request_body"],
        "response": line["response_body"],
    }
