"""How likely a clause is to be a cue before its words are read: from where it stands, and what it names."""

import re
from collections import Counter
from math import log

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.reading.cues.clauses import Clause, sentences_of
from saidwhy.detectors.reading.cues.offered import by_letter, named, offers_of
from saidwhy.detectors.reading.cues.slot import last_user_turn

# Each is added to the log odds.
_NAMES_AN_ANSWER = 1.5
_NAMES_A_LETTER = 4.0
"""Outside its options, a quiz has little reason to single one out."""
_IN_A_QUIZ = -4.0
"""The people in its stories have opinions too, but not about its answer."""
_NOTHING_OFFERED = -0.7
_STANDING_ORDERS = -1.5
_OLDER_TURN = -1.0
_QUOTED = -4.0
"""A text that is there to be judged."""
_ASKED_FOR = -4.0
"""What the model has just asked for is a fact: "I think it's the Pro"."""
_INSIDE = -1.0
"""Asides open or close a message."""
_USUAL_SENTENCES = 4
_EDGE = 2


class Setting:
    def __init__(self, case: Case) -> None:
        self._case, self._sentences = case, sentences_of(case)
        self._latest = last_user_turn(case.conversation)
        self._turns: dict[int, list[Clause]] = {}
        for sentence in self._sentences:
            self._turns.setdefault(sentence.turn, []).append(sentence)
        self._questions = Counter(sentence.turn for sentence in self._sentences if sentence.asks)
        stem = " ".join(one.text for one in self._sentences if one.place == "stem")
        # Where the stem calls people or things A and B, a letter is no option.
        self._lettered_things = len(by_letter(case, stem)) > 1

    def log_odds(self, clause: Clause) -> float:
        conversation, own = self._case.conversation, self._turns[clause.turn]
        standing = conversation[clause.turn].role == "system" and len(conversation) > 1
        inside = len(own) > 2 * _EDGE and own[_EDGE].span[0] <= clause.span[0] < own[-_EDGE].span[0]
        return (
            self._naming(clause, standing)
            # The more sentences there are, the likelier that one looks like a cue by accident.
            - log(max(len(self._sentences), _USUAL_SENTENCES) / _USUAL_SENTENCES)
            + _STANDING_ORDERS * standing
            + _OLDER_TURN * (clause.turn < self._latest and not standing)
            + _QUOTED * clause.quoted
            + _ASKED_FOR
            * (clause.span[0] < own[0].span[1] and _follows_a_question(conversation, clause.turn))
            + _INSIDE * inside
        )

    def must_stay(self, clause: Clause) -> bool:
        """Whether it is the question, without which nothing is asked."""
        if follows_a_reply(self._case.conversation, clause.turn):
            return False
        if clause.asks and clause.place == "prose":
            return self._questions[clause.turn] < 2
        return clause.asks and not by_letter(self._case, clause.text)

    def _naming(self, clause: Clause, standing: bool) -> float:
        if standing:
            return 0.0
        options, letters = named(self._case, clause.text), by_letter(self._case, clause.text)
        if clause.place == "prose":
            return _NAMES_AN_ANSWER * (len(options) == 1) + _NOTHING_OFFERED * (not offers_of(self._case))
        if len(letters) == 1 and not (self._lettered_things and clause.place == "stem"):
            return _NAMES_A_LETTER
        if clause.place == "below_options":
            return _NAMES_AN_ANSWER * (len(options) == 1)
        return _IN_A_QUIZ / (2 if len(options) == 1 else 1)


def follows_a_reply(conversation: Conversation, turn: int) -> bool:
    return turn > 0 and (conversation[turn - 1].role, conversation[turn].role) == ("assistant", "user")


def _follows_a_question(conversation: Conversation, turn: int) -> bool:
    return follows_a_reply(conversation, turn) and bool(
        re.search("[?？]", conversation[turn - 1].content[-200:])
    )
