"""Helicone's requests, from its API or its export tool."""

from saidwhy.proxy.offline.forms.calls import Origin, Rebuilt, text
from saidwhy.proxy.offline.forms.values import first
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.providers.bodies import Json


def wrote(line: Json) -> bool:
    return "request_body" in line and "messages" not in line


def origin(line: Json) -> Origin:
    return Origin(
        "helicone",
        address=text(line.get("target_url")),
        provider=text(line.get("provider")),
        request_id=text(first(line, "request_id", "id")),
        failed=first(line, "response_status", "status") not in (None, 200, "200"),
    )


def rewrite(line: Json) -> Rebuilt:
    if not (line["request_body"] and line.get("response_body")):
        raise Unreadable("has no `request_body` or no `response_body`; export with --include-body")
    path = line.get("target_url") or line.get("request_path") or line.get("path")
    return Rebuilt({"path": path, "request": line["request_body"], "response": line["response_body"]})
