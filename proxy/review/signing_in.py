"""The sign-in form. It stands in for the page or the action that needed it, and then leads on to that."""

from collections.abc import Iterable
from contextlib import suppress

from aiohttp import web

from saidwhy.proxy.review import access
from saidwhy.proxy.review.guesses import TooManyGuesses
from saidwhy.proxy.review.inputs import local_path, posted
from saidwhy.proxy.review.responses import page, redirect
from saidwhy.proxy.review.site import BACKEND, TurnedDown

routes = web.RouteTableDef()


async def instead(request: web.Request) -> web.Response:
    """A form that was posted after its session ended is carried along, note and all."""
    if request.method == "POST":
        with suppress(TurnedDown, web.HTTPException):
            fields = await posted(request)
            return _form(request, 401, request.raw_path, [("resume", "1"), *fields.items()])
    return _form(request, 401, request.raw_path if request.method == "GET" else "/")


def _form(
    request: web.Request, status: int, to: str, held: Iterable[tuple[str, str]] = (), complaint: str = ""
) -> web.Response:
    kept = [(name, value) for name, value in held if name not in ("to", "token")]
    return page(request, "login.html", status, to=to, held=kept, complaint=complaint)


@routes.get("/login")
async def show_form(request: web.Request) -> web.Response:
    return _form(request, 200, "/") if access.token_of(request.app[BACKEND].settings) else redirect("/")


@routes.post("/login")
async def log_in(request: web.Request) -> web.Response:
    fields, token = await posted(request), access.token_of(request.app[BACKEND].settings)
    to = local_path(fields.get("to"))
    try:
        if not (token and access.admits(request, fields.get("token", "").strip(), token)):
            return _form(request, 401, to, fields.items(), "That is not the token.")
    except TooManyGuesses as refusal:
        response = _form(request, 429, to, fields.items(), str(refusal))
        response.headers["Retry-After"] = str(refusal.seconds)
        return response
    response = redirect(to, 307 if "resume" in fields else 303)  # On a 307 the browser posts it all again.
    response.set_cookie(
        access.COOKIE,
        access.open_session(request, token),
        max_age=access.SESSION_SECONDS,
        httponly=True,
        samesite="Lax",  # Under Strict, every link from Grafana would ask for the token again.
        secure=request.headers.get("Origin", "").startswith("https://"),  # TLS ends at a proxy, if anywhere.
    )
    return response


@routes.post("/logout")
async def log_out(request: web.Request) -> web.Response:
    response = redirect("/login")
    response.del_cookie(access.COOKIE)
    return response
