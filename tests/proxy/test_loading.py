import pytest

from saidwhy.proxy.config import JudgeSettings
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.preflight import check_keys

CLEAN = """\
upstream: http://127.0.0.1:1/v1
sample_rate: 0.5
routes:
  - name: claims
    outcomes: [yes, no]
    match: {headers: {X-Version: 1.10}}
"""
BOMB = "k0: &k0 x\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 50}]\n" for n in range(6))


def test_a_flag_beats_its_variable_which_beats_the_file(read, monkeypatch):
    assert read(CLEAN).sample_rate == 0.5
    monkeypatch.setenv("SAIDWHY_SAMPLE_RATE", "0.25")
    assert read(CLEAN).sample_rate == 0.25
    assert read(CLEAN, sample_rate="0").sample_rate == 0


def test_a_route_inherits_and_its_words_stay_words(read):
    claims = read(CLEAN).all_routes["claims"]
    assert (claims.sample_rate, claims.outcomes, claims.match.headers) == (
        0.5,
        ("yes", "no"),
        {"X-Version": "1.10"},
    )


def test_a_routes_profile_replaces_inherited_detectors(read):
    routes = read("detectors: step_check, contradiction\nroutes: [{name: a, profile: strict}]").all_routes
    assert (routes["a"].detectors, routes["default"].detectors) == (None, ("step_check", "contradiction"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        (f"---\n# ours\n{CLEAN}\nprices:\n", "utf-8"),
    ],
)
def test_a_file_as_people_save_it_means_the_same(read, text, encoding):
    assert read(text, encoding) == read(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("port: 1\nPort: 2", "s.yaml:2: `port` is set twice"),
        ("sample_rat: 1", "s.yaml:1: unknown key `sample_rat`; did you mean `sample_rate`?"),
        (
            "routes:\n- name: a\n  match: {pth: /a}",
            "s.yaml:3: unknown key `routes[0].match.pth`; did you mean `path`?",
        ),
        (
            "routes:\n- name: a\n  port: 1",
            "s.yaml:3: unknown key `routes[0].port`; it belongs at the top level",
        ),
        ("\nroutes:\n- profile: strict", "s.yaml:3: `routes[0].name`: is required"),
        ("routes: [{name: a}, {name: a}]", "s.yaml:1: `routes`: two routes are called `a`"),
        ("routes: [{name: a b}]", "s.yaml:1: `routes[0].name`: should be up to 64 letters, digits"),
        ("routes: [{name: a, match: {path: v1}}]", "s.yaml:1: `routes[0].match.path`: should start with /"),
        ("routes: [{name: default}]", "s.yaml:1: `routes`: the route `default` is set by the top-level keys"),
        (BOMB, "s.yaml: more than 100000 values"),
        ("sample_rate: 2%", "s.yaml:1: `sample_rate`: should be a valid number"),
        ("daily_dollars: nan", "s.yaml:1: `daily_dollars`: should be a finite number"),
        ("upstream: api.example.org", "s.yaml:1: `upstream`: should be a URL such as"),
        ("detectors: [cue]", "s.yaml:1: `detectors[0]`: no detector is called 'cue'; choose from"),
        ("redact: ['(']", "s.yaml:1: `redact[0]`: should be a valid regular expression"),
        ("redact: x", "s.yaml:1: `redact`: should be a list"),
        ("answer_field: $[", "s.yaml:1: `answer_field`: should be a JSONPath"),
        ("port: 1\nport: 2", "s.yaml:2: `port` is set twice"),
        ("routes:\n\t- name: a", "s.yaml:2: not valid YAML"),
        ("- a", "s.yaml: should hold `key: value` lines"),
        ("a: &a [*a]", "s.yaml: nested too deeply"),
        ("judge: off", "s.yaml:1: `judge`: should be `served`, `none`, or a model"),
        (
            "judge:\n  model: m\n  api_bsae: x",
            "s.yaml:3: unknown key `judge.api_bsae`; did you mean `api_base`?",
        ),
        ("judge: {api_key_env: K}", "s.yaml:1: `judge.model`: is required"),
        ("daily_dollars: 1\njudge: {model: ours}", "s.yaml:2: a dollar cap is set, so add the judge's model"),
    ],
)
def test_a_mistake_is_named_with_its_place(read, text, message):
    with pytest.raises(UserError) as refusal:
        read(text)
    [line] = str(refusal.value).splitlines()
    assert line.startswith(message)


