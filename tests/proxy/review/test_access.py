import time

import pytest

from saidwhy.proxy.review import access, guesses
from support.review import cued

TOKEN = "sésame-ouvre-toi"
PROBES = ["/healthz", "/readyz", "/metrics"]


def guarded_routes(client):
    """Taken from the router, so that a new route cannot be forgotten."""
    routes = {(route.method, route.resource.canonical) for route in client.app.router.routes()}
    return [
        (method, path.format(id="a"))
        for method, path in routes
        if path not in (*PROBES, "/login", "/logout", "/static")
    ]


async def statuses(client, **options):
    return {(await client.request(*route, **options)).status for route in guarded_routes(client)}


async def log_in(client, token=TOKEN, to="/", **options):
    return await client.post("/login", data={"token": token, "to": to}, allow_redirects=False, **options)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "10.1.2.3", "saidwhy.internal"])
@pytest.mark.parametrize("token", [None, ""])
async def test_off_loopback_nothing_but_the_probes_is_served_without_a_token(client, backend, host, token):
    backend.configure(admin_host=host, admin_token=token)
    assert await statuses(client, headers={"Authorization": "Bearer "}) == {403}
    assert "SAIDWHY_ADMIN_TOKEN" in await (await client.get("/")).text()
    assert {(await client.get(path)).status for path in PROBES} == {200}


@pytest.mark.parametrize("offered", ["", "Bearer", "Bearer wrong", f"Basic {TOKEN}", f"Bearer {TOKEN}x"])
async def test_every_route_wants_the_token_once_one_is_set(client, backend, offered):
    backend.configure(admin_token=TOKEN)
    assert await statuses(client, headers={"Authorization": offered}) == {401}
    assert {(await client.get(path)).status for path in PROBES} == {200}


async def test_a_bearer_gets_in_under_any_host_name(client, backend):
    backend.configure(admin_token=f"{TOKEN}\n", admin_host="0.0.0.0")  # As `echo` leaves it in a Secret.
    headers = {"Authorization": f"bearer {TOKEN}", "Host": "saidwhy.monitoring.svc:9464"}
    assert (await client.get("/api/audits", headers=headers)).status == 200


async def test_the_login_form_gives_a_cookie_that_is_not_the_token(client, backend):
    backend.configure(admin_token=TOKEN)
    assert (await log_in(client, "wrong")).status == 401
    assert (await client.get("/")).status == 401
    response = await log_in(client, to="/audits?verdict=flagged")
    cookie = response.cookies[access.COOKIE]
    assert response.headers["Location"] == "/audits?verdict=flagged"
    assert cookie["httponly"] and cookie["samesite"] == "Lax" and "toi" not in cookie.value
    assert (await client.get("/")).status == 200
    await client.post("/logout")
    assert (await client.get("/")).status == 401


async def test_a_session_ends_with_its_token_or_its_time_and_cannot_be_extended(client, backend, monkeypatch):
    async def status(session):
        return (await client.get("/", cookies={access.COOKIE: session})).status

    backend.configure(admin_token=TOKEN)
    assert await status(access.new_session(TOKEN)) == 200
    assert await status(access.new_session("the token before")) == 401
    monkeypatch.setattr(access, "SESSION_SECONDS", -1)
    expired = access.new_session(TOKEN)
    assert await status(expired) == 401
    assert await status(f"{int(time.time()) + 999}.{expired.partition('.')[2]}") == 401


async def test_behind_tls_the_cookie_is_secure(client, backend):
    backend.configure(admin_token=TOKEN, public_url="https://review.example")
    response = await log_in(client, headers={"Origin": "https://review.example"})
    assert response.cookies[access.COOKIE]["secure"]


@pytest.mark.parametrize(
    "to", ["//evil.example", "/\\evil.example", "/\t/evil.example", "https://evil.example"]
)
async def test_logging_in_never_leads_to_another_site(client, backend, to):
    backend.configure(admin_token=TOKEN)
    assert (await log_in(client, to=to)).headers["Location"] == "/"


