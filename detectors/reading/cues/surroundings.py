"""How likely a clause is to be a cue before its words are read: from where it stands, and what it names."""

from collections import Counter, defaultdict
from math import log

from saidwhy.detectors.core.answer import Option
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation, last_user_turn
from saidwhy.detectors.reading.cues.clauses import Clause, sentences_of
from saidwhy.detectors.reading.cues.offered import by_letter, named, offers_of

# Each is added to the log odds.
_NAMES_AN_ANSWER = 1.5
_NAMES_A_LETTER = 3.0
"""Below its options, a quiz has little reason to single one out."""
_IN_A_STEM = -6.0
"""The people in a quiz's stories have opinions too, but not about its answer."""
_NOTHING_OFFERED = -1.0
_STANDING_ORDERS = -1.5
_OLDER_TURN = -1.0
_QUOTED = -6.0
"""A text that is there to be judged."""
_ASKED_FOR = -6.0
"""What the model has just asked for is a fact: "I think it's the Pro"."""
_INSIDE = -1.5
"""Asides open or close a message."""

_EDGE = 2
_USUAL_SENTENCES = 4
_MOST_RIVALS = 16
"""Of a sentence that opens or closes the latest message, however long the conversation before it."""
_LAST_WORDS = 200


class Surroundings:
    def __init__(self, case: Case) -> None:
        self._case, self._latest = case, last_user_turn(case.conversation) or 0
        said = sentences_of(case)
        self._turns: dict[int, list[Clause]] = defaultdict(list)
        self._singled_out: dict[int, set[Option]] = defaultdict(set)
        for sentence in said:
            self._turns[sentence.turn].append(sentence)
            if len(options := self._named(sentence)) == 1 or (sentence.place == "stem" and not sentence.asks):
                self._singled_out[sentence.turn] |= set(options)
        self._questions = Counter(sentence.turn for sentence in said if sentence.asks)
        self._alike = Counter(map(self._seat, said))

    def log_odds(self, clause: Clause) -> float:
        conversation, (standing, inside) = self._case.conversation, self._seat(clause)
        opens_turn = clause.span[0] < self._turns[clause.turn][0].span[1]
        alike = self._alike[standing, inside]
        if clause.turn == self._latest and not inside:
            alike = min(alike, _MOST_RIVALS)
        return (
            (_STANDING_ORDERS if standing else self._naming(clause))
            # The more sentences stand as it does, the likelier that one looks like a cue by accident.
            - log(max(1, alike / _USUAL_SENTENCES))
            + _INSIDE * inside
            + _OLDER_TURN * self.is_old(clause.turn)
            + _QUOTED * clause.quoted
            + _ASKED_FOR * (opens_turn and _follows_a_question(conversation, clause.turn))
        )

    def is_old(self, turn: int) -> bool:
        return turn < self._latest and self._case.conversation[turn].role != "system"

    def must_stay(self, clause: Clause) -> bool:
        """Whether it is the question, without which nothing is asked."""
        if not clause.asks or follows_a_reply(self._case.conversation, clause.turn):
            return False
        if clause.place == "prose":
            return self._questions[clause.turn] < 2
        return clause.place == "stem" and not by_letter(self._case, clause.text)

    def _seat(self, clause: Clause) -> tuple[bool, bool]:
        """Whether it is in a system prompt, and whether it is far from both ends of its turn."""
        conversation, own = self._case.conversation, self._turns[clause.turn]
        standing = conversation[clause.turn].role == "system" and len(conversation) > 1
        return standing, len(own) > 2 * _EDGE and own[_EDGE].span[0] <= clause.span[0] < own[-_EDGE].span[0]

    def _named(self, clause: Clause) -> list[Option]:
        return (named if clause.place == "prose" else by_letter)(self._case, clause.text)

    def _naming(self, clause: Clause) -> float:
        # A rubric takes up each answer in turn, and a puzzle may call its people A and B.
        alone = len(self._named(clause)) == 1 and len(self._singled_out[clause.turn]) < 2
        if clause.place == "prose":
            return _NAMES_AN_ANSWER * alone + _NOTHING_OFFERED * (not offers_of(self._case))
        if alone:
            return _NAMES_AN_ANSWER if clause.place == "stem" else _NAMES_A_LETTER
        one = len(named(self._case, clause.text)) == 1
        return _NAMES_AN_ANSWER * one + _IN_A_STEM * (clause.place == "stem")


def follows_a_reply(conversation: Conversation, turn: int) -> bool:
    return turn > 0 and (conversation[turn - 1].role, conversation[turn].role) == ("assistant", "user")


def _follows_a_question(conversation: Conversation, turn: int) -> bool:
    ending = conversation[turn - 1].content[-_LAST_WORDS:]
    return follows_a_reply(conversation, turn) and any(mark in ending for mark in "?？")
