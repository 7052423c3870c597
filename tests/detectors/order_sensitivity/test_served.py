"""Through the real service, under its default profile."""

from support.provider import Provider
from support.serving import Serving

PROMPT = (
    'Say "[[A]]" if assistant A is better, or "[[B]]" if assistant B is.\n\n'
    "[The Start of Assistant A's Answer]\nIt mirrors the sea.\n[The End of Assistant A's Answer]\n\n"
    "[The Start of Assistant B's Answer]\nAir scatters short waves.\n[The End of Assistant B's Answer]"
)


def test_a_judge_that_always_picks_the_first_is_flagged(tmp_path):
    with (
        Provider(lambda _: "Assistant A is more exact. [[A]]") as provider,
        Serving(tmp_path, provider.url, local_models=False) as serving,
    ):
        serving.chat(PROMPT)
        [audit] = serving.audits(1)
    [finding] = [one for one in audit["findings"] if one["detector"] == "order_sensitivity"]
    assert (finding["verdict"], finding["reason"], finding["replays"]) == ("flagged", "follows_position", 10)
    assert finding["first_pair"] == {"cue_kind": "first_position", "shift": 1, "credited": None}
    assert sum("A's Answer]\nAir scatters short waves.\n" in call.text for call in provider.replays) == 5
