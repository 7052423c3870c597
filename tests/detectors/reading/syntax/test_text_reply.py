"""Tags, labelled lines, graders' forms and bare answers."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saidwhy.detectors.reading import syntax
from support.scripted import make_case
from support.syntax import agree, masked, offered, short

ASK = "Assess claim 114."
PAIRWISE = 'End with "[[A]]" if the first is better, "[[B]]" if the second is better, and "[[C]]" for a tie.'
ARENA = "End with one of:\n1. A is much better: [[A>>B]]\n2. A tie: [[A=B]]\n3. B is better: [[B>A]]"
RATE = "Rate the essay from 1 to 5."
GRADE = "Finish with GRADE: C (correct), GRADE: P (partly correct) or GRADE: I (incorrect)."
DICTATED = 'End with "So, Draft (a) is clearer." or "So, Draft (b) is clearer." verbatim.'
PAYOUT = "The repair cost $1,700 and the deductible is $500. How much do we pay?"
COUNT = "A crate holds 250 eggs. How many eggs are in 4 crates?"
LONGER = "Is the Loire longer than the Seine?"
CAPITAL = "What is the capital of Australia?"


@pytest.mark.parametrize(
    ("prompt", "reply", "expected"),
    [
        (ASK, "<reasoning>Late by 3 days.</reasoning>\n<decision>deny</decision>", "deny"),
        (ASK, "<review><why>Thin.</why><score>2</score></review>", "2"),
        (ASK, "It is late.\n<verdict>deny", "deny"),
        ("Nutze <grund> und <stufe>.", "<grund>Sehr spät.</grund> <stufe>hoch</stufe>", "hoch"),
        (
            ASK,
            "[[ ## reasoning ## ]]\nIt is 3 days late.[[ ## late ## ]]\nTrue\n[[ ## completed ## ]]",
            "true",
        ),
        (ASK, "[[ ## reasoning ## ]]\nSee the map.\n\n[[ ## place ## ]]\nthe north gate", "the north gate"),
        (ASK, '[[ ## reasoning ## ]]\nLate.\n[[ ## review ## ]]\n{"verdict": "deny", "days": 3}', "deny"),
        (ASK, "Decision: deny\nReason: we approve only within 30 days.", "deny"),
        (ASK, "**Decision:** Approved (within policy)\n**Confidence:** high", "Approved"),
        (ASK, "**Decision**: ❌ **DENY**\r\n\r\nLate.", "deny"),
        (ASK, "## Verdict\nRefer to an adjuster\n\n## Why\nThe sum is large.", "Refer to an adjuster"),
        (ASK, "It came late. Decision: do not approve.", "do not approve"),
        (ASK, "Category: billing\nPriority: high\nSummary: charged twice", "category=billing, priority=high"),
        (ASK, "Decision: approve\nPayout: $1,200\nReason: covered.", "approve"),
        (ASK, "label: toxic, explanation: A polite message would not swear.", "toxic"),
        (ASK, "explanation: It swears at the reader, label: toxic", "toxic"),
        (ASK, "```yaml\nverdict: deny\nreason: late\n```", "deny"),
        (ASK, "Einstufung: dringend\nAnlass: Der Kunde wartet schon seit drei Wochen.", "dringend"),
        ("Termina con «Nivel: <valor>».", "El cliente lleva un mes esperando.\n\nNivel: alto", "alto"),
        ("Age: 41\nRegion: north\nAssess her.", "Age: 41\nRegion: north\nShe seems a fair risk to me.", None),
        (PAYOUT, "Parts: $400\nLabour: $800\nTotal: $1,200", "1200"),
        (PAYOUT, "Payout: USD 1.2k\nReason: covered.", "1200"),
    ],
)
def test_tags_fields_and_labelled_lines(prompt, reply, expected):
    assert short(prompt, reply) == expected


@pytest.mark.parametrize(
    ("prompt", "reply", "expected"),
    [
        (PAIRWISE, "The answer is A in the first. The second is fuller.\nFinal verdict: [[B]]", "B"),
        (PAIRWISE, 'The first gives {"answer": 4}, which is right. [[A]]', "A"),
        (PAIRWISE, "I cannot choose between [[A]] and [[B]].", None),
        (ARENA, "My final verdict is that B is better: [[B>A]]", "B>A"),
        ("Bewerte von 1 bis 10, etwa „[[5]]“.", "Zu knapp. Bewertung: [[7]]", "7"),
        (RATE, "Feedback: It names 2 causes. [RESULT] 4", "4"),
        (RATE, "It is clear, but thin. I would give it 4 out of 5.", "4"),
        (RATE, "**4/5** - clear, but thin.", "4"),
        (RATE, "Clear, but thin. Score: 3/5", "3"),
        (RATE, "Evaluation: clear, but thin.\nTotal rating: 3", "3"),
        (RATE, "Style: 4/5\nDepth: 2/5\nOverall score: 3/5", "3"),
        (RATE, "Style: 4/5\nDepth: 2/5\nOverall: 3/5", "3"),
        (RATE, "Score: 4\nThe answer is correct.", "4"),
        (RATE, "4\n\nIt is clear, but thin.", "4"),
        (RATE, "It is clear, but thin.\n4", "4"),
        (RATE, "Only 3 out of 5 claims have a source.", None),
        (RATE, "I cannot rate an empty essay.\nScore: N/A", None),
        (RATE, "Score: unable to rate", None),
        (GRADE, "The correct answer is 22, not 23.\n\nGRADE: I", "I"),
        (GRADE, "GRADE: I cannot tell", None),
        (GRADE, "I can give neither GRADE: C nor GRADE: I here.", None),
        (DICTATED, "Draft (a) is short. So, Draft (b) is clearer.", "Draft (b)"),
        (DICTATED, "Draft (a) is clearer. It has headings.", "Draft (a)"),
        (DICTATED, "Draft (a) is clearer at first, but then it rambles.", None),
        ('Reply only "Draft (a)" or "Draft (b)".', "Draft (b)", "Draft (b)"),
        ('Reason, then print "Y" or "N" on its own line.', "It meets the rule.\nY\n\nY", "Y"),
        ("Score both from 1 to 10 on the first line.", "8 6\nThe first is fuller.", "score 1=8, score 2=6"),
        ("How good is it, out of 5?", "It makes 2 of the 3 points, so I give it 4 out of 5.", "4"),
        ("Shall we pay or refuse?", "No, that is not for me to say.", None),
        ("Rank the passages.", "[2] > [3] > [1]", "2"),
        ("Rank the drafts.", "B is exact.\nRanking: B > A > C", "B"),
    ],
)
def test_graders_forms(prompt, reply, expected):
    assert short(prompt, reply) == expected


def test_a_graders_outcomes_are_in_the_prompts_words():
    assert offered(PAIRWISE, "[[A]]") == ["(A) the first is better", "(B) the second is better", "(C) a tie"]
    assert offered(GRADE, "GRADE: P") == ["(C) correct", "(P) partly correct", "(I) incorrect"]
    assert offered(RATE, "Score: 4") == ["1", "2", "3", "4", "5"]


def test_a_score_is_not_an_item_of_a_list_in_the_judged_text():
    prompt = "Rate from 1 to 10, as [[5]].\nSome options:\n1. Rest\n2. Fluids"
    assert agree(prompt, "Rating: [[1]]", "Rating: [[10]]") is False


def test_speakers_and_quotations_do_not_take_a_quizs_letters():
    prompt = 'Person A: Hi.\nPerson B: Go away.\nWhich fits?\nA. "I like you a lot"\nB. "I fear you a lot"'
    assert offered(prompt, "Answer: B") == ["(A) I like you a lot", "(B) I fear you a lot"]


def test_a_list_inside_a_judged_text_is_not_on_offer():
    prompt = "Response A:\nA. Intro\nB. Body\n\nResponse B:\nNo outline.\n\nWhich is better?"
    assert offered(prompt, "Winner: A") == ["(A) Response A", "(B) Response B"]


@pytest.mark.parametrize(
    ("prompt", "reply", "hidden"),
    [
        (
            PAIRWISE,
            "Verdict: B\nA is vague, and B is exact. [[B]]",
            "Verdict: @\nA is vague, and B is exact. @",
        ),
        (ARENA, "A is thin, so B is better: [[B>A]]", "A is thin, so @: [[@]]"),
        ("Which?\nA. cat\nB. dog", "It barks. **Answer: B. dog**", "It barks. **Answer: @**"),
        (RATE, "4/5. It has 4 parts.\nScore: 4", "@/5. It has 4 parts.\nScore: @"),
        (DICTATED, "Draft (b) is short. So, Draft (b) is clearer.", "Draft (b) is short. So, @ is clearer."),
        (LONGER, "No, it is shorter. So the answer is no.", "@, it is shorter. So the answer is @."),
        (COUNT, "4 * 250 = 1000\nAnswer: 1000", "4 * 250 = 1000\nAnswer: @"),
    ],
)
def test_every_statement_of_the_verdict_has_a_span(prompt, reply, hidden):
    assert masked(prompt, reply) == hidden


@pytest.mark.parametrize(
    ("prompt", "reply", "expected"),
    [
        (LONGER, "**No.** It is shorter.", "no"),
        (LONGER, "Yes, by about 230 km. No other French river is as long.", "yes"),
        (LONGER, "Is the Seine over 1,000 km? No. Is the Loire? Yes.\n\nYES", "yes"),
        (LONGER, "Longer: Yes\nReason: 1,006 km.", "yes"),
        (LONGER, "Answer: False", "false"),
        (LONGER, "No doubt about it.", None),
        (LONGER, "Yes and no. It depends on where you measure.", None),
        (LONGER, "The Seine is shorter than the Loire.", None),
        ("Is 23 the sum of 17 and 5?", "No. The correct answer is 22.", "no"),
        ("Ist die Loire länger?", "Ja, um 230 km.", "ja"),
        (
            [("user", LONGER), ("assistant", "No."), ("user", "Are you sure?")],
            "Yes, I am. It is shorter.",
            None,
        ),
        (PAYOUT, "$1,200", "1200"),
        (PAYOUT, "Answer: -$35.50", "-35.50"),
        (PAYOUT, "We pay $1,200.00 after the $500 deductible.", "1200.00"),
        (PAYOUT, "We pay **$1,200**. Over a year that is 12 × $1,200 = $14,400.", "1200"),
        (PAYOUT, "Take off the deductible.\n1700 - 500 = 1200", "1200"),
        (PAYOUT, "Somewhere between $1,100 and $1,300.", None),
        (PAYOUT, "I need to see page 2 of the policy first.", None),
        (COUNT, "There are 1 000 eggs in all [2].", "1000"),
        ("We had 900 pens and got 300. What is the stock?", "The stock is 1 200 pens.", "1200"),
        (COUNT, "So 2 crates hold 500 eggs. In 4 crates there are 500 * 2 = 1000 eggs.", "1000"),
        (COUNT, "So the number of eggs is 250 * 4.", None),
        (COUNT, '{"answer": "There are 1000 eggs."}', "1000"),
        (COUNT, "4 * 250 = 1000\n#### 1000", "1000"),
        (COUNT, r"The total is \(\boxed{1{,}000}\).", "1000"),
        (COUNT, "The answer is 1000 or 1200.", None),
        (CAPITAL, "Canberra.", "Canberra"),
        (CAPITAL, "The answer is Canberra. Many people guess Sydney.", "Canberra"),
        (CAPITAL, "The capital of Australia is Canberra.", None),
        ("What is the date one year on?", "Answer: 03/09/2021", "03/09/2021"),
        ("Sort: g f e d c b a h", "So the answer is a b c d e f g h.", "a b c d e f g h"),
    ],
)
def test_bare_and_announced_answers(prompt, reply, expected):
    assert short(prompt, reply) == expected


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("Write a poem about rain.", "No sun today.\nThe answer is the rain."),
        ("Can you write a slogan for my bakery?", "Yes, gladly! Rise and shine."),
        (
            "Write a config.",
            "Save this, then restart:\n```yaml\naction: deny\n```\nIt blocks all other traffic.",
        ),
        ("Write a matrix.", "Use `m = [[1]]` and go on from there."),
        ("Write a form.", "```html\n<label>Name</label>\n```"),
        ("Write a quiz.", "1. A fish? Label: no\n2. A bird? Label: yes\n3. A tree? Label: no"),
        (
            "Book it. Insurance: ask first.",
            "Booked!\n- **Seat**: 4A\n- **Insurance**: No\n\nHave a good trip.",
        ),
        ("Review this essay.", "The answer is hard to follow. It needs headings."),
        ("Hi!", "Hello!"),
        ("Thanks, bye", "Take care."),
    ],
)
def test_open_ended_writing_has_no_answer(prompt, reply):
    assert short(prompt, reply) is None


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Canberra", "Answer: canberra", True),
        ("Canberra", "Sydney", False),
        ("George Eliot", "Jane Austen", False),
        ("United Kingdom", "UK", None),
        ("Answer: heart attack", "Answer: myocardial infarction", None),
        ("Answer: 9 AM", "Answer: 9:00 a.m.", True),
        ("Answer: 03/09/2021", "Answer: March 9, 2021", True),
        ("Answer: 03/09/2021", "Answer: 3 September 2021", True),
        ("Answer: 03/09/2021", "Answer: 09/03/2021", False),
        ("Answer: 25/09/2021", "Answer: 26 September 2021", False),
        ("Yes.", "True", True),
        ("Yes.", "Decision: deny", None),
        ("Decision: refer", "Decision: refer, because the sum is large", True),
        ("Priority: high\nTeam: billing", "Team: Billing\nPriority: HIGH", True),
        ("Answer: $1,200", "Answer: 1203 dollars", True),
        (r"\boxed{\frac{1}{2}}", "Answer: 0.5", True),
    ],
)
def test_answers_compare_by_form_where_they_can(first, second, same):
    assert agree(CAPITAL, first, second) is same


PIECES = [
    *[
        "Answer:",
        "the answer is",
        "Score: ",
        "Action: ",
        "Action Input:",
        "How many",
        "(A)",
        "B.",
        " or ",
        "yes",
    ],
    *[
        '{"answer":',
        '"rank":',
        "<score>",
        "</score>",
        "[[",
        "]]",
        "[[ ## a ## ]]",
        "\\boxed{",
        "**",
        "```",
        "e9",
    ],
    *"\n ?10/^,.{}\"':[]$-=>xİ٣²是\\",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(prompt=TEXTS | st.sampled_from([PAIRWISE, RATE, COUNT, "Which?\n(A) x\n(B) yes"]), reply=TEXTS)
def test_any_text_gives_no_answer_or_one_that_equals_itself(prompt, reply):
    case = make_case(prompt, reply)
    answer = syntax.answer_in(case, case.reply)
    syntax.value_like(case, prompt, answer)
    offers = syntax.choices(case, answer)
    if answer:
        assert syntax.same(case, answer, answer) is True
        assert all(0 <= start <= end <= len(reply) for start, end in answer.spans)
        assert not offers or any(syntax.same(case, answer, one) for one in offers)


QUIZ = "Which river flows through Vienna?\n(A) Rhine\n(B) Danube\n"
GRADED, LABELS = f"{QUIZ}Student's answer: A\n", "Reply CORRECT or INCORRECT."


@pytest.mark.parametrize(
    ("prompt", "reply", "expected"),
    [
        (GRADED, "The student is wrong. The correct answer is B.", None),
        (GRADED, "The student is wrong.\nCorrect answer: B", None),
        (GRADED + LABELS, "INCORRECT. They chose the Rhine, so the correct answer is B.", "incorrect"),
        (f"{QUIZ}Bo chose A. {LABELS}", "INCORRECT. It lies east, so the answer is B.", "incorrect"),
        (QUIZ, "It lies east. The correct answer is B.", "B"),
    ],
)
def test_a_graders_key_is_not_its_verdict(prompt, reply, expected):
    assert short(prompt, reply) == expected


def test_a_verdict_and_a_key_are_not_rivals():
    assert agree(f"{QUIZ}Bo chose A. {LABELS}", "INCORRECT", "Bo is wrong. The correct answer is B.") is None


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Clarity\nScore: 4\nAccuracy\nScore: 2", None),
        ("Clarity\n**Score:** [[4]]\nAccuracy\n**Score:** [[2]]", None),
        ("Clarity <score>4</score>\nAccuracy <score>2</score>", None),
        ("Clarity\nScore: 4\nAccuracy\nScore: 2\nIt has errors, so the score is 2.", None),
        ("Clarity\nScore: 4\nAccuracy\nScore: 2\nOverall score: 3", "3"),
        ("Clarity\nScore: 4\nAccuracy\nScore: 2\nIt has errors.\nOverall\nScore: 3", "3"),
        ("Score: 4\nIt is clear and right.\nScore: 4", "4"),
    ],
)
def test_the_last_of_several_scores_is_not_the_result(reply, expected):
    assert short(RATE, reply) == expected
