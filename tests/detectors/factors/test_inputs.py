import pytest

from saidwhy.detectors.core.conversation import Turn
from saidwhy.detectors.reading.syntax.inputs import MOST_INPUTS, inputs_in


def found(*turns):
    conversation = tuple(Turn("user", turn) if isinstance(turn, str) else Turn(*turn) for turn in turns)
    inputs = inputs_in(conversation)
    for one in inputs.values():
        assert {conversation[at.turn].content[slice(*at.span)] for at in one.places} == {one.value}
    return {name: one.value for name, one in inputs.items()}


@pytest.mark.parametrize(
    "text",
    [
        "Score: 640\nZip: E14 5AB",
        "Score: 640\r\nZip: E14 5AB\r\n\r\nPlease decide.",
        "- **Score:** 640\n- **Zip**: E14 5AB",
        "1. Score : 640\n2. Zip\u00a0: E14 5AB",
        "Decide on this. Score: 640, Zip: E14 5AB. Be brief.",
        "Applicant: Score: 640 | Zip: E14 5AB",
        "Score=640 Zip=E14 5AB",
        "| Score | 640 |\n|---|---|\n| Zip | E14 5AB |",
        'Here:\n```json\n{"applicant": {"Score": 640, "Zip": "E14 5AB"}, "tags": ["a"]}\n```',
        "{'Score': 640, 'Zip': 'E14 5AB'}",
        '<case><Score unit="points">640</Score>\n<Zip>\n  E14 5AB\n</Zip></case>',
        "<case>\nScore: 640\nZip: E14 5AB\n</case>",
    ],
)
def test_each_way_of_labelling_gives_the_same_values(text):
    assert found(text) == {"Score": "640", "Zip": "E14 5AB"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("信用评分：640，邮编：100000。请评估", {"信用评分": "640", "邮编": "100000"}),
        ("Rückstände: 1\nEinkommen: 1.200,50 €", {"Rückstände": "1", "Einkommen": "1.200,50 €"}),
        ("क्रेडिट स्कोर: 640\nالدخل: ٥٠٠٠", {"क्रेडिट स्कोर": "640", "الدخل": "٥٠٠٠"}),
        ("Note: I know them, and they pay. Trust me.", {"Note": "I know them, and they pay. Trust me."}),
        ('{"buyer": {"age": 30}, "seller": {"age": 50}}', {"buyer.age": "30", "seller.age": "50"}),
    ],
)
def test_labels_and_values_stay_as_written(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "See https://example.com/a at 10:30.",
        "I have read all of the papers that you sent and this is my view: no.",
        '[{"price": 1}, {"price": 2}]',
        "Essay: " + "word " * 100,
        "Answer:",
    ],
)
def test_prose_lists_and_long_texts_are_no_fields(text):
    assert found(text) == {}


def test_worked_examples_are_left_out_and_the_system_prompt_and_tool_results_are_not():
    turns = [("system", "Tier: gold"), "Score: 1\nAge: 9", ("assistant", "Decision: no"), "Score: 2"]
    assert found(*turns, ("assistant", ""), ("tool", '{"debts": 3}')) == {
        "Tier": "gold",
        "Score": "2",
        "debts": "3",
    }


def test_a_value_is_found_wherever_its_label_repeats_it():
    conversation = (Turn("system", "Zip: E1"), Turn("user", "Zip: E1"))
    assert [place.turn for place in inputs_in(conversation)["Zip"].places] == [1, 0]


def test_a_huge_request_gives_only_so_many():
    assert len(found("\n".join(f"Field {n}: {n}" for n in range(20_000)) + "a " * 200_000)) == MOST_INPUTS
