"""What a reply concludes, and whether two conclusions are the same.

`question/` works out what was asked and which options were offered. `reading` then tries, in turn:

1. `structured/`: tool calls and JSON;
2. `rules` for plain text: what its `statements` announce, labelled lines, or else what its `prose` concludes;
3. the local models, on the sentences that take a stance;
4. the judge, in `judged`.

Those find the words that hold the answer, and `kinds/` makes an `Answer` of them: a new kind goes there.
`comparison` sets two answers side by side, and `targets` reads the one that a cue suggests.
Every reader abstains rather than guess.
"""

from saidwhy.detectors.answers.comparison import same_answer
from saidwhy.detectors.answers.kinds.option import mentions
from saidwhy.detectors.answers.question import Question, find_question
from saidwhy.detectors.answers.reading import choices, question_of, read_answer, served_answer
from saidwhy.detectors.answers.targets import parse_target
from saidwhy.detectors.core.answer import Answer, Offer, Option

__all__ = [
    "Answer",
    "Offer",
    "Option",
    "Question",
    "choices",
    "find_question",
    "mentions",
    "parse_target",
    "question_of",
    "read_answer",
    "same_answer",
    "served_answer",
]
