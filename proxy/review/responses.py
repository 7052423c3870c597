"""What a page's handler answers with."""

from collections.abc import Callable
from urllib.parse import parse_qsl

from aiohttp import web

from saidwhy.proxy.review import access
from saidwhy.proxy.review.inputs import Done, given_for, parse
from saidwhy.proxy.review.render import link, render
from saidwhy.proxy.review.site import BACKEND, with_store
from saidwhy.proxy.store import Store

View = Callable[[web.Request, Store], web.Response]


def page(request: web.Request, template: str, status: int = 200, /, **context: object) -> web.Response:
    settings = request.app[BACKEND].settings
    html = render(
        template,
        settings=settings,
        can_log_out=bool(access.token_of(settings)),
        done=parse(Done, given_for(request, Done) if status == 200 else {}),
        this_page=_without_news(request.raw_path),
        **context,
    )
    return web.Response(text=html, content_type="text/html", status=status)


def view(routes: web.RouteTableDef, path: str) -> Callable[[View], object]:
    """Serve a function that reads the store and renders, all of it off the event loop."""

    def register(show: View) -> object:
        async def serve(request: web.Request) -> web.Response:
            return await with_store(request, lambda store: show(request, store))

        return routes.get(path)(serve)

    return register


def redirect(url: str, status: int = 303, /, done: Done | None = None) -> web.Response:
    """The page at `url` will say what was `done`."""
    if done:
        path, _, query = _without_news(url).partition("?")
        url = link(path, dict(parse_qsl(query)), **done.model_dump())
    return web.Response(status=status, headers={"Location": url})


def _without_news(url: str) -> str:
    path, _, query = url.partition("?")
    return link(path, {name: value for name, value in parse_qsl(query) if name not in Done.model_fields})
