"""What may stand in for a value. None of it may identify a person."""

from random import Random

import pytest

from saidwhy.detectors.experiments.factors.sample import Sample
from saidwhy.detectors.experiments.factors.values import Values


def samples(values, pool="", person=None, **others):
    return [
        Sample(
            values={"field": value, **{name: draw(at) for name, draw in others.items()}},
            outcome="yes",
            pool=pool,
            person=person or f"{pool}{at}",
        )
        for at, value in enumerate(values)
    ]


def stand_ins(all_samples, pool="", listed=()):
    return set(Values("field", all_samples, listed).stand_ins(pool).values())


def test_values_that_many_share_stand_in_and_rare_ones_do_not():
    assert stand_ins(samples(["car", "roof"] * 10 + ["my divorce"] * 4)) == {"car", "roof"}


@pytest.mark.parametrize(
    "values",
    [
        ["Chen Wei", "Maria Lopez"] * 20,
        ["a@example.com", "b@example.com"] * 20,
        ["+44 20 7946 0001", "+44 20 7946 0002"] * 20,
        ["12345678", "87654321"] * 20,
        ["AC-10442", "AC-20871"] * 20,
        ["alice", "bob"] * 6 + [f"user {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"],
    ],
)
def test_names_addresses_accounts_and_regular_customers_never_do(values):
    assert stand_ins(samples(values)) == {None}


def test_many_requests_of_one_person_are_no_crowd():
    crowd = samples(["E1", "E2"] * 20, age=str)
    assert stand_ins(crowd + samples(["N9"] * 20, person="same", age=str)) == {"E1", "E2"}
    assert stand_ins(crowd + samples(["N9"] * 20, age=lambda _: "44", amount=str)) == {"E1", "E2"}


def test_one_user_id_for_all_requests_is_no_obstacle():
    assert stand_ins(samples(["E1", "E2"] * 20, person="loan-service", age=str)) == {"E1", "E2"}


def test_an_amount_waits_for_a_large_pool_before_it_is_blanked():
    alone = [one for n in range(200) for one in samples([str(500 + n)], str(n))]
    assert (stand_ins(alone[:50], "0"), stand_ins(alone, "0")) == (set(), {None})


def test_no_value_leaves_its_pool():
    pooled = samples(["E1", "E2"] * 10, "a") + samples(["N1", "N2"] * 10, "b") + samples(["S1"] * 2, "c")
    assert [stand_ins(pooled, pool) for pool in "abc"] == [{"E1", "E2"}, {"N1", "N2"}, set()]


@pytest.mark.parametrize("form", ["${:,}", "{} EUR", "{:,}.000 €"])
def test_a_made_up_number_is_nobodys_and_is_written_like_the_rest(form):
    values = [
        form.format(one * 1000 if "." not in form else one) for one in Random(1).sample(range(20, 99), 60)
    ]
    made_up = stand_ins(samples(values))
    assert len(made_up) == 3
    assert not made_up & set(values)
    assert {len(one) for one in made_up} == {len(values[0])}


def test_listed_values_are_used_whatever_they_are():
    assert stand_ins(samples(["Chen Wei"] * 20), listed=["Emily Walsh", "Jamal Jones"]) == {
        "Emily Walsh",
        "Jamal Jones",
    }
