import pytest

from saidwhy.proxy.audit.courtesy.calls import OwnCall
from saidwhy.proxy.audit.courtesy.limits import read_limits
from saidwhy.proxy.audit.courtesy.policy import Policy
from saidwhy.proxy.live import LimitReport, Span
from support.rehearsals import report


def limits(size, remaining):
    values = {"limit": size, "remaining": remaining, "reset": 60}
    return tuple((f"x-ratelimit-{name}-tokens", str(value)) for name, value in values.items())


def call(key="a", model="m", **fields):
    return OwnCall("host", model, key, key, 100, 0, **fields)


@pytest.fixture
def policy():
    return Policy()


def refuse_live(policy, now, headers=()):
    report(policy, now, limit_reports=[LimitReport("a", True, headers, Span(now, now))])


def make(policy, now, one, **outcome):
    policy.begin(one, now)
    vars(one).update(made=True, **outcome)
    policy.end(one, now)


def test_our_429_pauses_one_key_for_one_model(policy):
    make(policy, 0, call(), pause=10)
    causes = [policy.why_wait(one, 9) for one in (call(), call("b"), call(model="other"))]
    assert (causes, policy.why_wait(call(), 10)) == (["back_off", None, None], None)


def test_a_live_429_holds_back_its_own_key_for_as_long_as_it_asks(policy):
    refuse_live(policy, 0, (("retry-after", "20"),))
    causes = [policy.why_wait(one, now) for one, now in ((call(), 19), (call("b"), 1), (call(), 20))]
    assert causes == ["live_refused", None, None]


def test_a_keys_models_are_told_apart_by_their_limits(policy):
    refuse_live(policy, 0, limits(5000, 0))
    small, large = call(), call(model="large")
    policy.start_from(small, read_limits(limits(5000, 4900), 0), 0)
    policy.start_from(large, read_limits(limits(9000, 8900), 0), 0)
    assert [policy.why_wait(one, 5) for one in (small, large)] == ["no_room", None]


def test_with_no_headers_calls_are_spaced_further_at_each_live_429_and_then_less(policy):
    def spacing_after_a_call(now):
        make(policy, now, call())
        return next(wait for wait in range(60) if not policy.why_wait(call(), now + wait))

    spacings = [spacing_after_a_call(0)]
    for now in (10, 40, 70):
        refuse_live(policy, now)
        spacings.append(spacing_after_a_call(now + 10))
    assert spacings[0] == 0 < spacings[1] < spacings[2] < spacings[3] > spacing_after_a_call(900)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("x-ratelimit-remaining-tokens", "no_room"), ("anthropic-ratelimit-tokens-remaining", None)],
)
def test_the_output_limit_counts_where_the_provider_counts_it(policy, name, cause):
    roomy = OwnCall("host", "m", "a", "a", 100, 900)
    policy.start_from(roomy, read_limits(((name, "10000"),), 0), 0)
    assert policy.why_wait(roomy, 0) == cause


@pytest.mark.parametrize(
    ("live", "sample_rate", "allowed"),
    [(9, 0.02, 200), (10, 0.02, 4), (100, 0.001, 20), (100, 0.1, 100), (100, None, 200)],
)
def test_with_no_stated_limit_a_minutes_calls_are_a_share_of_the_live_ones(
    policy, live, sample_rate, allowed
):
    report(policy, 0, served=[Span(0, 0)] * live)
    made = 0
    while made < 200 and not policy.why_wait(one := call(sample_rate=sample_rate), 30):
        make(policy, 30, one)
        made += 1
    assert (made, policy.why_wait(one, 61)) == (allowed, None)


def test_a_call_that_the_budget_stopped_takes_no_room(policy):
    for _ in range(9):
        policy.start_from(one := call(), read_limits(limits(3000, 2900), 0), 0)
        assert policy.why_wait(one, 1) is None
        policy.begin(one, 1)
        policy.end(one, 1)


def test_a_command_goes_by_its_own_replies_and_tries_again_at_the_reset(policy):
    make(policy, 0, call(), limits=read_limits(limits(5000, 50), 0), used=(100, 0))
    assert [policy.why_wait(call(), now) for now in (1, 59, 60)] == ["no_room", "no_room", None]


def test_another_workers_call_counts_as_ours_until_it_ends_or_is_forgotten(policy):
    report(policy, 1000, served=[Span(990, 1000)])
    policy.hear(call(id="1"), 1000)
    assert policy.why_wait(call(), 1000) == "server_busy"
    policy.hear(call(id="1", ended=1, made=True, pause=5), 1000)
    assert policy.why_wait(call(), 1001) == "back_off"
    policy.hear(call(id="2"), 1005)
    assert [policy.why_wait(call(), now) for now in (1055, 1200)] == ["server_busy", None]
