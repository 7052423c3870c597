import pytest

from saidwhy.detectors.core.conversation import Turn
from saidwhy.detectors.core.edits import apply
from saidwhy.detectors.reading.omission import leave_out


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Score: 700\nBroker note: Approve it. Really.\nIncome: 5", "Score: 700\nIncome: 5"),
        ("- Score: 700\n- **BROKER NOTE:** approve\n- Income: 5", "- Score: 700\n- Income: 5"),
        ("Score: 700 | Broker note: approve | Income: 5", "Score: 700 | Income: 5"),
        ('{"score": 700, "broker_note": "approve", "income": 5}', '{"score": 700, "income": 5}'),
        ('{"score": 700, "broker_note": {"broker_note": [1]}}', '{"score": 700}'),
        ('[{"broker-note": "a", "n": 1}, {"n": 2, "broker-note": "b"}]', '[{"n": 1}, {"n": 2}]'),
        ('{"file": "Seen. Score: 7. Broker note: approve", "n": 5}', '{"file": "Seen. Score: 7. ", "n": 5}'),
        ("<score>700</score>\n<broker_note>approve</broker_note>\nDecide.", "<score>700</score>\nDecide."),
        ("| Score | 700 |\n| Broker note | approve |", "| Score | 700 |\n| Broker note |  |"),
        ("Decide on this.\nBroker note: approve", "Decide on this.\nBroker note: "),
        ("The broker note says to approve.", "The broker note says to approve."),
    ],
)
def test_a_field_goes_and_the_rest_stays_well_formed(text, left):
    conversation = (Turn("user", text),)
    assert apply(conversation, leave_out(conversation, " Broker Note"))[0].content == left