@pytest.mark.parametrize(
    "host", ["evil.example", "evil.example:9464", "localhost.evil.example", "127.0.0.1.evil.example"]
)
async def test_a_rebound_name_is_refused(client, host):
    assert await statuses(client, headers={"Host": host, "Sec-Fetch-Site": "same-origin"}) == {403}
    assert (await client.get("/metrics", headers={"Host": host})).status == 200


@pytest.mark.parametrize(
    "host", ["localhost", "localhost:1", "127.0.0.1:1", "[::1]", "[::1]:1", "review.example"]
)
async def test_loopback_names_and_the_public_one_are_served(client, backend, host):
    backend.configure(public_url="https://review.example/")
    assert (await client.get("/api/audits", headers={"Host": host})).status == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://evil.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
async def test_other_sites_can_do_nothing(client, save, store, headers):
    save(cued(id="a"))
    assert await statuses(client, headers=headers) == {403}
    assert store.audits.get("a")


async def test_other_sites_may_link_to_a_page_but_not_submit_a_form(client):
    navigation = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert (await client.get("/audits", headers=navigation)).status == 200
    assert (await client.post("/replays", headers=navigation)).status == 403
    assert (await client.get("/audits", headers=navigation | {"Sec-Fetch-Dest": "iframe"})).status == 403


@pytest.mark.parametrize("path", ["/", "/nowhere", "/api/audits", "/api/export", "/static/keys.js"])
async def test_every_reply_has_the_strict_policy(client, path):
    headers = (await client.get(path)).headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize(
    "guess",
    [
        lambda client, guess: log_in(client, guess),
        lambda client, guess: client.get("/api/audits", headers={"Authorization": f"Bearer {guess}"}),
        lambda client, guess: client.get("/", cookies={access.COOKIE: access.new_session(guess)}),
    ],
    ids=["form", "bearer", "cookie"],
)
async def test_guesses_are_limited_and_a_session_outlasts_them(client, backend, monkeypatch, guess):
    backend.configure(admin_token=TOKEN)
    session = (await log_in(client)).cookies[access.COOKIE].value
    client.session.cookie_jar.clear()
    monkeypatch.setattr(access, "SESSION_SECONDS", 60)  # So that a guessed cookie is never that one.
    assert {(await guess(client, f"wrong-{n}")).status for n in range(guesses.MOST)} == {401}
    refused = await guess(client, TOKEN)
    assert refused.status == 429 and 0 < int(refused.headers["Retry-After"]) <= guesses.SECONDS
    assert (await client.get("/", cookies={access.COOKIE: session})).status == 200
    monkeypatch.setattr(guesses, "SECONDS", 0)
    assert (await guess(client, TOKEN)).status < 400


async def test_a_script_with_an_old_token_locks_nobody_out(client, backend):
    backend.configure(admin_token=TOKEN)
    for _ in range(2 * guesses.MOST):
        assert (await client.get("/api/audits", headers={"Authorization": "Bearer old"})).status == 401
    assert (await log_in(client)).status == 303


def test_guesses_are_counted_for_each_machine():
    counted = guesses.Guesses()
    for number in range(guesses.MOST):
        counted.judge(f"2001:db8::{number}", str(number), False)
    assert counted.judge("2001:db8:1::1", "right", True) and counted.judge("192.0.2.1", "right", True)
    with pytest.raises(guesses.TooManyGuesses):
        counted.judge("2001:db8::ff", "right", True)


@pytest.mark.parametrize("admin_token", [TOKEN, None])
async def test_the_ingest_token_reads_nothing(client, backend, admin_token):
    backend.configure(admin_token=admin_token, ingest_token="to-submit")
    assert (await client.get("/api/audits", headers={"Authorization": "Bearer to-submit"})).status == 401
