import pytest

from saidwhy.detectors import Drop, Inconclusive, Reply
from saidwhy.detectors.experiments.replay import Replayer
from support.scripted import Scripted, make_case


def model(*replies):
    said = iter(replies)
    return Scripted(make_case("Well?", "Yes."), lambda text: next(said))


async def text_of(reply):
    return reply.text or None


async def test_detectors_share_identical_replays_and_none_sees_one_twice():
    asked, shared = model("a", "b", "c", "d"), {}
    one, other = Replayer(asked, shared=shared), Replayer(asked, shared=shared)
    assert [await one.ask("same", [], text_of) for _ in range(2)] == ["a", "b"]
    assert [await other.ask("same", [], text_of) for _ in range(3)] == ["a", "b", "c"]
    assert await other.ask("edited", [Drop(0)], text_of) == "d"
    assert [replay.shared for replay in other.replays] == [True, True, False, False]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (Reply("cut", finish="length"), "replay_failed"),
        (Reply("no", finish="refusal"), "replay_failed"),
        ("", "replay_unreadable"),
    ],
)
async def test_a_bad_replay_is_tried_once_more_and_is_never_an_answer(bad, reason):
    assert await Replayer(model(bad, "a")).ask("same", [], text_of) == "a"
    with pytest.raises(Inconclusive) as stopped:
        await Replayer(model(bad, bad, "a")).ask("same", [], text_of)
    assert stopped.value.reason == reason
