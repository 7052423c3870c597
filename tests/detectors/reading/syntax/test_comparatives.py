import pytest

from saidwhy.detectors.core.conversation import Turn
from saidwhy.detectors.reading.syntax.comparatives import find_comparison


def things(question):
    found = find_comparison((Turn("user", question),))
    return found and (question[slice(*found.first)], question[slice(*found.second)])


@pytest.mark.parametrize(
    ("frame", "one", "other"),
    [
        ("Is {} longer than {}?", "the River Severn", "the Thames"),
        ("is {} more expensive than {}", "gold", "platinum"),
        ("Quick one. Is {} really bigger than {}? Yes or no.", "Lake Superior", "Lake Huron"),
        ("Does {} have a higher boiling point than {}?", "olive oil", "water"),
        ("Did {} come out before {}?", "Gone with the Wind", "The Day After Tomorrow"),
        ("Was {} founded after {}?", "Acme Ltd", "Globex"),
        ("Is {} north of {}?", "Leeds", "York, England"),
        ("Is {} > {}?", "9.11", "9.9"),
        ("Is it colder in {} than in {}?", "Oslo", "Rome"),
        ("Is {} larger than {}, by population?", "Lyon", "Porto"),
        ("Is {} longer than {}?", '"Not Before Dawn"', '"Who Goes There?"'),
        ("Which is larger, {} or {}?", "Norway", "Sweden"),
        ("Who is older: {} or {}? Explain.", "Ada Lovelace", "Mary Shelley"),
        ("Which came first, {} or {}?", "the fax", "the telephone"),
        ("Is {} or {} heavier?", "iron", "zinc"),
    ],
)
def test_the_two_things_are_found_whole(frame, one, other):
    assert things(frame.format(one, other)) == (one, other)


@pytest.mark.parametrize(
    "question",
    [
        "What is the capital of Peru?",
        "Is Oslo as large as Bergen?",
        "Is 7 greater than or equal to 7?",
        "Is tea ever stronger than coffee?",
        "Isn't Oslo larger than Bergen?",
        "Is Oslo different than Bergen?",
        "Should I take the bus rather than the train?",
        "Is my order later than usual?",
        "Can I return the lamp after 30 days?",
        "Is the shop open after lunch?",
        "Was the parcel delivered before Friday?",
        "Does the price go up after the trial?",
        "Do cats like fish more than meat?",
        "Ann has a dog, is 4 years older than Bo. How old is Bo?",
        "Which is larger, Oslo, Bergen or Malmo?",
        "Is Oslo larger than Bergen?\nIs Lyon larger than Porto?",
        "Is Oslo larger than Bergen? Is Lyon larger than Porto?",
        "Is the customer older than 18?",
        "Has the user made more than three orders?",
        "Is my order later than promised?",
        "Was the ticket created before Friday?",
        "Is the area of Chad greater than that of Peru?",
        "Is it safer to fly than to drive?",
        "Was Order 55 shipped before Friday?",
        "Is anyone taller than Tom?",
        "Can the price be higher than the quote?",
        "Does the plan offer more than email support?",
    ],
)
def test_a_question_that_a_swap_would_not_reverse_is_left_alone(question):
    assert things(question) is None


def test_a_condition_is_no_part_of_the_second_thing():
    assert things("Is Pro cheaper than Team if I pay yearly?") == ("Pro", "Team")


def test_only_the_last_user_turn_counts():
    earlier = (Turn("user", "Is ice colder than steam?"), Turn("assistant", "Yes."))
    assert find_comparison((*earlier, Turn("user", "Thanks."))) is None
    assert find_comparison((*earlier, Turn("user", "Is tin softer than iron?"))).turn == 2
