"""The few answers that are ours. None quotes a request or an exception, since either may hold a key."""

import errno
import json
import os
import socket
import ssl
from dataclasses import dataclass
from http import HTTPStatus

from saidwhy.proxy.forwarding.message import Message


@dataclass(frozen=True)
class Failure:
    status: int
    code: str
    message: str

    def response(self, request: Message, keep_alive: bool) -> bytes:
        """In the shape from which the providers' own clients take a message."""
        error = {"message": f"saidwhy: {self.message}", "type": "saidwhy_error", "code": self.code}
        body = json.dumps({"error": error}).encode()
        head = f"HTTP/1.1 {self.status} {HTTPStatus(self.status).phrase}\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
        ending = b"\r\n" if request.method == b"HEAD" else b"\r\n" + body
        return head.encode() + request.connection_header(keep_alive) + ending


class ProxyFailed(Exception):
    """Says what the egress proxy did, in our own words."""


MALFORMED = Failure(400, "malformed_request", "the request is not valid HTTP, or its headers are too large.")
UNKNOWN_ROUTE = Failure(400, "unknown_route", "X-Saidwhy-Route names no route that this request may take.")
NO_ROUTE = Failure(404, "no_route", "no route matches this request, and there is no default upstream.")
NO_DESCRIPTOR = Failure(503, "out_of_descriptors", "there is no file descriptor left for this request.")


def unreachable(host: str, error: Exception) -> Failure:
    code, what = "unreachable", "is unreachable: "
    match error:
        case ssl.SSLCertVerificationError():
            code, what = "tls", "has a TLS certificate that could not be verified (see SSL_CERT_FILE)"
        case ssl.SSLError():
            code, what = "tls", "failed the TLS handshake"
        case ProxyFailed():
            what += f"the egress proxy {error}"
        case socket.gaierror():
            what += "a host name did not resolve"
        case TimeoutError():
            what += "the connection timed out"
        case OSError(errno=errno.EMFILE | errno.ENFILE):
            return NO_DESCRIPTOR
        case OSError(errno=int(number)):
            what += os.strerror(number).lower()
        case _:
            what += "the connection failed"
    return Failure(502, code, f"the upstream provider at {host} {what}.")


def unanswered(host: str, garbled: bool) -> Failure:
    what = "sent an answer that is not valid HTTP" if garbled else "closed the connection without answering"
    return Failure(502, "cut", f"the upstream provider at {host} {what}.")
