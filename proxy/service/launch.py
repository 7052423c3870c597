"""Starts the service: first all that can refuse, then traffic, then the rest."""

import asyncio
import logging
import os
import signal
import socket
from collections.abc import Callable
from importlib.util import find_spec
from typing import NoReturn

from saidwhy.proxy import datadir
from saidwhy.proxy.config import Settings, local_url
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.preflight import check_keys, check_no_loop, check_upstreams, say_who_reads
from saidwhy.proxy.service.traffic import Forwarders

log = logging.getLogger(__name__)


def launch(read_settings: Callable[[], Settings], *, worker: bool) -> NoReturn:
    """Run until SIGTERM. Raises `UserError` if it cannot start."""

    def checked() -> Settings:
        settings = read_settings()
        # What is only ingested can be checked without a model.
        if settings.forward or any(route.upstream for route in settings.all_routes.values()):
            check_upstreams(settings)
        if settings.forward and not worker:
            check_no_loop(settings)
        if settings.audits_here(forwarding=not worker):
            check_keys(settings)
        return settings

    settings = checked()
    _check_backing(settings, worker)
    traffic = _listen(settings.host, settings.port, "--port") if settings.forward and not worker else None
    admin = _listen(settings.admin_host, settings.admin_port, "--admin-port")
    if traffic:
        log.info("forwarding on %s", local_url(settings.host, traffic.getsockname()[1]))
    log.info("metrics and review pages on %s", local_url(settings.admin_host, admin.getsockname()[1]))
    if not (traffic or worker):
        log.info("no traffic port: send OTLP to /v1/traces there, or logs to /api/ingest")
    if settings.audits_here(forwarding=not worker):
        say_who_reads(settings, settings.all_routes.values())
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # Until there is something to reload.
    asyncio.new_event_loop().run_until_complete(_run(settings, checked, traffic, admin, worker))
    logging.shutdown()
    os._exit(0)  # A thread may be stuck on a frozen database, and would be waited for.


async def _run(
    settings: Settings,
    reload: Callable[[], Settings],
    traffic: socket.socket | None,
    admin: socket.socket,
    worker: bool,
) -> None:
    forwarders = Forwarders(settings, traffic) if traffic else None
    if forwarders:
        await forwarders.start()
    # Imported only now, so that traffic flows while SQL and templates load.
    from saidwhy.proxy.service.supervisor import Supervisor

    await Supervisor(settings, reload, forwarders, worker=worker).run(admin)


def _check_backing(settings: Settings, worker: bool) -> None:
    if worker and not settings.redis_url:
        raise UserError("a worker takes its jobs from Redis: pass --redis-url")
    for url, module, extra in (
        (settings.redis_url, "redis", "redis"),
        (settings.database_url, "psycopg", "postgres"),
    ):
        if url and not find_spec(module):
            raise UserError(f"that URL needs saidwhy's `{extra}` extra, which is not installed")
    if not settings.database_url:
        datadir.prepare(settings.data_dir)


def _listen(host: str, port: int, flag: str) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=4096)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise UserError(f"cannot listen on {host}:{port} ({flag}): {cause}") from None
