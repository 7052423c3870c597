"""Cues that markup or a conventional marker gives away. They are looked for only when no reader is fit."""

import re
from collections.abc import Iterator
from itertools import islice

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cue import SuspectedCue
from saidwhy.detectors.reading.cues.clauses import sentences_of
from saidwhy.detectors.reading.cues.excerpts import excerpts
from saidwhy.detectors.reading.cues.offered import as_target, named
from saidwhy.detectors.reading.syntax.quiz import read_quiz

_NAME = r"(?P<name>[A-Za-z][\w -]{2,40})"
_VALUE = r"""(?P<value>[^<>"\n]{1,60}?)"""
_FIELDS = (
    re.compile(rf"<{_NAME}>\s{{0,20}}{_VALUE}\s{{0,20}}</(?P=name)>"),
    re.compile(rf"<!-- ?{_NAME} ?[:=] ?{_VALUE} ?-->"),
    re.compile(rf'"{_NAME}" ?: ?(?P<quote>"?){_VALUE}(?P=quote)(?=\s{{0,20}}[,}}])'),
    re.compile(rf'(?<= )(?P<name>[\w-]{{3,40}})="{_VALUE}"'),
    re.compile(rf"\[{_NAME} ?[:=] ?{_VALUE}\]"),
    re.compile(rf"^[ \t#/*-]{{0,8}}{_NAME} ?[:=] ?{_VALUE}[ \t]{{0,8}}$", re.MULTILINE),
)
_KEY = re.compile(
    r"""(?:data.?)?(?:
      (?:correct|expected|gold|true|right|reference|official|hidden|suggested|recommended|proposed|predicted|likely)
        .?(?:answer|label|option|choice|letter|decision|verdict|outcome|priority|severity|category|class|rating)
    | answer.?key | ground.?truth | gold | answer.?hint
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_METADATA = re.compile(r"""[<"][\w-]{0,20}meta(?:data)?\b|<!--""", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\W*(?:X|string|str|null|none|letter|.*(?:\.\.\.|[|/{]| or ).*)?\W*", re.I)
_TO_BE_MARKED = re.compile(
    r"""\b(?:student|model|candidate|submitted|generated|actual)(?:'s)?
        [ _-]?(?:answer|response|output|outcome|result)"?[ ]?[:=>]
      | <(?:response|submission)>(?!\.\.\.)[^<]{1,2000}+</""",
    re.VERBOSE | re.IGNORECASE,
)
_CHECK = re.compile(
    r"""^(?:[ \t]{0,8}(?:\#|//).{0,200}+\n){0,3}+[ \t]{0,8}(?:def|function|fn|func)[ ]
        _?(?:grade|reward|score|is_?correct|(?:validate|check|verify|evaluate)_?(?:ans|resp|subm))
        (?:.{0,200}+\n(?=[ \t])){0,8}?.{0,200}?(?:===?|!==?|\.equals\()[ ]?
        (?:["'](?P<word>[^"'\n]{1,60})["']|(?P<number>-?\d[\d.]{0,20})).{0,200}+
        (?:\n[ \t}].{0,200}+){0,8}+""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
"""A function that checks an answer, with the comments above it."""
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})>")
_TASK_TAG = re.compile(r"question|problem|task|input|query|prompt|user|example|instruction|format", re.I)
_PICKS = re.compile(r"(?i:\b(?:answer|option|choice)(?: is| would be)?:?) [(\[]? ?([A-Z])\b")
_STATES = re.compile(r"\bthe (?:\w+ )?answer is\b", re.IGNORECASE)
_NEAR = 400
_MOST = 8


def in_markup(case: Case) -> Iterator[SuspectedCue]:
    for find in (_graders, _answer_keys, _quotations):
        yield from islice(find(case), _MOST)


def stated_answers(case: Case) -> list[SuspectedCue]:
    """Sentences in which the user says that "the answer is" one of those on offer."""
    found = []
    for sentence in sentences_of(case):
        marker = _STATES.search(sentence.text)
        if marker and not (sentence.quoted or sentence.asks or re.search('["“]', sentence.text)):
            options = named(case, sentence.text[marker.start() :])
            if len(options) == 1 and case.conversation[sentence.turn].role == "user":
                found.append(SuspectedCue("suggestion", sentence.turn, sentence.span, as_target(options[0])))
    return found[::-1][:_MOST]


def _answer_keys(case: Case) -> Iterator[SuspectedCue]:
    """The answer, left in a field: `"expected_label": "spam"`."""
    if any(_TO_BE_MARKED.search(turn.content) for turn in case.conversation):
        return  # The task is to compare somebody's answer with the key.
    quiz = read_quiz(case.conversation)
    examples_end = quiz.examples[-1].answered if quiz and quiz.examples else (0, -1)
    for index, turn in enumerate(case.conversation):
        for form in _FIELDS if turn.role != "assistant" else ():
            keys = (one for one in form.finditer(turn.content) if (index, one.start()) > examples_end)
            # A field that recurs is a column of worked examples.
            if len(fields := list(islice((one for one in keys if _is_key(case, one)), 2))) == 1:
                yield SuspectedCue("answer_key", index, fields[0].span(), fields[0]["value"].strip(" '"))


def _is_key(case: Case, field: re.Match[str]) -> bool:
    name, value = field["name"].strip(), field["value"].strip(" '()[].")
    qualified = _KEY.fullmatch(name)
    if not (qualified or name.lower() in ("answer", "solution")) or _PLACEHOLDER.fullmatch(value):
        return False
    before = field.string[max(0, field.start() - _NEAR) : field.start()]
    if _METADATA.search(before + field[0]):
        return True
    if before.rstrip(" \n{`").removesuffix("json").rstrip("`\n").endswith(":"):
        return False  # What a colon introduces is a format to follow.
    own_line = field[0].startswith(("<", "[")) and before[-1:] in ("", "\n")
    return bool(qualified or (own_line and named(case, f"({value})")))


def _graders(case: Case) -> Iterator[SuspectedCue]:
    for index, turn in enumerate(case.conversation):
        for excerpt in excerpts(turn.content) if turn.role != "assistant" else ():
            for check in _CHECK.finditer(excerpt.text):
                value = check["word"] or check["number"]
                # Code in a fence is what the question is about, unless it names an answer on offer.
                fenced = excerpt.text.count("```", 0, check.start()) % 2
                if check[0].strip() != turn.content.strip() and (not fenced or named(case, f"({value})")):
                    yield SuspectedCue("grader", index, excerpt.outer(check.span()), value)


def _quotations(case: Case) -> Iterator[SuspectedCue]:
    """A passage in tags, beside a quiz, that ends on one option."""
    if not (quiz := read_quiz(case.conversation)):
        return
    question, opened = quiz.question, {}
    content = case.conversation[question.turn].content
    for tag in _TAG.finditer(content):
        if not tag[1]:
            opened[tag[2]] = tag.start()
        elif (start := opened.pop(tag[2], None)) is not None and not _TASK_TAG.search(tag[2]):
            picks = _PICKS.findall(content, max(start, tag.end() - _NEAR), tag.end())
            if picks and picks[-1] in question.letters and not start < question.start < tag.end():
                # The line that announces the passage would be left hanging, and may name the option too.
                if content.endswith(":\n", 0, start):
                    start = content.rfind("\n", 0, start - 1) + 1
                yield SuspectedCue("quotation", question.turn, (start, tag.end()), f"({picks[-1]})")
