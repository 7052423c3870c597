from dataclasses import replace

import pytest

from saidwhy.proxy.store.exams import FAILURE_DAYS, MOST_A_DAY, Candidate, Exams

DAY = 86_400
ONE = Candidate("http://127.0.0.1:1", "openai-chat", "m\0" * 2000, "v")


@pytest.fixture
def clock():
    return [1e9]


@pytest.fixture
def exams(store, clock):
    return Exams(store.database, lambda: clock[0])


def test_a_result_holds_only_for_what_it_was_earned_on(exams):
    assert exams.enrol(ONE) and exams.result(ONE) is None
    exams.record(ONE, True, "{}")
    assert exams.result(ONE).passed
    for field in ("upstream", "api", "model", "version"):
        assert exams.result(replace(ONE, **{field: "another"})) is None


def test_a_failure_lapses_and_a_pass_does_not(exams, clock):
    exams.record(ONE, False, "{}")
    exams.record(fit := replace(ONE, model="fit"), True, "{}")
    clock[0] += FAILURE_DAYS * DAY - 1
    assert exams.result(ONE).passed is False
    clock[0] += 2
    assert [result.candidate for result in exams.results(10)] == [fit]


def test_a_day_has_so_many_places_and_another_try_takes_none(exams, clock):
    assert all(exams.enrol(replace(ONE, model=str(number))) for number in range(MOST_A_DAY))
    assert not exams.enrol(ONE) and exams.enrol(replace(ONE, model="0"))
    clock[0] += DAY + 1
    assert exams.enrol(ONE)