@pytest.mark.parametrize(
    "text",
    [
        "upstream: http://me:s3cret@host",
        "database_url: s3cret",
        "redis_url: redis://:s3cret/x@host",
        "replay_key_env: s3cret",
        "judge: {model: m, api_key_env: SK-s3cret}",
    ],
)
def test_a_misplaced_key_is_refused_and_not_repeated(read, text):
    with pytest.raises(UserError) as refusal:
        check_keys(read(text))
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("Profile: Default", "profile: default"),
        ("SAMPLE-RATE: ' 0.5 '\nDry Run: ' TRUE '", "sample_rate: 0.5\ndry_run: true"),
        ("keep: ' Flagged'\nJudge: None\nprefill: vLLM", "keep: flagged\njudge: none\nprefill: vllm"),
        ("detectors: Step_Check , CONTRADICTION", "detectors: [step_check, contradiction]"),
        (
            "detectors: [' Step Check']\nscores_to: Langfuse, Phoenix",
            "detectors: step_check\nscores_to: [langfuse, phoenix]",
        ),
        ("upstream: 'HTTPS://a.example/V1 '", "upstream: https://a.example/V1"),
        ("redis_url: ' Redis://:Pass@a'\ndata_dir: 'Data '", "redis_url: redis://:Pass@a\ndata_dir: Data"),
        ("Judge: {Model: ' Ours'}", "judge: {model: Ours}"),
        (
            "Routes: [{Name: 'a ', Match: {Path: ' /V1'}, Profile: STRICT}]",
            "routes: [{name: a, match: {path: /V1}, profile: strict}]",
        ),
    ],
)
def test_letter_case_and_stray_spaces_do_not_matter(read, typed, clean):
    assert read(typed) == read(clean)


def test_nor_do_they_in_variables_and_flags(read, monkeypatch, caplog):
    typed = {"SAIDWHY_KEEP": "Flagged\n", "saidwhy_daily_tokens": " 5", "SAIDWHY_RETENTION_DAYS": " NULL"}
    for name, value in (typed | {"saidwhy_keep": "audits", "SAIDWHY_UPSTREAM": " "}).items():
        monkeypatch.setenv(name, value)
    settings = read("", profile=" Strict", judge="Served")
    assert (settings.keep, settings.daily_tokens, settings.retention_days) == ("flagged", 5, None)
    assert (settings.profile, settings.judge, settings.upstream, caplog.messages) == (
        "strict",
        "served",
        None,
        [],
    )


def test_the_users_own_words_and_patterns_stay_as_they_are(read):
    settings = read(
        "Prices: {GPT-X: {Input: 1, Output: 2}}\nRedact: [' No ']\nswap_fields: {First Name: [Al, Bo]}"
    )
    assert (list(settings.prices), settings.redact[0].pattern) == (["GPT-X"], " No ")
    assert settings.swap_fields == {"First Name": ("Al", "Bo")}


def test_a_variable_can_hold_a_list_or_null(read, monkeypatch):
    monkeypatch.setenv("SAIDWHY_DETECTORS", "[step_check, contradiction]")
    monkeypatch.setenv("SAIDWHY_RETENTION_DAYS", "null")
    assert (read("").detectors, read("").retention_days) == (("step_check", "contradiction"), None)


def test_a_misspelt_variable_is_named_and_a_strangers_is_not(read, monkeypatch, caplog):
    for name in ("DAILY_TOKEN", "SERVICE_HOST", "PORT_8080_TCP", "REPLAY_API_KEY"):
        monkeypatch.setenv(f"SAIDWHY_{name}", "1")
    read("")
    assert caplog.messages == [
        "SAIDWHY_DAILY_TOKEN is not a setting, and is ignored; did you mean SAIDWHY_DAILY_TOKENS?"
    ]


def test_a_database_may_have_several_hosts(read):
    url = "postgresql://one:5432,two:5432/saidwhy"
    assert read(f"database_url: {url}").database_url.get_secret_value() == url


@pytest.mark.parametrize(
    ("text", "judge"),
    [
        ("served", "served"),
        ("none", "none"),
        ("{model: ours}", JudgeSettings(model="ours")),
        ("openai/gpt-4o", JudgeSettings(model="openai/gpt-4o")),
    ],
)
def test_the_judge_is_set_alike_in_a_file_a_flag_and_a_variable(read, monkeypatch, text, judge):
    assert read(f"judge: {text}").judge == read("judge: {model: other}", judge=text).judge == judge
    monkeypatch.setenv("SAIDWHY_JUDGE", text)
    assert read("").judge == judge
