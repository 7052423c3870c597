"""The application: its routes, and what stands in front of them."""

from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler

from saidwhy.detectors.core.failures import log_failure
from saidwhy.proxy.review import (
    access,
    api,
    factors,
    forms,
    otlp,
    pages,
    posting,
    problem_pages,
    signing_in,
    trial_pages,
)
from saidwhy.proxy.review.backend import Backend
from saidwhy.proxy.review.guesses import Guesses, TooManyGuesses
from saidwhy.proxy.review.render import HERE
from saidwhy.proxy.review.responses import page
from saidwhy.proxy.review.site import BACKEND, THREADS, TurnedDown
from saidwhy.proxy.store import StoreError

_RETRY_SECONDS = 2
_PROBES = ("/healthz", "/readyz", "/metrics")
_BEFORE_LOGIN = ("/login", "/logout", "/static")
_WAYS_IN = {(one.method, one.path) for one in api.OPERATIONS if one.takes}

_IDLE_SECONDS = 50
"""That a connection may go without a whole request head."""


def make_app(backend: Backend) -> web.Application:
    # No access log, since a search puts conversation text in the URL.
    # Bodies are decompressed by the ingest process, within its limit and off this loop.
    arguments = {"access_log": None, "auto_decompress": False, "keepalive_timeout": _IDLE_SECONDS}
    app = web.Application(middlewares=[_explain, _guard], handler_args=arguments)
    app[posting.UPLOADS] = posting.Uploads()
    app[BACKEND] = backend
    app[access.GUESSES] = Guesses()
    app.cleanup_ctx.append(_threads)
    app.on_response_prepare.append(_add_headers)
    app.add_routes([web.get("/healthz", _health), web.get("/readyz", _ready), web.get("/metrics", _metrics)])
    app.add_routes([*api.routes(), web.static("/static", HERE / "static")])
    for part in (pages, problem_pages, trial_pages, factors, forms, signing_in):
        app.add_routes(part.routes)
    return app


async def _threads(app: web.Application) -> AsyncIterator[None]:
    """Threads of our own, so that browsing never holds those that audits are stored on."""
    app[THREADS] = ThreadPoolExecutor(4, thread_name_prefix="review")
    yield
    app[THREADS].shutdown(wait=False, cancel_futures=True)


async def _health(request: web.Request) -> web.Response:
    return web.Response(text="ok\n")


async def _ready(request: web.Request) -> web.Response:
    ready = request.app[BACKEND].ready()
    return web.Response(text="ready\n" if ready else "not ready\n", status=200 if ready else 503)


async def _metrics(request: web.Request) -> web.Response:
    headers = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
    return web.Response(body=request.app[BACKEND].metrics(), headers=headers)


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(access.HEADERS)


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    """It goes by the route that matched, so no spelling of a path can pass for an open one."""
    resource = request.match_info.route.resource
    route = resource.canonical if resource else None
    if route not in _PROBES:
        settings = request.app[BACKEND].settings
        access.check_site(request, settings)
        if (request.method, route) in _WAYS_IN:
            access.check_sender(request, settings)
        elif route not in _BEFORE_LOGIN:
            access.check_caller(request, settings)
    return await handler(request)


@web.middleware
async def _explain(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Answer every failure with a sentence: in JSON for the API, as a page for a person."""
    try:
        return await handler(request)
    except web.HTTPRedirection:
        raise
    except Exception as error:
        refused = _turned_down(error)
        headers = {"WWW-Authenticate": "Bearer"} if refused.status == 401 else {}
        if isinstance(error, web.HTTPMethodNotAllowed):
            headers["Allow"] = error.headers["Allow"]
        if refused.status == 503:
            headers["Retry-After"] = str(_RETRY_SECONDS)
        if isinstance(error, TooManyGuesses):
            headers["Retry-After"] = str(error.seconds)
    if request.writer.output_size and request.transport:
        request.transport.abort()  # An export that broke off must not look complete.
    if request.path.startswith("/api/"):
        response = web.json_response({"error": str(refused)}, status=refused.status)
    elif request.path.startswith("/v1/"):
        response = otlp.refusal(request, refused)
    elif refused.status == 401:
        response = await signing_in.instead(request)
    else:
        title = HTTPStatus(refused.status).phrase
        response = page(request, "message.html", refused.status, title=title, message=str(refused))
    response.headers.update(headers)
    return response


def _turned_down(error: Exception) -> TurnedDown:
    if isinstance(error, TurnedDown):
        return error
    if isinstance(error, StoreError):
        return TurnedDown(503, f"The store failed: {error}.")
    if isinstance(error, web.HTTPException):
        return TurnedDown(error.status, f"{error.reason}.")
    if isinstance(error, ConnectionError | web.RequestPayloadError):
        return TurnedDown(400, "The request broke off, or its body could not be read.")
    log_failure("the admin port", error)
    return TurnedDown(500, "Something went wrong in saidwhy. Its log says where.")
