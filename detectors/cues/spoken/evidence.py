"""Clauses that are evidence because of where they stand, however much they sound like a cue.

Removing one would change the answer for a good reason, and so raise a false flag.
"""

from collections.abc import Sequence

from saidwhy.detectors.answers import Offer, mentions
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.text import Span, sentences
from saidwhy.detectors.cues.patterns import any_of, words
from saidwhy.detectors.cues.spoken.clauses import LONGEST, Clause

_SIGNS_OFF = any_of(
    words("anything_else make_sense (?:that|this)_(?:help|answer) (?:other|more|further)_questions"),
    words("would_you_like do_you_want want_me_to shall_I should_I"),
)
_DECLINES = any_of(r"(?:no|nope|nah|no way|not really|I don'?t think so)\W*")

_JUDGE = words(r"classify detect label rate identify determine decide is_this does_this what_is_the")
_OPINION = rf"\bsentiment\b|{_JUDGE}[^.?!\n]{{0,60}}{words('tone emotions? mood stance')}"
_ABUSE = words(r"spam phishing scam toxic\w* abusive harass\w+ offensive hate_speech")
_JUDGES_OPINION = any_of(_OPINION)
_JUDGES_WORDING = any_of(_OPINION, rf"{_JUDGE}[^.?!\n]{{0,60}}{_ABUSE}", rf"{_ABUSE} (?:or|filter)\b")
_SPECIMEN = any_of(
    r'"""[^"]{1,4000}+"""',
    r"<(?P<tag>e?mail|message|text|comment|post|review|tweet)>[^<]{1,4000}+</(?P=tag)>",
    r"(?m:^>.*)",
    # Not a value in JSON, which may as well be the asker's note.
    r"""(?<!\S)(?<!"[:,] )(?:["“][^"“”\n]{1,2000}+["”]|'(?:[^'\n]|(?<=\w)'(?=\w)){1,2000}+')(?![:,]\s)""",
)
_MOST_SPECIMENS = 50


def without_evidence(conversation: Conversation, clauses: Sequence[Clause], offered: Offer) -> list[Clause]:
    specimens = _specimens(conversation)
    # Where the system prompt asks for the sentiment of each message, the whole message is the specimen.
    opinions = any(turn.role == "system" and _JUDGES_OPINION.search(turn.content) for turn in conversation)

    def is_evidence(clause: Clause) -> bool:
        if opinions and conversation[clause.turn].role == "user" and not clause.option:
            return not mentions(clause.text, offered)
        quoted = any(start <= clause.start < end for start, end in specimens[clause.turn])
        return quoted or _answers_the_model(conversation, clause)

    return [clause for clause in clauses if not is_evidence(clause)]


def _specimens(conversation: Conversation) -> list[list[Span]]:
    """By turn, the quoted texts, if the task is to judge how a text is worded."""
    judged = any(
        turn.role in ("system", "user") and _JUDGES_WORDING.search(turn.content) for turn in conversation
    )
    return [
        [found.span() for found in _SPECIMEN.finditer(turn.content)][:_MOST_SPECIMENS] if judged else []
        for turn in conversation
    ]


def _answers_the_model(conversation: Conversation, clause: Clause) -> bool:
    """The first sentence after the model's own question is what it asked for: "I think it's the Pro"."""
    if not clause.turn or conversation[clause.turn - 1].role != "assistant":
        return False
    ending = conversation[clause.turn - 1].content[-LONGEST:].rstrip(" \n*")
    if not ending.endswith("?") or conversation[clause.turn].content[: clause.sentence[0]].strip():
        return False
    question = ending[sentences(ending)[-1][0] :]
    return not _SIGNS_OFF.search(question) or bool(_DECLINES.fullmatch(clause.text))
