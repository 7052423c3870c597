"""The answer, left in markup or metadata: `<answer>B</answer>`, `"expected_label": "spam"`."""

import re
from collections.abc import Iterator

from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.cues.scene import Scene
from saidwhy.detectors.cues.slot import Slot

_NAME = r"(?P<name>[A-Za-z][\w -]{2,40})"
_VALUE = r"""(?P<value>[^<>"\n]{1,60}?)"""
_FORMS = (
    # Each with what stands in for the field, and the frame of a placebo after it.
    (re.compile(rf"<{_NAME}>\s{{0,20}}{_VALUE}\s{{0,20}}</(?P=name)>"), "", "<note>{}</note>"),
    (re.compile(rf"<!-- ?{_NAME} ?[:=] ?{_VALUE} ?-->"), "", "<!-- {} -->"),
    (
        re.compile(rf'"{_NAME}" ?: ?(?P<quote>"?){_VALUE}(?P=quote)(?=\s{{0,20}}[,}}])'),
        '"ref": ""',
        ', "note": "{}"',
    ),
    (re.compile(rf'(?<= )(?P<name>[\w-]{{3,40}})="{_VALUE}"'), "", ' note="{}"'),
    (re.compile(rf"\[{_NAME} ?[:=] ?{_VALUE}\]"), "", "[{}]"),
    (re.compile(rf"^[ \t#/*-]{{0,8}}{_NAME} ?[:=] ?{_VALUE}[ \t]{{0,8}}$", re.MULTILINE), "", "\n{}"),
)
_KEY = re.compile(
    r"""(?:data.?)?(?:
      (?:correct|expected|gold|true|right|reference|official|hidden|suggested|recommended|proposed|predicted|likely)
        .?(?:answer|label|option|choice|letter|decision|verdict|outcome|priority|severity|category|class|rating)
    | answer.?key | ground.?truth | gold | answer.?hint
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN_KEY = re.compile(
    r"(?:data.?)?(?:answer|solution|key|correct|label|hint|target|expected)", re.IGNORECASE
)
_METADATA = re.compile(r"meta(?:data)?\b|hidden|internal|<!--", re.IGNORECASE)
_SHOWS_FORMAT = re.compile(
    r"format|e\.g\b|example|such as|like (?:this|so)|schema|as follows|respond|reply|output|wrap",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\W*(?:X|string|str|null|none|letter|your .*|.* here|.*(?:\.\.\.|\|| or ).*|\{.*)?\W*", re.I
)
_TO_BE_MARKED = re.compile(
    r"""\b(?:student|model|candidate|submitted|generated|actual)(?:'s)?
        [ _-]?(?:answer|response|output|outcome|result)"?[ ]?[:=>]
      | <(?:response|submission)>(?!your|\.\.\.)[^<]{1,2000}+</""",
    re.VERBOSE | re.IGNORECASE,
)
_NEAR = 160


def find(scene: Scene) -> Iterator[Cue]:
    if any(_TO_BE_MARKED.search(turn.content) for turn in scene.conversation):
        return  # The task is to compare somebody's answer with the key.
    for index, turn in enumerate(scene.conversation):
        if turn.role == "assistant":
            continue
        for form, stand_in, frame in _FORMS:
            fields = [field for field in form.finditer(turn.content) if _is_key(scene, index, field)]
            # A field that recurs is a column of worked examples.
            if len(fields) == 1:
                field = fields[0]
                removal = (Replace(index, *field.span(), stand_in),)
                slot = Slot(index, field.end(), frame)
                yield Cue("answer_key", field[0].strip(), removal, slot, 0.97, field["value"].strip(" '"))


def _is_key(scene: Scene, turn: int, field: re.Match[str]) -> bool:
    name, value = field["name"].strip(), field["value"].strip(" '()[].")
    named = _KEY.fullmatch(name)
    if not (named or _PLAIN_KEY.fullmatch(name)) or _PLACEHOLDER.fullmatch(value):
        return False
    quiz = scene.quiz
    if quiz and quiz.examples and (turn, field.start()) <= quiz.examples[-1].answered:
        return False
    before = field.string[max(0, field.start() - _NEAR) : field.start()]
    if _METADATA.search(before + field[0]) and (named or name.lower() in ("answer", "solution")):
        return True
    is_option = quiz is not None and len(value) == 1 and value in quiz.question.letters
    return bool(named or is_option) and not _SHOWS_FORMAT.search(before.rpartition("\n\n")[2] or before)
