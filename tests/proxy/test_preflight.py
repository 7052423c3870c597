import pytest

from saidwhy.detectors.reading.local import shared_models
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.preflight import check_keys, check_no_loop, check_upstreams, say_who_reads


def test_every_route_needs_an_upstream(read):
    with pytest.raises(UserError, match="the route `b` has no upstream"):
        check_upstreams(read("routes: [{name: a, upstream: 'https://one.example'}, {name: b}]"))


def test_a_proxy_that_cannot_be_used_is_refused(read, monkeypatch):
    monkeypatch.setenv("https_proxy", "socks5://127.0.0.1:1080")
    with pytest.raises(UserError, match="HTTPS_PROXY should be an http"):
        check_upstreams(read("upstream: https://one.example"))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "0.0.0.0"])
def test_an_upstream_on_our_own_port_is_refused(read, host):
    check_no_loop(read("upstream: http://localhost:8080/v1", host=host, port="8081"))
    check_no_loop(read("upstream: http://model.example:8080/v1", host=host))
    with pytest.raises(UserError, match="pass another --port"):
        check_no_loop(read("upstream: http://localhost:8080/v1", host=host))


ONE, TWO = "upstream: 'https://one.example'", "upstream: 'https://two.example'"
NAMED = "replay_key_env: SAIDWHY_REPLAY_API_KEY"


@pytest.mark.parametrize(
    "text",
    [
        f"{ONE}\nroutes: [{{name: b, {TWO}}}]",
        f"routes: [{{name: a, {ONE}}}, {{name: b, {TWO}}}]",
        f"routes: [{{name: b, {TWO}}}, {{name: a, {ONE}, {NAMED}}}]",
    ],
)
def test_a_replay_key_is_not_inherited_by_a_second_provider(read, monkeypatch, text):
    check_keys(read(text))
    monkeypatch.setenv("SAIDWHY_REPLAY_API_KEY", "key")
    with pytest.raises(UserError, match=r"`b` would send two\.example the replay key for one\.example"):
        check_keys(read(text))


@pytest.mark.parametrize(("own", "key"), [("replay_key_env: null", None), (NAMED, "key")])
def test_a_second_provider_gets_the_key_that_its_route_names(read, monkeypatch, own, key):
    monkeypatch.setenv("SAIDWHY_REPLAY_API_KEY", "key")
    check_keys(settings := read(f"{ONE}\nroutes: [{{name: a}}, {{name: b, {TWO}, {own}}}]"))
    assert (settings.route("a").replay_key, settings.route("b").replay_key) == ("key", key)


@pytest.mark.parametrize(("wanted", "said"), [("true", True), ("false", False)])
def test_missing_models_are_named_if_they_are_wanted(read, monkeypatch, caplog, wanted, said):
    monkeypatch.setattr(shared_models(), "installed", False)
    say_who_reads(read(f"local_models: {wanted}"), ())
    assert ("the `local` extra is not installed" in caplog.text) == said


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no model reads prose: there is no upstream"),
        ("upstream: http://a", "each served model reads its own replies"),
        ("upstream: http://a\njudge: none", "`judge` is `none`"),
        ("upstream: http://a\ndry_run: true", "in a dry run"),
        ("judge: {model: ours}", "the judge ours reads"),
        ("upstream: http://a\nroutes: [{name: b, detectors: step_check}]", "is not `served` (on b)"),
    ],
)
def test_the_start_says_who_reads(read, caplog, text, said):
    settings = read(text)
    with caplog.at_level("INFO", "saidwhy"):
        say_who_reads(settings, settings.all_routes.values())
    assert said in caplog.text


def test_a_key_may_be_in_a_file_which_must_then_hold_one(read, monkeypatch, tmp_path):
    monkeypatch.setenv("TOKEN_FILE", str(file := tmp_path / "token"))
    settings = read(f"{ONE}\nreplay_key_env: TOKEN")
    with pytest.raises(UserError, match="TOKEN_FILE names is empty, or cannot be read"):
        check_keys(settings)
    file.write_text("ours")
    check_keys(settings)
