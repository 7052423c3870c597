"""The few answers that are ours. None quotes a request or an exception, since either may hold a key."""

import json
import os
from dataclasses import dataclass

import aiohttp
from aiohttp import web


@dataclass(frozen=True)
class Failure:
    status: int
    code: str
    message: str

    def response(self) -> web.Response:
        """In the shape from which the providers' own clients take a message."""
        error = {"message": f"saidwhy: {self.message}", "type": "saidwhy_error", "code": self.code}
        body = json.dumps({"error": error}).encode()
        return web.Response(status=self.status, body=body, content_type="application/json")


MALFORMED = Failure(400, "malformed_request", "the request is not valid HTTP, or its headers are too large.")
UNKNOWN_ROUTE = Failure(400, "unknown_route", "X-Saidwhy-Route names no route that this request may take.")
NO_ROUTE = Failure(404, "no_route", "no route matches this request, and there is no default upstream.")


def bad_gateway(error: Exception, host: str) -> Failure:
    """Why the provider at `host` gave no answer."""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            code, what = "tls", "has a TLS certificate that could not be verified (see SSL_CERT_FILE)"
        case aiohttp.ClientSSLError():
            code, what = "tls", "failed the TLS handshake"
        case aiohttp.ClientHttpProxyError():
            code, what = "unreachable", f"is unreachable: the egress proxy answered {error.status}"
        case aiohttp.ClientProxyConnectionError():
            code, what = "unreachable", "is unreachable: the egress proxy is down"
        case aiohttp.ClientConnectorDNSError():
            code, what = "unreachable", "is unreachable: a host name did not resolve"
        case aiohttp.ClientConnectorError():
            code, what = "unreachable", f"is unreachable: {_reason(error)}"
        case TimeoutError():
            code, what = "unreachable", "is unreachable: the connection timed out"
        case aiohttp.ClientResponseError():
            code, what = "cut", "sent an answer that is not valid HTTP"
        case _:
            code, what = "cut", "closed the connection without answering"
    return Failure(502, code, f"the upstream provider at {host} {what}.")


def _reason(error: OSError) -> str:
    return os.strerror(error.errno).lower() if error.errno else "the connection failed"
