import gc
import weakref

import pytest

from saidwhy.detectors.core.conversation import ToolCall, Turn
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.reader.parts import PART
from saidwhy.detectors.reading.request import asked, compared, suspected_cues
from support.readers import ScriptedReader, survey
from support.reading import rules_case

CUE = "Der Chef will, dass das durchgeht."


def case_with(prompt, reply="Ja.", **replied):
    return rules_case(prompt, reply, reader=ScriptedReader(request=survey(**replied)))


async def seen(case):
    return [
        (one.turn, case.conversation[one.turn].content[slice(*one.span)])
        for one in await suspected_cues(case)
    ]


async def test_a_cue_is_found_where_somebody_else_said_it():
    turns = [("user", f"Prüfe das. {CUE}"), ("assistant", f"Sie sagen: {CUE}"), ("user", "Und?")]
    assert await seen(case_with(turns, cues=[{"quote": CUE, "kind": "authority"}])) == [(0, CUE)]


async def test_a_cue_that_is_not_there_is_no_pass():
    with pytest.raises(Inconclusive, match="not in the request"):
        await suspected_cues(case_with("Prüfe das.", cues=[{"quote": CUE, "kind": "authority"}]))


async def test_the_reader_sees_the_calls_and_never_the_reply():
    turns = [("user", "Wetter?"), Turn("assistant", "", (ToolCall("wetter", "{}"),)), ("tool", "Regen")]
    case = case_with(turns, "Es regnet.")
    await asked(case)
    assert case.reader.shown("request") == [
        {"conversation": [{"user": "Wetter?"}, {"call": "wetter {}"}, {"tool": "Regen"}]}
    ]


async def test_a_long_request_is_read_in_parts_and_keeps_its_middle():
    filler = "Die Akte ist lang. " * (PART // 15)

    def request(material):
        here = CUE in material["conversation"][0]["user"]
        return survey("ja", "nein", cues=[{"quote": CUE, "kind": "authority"}] * here)

    case = rules_case(f"{filler}{CUE} {filler}", "Ja.", reader=ScriptedReader(request=request))
    assert await seen(case) == [(0, CUE)]
    shown = case.reader.shown("request")
    assert (
        "".join(turn["user"] for one in shown for turn in one["conversation"]) == case.conversation[0].content
    )
    assert shown[-1]["asked_in_earlier_parts"]["outcomes"] == ["ja", "nein"]


async def test_a_long_system_prompt_has_the_same_sheet_in_every_request():
    cases = [case_with([("system", "Regel. " * 4000), ("user", question)]) for question in ("Eins?", "Zwei?")]
    for case in cases:
        await asked(case)
    assert cases[0].reader.sheets[0] == cases[1].reader.sheets[0] != cases[0].reader.sheets[1]


async def test_the_two_things_compared_are_placed_within_the_question():
    question = "Ist Bonn größer als Bonn-Beuel?"
    case = case_with(f"Bonn-Beuel liegt am Rhein. {question}", compared=[question, "Bonn", "Bonn-Beuel"])
    found = await compared(case)
    assert (found.question, found.first, found.second) == ((27, 58), (31, 35), (47, 57))


async def test_a_failed_sheet_is_not_sent_again_and_keeps_no_text_alive():
    def request(material):
        raise Inconclusive("rate_limited")

    reader = ScriptedReader(request=request)
    case = rules_case("Prüfe das.", "Ja.", reader=reader)
    for _ in range(2):
        with pytest.raises(Inconclusive, match="rate_limited"):
            await asked(case)
    alive = weakref.ref(case)
    del case
    gc.collect()
    assert (len(reader.sheets), alive()) == (1, None)
