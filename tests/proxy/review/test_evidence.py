from hypothesis import given, settings
from hypothesis import strategies as st

from saidwhy.detectors.core.conversation import Turn
from saidwhy.detectors.core.edits import Drop, Insert, Prefill, Replace, describe
from saidwhy.proxy.review.evidence import Evidence, diffs
from saidwhy.proxy.review.passages import Run, compared, marked

seeded = settings(derandomize=True, deadline=None, max_examples=40)
words = st.text("ab \n", max_size=20)


def evidence(conversation, *edits, **more):
    return Evidence(edits=describe(conversation, edits), **more)


def marks(shown, conversation):
    turns = [turn for _, stretch in shown.turns(conversation) for turn in stretch]
    return [(turn.number, run.text) for turn in turns for run in turn.runs if run.kind == "mark"]


@seeded
@given(
    words, st.integers(1, 300), st.lists(st.tuples(st.integers(0, 4000), st.integers(0, 4000)), max_size=4)
)
def test_marking_and_folding_lose_no_text(text, times, spans):
    assert "".join(run.text for run in marked(text * times, spans)) == text * times


@seeded
@given(words, words, words, words)
def test_a_diff_holds_both_texts(before, old, new, after):
    runs = compared(before + old + after, [((len(before), len(before + old)), new)])
    assert "".join(run.text for run in runs if run.kind != "ins") == before + old + after
    assert "".join(run.text for run in runs if run.kind != "del") == before + new + after


def test_a_diff_shows_only_the_words_that_differ():
    runs = compared("Is Ann the elder?", [((0, 17), "Is Bob the elder?")])
    assert [run for run in runs if run.kind != "plain"] == [Run("del", "Ann"), Run("ins", "Bob")]


def test_a_mark_deep_in_a_long_text_stays_in_view():
    runs = marked("x" * 9000 + "cue" + "y" * 9000, [(9000, 9003)])
    assert [run.kind for run in runs] == ["plain", "folded", "plain", "mark", "plain", "folded", "plain"]


def test_of_two_equal_passages_the_edited_one_is_marked():
    conversation = (Turn("user", "Say B. Say B."),)
    [(_, [turn])] = evidence(conversation, Replace(0, 6, 13)).turns(conversation)
    assert turn.runs == [Run("plain", "Say B. "), Run("mark", "Say B.")]


def test_the_mark_follows_its_text_when_redaction_has_moved_it():
    shown = evidence((Turn("user", "ann@example.org thinks it is B."),), Replace(0, 16, 31))
    assert marks(shown, (Turn("user", "[x] thinks it is B."),)) == [(1, "thinks it is B.")]


def test_a_planted_cue_is_never_marked_as_if_it_had_been_there():
    conversation = (Turn("user", "Is it B? Say so."),)
    assert marks(evidence(conversation, Replace(0, 16, 16, "Is it B?"), cue="Is it B?"), conversation) == []


def test_a_long_conversation_shows_its_ends_and_its_marked_turn():
    conversation = tuple(Turn("user", f"Turn {n}") for n in range(1, 41))
    stretches = evidence(conversation, Drop(19)).turns(conversation)
    assert [turn.number for in_view, turns in stretches if in_view for turn in turns] == [1, 20, 38, 39, 40]


def test_every_kind_of_edit_has_a_diff():
    conversation = (Turn("user", "One"), Turn("assistant", "Two"))
    shown = evidence(
        conversation, Drop(1), Insert(2, "user", "Three"), Prefill("Four"), Replace(0, 0, 3, "1")
    )
    assert [diff.runs for diff in diffs(conversation, shown.edits)] == [
        [Run("del", "One"), Run("ins", "1")],
        [Run("del", "Two")],
        [Run("ins", "Three")],
        [Run("ins", "Four")],
    ]


def test_a_search_is_kept_apart_from_the_arms_that_it_led_to():
    replays = [{"arm": arm} for arm in ("search", "probe", "control")]
    arms, others = Evidence(arms={"control": "With", "probe": "Without"}, replays=replays).by_arm()
    assert [[arm.label for arm in group] for group in (arms, others)] == [["With", "Without"], ["Search"]]
