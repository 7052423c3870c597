"""Who gets in.

With a token, a request needs it as a bearer token, or the cookie that the login form gives for it.
With none, being on loopback is the only proof, so the port must be bound there and be called by
a loopback name: a page that rebinds its own name to 127.0.0.1 still sends that name as `Host`.
Either way, other sites may link to a page and do nothing else.
"""

import hmac
import time
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web
from pydantic import SecretStr

from saidwhy.proxy.config import Settings
from saidwhy.proxy.review.guesses import Guesses
from saidwhy.proxy.review.site import TurnedDown

COOKIE = "saidwhy_session"
SESSION_SECONDS = 12 * 3600
GUESSES = web.AppKey("guesses", Guesses)

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Not `no-referrer`, under which our own forms would send `Origin: null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-store",
}


def token_of(settings: Settings) -> str | None:
    return _plain(settings.admin_token)


def _plain(token: SecretStr | None) -> str | None:
    """A token from a file often ends in a newline. An empty one, from an unset variable, is no token."""
    return (token and token.get_secret_value().strip()) or None


def check_site(request: web.Request, settings: Settings) -> None:
    """Refuse what another site had the browser send, unless it only followed a link."""
    headers = request.headers
    if site := headers.get("Sec-Fetch-Site"):
        followed_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
        allowed = site in ("same-origin", "none") or followed_link
    else:
        # Browsers send the header above to HTTPS and loopback only. Other clients send neither.
        origin = headers.get("Origin")
        allowed = origin is None or origin.partition("://")[2] in (request.host, _public_host(settings))
    if not allowed:
        raise TurnedDown(403, "Requests from other sites are refused.")


def check_caller(request: web.Request, settings: Settings) -> None:
    if token := token_of(settings):
        if not (_bears(request, token) or _has_session(request, token)):
            raise TurnedDown(401, "Send the admin token as `Authorization: Bearer TOKEN`.")
    elif (sender := _plain(settings.ingest_token)) and _bears(request, sender):
        raise TurnedDown(401, "The ingest token only submits.")
    elif not _is_loopback(settings.admin_host):
        raise TurnedDown(403, "The admin port is not on loopback, so pages and API need SAIDWHY_ADMIN_TOKEN.")
    elif not (_is_loopback(_without_port(request.host)) or request.host == _public_host(settings)):
        raise TurnedDown(
            403, "This Host is refused. Use localhost, or set `public_url` or SAIDWHY_ADMIN_TOKEN."
        )


def check_sender(request: web.Request, settings: Settings) -> None:
    """For the ways in, which the ingest token opens too."""
    if not (token := _plain(settings.ingest_token)):
        check_caller(request, settings)
    elif not _bears(request, *filter(None, (token, token_of(settings)))):
        raise TurnedDown(401, "Send the ingest token as `Authorization: Bearer TOKEN`.")


def admits(request: web.Request, offered: str, *tokens: str) -> bool:
    """Whether it is one of the tokens. Raises `TooManyGuesses`."""
    return request.app[GUESSES].judge(request.remote, offered, any(matches(offered, one) for one in tokens))


def _bears(request: web.Request, *tokens: str) -> bool:
    scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
    return scheme.lower() == "bearer" and admits(request, offered.strip(), *tokens)


def open_session(request: web.Request, token: str) -> str:
    request.app[GUESSES].sessions.add(session := new_session(token))
    return session


def _has_session(request: web.Request, token: str) -> bool:
    """A cookie is signed with the token, so a forged one is a guess at it too."""
    if not (session := request.cookies.get(COOKIE)):
        return False
    guesses, live = request.app[GUESSES], _is_live(session, token)
    if session not in guesses.sessions and guesses.judge(request.remote, session, live):
        guesses.sessions.add(session)
    return live


def matches(offered: str, secret: str) -> bool:
    return hmac.compare_digest(_bytes(offered), _bytes(secret))


def new_session(token: str) -> str:
    """Signed with the token, so that every replica accepts it and a new token ends it."""
    return _session(str(int(time.time()) + SESSION_SECONDS), token)


def _session(expiry: str, token: str) -> str:
    return f"{expiry}.{hmac.digest(_bytes(token), _bytes(expiry), 'sha256').hex()}"


def _is_live(session: str, token: str) -> bool:
    expiry = session.partition(".")[0]
    return matches(session, _session(expiry, token)) and int(expiry) > time.time()


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _public_host(settings: Settings) -> str | None:
    return urlsplit(settings.public_url).netloc if settings.public_url else None


def _without_port(host: str) -> str:
    name, _, port = host.rpartition(":")
    return (name if port.isdigit() else host).strip("[]")


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
