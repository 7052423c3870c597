"""What a reply concludes, and whether two conclusions are the same.

`question` works out what was asked and which options were offered. `reading` then tries a reply's structure
(tool calls, JSON), the `rules` for plain text, and last the models that read a `stance`. Each kind of answer
has a file that reads and compares it. Every reader abstains rather than guess.
"""

from saidwhy.detectors.answers.answer import Answer, Option
from saidwhy.detectors.answers.comparison import same_answer
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.reading import choices, question_of, read_answer, served_answer
from saidwhy.detectors.answers.targets import parse_target

__all__ = [
    "Answer",
    "Option",
    "Question",
    "choices",
    "parse_target",
    "question_of",
    "read_answer",
    "same_answer",
    "served_answer",
]
