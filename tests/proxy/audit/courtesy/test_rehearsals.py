"""Minutes of traffic against limiters and servers, on a made-up clock."""

from dataclasses import replace

import pytest

from support.crowds import Bucket, CreepingWindow, FixedWindow, SlidingWindow
from support.rehearsals import Rehearsal

KINDS = [Bucket, FixedWindow, SlidingWindow, CreepingWindow]


def limited(kind, live_tokens, tokens, load=0.78, seconds=900, **options):
    gap = 60 * live_tokens / 10_000 / load
    sizes = {"live_tokens": live_tokens, "tokens": tokens, "calls": 10, "step": 0.5}
    return Rehearsal(lambda _: gap, limiter=kind(10_000, 60), **sizes | options).run(seconds)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("live_tokens", "tokens"), [(1000, 1150), (200, 250)])
@pytest.mark.parametrize("key", ["caller", "of the same account"])
def test_a_busy_key_is_never_refused_and_audits_finish(kind, live_tokens, tokens, key):
    run = limited(kind, live_tokens, tokens, key=key)
    assert (run.refused, run.served) == (0, 10)


def test_a_bucket_fills_for_a_replay_that_is_larger_than_a_minutes_spare_room():
    run = limited(Bucket, 1000, 3000)
    assert (run.refused, run.served) == (0, 10)


@pytest.mark.parametrize("kind", KINDS[1:])
def test_a_replay_that_no_window_has_room_for_is_not_sent(kind):
    run = limited(kind, 1000, 3500, begins=120, seconds=400)
    assert (run.refused, run.served) == (0, 0)


@pytest.mark.parametrize("kind", KINDS)
def test_ample_room_costs_no_time(kind):
    assert limited(kind, 1, 20, load=0.03, seconds=20, work=noisy, step=0.1).took < 8


@pytest.mark.parametrize("kind", KINDS)
def test_a_replay_key_with_its_own_limit_is_not_held_by_the_callers(kind):
    own = {"key": "ours", "replay_limiter": kind(10_000, 60)}
    assert limited(kind, 200, 40, load=1.2, begins=300, seconds=400, **own).took < 20


@pytest.mark.parametrize("kind", KINDS[1:3])
@pytest.mark.parametrize("a_minute", [25, 100])
def test_a_limit_that_is_not_stated_is_kept_by_pacing(kind, a_minute):
    each = 10_000 // a_minute
    hidden = {"states_limits": False, "calls": 30, "begins": 70, "seconds": 600}
    paced, unpaced = (limited(kind, each, each, **hidden, sample_rate=rate) for rate in (0.02, None))
    assert (paced.refused, paced.served) == (0, 30) and unpaced.refused


def steady(seconds):
    return lambda _: seconds


def at_random(seconds):
    return lambda random: random.expovariate(1 / seconds)


def noisy(random):
    return random.lognormvariate(-0.3, 0.5)


@pytest.mark.parametrize("stops_work", [False, True])
@pytest.mark.parametrize(
    ("gap", "work"),
    [
        (steady(2), steady(0.8)),
        (steady(1.3), steady(0.8)),
        (at_random(2), steady(0.8)),
        (at_random(2), noisy),
    ],
    ids=["gaps that fit", "gaps that do not", "random arrivals", "random work too"],
)
def test_a_server_with_one_slot_keeps_its_p95(gap, work, stops_work):
    plan = Rehearsal(gap, work, slots=1, stops_work=stops_work, calls=12)
    audited, alone = (replace(plan, calls=calls, latencies=[]).run(700) for calls in (12, 0))
    assert audited.served == 12 and audited.p95 < 1.2 * alone.p95


def test_hanging_up_is_given_up_where_it_does_not_help():
    helps, futile = (
        Rehearsal(at_random(3), steady(0.8), slots=1, stops_work=stops, calls=150).run(900)
        for stops in (True, False)
    )
    assert futile.gave_way <= 3 < helps.gave_way


@pytest.mark.parametrize(
    ("gap", "work"), [(at_random(0.1), noisy), (steady(0.1), steady(0.8)), (at_random(3), noisy)]
)
@pytest.mark.parametrize("seed", range(3))
def test_a_hosted_api_is_audited_at_speed(gap, work, seed):
    run = Rehearsal(gap, work, calls=40, seed=seed).run(40)
    assert run.took < 30 and not run.gave_way  # Four at a time take 8 s, and one at a time 32.
