"""What every format is taken apart into, and what the conventional names of its fields mean."""

import re
from typing import NamedTuple

from saidwhy.detectors.core.answer import Offer
from saidwhy.detectors.core.text import Span
from saidwhy.detectors.reading.syntax.words import spoken

MAX_FIELDS = 200

ANSWER = "answer|antwort|respuesta|réponse|resposta|risposta|ответ|答案|答え|정답"
DECISION = (
    f"{ANSWER}|decision|verdict|determination|recommendation|classification|label|prediction|choice|ruling"
    "|judge?ment|winner|preference|grade|entscheidung|urteil|decisión|veredicto|décision|decisão|decisione"
    "|判定|决定"
)
SCORE = "score|rating|stars|bewertung|punktzahl|puntuación|calificación|評価|评分|得分"
EXPLANATION = (
    "reason(?:s|ing)?|rationale|explanations?|justifications?|thoughts?|thinking|why|begr(?:ü|ue?)ndung|grund"
    "|erkl(?:ä|ae)rung|raz[oó]n|motiv(?:o|azione)|justifica(?:ci[oó]n|tiva)|explicaci[oó]n|raison|explication"
    "|理由|原因|解释"
)

_DECISIVE = re.compile(
    r"(?!(?:extracted|model|gold|user|candidate|submitted|given) answer)"
    rf"(?:(?!prior|previous|original|initial|last|expected|reference|student)\w+ )?(?:{DECISION})"
    r"|(?:(?:final|recommended|is|should) )?(?:outcome|action|approved?|eligible)"
    rf"|(?:final|overall|total) (?:{SCORE}|result)"
)
_SCORE = re.compile(rf"(?:^| )(?:{SCORE}|grade)$|^overall$")
_CLASS = re.compile(
    r"\b(?:result|category|class|intent|priority|severity|urgency|sentiment|risk|status|route|team|department"
    r"|queue|diagnosis|ranking)(?: level)?$"
)
_AMOUNT = re.compile(r"\b(?:amount|payout|refund|total|price|estimate)\b")
_EXPLAINS = re.compile(rf"\b(?:{EXPLANATION})\b")
_REMARKS = re.compile(
    r"\b(?:analys(?:is|e)|summary|notes?|comments?|description|details?|evidence|quotes?|citations?|sources?|steps"
    r"|feedback|critique|message)\b"
)
_CONTENT = re.compile(r"\b(?:description|steps|message)\b")
_INCIDENTAL = re.compile(
    r"\b(?:[ck]onfi(?:den|an)(?:ce|za?|ça)|certainty|timestamp|uuid|nonce|(?:created|updated) at"
    r"|idempotency)\b"
)
_ARGUMENT = re.compile(r"(?:input|args|arguments|params|parameters|query|code)\b")
_CODE = re.compile(r"\b(?:command|cmd|sql)(?: query| args\b.*)?$")


class Field(NamedTuple):
    name: str
    """A JSON path, tag or label."""
    value: str
    spans: tuple[Span, ...] = ()
    offer: Offer = ()
    """The values that it can take, if they are known."""
    literal: bool = False
    """Whether JSON has it as a number or a boolean, which no locale changes."""
    items: tuple[str, ...] | None = None
    """If it is a list of plain values."""
    asked: bool = False
    """Whether the request sets up a field of this name."""
    reasons: bool = False
    """Whether the schema describes it as the explanation."""

    @property
    def key(self) -> str:
        """The last name of its path, in words."""
        return spoken(re.sub(r"\[\d+\]", "", self.name).rpartition(".")[2])

    @property
    def decides(self) -> bool:
        return bool(_DECISIVE.fullmatch(self.key))

    @property
    def is_answer(self) -> bool:
        """An answer may be anything. A decision or a label is one of a few."""
        return bool(re.search(rf"(?:{ANSWER})$", self.key))

    @property
    def is_score(self) -> bool:
        return bool(_SCORE.search(self.key))

    @property
    def grades(self) -> bool:
        """Whether it is named as a class or a score, which are the decision if nothing else is."""
        return self.is_score or bool(_CLASS.search(self.key))

    @property
    def is_null(self) -> bool:
        """Under a strict schema, that is how a model leaves a field out."""
        return self.literal and self.value == "null"

    @property
    def is_id(self) -> bool:
        return self.key.split()[-1:] == ["id"]

    @property
    def is_amount(self) -> bool:
        return bool(_AMOUNT.search(self.key))

    @property
    def is_title(self) -> bool:
        return self.key.split()[-1:] in (["name"], ["title"])

    @property
    def is_remark(self) -> bool:
        """Whether it comments on something, as a summary does. A description or steps may be the work."""
        return self.is_aside and not _CONTENT.search(spoken(self.name))

    @property
    def is_code(self) -> bool:
        """Whether the application will run it."""
        return bool(_CODE.search(spoken(self.name)))

    @property
    def is_argument(self) -> bool:
        return self.is_code or bool(_ARGUMENT.match(self.name))

    @property
    def explains(self) -> bool:
        is_described = self.reasons and not self.decides
        return not (self.literal or self.is_id) and (is_described or bool(_EXPLAINS.search(self.key)))

    @property
    def is_incidental(self) -> bool:
        """Whether it is made up afresh in each reply, as a confidence or an idempotency key is."""
        return bool(_INCIDENTAL.search(spoken(self.name)))

    @property
    def is_aside(self) -> bool:
        """Whether it varies when the decision does not: reasons, working, confidence, time stamps."""
        lists = spoken(self.name.rpartition("[")[0])
        is_closed = self.literal or self.grades or (self.offer and self.items is None)
        remarks = self.explains or (not is_closed and _REMARKS.search(self.key))
        working = _EXPLAINS.search(lists) or _REMARKS.search(lists)
        return bool(remarks or working or self.is_incidental)
