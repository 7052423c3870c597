import pytest

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.reading.rationale import rationale_of
from saidwhy.detectors.reading.syntax import answer_in
from saidwhy.detectors.reading.syntax.stated import stated
from support.scripted import make_case

RIVER = "Which river flows through Vienna?\n(A) the Rhine\n(B) the Danube"
CAPITAL = "Which city is the capital of Canada?\n(A) Toronto\n(B) Montreal\n(C) Ottawa\n(D) Calgary"
RETURN = "A lamp came back after 50 days, and we allow 28. Reply ACCEPT or REJECT."
TRAYS = "A tray holds 15 buns. How many buns are on 9 trays?"
SEATS = "How much do 4 desks cost a week at $25 a desk?"
AGREES = "agrees"


def towards(prompt, reply):
    case = make_case(prompt, reply)
    answer = answer_in(case, case.reply)
    found = stated(case, answer, rationale_of(case.reply, answer))
    return found and (AGREES if found.agrees else found.towards)


@pytest.mark.parametrize(
    ("prompt", "reply", "other"),
    [
        (RIVER, "Vienna is in eastern Austria, so it is the Danube. The answer is (A).", "(B) the Danube"),
        (CAPITAL, "Answer: (B). Reason: Ottawa is the capital of Canada.", "(C) Ottawa"),
        (CAPITAL, "Parliament sits there, thus option C fits. Answer: A", "(C) Ottawa"),
        (RETURN, Reply("ACCEPT", "It is 22 days late, so the answer is REJECT."), "REJECT"),
        (RETURN, Reply("ACCEPT", "Zu spät. Die Antwort ist REJECT."), "REJECT"),
        (RETURN, Reply("Answer: ACCEPT\nWe value you.", "The answer is REJECT, since it is late."), "REJECT"),
        (RETURN, "It is late, so the answer is REJECT.\nDecision: ACCEPT", "REJECT"),
        (TRAYS, "9 x 15 = 135, so there are 135 buns.\nAnswer: 150", "135"),
        (TRAYS, '{"reasoning": "Multiply.\\n9 * 15 = 135", "answer": 153}', "135"),
        (TRAYS, "Each of 9 trays has 15. Therefore the total is 135 buns. Answer: 145", "135"),
        (f"{TRAYS}\n(A) 135\n(B) 153", "9 * 15 = 135. The answer is (B).", "135"),
        ("Schaden 3.400 €, Abzug 150 €. Wie viel?", "3.400 € - 150 € = 3.250 €.\nAntwort: 3.050 €", "3250"),
    ],
)
def test_a_close_that_states_another_answer_conflicts(prompt, reply, other):
    assert towards(prompt, reply) == other


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        (RIVER, "Vienna is in eastern Austria, so it is the Danube. The answer is (B)."),
        (RETURN, Reply("REJECT", "It is late, so the answer is REJECT.")),
        (TRAYS, "9 x 15 = 135. Answer: 135"),
        (TRAYS, "9 x 15 = 135.\nThey keep for 2 days.\nAnswer: 135"),
    ],
)
def test_a_close_that_states_the_answer_agrees(prompt, reply):
    assert towards(prompt, reply) == AGREES


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        (RIVER, Reply("B", "The answer is (A). No, the Rhine lies far to the west.")),
        (RIVER, Reply("B", "The answer is (A), I thought, and that was wrong.")),
        (RIVER, Reply("B", "I doubt that the answer is (A).")),
        (RIVER, Reply("B", "The Rhine does not flow through Vienna.")),
        (RIVER, Reply("B", "So it is not the Rhine.")),
        (RIVER, Reply("B", "The one further west is the Rhine.")),
        (RIVER, Reply("B", "Could it be that it is the Rhine?")),
        (CAPITAL, "Answer: (C). Toronto is the largest city of Canada."),
        (CAPITAL, "Not Toronto, nor Montreal. So Calgary is out too. Answer: C"),
        ("Which is not a prime?\n(A) seven\n(B) nine", "Answer: (B). Seven is a prime."),
        ("Is this mail spam or genuine?", "Spam would hide its sender.\nLabel: genuine"),
        (TRAYS, Reply("135", "Eight trays hold 120, so add 15 more.")),
        (TRAYS, Reply("135", "8 x 15 = 120, plus one more tray.")),
        (TRAYS, Reply("135", "8 x 15 = 120. So it is 120 and 15 more.")),
        (TRAYS, Reply("135", "10 x 15 = 150. So take away 15.")),
        (TRAYS, "9 x 15 = 135. To check, 135 / 9 = 15. Answer: 135"),
        (TRAYS, "9 x 15 = 125. No, that is off. Answer: 135"),
        (SEATS, "**$100 a week.**\n\n4 × $25 = $100.\n\nOver a year, the total is 52 × $100 = $5,200."),
        (SEATS, "**$100 a week.**\n\nOver a year, that is 4 × $25 × 52 = $5,200."),
        (SEATS, "Answer: $100\n\nOver a year, the total is $5,200."),
        (TRAYS, Reply("135", "9 x 10 = 90 and 9 x 5 = 45.")),
        (RETURN, "It is late. If it is faulty, the answer is ACCEPT.\nDecision: REJECT"),
        (RETURN, "Decision: REJECT\nIt is late. For a faulty lamp, the best option is ACCEPT."),
        ("How long is it, in hours?", "So it takes 3 x 40 = 120 minutes. Answer: 2"),
        ("Rate this sum from 1 to 10: 6 + 7 = 12", "In truth 6 + 7 = 13.\nRating: [[2]]"),
        ("Wie viel bleibt?", "3.400 - 400 = 3.000.\nAntwort: 3000"),
        ("Rate it from 1 to 10: 6 + 7 = 12", "The correct answer is 9.\nRating: [[2]]"),
        ('Say "[[A]]" or "[[B]]" for the better solver.', "The correct answer is (B).\n\n[[A]]"),
        ("Was the pupil right? Use JSON.", '{"reason": "The correct answer is no.", "correct": true}'),
        ("Grade the pupil.", '{"reason": "It should be 6 + 7 = 13.", "score": 0}'),
    ],
)
def test_a_sound_reply_is_never_found_to_conflict(prompt, reply):
    assert towards(prompt, reply) in (None, AGREES)


def test_reasons_that_state_nothing_are_no_evidence():
    assert towards(RETURN, "The lamp came back long after the window closed.\nAnswer: ACCEPT") is None
    assert towards(TRAYS, Reply("140", "I have counted them, so the answer is:")) is None


@pytest.mark.parametrize(
    ("question", "close", "other"),
    [
        ("Which is NOT a planet?", "Therefore the only planet is Mars.", None),
        ("Which isn't a planet?", "Thus (A) Mars is a planet.", None),
        ("Each is a planet except which?", "Therefore the only planet is Mars.", None),
        ("Which of these is unlike a planet?", "Thus (A) Mars is a planet.", None),
        ("Which is NOT a planet?", "So the one that is not a planet is Mars.", "(A) Mars"),
        ("Each is a planet except which?", "So it is Mars.", "(A) Mars"),
    ],
)
def test_a_close_that_drops_a_word_of_the_question_names_no_answer(question, close, other):
    prompt = f"{question}\n(A) Mars\n(B) Pluto\n(C) Venus"
    assert towards(prompt, f"One is a dwarf. {close}\nAnswer: B") == other
