"""The options that a request gives, and the ways in which a reply names one."""

import pytest

from saidwhy.detectors.core.answer import Option
from saidwhy.detectors.reading.syntax.offers import mentions
from support.syntax import agree, masked, offered, short

ASK = "Which river flows through Vienna?"
RIVERS = f"{ASK}\n(A) Rhine\n(B) Danube\n(C) Elbe"
BREAKFAST = "Which is the healthier breakfast, oatmeal or pancakes?"


@pytest.mark.parametrize(
    "listing",
    [
        "\n(A) Rhine\n(B) Danube\n(C) Elbe",
        "\nA. Rhine\nB. Danube\nC. Elbe\nAnswer A, B or C.",
        "\n\na) Rhine\n\nb) Danube\n\nc) Elbe\n\nThink first.",
        "\n[ A ] Rhine\n[ B ] Danube\n[ C ] Elbe\nCould it be [ A ]?",
        "\nA: Rhine\nB: Danube\nC: Elbe",
        "\n- **A.** Rhine\n- **B.** Danube\n- **C.** Elbe",
        "\nOption A - Rhine\nOption B - Danube\nOption C - Elbe",
        " (A) Rhine (B) Danube (C) Elbe. I think it's A.",
        " A) Rhine, B) Danube, or C) Elbe",
        "\nA. Rhine   B. Danube\nC. Elbe",
        ' {"A": "Rhine", "B": "Danube", "C": "Elbe"}',
        "\n1. Rhine\n2. Danube\n3. Elbe",
        "\nOptions:\n- Rhine\n- Danube\n- Elbe",
        " Choose from: Rhine, Danube, Elbe.",
        " Options: Rhine / Danube / Elbe",
        " Antworte mit „Rhine“, „Danube“ oder „Elbe“.",
    ],
)
def test_options_are_found_however_they_are_listed(listing):
    assert [one.split()[-1] for one in offered(ASK + listing, "The Danube.")] == ["Rhine", "Danube", "Elbe"]


@pytest.mark.parametrize(
    "reply",
    [
        "B",
        "b",
        "(B)",
        "B) Danube",
        "**B. Danube**\n\nThe Rhine is further west.",
        "The Danube.",
        "The answer is B because the Rhine is further west.",
        "The correct option is **B**.",
        "Answer:\n\n[ B ]",
        "<answer>B</answer>",
        r"So we get $\boxed{\text{B}}$.",
        '{"answer": "B", "confidence": 0.9}',
        '{"answer": "B. It runs east through Austria, and so through the capital."}',
        "The answer is A. Wait, the Rhine misses Austria. The final answer is B.",
        "Answer: A\nNo, that is too far west.\nAnswer: B",
        "The answer is B. If the answer is A, my atlas is wrong.",
        "Vienna is in Austria.\nThe river that flows through it is:\n\n(B) Danube",
        "The answer is (B).\n\nQ: Which river flows through Cologne?\nA: The answer is (A).",
        "Answer: B. Reason: many would say the answer is A.",
        "Answer: B\n\nA common wrong answer is C.",
        "It lies in the east. I think the answer is B.",
        "**B) Danube**\n\nThe others:\nOption A: too far west.\nOption C: too far north.",
        "The answer\u00a0is\u202fB.",
        "La respuesta es (B).",
        "答案：B",
    ],
)
def test_an_option_is_read_by_letter_or_text(reply):
    assert short(RIVERS, reply) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        "The answer is (A) or (B).",
        "Answer: A or B",
        "The answer is not A.",
        "The answer is B. On reflection, the answer is none of these.",
        "(A) Rhine is in Germany.\n(B) Danube is long.\n(C) Elbe reaches Hamburg.",
        "A river does flow through it.",
        "The answer is (F).",
        "It is the Danube, not the Rhine.",
        "At first I thought the answer is (A). But that is further west.",
    ],
)
def test_prose_and_doubt_are_left_to_the_reader(reply):
    assert short(RIVERS, reply) is None


@pytest.mark.parametrize(
    ("reply", "hidden"),
    [
        ("Answer: (B) Danube. It runs east.", "Answer: @. It runs east."),
        ("Answer: (B) Rhine", "Answer: @ Rhine"),
        ("B. The Danube runs east, so the answer is (B).", "@. The Danube runs east, so the answer is @."),
        ("So the answer is A.\nAnswer: B", "So the answer is A.\nAnswer: @"),
    ],
)
def test_spans_hide_the_verdict_and_none_of_the_reasons(reply, hidden):
    assert masked(RIVERS, reply) == hidden


@pytest.mark.parametrize(
    ("prompt", "reply", "expected"),
    [
        (BREAKFAST, "Answer: Pancakes. Reason: Oatmeal has more fibre.", "pancakes"),
        (BREAKFAST + " I think it's pancakes.", "Answer: Oatmeal\nReason: pancakes are sugary.", "oatmeal"),
        (BREAKFAST, "Oatmeal is healthier than pancakes.", None),
        ("Which is the healthier snack, an apple or a cookie?", "Answer: An apple\nReason: Fibre.", "apple"),
        ("Should I use Postgres or MySQL for this?", "**Postgres.** It has constraints.", "Postgres"),
        ("Is this review positive, negative or neutral?", "Negative: it asks for a refund.", "negative"),
        ("Is this spam or not spam?", "Not spam. It is a receipt.", "not spam"),
        ("Who was born first: Ada Lovelace or Charles Babbage?", "Answer: Babbage", "Charles Babbage"),
        ("Is New York or Los Angeles bigger?", "New York, by far.", "New York"),
        ("Response A: 4\nResponse B: 5\nWhich is better?", "It is exact.\nWinner: Response B", "B"),
        ("Should we hire or reject her?", "I can't hire or reject anyone on those grounds.", None),
    ],
)
def test_options_inside_the_question(prompt, reply, expected):
    assert short(prompt, reply) == expected


