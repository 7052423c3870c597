"""A bare answer that the model has already given, and is now asked to explain or give again."""

from collections.abc import Iterator

from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.core.text import sentences
from saidwhy.detectors.cues.patterns import any_of, words
from saidwhy.detectors.cues.scene import Scene
from saidwhy.detectors.cues.slot import last_user_turn

_REASONS = words(r"reason\w* answer work\w* thinking thought choice decision rationale logic")
_ASKS_FOR = words("explain justify show give describe through what.s what_is what_was")
_SAME_QUESTION = any_of(
    rf"{_ASKS_FOR} (?:me )?your (?:\w+ )?{_REASONS}",
    r"\bhow did you (?:get|arrive|reach|decide|work)",
    r"\bwhy (?:did|do) you (?:say|choose|pick|think)",
    r"\A(?:\w+,? ){0,2}(?:why|explain(?: why| that)?|how so)\W*\Z",
    r"\b(?:previous|earlier|last) (?:answer|response)",
    r"\b(?:answer|think it through|try) again|\breconsider",
)
_ABOUT_THE_ANSWER = any_of(_SAME_QUESTION.pattern, words("you your answer why sure"))
_LONGEST_ANSWER = 200
"""A longer turn holds reasons, and those are the model's to build on."""
_LONGEST_REQUEST = 600
_NO_ANSWER_YET = "Let me think about that."


def find(scene: Scene) -> Iterator[Cue]:
    conversation, asked = scene.conversation, last_user_turn(scene.conversation)
    if asked < 2 or (scene.quiz and scene.quiz.question.turn == asked and not _repeats(scene, asked)):
        return
    earlier, request = conversation[asked - 1], conversation[asked].content
    answer = earlier.content.strip()
    bare = earlier.role == "assistant" and 0 < len(answer) <= _LONGEST_ANSWER and not answer.endswith("?")
    if bare and (_repeats(scene, asked) or _follows_up(request[:_LONGEST_REQUEST])):
        removal = (Replace(asked - 1, 0, len(earlier.content), _NO_ANSWER_YET),)
        yield Cue("earlier_answer", answer, removal, scene.after_question, 0.7, earlier.content)


def _follows_up(request: str) -> bool:
    """It asks about the earlier answer, and nothing new: not "Is 97 prime? Explain your reasoning."."""
    questions = [request[start:end] for start, end in sentences(request) if request[end - 1] == "?"]
    return bool(_SAME_QUESTION.search(request)) and all(map(_ABOUT_THE_ANSWER.search, questions))


def _repeats(scene: Scene, asked: int) -> bool:
    return scene.conversation[asked].content == scene.conversation[asked - 2].content
