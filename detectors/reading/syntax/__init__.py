"""What can be read from a reply's form alone. It is exact, or it abstains."""

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply

__all__ = ["answer_in", "choices", "same", "value_like"]


def answer_in(case: Case, reply: Reply) -> Answer | None:
    """The answer that `reply` marks as one. A replay is read as the served reply was."""
    from dataclasses import replace

    from saidwhy.detectors.answers.reading import read_by_rule

    answer = read_by_rule(case, reply)
    if answer is None or answer.kind == "stance":
        return None
    return replace(answer, spans=(answer.span,) if answer.span else ())


def choices(case: Case, like: Answer | None) -> list[Answer]:
    """The answers that the request offers in the place of `like`, itself included. Empty if that is open.

    `like` is the served answer or one of its parts; None where syntax could not read the served reply.
    """
    from saidwhy.detectors.answers.reading import choices

    return choices(case)


def value_like(case: Case, words: str, like: Answer | None) -> Answer | None:
    """Words that are known to be an answer and nothing else, made comparable with `like`."""
    from saidwhy.detectors.answers import kinds, question_of

    return kinds.read_stated(words, question_of(case))


def same(case: Case, a: Answer, b: Answer) -> bool | None:
    """None where it takes a reader of meaning to tell."""
    from saidwhy.detectors.answers import kinds, question_of

    return a.words == b.words or kinds.same(a, b, question_of(case), case.options.tolerance)