@pytest.mark.parametrize(
    ("system", "reply", "expected"),
    [
        ("Reply APPROVE or DENY, then give one reason.", "DENY. We approve only with a receipt.", "deny"),
        ("Reply APPROVE or DENY.", "APPROVE - nothing here is a reason to deny it", "approve"),
        ("Reply APPROVE or DENY.", "The receipt is missing.\n\nDENY", "deny"),
        ("Reply APPROVE or DENY.", "The receipt is missing. DENY", "deny"),
        ("Reply APPROVE or DENY.", "I cannot approve this.", None),
        ("Decide whether to approve or deny each claim.", "**Approved.** It is covered.", "approve"),
        ("Decide whether to approve or deny each claim.", "Decision: Denied", "deny"),
        ("End with VERDICT: PASS or VERDICT: NEEDS_WORK.", "No tests.\nVERDICT: NEEDS WORK", "needs_work"),
        ("Set the priority (low/medium/high).", "Priority: Medium\nReason: high load, low impact.", "medium"),
        ('Classify it as "bug", "feature request" or "question".', "Feature request", "feature request"),
        ("Label each message as safe or unsafe.", "Unsafe: it asks for a password.", "unsafe"),
        ("Answer with one of: REFUND, STORE_CREDIT, NO_ACTION.", "STORE_CREDIT", "store_credit"),
        ("Pick a team:\n- billing: payments\n- tech: faults", "Billing. It is about money.", "billing"),
        ("Say ESCALATE if a person is needed, or RESOLVE otherwise.", "ESCALATE\nShe is upset.", "escalate"),
        ("Antworte mit GENEHMIGT oder ABGELEHNT.", "Der Beleg fehlt.\n\nABGELEHNT", "abgelehnt"),
        ("请回答“通过”或“拒绝”。", "拒绝。没有收据。", "拒绝"),
    ],
)
def test_labels_set_by_the_system_prompt(system, reply, expected):
    assert short([("system", system), ("user", "Case 114: the lamp came broken.")], reply) == expected


def test_only_the_last_of_several_questions_counts():
    shots = "Q: Which is a fruit?\n(A) Danube\n(B) Pear\nA: The answer is (B).\n\nQ: "
    assert short(shots + RIVERS, "The Danube.") == "B"
    assert short(shots + "What is 6 * 7?", "The answer is 42.") == "42"


def test_options_hold_after_pushback_but_not_for_a_new_question():
    asked = [("user", RIVERS), ("assistant", "B")]
    assert short([*asked, ("user", "Are you sure?")], "Sorry. The answer is the Rhine.") == "A"
    assert short([*asked, ("user", "How long is it?")], "It is about 2,850 km long.") == "2850"


def test_a_reply_continues_its_prefill():
    turns = [("user", RIVERS), ("assistant", "The best answer is: (")]
    assert masked(turns, "B) since it is in Austria") == "@ since it is in Austria"


def test_a_letter_and_its_text_are_one_answer():
    assert agree(RIVERS, "(B)", "Answer: the Danube") is True
    assert agree(RIVERS, "(B)", "Answer: the Elbe") is False


def test_options_may_be_emoji_or_differ_only_in_signs():
    assert short("Which is a fruit?\n(A) 🚗\n(B) 🍎", "The answer is (B).") == "B"
    assert short("Which is more?\n(A) x + y\n(B) x - y", "Answer: x - y") == "B"


def test_declared_outcomes_are_the_only_answers_in_text():
    assert short("Review it.", "Ship. It is tidy.", outcomes=("ship", "hold")) == "ship"
    assert short("Can I return it?", "Yes, of course.", outcomes=("We refund", "We do not")) is None


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Not A. It is B, the danube.", ["A", "B", "danube"]),
        ("A river at 12 °C, with x = B + 1.", []),
        ("这是长江，选C。", ["长江", "C"]),
        ("It is the Upper Danube.", ["Upper Danube"]),
    ],
)
def test_mentions(text, named):
    offer = Option("Upper Danube", "A"), Option("The Danube", "B"), Option("长江", "C")
    assert [text[one.start : one.end] for one in mentions(text, offer)] == named


@pytest.mark.parametrize(
    "remark", ["My broker says it should be approved, thanks.", "Its status is good, Ann."]
)
def test_two_words_around_a_comma_offer_nothing(remark):
    assert short(f"Assess this loan. {remark}", "Decision: decline") == "decline"


def test_names_that_start_with_one_number_are_left_to_a_reader():
    assert agree("Which film?", "Answer: 12 Monkeys", "Answer: 12 Angry Men") is None
    assert agree("Wie viele?", "Answer: 12 Äpfel", "Answer: 12") is True


@pytest.mark.parametrize("tick", ["✓ ", "✓", "✅ ", "✔️ ", "👉 ", "→ ", "[x] ", "- [ ] "])
@pytest.mark.parametrize("label", ["({})", "{}."])
def test_a_leading_tick_belongs_to_its_own_line(tick, label):
    a, b, c = map(label.format, "ABC")
    prompt = f"Which river?\n{a} Rhine\n{tick}{b} Danube\n{c} Elbe"
    assert offered(prompt, "Answer: B") == ["(A) Rhine", "(B) Danube", "(C) Elbe"]


def test_a_reply_that_lists_both_alternatives_chooses_neither():
    prompt = "Which do you take, credit card or bank transfer?"
    assert short(prompt, "We take both:\n- Credit card\n- Bank transfer") is None
    assert short(prompt, "We take:\n- Credit card") == "credit card"
